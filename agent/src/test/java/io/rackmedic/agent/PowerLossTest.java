package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PowerLossTest {
  private static final Action POWER_CYCLE = new Action.PowerCycle();

  private final AgentHarness harness = new AgentHarness(1, 1).start();

  @Test
  void theAgentFlushesItsDisksAndLeavesThePowerToTheCollector() {
    harness.host.control().install("sync", _ -> {});

    ActionResult result = harness.order(POWER_CYCLE);

    assertThat(result.status()).isEqualTo(ActionResult.Status.RAN);
    assertThat(result.steps()).extracting(Step::command).containsExactly("sync");
    assertThat(harness.host.kernel().isRebootRequested()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"train, 1000, /dev/nvidia0", "dkms, 0, /dev/null"})
  void aJobOrAnInstallerPutsItOff(String program, int user, String open) {
    harness.host.kernel().startProcess(7, program, user, open);

    ActionResult result = harness.order(POWER_CYCLE);

    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.passing()).isTrue();
  }
}
