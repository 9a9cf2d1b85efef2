package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What whoever holds the collector still cannot make an agent do. docs/security.md has the claims.
 */
class CompromisedCollectorTest {
  private final AgentHarness harness = new AgentHarness(2, 1);
  private final List<String> run = new ArrayList<>();

  private ActionResult orderAsOperator(Action action) {
    CollectorMessage.Order order = harness.orderFor(action);
    harness.send(
        new CollectorMessage.Order(
            order.id(), order.epoch(), order.bootId(), Long.MAX_VALUE, action, "root"));
    return harness.results().getLast();
  }

  @Test
  void anObservingNodeIsNeitherRepairedNorKeptFromJobs() {
    harness.config = harness.config.observing();
    harness.start().host.control().watch(launch -> run.add(launch.shown()));

    assertThat(orderAsOperator(new Action.Reboot()).detail()).contains("settings do not allow");
    harness.drain("no reason");

    assertThat(harness.run(5).host.files().value("/run/rackmedic/verdict").orElseThrow())
        .startsWith("ok");
    assertThat(run).isEmpty();
  }

  @Test
  void aNodeWithAJobIsNotRebooted() {
    harness.start().host.kernel().startProcess(7, "train", 1000, "/dev/nvidia0");

    assertThat(orderAsOperator(new Action.Reboot()).detail()).startsWith(ActionResult.IN_USE);
  }

  @ParameterizedTest
  @CsvSource({
    "10.1.2.3, false",
    "127.0.0.1, false",
    "fd00::7, false",
    "10.2.0.1, true",
    "010.1.2.3, true",
    "999.1.2.3, true",
    "fe00::7, true"
  })
  void aLinkTestStaysInsideTheNodesNetworks(String server, boolean refused) {
    harness.config =
        AgentSettings.config(
            Settings.gather(
                AgentSettings.ALL,
                null,
                Map.of("RACKMEDIC_TEST_NETWORKS", "10.1.0.0/16, fd00::/8"),
                Map.of()));

    harness.start();
    String detail =
        orderAsOperator(
                new Action.TestLink(
                    List.of(new LinkEnd("mlx5_0", 1, server, null)), 18515, 0, false))
            .detail();

    assertThat(detail.contains("outside the node's 'testNetworks'")).as(detail).isEqualTo(refused);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-rf", "../../bin/sh", "a b", "a;b", "$(a)", "a\\nb", ""})
  void noArgumentCanBeAnOptionAPathOrShell(String text) throws MalformedException {
    for (String action :
        List.of(
            "\"load-module\",\"module\":\"%s\"",
            "\"make-device-nodes\",\"family\":\"%s\"",
            "\"start-service\",\"service\":\"%s\"",
            "\"bring-up-interface\",\"networkInterface\":\"%s\"",
            "\"run-probe\",\"probe\":\"%s\"",
            "\"reset-port\",\"ports\":[\"%s/1\"]",
            "\"reset-gpu\",\"gpus\":[\"%s\"]",
            "\"test-gpus\",\"gpus\":[\"%s\"],\"level\":\"quick\",\"memoryShare\":0.5",
            "\"test-link\",\"ends\":[{\"device\":\"%s\",\"port\":1}],\"tcpPort\":18515,\"soakSeconds\":0,\"gpuMemory\":false",
            "\"test-link\",\"ends\":[{\"device\":\"a\",\"port\":1,\"server\":\"%s\"}],\"tcpPort\":18515,\"soakSeconds\":0,\"gpuMemory\":false")) {
      String order =
          "{\"type\":\"command\",\"id\":\"7\",\"epoch\":1,\"bootId\":\"b\",\"expiresAtUptimeMillis\":5,\"action\":{\"name\":"
              + action.replace("%s", text)
              + "}}";

      assertThat(CollectorMessage.decode(order))
          .as(order)
          .isInstanceOfSatisfying(
              CollectorMessage.UnreadableOrder.class,
              refusal -> assertThat(refusal.reason()).doesNotContain("unknown field"));
    }
  }
}
