package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment.Phase;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The collector or the network stands still, and then what has piled up is heard all at once. */
class BacklogTest extends HealingTestBase {
  @ParameterizedTest
  @ValueSource(ints = {11, 19, 20, 3600})
  void anOldHeartbeatDoesNotEndAProbationBeforeTheRelapseIsHeard(int stalled) {
    harness.heartbeat = Duration.ofSeconds(5);
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Phase.PROBATION);

    harness.stall(Duration.ofSeconds(stalled));
    harness.run(1);
    n1.has(FakeNode.XID);
    seconds(11);

    assertThat(n1.history(HistoryEntry.Type.REPAIR_ENDED).getFirst())
        .contains("failed: on probation, gpu-xid 119");
    assertThat(n1.history(HistoryEntry.Type.RETURNED)).isEmpty();
  }

  @Test
  void anOldReportOfAFaultThatHasGoneDrainsNothing() {
    harness.heartbeat = Duration.ofSeconds(5);
    open(2, AUTO + BRISK);
    harness.stall(Duration.ofSeconds(15));
    n1.has(FakeNode.MISMATCH);
    assertThat(n1.kinds()).containsExactly("driver-mismatch");
    n1.recover();
    minutes(1);

    assertThat(harness.history(n1.name)).containsExactly("finding-raised", "finding-cleared");
  }

  @Test
  void aFaultThatIsStillThereIsRepairedOneHeartbeatLater() {
    open(1, AUTO);
    FleetHarness.Node node = harness.connect("other").report();
    harness.stall(Duration.ofSeconds(25));
    node.report(FleetHarness.NO_UVM);
    seconds(9);
    assertThat(node.orders()).isEmpty();
    seconds(1);
    assertThat(node.orders()).hasSize(1);
  }

  @Test
  void aRepairIsNotGivenUpWhileItsResultWaitsToBeHeard() {
    open(1, AUTO);
    FleetHarness.Node node = harness.connect("other").report(FleetHarness.NO_UVM);
    harness.stall(Duration.ofMinutes(15));
    harness.fleet.tick();
    node.ran().report();
    seconds(10);

    assertThat(harness.outcomes()).containsExactly(Outcome.REPAIRED);
  }

  @Test
  void aStallThatIsShorterThanTwoSlowHeartbeatsStillCounts() {
    harness.heartbeat = Duration.ofSeconds(100);
    open(1, AUTO);
    FleetHarness.Node node = harness.connect("other").report();
    harness.stall(Duration.ofSeconds(40));
    node.report(FleetHarness.NO_UVM);
    seconds(99);
    assertThat(node.orders()).isEmpty();
    seconds(1);
    assertThat(node.orders()).hasSize(1);
  }

  @Test
  void aNodeWhoseEveryHeartbeatIsLateIsStillRepaired() {
    open(1, AUTO);
    FleetHarness.Node node = harness.connect("other").report();
    node.goQuiet();
    seconds(25);
    node.report(FleetHarness.NO_UVM);
    seconds(10);
    assertThat(node.orders()).hasSize(1);
  }

  @Test
  void aTestIsNotGivenUpWhileItsResultWaitsToBeHeard() {
    open(2, AUTO + BRISK);
    n1.effects.put(
        ActionType.TEST_GPUS,
        () -> {
          n1.effects.remove(ActionType.TEST_GPUS);
          harness.stall(Duration.ofHours(9));
          harness.fleet.tick();
        });
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(n1);

    assertThat(n1.ordered)
        .extracting(Action::type)
        .containsExactly(ActionType.RESET_GPU, ActionType.TEST_GPUS);
  }

  @Test
  void aClockThatIsSetForwardAndBackHoldsNothingUp() {
    open(2, AUTO + BRISK);
    harness.clockAhead = Duration.ofDays(1);
    seconds(1);
    harness.clockAhead = Duration.ZERO;
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(2);

    assertThat(n1.history(HistoryEntry.Type.RETURNED)).hasSize(1);
  }

  @Test
  void aWellNodeGoesBackAfterAProbationThatWasWatchedWhole() {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Phase.PROBATION);

    harness.stall(Duration.ofMinutes(5));
    seconds(19);
    assertThat(n1.phase()).isEqualTo(Phase.PROBATION);
    seconds(5);
    assertThat(n1.history(HistoryEntry.Type.RETURNED)).hasSize(1);
  }
}
