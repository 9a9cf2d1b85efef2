package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Hold;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Why a node needs a person, which is what decides who is paged. */
class EscalationTest extends HealingTestBase {
  private static final Finding HUNG =
      new Finding("driver-hung", Severity.DEGRADED, FakeNode.GPU, null, "stuck", "advice", "hangs");

  private static String escalation(FakeNode node) {
    Escalation found = node.care().summons();
    return found == null ? "" : found.cause() + " | " + found.fault() + " | " + found.tried();
  }

  @Test
  void aNodeThatHealsItselfNeverNeedsAnyoneHoweverLongItsJobRuns() {
    open(1, AUTO + BRISK);
    giveJob(n1);
    seconds(1);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(35);
    queue.jobs.clear();
    while (n1.phase() != null) {
      assertThat(escalation(n1)).isEmpty();
      seconds(1);
    }
    assertThat(harness.fleet.view().summary().gpuSecondsOut()).isCloseTo(35 * 60 + 20, within(5.0));
  }

  @Test
  void aQuarantineNamesTheRepairsThatRanAndNotThoseThatWerePassedOver() {
    open(2, AUTO + BRISK);
    n1.answers.put(ActionType.RESET_PORT, ActionResult.refused("ibportstate never ran"));
    n1.has(FakeNode.down(0));
    until(n1, Treatment.Phase.QUARANTINED);
    command(n1, new Input.Held(Hold.of("ada", "ticket", "1h", harness.now())));
    assertThat(escalation(n1)).isEmpty();
    command(n1, new Input.Released("ada"));
    assertThat(escalation(n1)).isEqualTo("quarantine | port-down mlx5_0/1 | [restart-openibd]");
  }

  @Test
  void approvalsLimitsAndSilenceAreToldApart() {
    open(2, AUTO + BRISK);
    n1.has(FakeNode.XID);
    seconds(20);
    node(2).has(FakeNode.MISMATCH);
    assertThat(escalation(n1))
        .isEqualTo("approval | gpu-xid 119 " + FakeNode.GPU + " | [reset-gpu]");
    assertThat(escalation(node(2))).isEqualTo("fleet-limit | driver-mismatch nvidia | []");
    n1.crash();
    minutes(21);
    assertThat(escalation(n1)).startsWith("stuck | ");
  }

  @Test
  void aRemedyThatHasHadItsAttemptsHasFailed() {
    open(1, "repairs: {maxFailures: 1}");
    n1.has(FleetHarness.NO_UVM);
    seconds(20);
    assertThat(escalation(n1))
        .isEqualTo("repair-failed | device-node-missing /dev/nvidia-uvm | [make-device-nodes]");
  }

  @Test
  void aNodeThatStillTakesJobsPagesForThatWhateverItWaitsFor() {
    open(2, "");
    n1.has(FakeNode.XID);
    assertThat(n1.care().page()).isEqualTo("approval");
    minutes(2);
    assertThat(escalation(n1)).startsWith("approval");
    assertThat(n1.care().page()).isEqualTo("in-service");
  }

  @Test
  void aNodeInAPersonsHandsPagesNobodyEvenIfItNeedsOne() {
    open(2, "");
    n1.has(FakeNode.XID);
    command(n1, new Input.Ordered("ada", ActionType.RESET_GPU, List.of()));
    minutes(4);
    assertThat(n1.care().page()).isEqualTo("quarantine");

    command(n1, new Input.Acknowledged("ada", "a GPU is on its way"));
    n1.has(FakeNode.XID, FleetHarness.NO_UVM);
    minutes(10);
    assertThat(escalation(n1)).startsWith("repair-failed");
    assertThat(n1.care().page()).isNull();
  }

  @Test
  void aHungDriverNeedsAPersonUnlessOneHasTheNode() {
    open(1, AUTO);
    assertThat(escalation(n1.has(HUNG))).isEqualTo("driver-hung | " + HUNG.title() + " | []");
    command(n1, new Input.Held(Hold.of("ada", "looking", "1h", harness.now())));
    assertThat(escalation(n1)).isEmpty();
  }

  @Test
  void aHungDriverNeedsAPersonEvenWhileADrainWaitsForItsJob() {
    open(1, AUTO);
    giveJob(n1);
    seconds(1);
    assertThat(escalation(n1.has(FakeNode.XID, HUNG))).startsWith("driver-hung");
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.DRAINING);
  }

  @Test
  void theBoardGivesOnlyWhatHasChangedUntilANodeIsRemoved() {
    open(3, "");
    FleetView fleetView = harness.fleet.view();
    long known = fleetView.changesSince(0).revision();
    seconds(30);
    assertThat(fleetView.changesSince(known).tiles()).as("heartbeats change no tile").isEmpty();
    node(2).crash();
    FleetView.Changes changes = fleetView.changesSince(known);
    assertThat(changes.tiles())
        .extracting(Tile::name, Tile::status)
        .containsExactly(tuple("n2", "silent"));
    assertThat(changes.whole()).isFalse();
    harness.fleet.forget(Set.of("n2"), "ada");
    assertThat(fleetView.changesSince(changes.revision()))
        .matches(FleetView.Changes::whole)
        .extracting(all -> all.tiles().size())
        .isEqualTo(2);
  }
}
