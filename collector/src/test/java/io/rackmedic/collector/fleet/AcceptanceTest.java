package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcceptanceTest extends HealingTestBase {
  private void openWithAnXidAndADeadPort(boolean olderAgent) {
    open(2, BRISK);
    n1.olderAgent = olderAgent;
    n1.baseline =
        new Baseline(
            0,
            Set.of(FakeNode.GPU),
            Map.of(
                "0000:1a:00.0/1",
                new Baseline.KnownPort("mlx5_0/1", 400, 4, null),
                "0000:2a:00.0/1",
                new Baseline.KnownPort("mlx5_1/1", 400, 4, null)),
            Set.of(),
            Map.of());
    n1.connect();
    n1.has(FakeNode.LOST, FakeNode.down(0));
  }

  private void accept(String... faults) {
    command(n1, new Input.Accepted("ada", List.of(faults)));
    seconds(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gpu-xid",
        "gpu-xid 79",
        "0000:18:00.0",
        "00000000:18:00.0",
        "gpu-xid 79 0000:18:00.0"
      })
  void acceptingAnXidLeavesADeadPortAFault(String named) {
    openWithAnXidAndADeadPort(false);
    accept(named);
    assertThat(n1.kinds()).containsExactly("port-down");
    assertThat(n1.baseline.ports()).hasSize(2);
  }

  @Test
  void acceptingAPortLeavesTheXidAndTheOtherPorts() {
    openWithAnXidAndADeadPort(false);
    accept("mlx5_0");
    assertThat(n1.kinds()).contains("gpu-xid");
    assertThat(n1.baseline.ports()).containsOnlyKeys("0000:2a:00.0/1");
    assertThat(n1.baseline.gpus()).containsExactly(FakeNode.GPU);
  }

  @Test
  void withNoFaultNamedItSaysWhatItAccepted() {
    openWithAnXidAndADeadPort(false);
    accept();
    assertThat(n1.history(HistoryEntry.Type.ACCEPTED))
        .singleElement()
        .asString()
        .contains("gpu-xid 79", "port-down mlx5_0/1");
  }

  @Test
  void whatTheNodeLacksOrWouldShowAgainIsRefused() {
    openWithAnXidAndADeadPort(false);
    n1.has(FakeNode.MISMATCH, FakeNode.fault("gpu-lost", Severity.FAILED, FakeNode.GPU));
    assertThatThrownBy(() -> accept("gpu-lost")).hasMessageContaining("cannot be accepted");
    assertThatThrownBy(() -> accept("mlx5_7/1"))
        .hasMessageContaining("It has:")
        .hasMessageContaining("port-down mlx5_0/1");
    assertThatThrownBy(() -> accept("driver-mismatch")).hasMessageContaining("cannot be accepted");
  }

  @Test
  void anOlderAgentIsNotMadeToForgetAnXidForTheSakeOfAPort() {
    openWithAnXidAndADeadPort(true);
    assertThatThrownBy(() -> accept("port-down")).hasMessageContaining("too old");
    accept("gpu-xid");
    assertThat(n1.baseline.generation()).as("which is what makes it forget").isEqualTo(1);
    assertThat(n1.baseline.ports()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGpuThatIsSwappedUnderAHoldIsJudgedWhenTheNodeIsReturned(boolean swapped) {
    var lost =
        new Finding(
            "gpu-lost", Severity.FAILED, FakeNode.GPU, null, "NVML says so", "Swap.", "nvml");
    open(2, AUTO + "treatments: {settle: 1s, reboots: true}");
    n1.has(lost);
    until(n1, Treatment.Phase.QUARANTINED);
    hold(n1);
    n1.shutDown();
    n1.findings.clear();
    n1.blindSpots.add(new BlindSpot("nvml", null, "closed under a hold"));
    n1.connect();
    assertThat(n1.kinds()).containsExactly("gpu-lost");

    command(n1, new Input.Returned("ada", false));
    assertThat(n1.view().hold()).isNull();
    seconds(30);
    assertThat(queue.takesJobs(n1)).isFalse();
    n1.blindSpots.clear();
    n1.has(swapped ? new Finding[0] : new Finding[] {lost});
    until(n1, swapped ? null : Treatment.Phase.QUARANTINED);
    assertThat(queue.takesJobs(n1)).isEqualTo(swapped);
  }
}
