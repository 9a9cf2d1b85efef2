package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Hold;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where going on would undo someone's work, or leave a node in a state that nobody chose. */
class RestraintTest extends HealingTestBase {
  @Test
  void anOrderedRepairDoesNotTakeAReservationForADrain() {
    open(1, BRISK);
    queue.foreign.put("n1", "a maintenance reservation");
    queue.reserved.add("n1");
    seconds(1);
    command(n1, new Input.Ordered("ada", ActionType.RESTART_OPENIBD, List.of()));
    minutes(1);
    assertThat(n1.repairs()).isEmpty();
    assertThat(n1.care().waitsFor().reason()).contains("still takes jobs");
    queue.reserved.clear();
    seconds(5);
    assertThat(n1.repairs()).containsExactly("restart-openibd");
  }

  @Test
  void aTestsDrainIsLiftedFromANodeThatWaitsForApproval() {
    open(1, "");
    n1.flap(3);
    minutes(1);
    harness
        .fleet
        .tests()
        .start(
            new TestRequest(TestRequest.Kind.GPU, "n1", null, List.of(), null, null, null, null),
            "ada");
    seconds(10);
    assertThat(n1.ordered).hasSize(1);
    assertThat(n1.guard()).isEqualTo("approval");
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aDrainOfOursThatTheStoreKnowsNothingOfStaysWhileAutomationIsStoppedOrADrainIsProposed() {
    open(2, "");
    harness.fleet.setAutomation(true, "restore", "");
    harness.start();
    Stream.of("n1", "n2").forEach(node -> queue.drains.put(node, "quarantined"));
    node(2).findings.add(FakeNode.XID);
    restart();
    assertThat(queue.drains).containsOnlyKeys("n1", "n2");
    harness.fleet.setAutomation(false, "ada", "");
    seconds(3);
    assertThat(queue.drains).containsOnlyKeys("n2");
  }

  @Test
  void aNodeIsQuarantinedIfItsRepairCouldNotPutEverythingBack() {
    open(1, AUTO + BRISK);
    n1.answers.put(
        ActionType.RESET_PORT,
        ActionResult.ran(List.of(new Step("reset", 0, "")))
            .withUnrestored("the hook failed: no Lustre"));
    n1.flap(3);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).containsExactly("reset-port");
    assertThat(n1.care().treatment().verdict()).endsWith("no Lustre");
  }

  @Test
  void aFlappingPortThatSomeoneHasDisabledIsNotEnabledAgain() {
    open(1, AUTO + BRISK);
    n1.flap(3);
    n1.disabled = true;
    n1.has(FakeNode.down(0));
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLaterHoldOrStopHaltsAReturn(boolean hold) {
    untilItsReleaseIsRefused();
    if (hold) {
      command(n1, new Input.Held(Hold.of("ada", "keep it out", "1h", harness.now())));
    } else {
      harness.fleet.setAutomation(true, "ada", "");
    }
    queue.refusesReleases = false;
    minutes(1);
    assertThat(queue.drains).containsKey("n1");
    command(n1, new Input.Released("ada"));
    harness.fleet.setAutomation(false, "ada", "");
    untilBack(n1);
    assertThat(queue.drains).isEmpty();
  }

  private void untilItsReleaseIsRefused() {
    open(1, AUTO + BRISK);
    queue.refusesReleases = true;
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.RETURNING);
    seconds(2);
  }

  @Test
  void aFaultThatComesBeforeTheReleaseIsTreatedUnderTheSameDrain() {
    untilItsReleaseIsRefused();
    n1.curedBy(ActionType.RELOAD_GPU_DRIVER).has(FakeNode.MISMATCH);
    queue.refusesReleases = false;
    minutes(2);

    assertThat(n1.repairs()).containsExactly("reset-gpu", "reload-gpu-driver");
    assertThat(harness.history(n1.name))
        .containsOnlyOnce("draining", "returned")
        .endsWith("returned");
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aFailedFaultWithAHarmlessRepairHaltsAReturnUntilItClears() {
    untilItsReleaseIsRefused();
    n1.has(FleetHarness.NO_UVM);
    queue.refusesReleases = false;
    minutes(1);
    assertThat(queue.drains).containsKey("n1");
    assertThat(n1.guard()).isEqualTo("unwell");
    assertThat(n1.repairs()).contains("make-device-nodes");

    n1.recover();
    untilBack(n1);
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aLesserFaultThatTurnsIntoAFailureHaltsAReturn() {
    open(1, AUTO + BRISK);
    queue.refusesReleases = true;
    n1.has(probeFailure(Severity.DEGRADED), FakeNode.XID);
    n1.effects.put(ActionType.RESET_GPU, () -> n1.findings.remove(FakeNode.XID));
    until(n1, Treatment.Phase.RETURNING);
    seconds(2);
    n1.findings.clear();
    n1.has(probeFailure(Severity.FAILED));
    queue.refusesReleases = false;
    minutes(1);

    assertThat(queue.drains).containsKey("n1");
    assertThat(n1.history(HistoryEntry.Type.RETURNED)).isEmpty();
    assertThat(n1.care().summons().fault()).isEqualTo("probe-failed scratch");
  }

  @Test
  void anotherFailureDoesNotKeepOutANodeWhoseDrainWasRejected() {
    open(1, AUTO + BRISK);
    giveJob(n1);
    seconds(1);
    n1.has(FakeNode.XID, FakeNode.noManager(0));
    until(n1, Treatment.Phase.DRAINING);
    seconds(5);
    assertThat(queue.drains).containsKey("n1");
    command(n1, new Input.Rejected("bob"));
    seconds(5);

    assertThat(queue.drains).isEmpty();
  }

  private static Finding probeFailure(Severity severity) {
    return new Finding("probe-failed", severity, "scratch", null, "no space", "Look.", "probes");
  }

  @Test
  void noPodIsEvictedForARepairThatAnIncidentRulesOut() {
    open(4, AUTO + "treatments: {mostOutShare: 100%}");
    fakeNodes.values().forEach(this::giveJob);
    n1.has(FakeNode.XID);
    seconds(2);
    assertThat(queue.evictions).contains("n1");
    nodes(2, 4).forEach(node -> node.has(FakeNode.XID));
    seconds(3);
    queue.evictions.clear();
    minutes(1);
    assertThat(incidents()).hasSize(1);
    assertThat(queue.evictions).isEmpty();
  }
}
