package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorsTest extends HealingTestBase {
  private void assertRefused(Input input, String... words) {
    assertThatThrownBy(() -> command(n1, input))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(words);
  }

  private void assertRecorded(HistoryEntry.Type type, String author) {
    assertThat(n1.history(type)).last().asString().contains("by " + author);
  }

  private void quarantine(Finding fault) {
    open(2, AUTO + REBOOTS);
    n1.has(fault);
    until(n1, Treatment.Phase.QUARANTINED);
    n1.ordered.clear();
  }

  @Test
  void byDefaultNothingIsDrainedUntilOneApprovalCoversThePlan() {
    open(1, BRISK);
    n1.curedBy(ActionType.REBOOT).has(FakeNode.XID);
    minutes(5);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.ordered).isEmpty();

    giveJob(n1);
    seconds(1);
    command(n1, new Input.Approved("ada", n1.care().waitsFor().plan()));
    restart();
    queue.jobs.clear();
    untilBack(n1);

    assertThat(n1.repairs()).containsExactly("reset-gpu", "save-capture", "reboot");
    assertRecorded(HistoryEntry.Type.APPROVED, "ada");
  }

  @Test
  void anApprovalLapsesWhenTheEvidenceChanges() {
    open(1, BRISK);
    giveJob(n1);
    seconds(1);
    String plan = n1.has(FakeNode.XID).care().waitsFor().plan();
    command(n1, new Input.Approved("ada", plan));
    n1.has(FakeNode.MISMATCH);
    queue.jobs.clear();
    minutes(2);

    assertThat(n1.ordered).isEmpty();
    assertThat(n1.guard()).isEqualTo("approval");
    assertRefused(new Input.Approved("ada", plan), "no longer");
  }

  @Test
  void commandsThatMakeNoSenseOnAHealthyNodeAreRefused() {
    open(1, "");
    assertRefused(new Input.Approved("ada", null), "Nothing on n1 waits");
    assertRefused(new Input.Rejected("ada"), "Nothing is proposed");
    assertRefused(new Input.Returned("ada", false), "not keeping n1 out");
  }

  @Test
  void aCommandForSeveralNodesChangesAllOrNone() {
    open(2, "");
    n1.has(FakeNode.XID);
    assertThatThrownBy(
            () -> harness.fleet.command(Set.of("n1", "n2"), new Input.Approved("ada", null)))
        .hasMessageContaining("n2");
    seconds(5);
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.PROPOSED);
  }

  @Test
  void aRejectionLastsUntilTheFaultComesAnew() {
    open(1, "");
    n1.has(FakeNode.XID);
    command(n1, new Input.Rejected("bob"));
    restart();
    minutes(5);
    assertThat(n1.phase()).isNull();
    assertRecorded(HistoryEntry.Type.REJECTED, "bob");

    n1.recover();
    n1.has(FakeNode.XID);
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.PROPOSED);
  }

  @Test
  void rejectingADrainThatStillWaitsGivesTheNodeBack() {
    open(1, AUTO);
    giveJob(n1);
    seconds(1);
    n1.has(FakeNode.XID);
    seconds(5);
    assertThat(queue.drains).containsKey("n1");
    command(n1, new Input.Rejected("bob"));
    untilBack(n1);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.ordered).isEmpty();
  }

  @Test
  void rejectingTheRebootQuarantinesTheNode() {
    open(1, AUTO + BRISK);
    n1.has(FakeNode.XID);
    minutes(2);
    command(n1, new Input.Rejected("bob"));
    minutes(2);
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).doesNotContain("reboot");
    assertRefused(new Input.Rejected("bob"), "rackmedic return");
  }

  @Test
  void aLadderThatDrainsNothingAndHasGivenUpCanBeRejectedOrReleasedToTryAgain() {
    open(2, AUTO + BRISK + "ladders: {device-plugin: {steps: [restart-device-plugin]}}");
    nodes(1, 2).forEach(node -> queue.gpusOffered.put(node.name, 0));
    nodes(1, 2).forEach(node -> until(node, Treatment.Phase.GIVEN_UP));

    command(n1, new Input.Rejected("bob"));
    command(node(2), new Input.Released("bob"));
    minutes(2);

    assertThat(n1.care().needsPerson()).isNull();
    assertThat(queue.pluginRestarts).containsExactlyInAnyOrder("n1", "n2", "n2");
  }

  @Test
  void aHoldKeepsOurHandsOffAcrossARestartUntilItIsReleased() {
    open(1, AUTO + BRISK);
    command(n1, new Input.Held(Hold.of("ada", "firmware", "1h", harness.now())));
    restart();
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(10);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.ordered).isEmpty();
    assertThat(n1.care().needsPerson()).isNull();

    command(n1, new Input.Released("bob"));
    restart();
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertRecorded(HistoryEntry.Type.HELD, "ada");
    assertRecorded(HistoryEntry.Type.RELEASED, "bob");
  }

  @Test
  void aHoldThatWasSetOnTheNodeIsHeededAndOnlyTheNodeEndsIt() {
    open(1, AUTO);
    n1.localHold = Hold.of("root", "new driver", "1h", harness.now());
    n1.has(FakeNode.XID);
    command(n1, new Input.Released("bob"));
    restart();
    minutes(2);
    assertThat(queue.drains).isEmpty();
    assertRecorded(HistoryEntry.Type.HELD, "root");

    n1.localHold = null;
    seconds(5);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void aHoldExpires() {
    open(1, AUTO);
    command(n1, new Input.Held(Hold.of("ada", "firmware", "2m", harness.now())));
    n1.has(FakeNode.XID);
    seconds(115);
    assertThat(n1.ordered).isEmpty();
    seconds(15);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void anOrderedRepairRunsUnderAHoldButWaitsForTheJobEvenAcrossARestart() {
    open(2, "automation: observe");
    giveJob(n1);
    command(n1, new Input.Held(Hold.of("ada", "mine", "1h", harness.now())));
    command(n1, new Input.Ordered("ada", ActionType.RESET_GPU, List.of("18:00.0")));
    restart();
    minutes(2);
    assertThat(queue.drains.get("n1")).contains("ada");
    assertThat(n1.ordered).isEmpty();

    queue.jobs.clear();
    untilBack(n1);
    assertThat(n1.ordered)
        .extracting(Action::title)
        .containsExactly("reset-gpu " + FakeNode.GPU, "test-gpus");
    assertThat(queue.drains).isEmpty();
    assertRecorded(HistoryEntry.Type.ORDERED, "ada");
  }

  @Test
  void anOrderThatCannotBeCarriedOutIsRefusedWithTheReason() {
    open(1, "");
    n1.allowed.remove(ActionType.REBOOT);
    restart();
    assertRefused(new Input.Ordered("ada", ActionType.REBOOT, List.of()), "forbid reboot");
    assertRefused(
        new Input.Ordered("ada", ActionType.RESET_PORT, List.of("mlx5_9")), "has no mlx5_9/1");
    assertRefused(new Input.Ordered("ada", ActionType.RESET_PORT, List.of()), "Name it");
    assertRefused(
        new Input.Ordered("ada", ActionType.RESTART_OPENIBD, List.of("mlx5_0")), "takes no target");
    assertRefused(new Input.Ordered("ada", ActionType.TEST_GPUS, List.of()), "rackmedic test");
    n1.crash();
    assertRefused(new Input.Ordered("ada", ActionType.RESET_GPU, List.of()), "not connected");
    assertThat(n1.phase()).isNull();
  }

  @Test
  void anOrderedRepairThatLeavesAPortDownEndsInQuarantine() {
    open(2, AUTO + BRISK);
    n1.effects.put(ActionType.RESTART_OPENIBD, () -> n1.findings.add(FakeNode.down(1)));
    command(n1, new Input.Ordered("ada", ActionType.RESTART_OPENIBD, List.of()));
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.care().needsPerson()).contains("ada", "port-down mlx5_1/1 is still there");
  }

  @Test
  void aRepairDoesNotEndAQuarantine() {
    quarantine(FakeNode.XID);
    n1.curedBy(ActionType.RESET_GPU);
    command(n1, new Input.Ordered("ada", ActionType.RESET_GPU, List.of()));
    minutes(2);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.QUARANTINED);
  }

  @Test
  void returnAcceptsTheNewPartTestsTheNodeAndGivesItBack() {
    quarantine(FakeNode.XID);
    n1.gpuUuid = "GPU-spare";
    n1.recover();
    command(n1, new Input.Returned("ada", false));
    restart();
    untilBack(n1);

    assertThat(n1.ordered)
        .extracting(Action::type)
        .containsOnly(ActionType.TEST_GPUS, ActionType.TEST_LINK);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.care().scores()).isEmpty();
    assertRecorded(HistoryEntry.Type.ORDERED, "ada");
    assertRecorded(HistoryEntry.Type.ACCEPTED, "ada");
  }

  @Test
  void aReturnThatFailsItsTestEndsInQuarantineAgain() {
    quarantine(FakeNode.XID);
    n1.recover();
    n1.testVerdict = TestVerdict.FAILED;
    command(n1, new Input.Returned("ada", false));
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.care().needsPerson()).contains("ada", "test failed");
    assertThat(queue.drains).containsKey("n1");
  }

  @Test
  void aNodeWithAPortDownIsReturnedOnlyUntested() {
    quarantine(FakeNode.down(0));
    assertRefused(new Input.Returned("ada", false), "still has port-down");

    command(n1, new Input.Returned("ada", true));
    minutes(5);
    assertThat(n1.phase()).isNull();
    assertThat(queue.drains).isEmpty();
    assertThat(n1.ordered).isEmpty();
  }

  @Test
  void onlyANodeThatIsGoneCanBeForgottenAndItsHistoryStays() {
    quarantine(FakeNode.XID);
    assertThatThrownBy(() -> harness.fleet.forget(Set.of("n1"), "ada"))
        .hasMessageContaining("is connected");
    n1.crash();
    harness.fleet.forget(Set.of("n1"), "ada");
    restart();
    assertThat(harness.fleet.view().find("n1")).isEmpty();
    try (var archive = new HistoryReader(harness.database)) {
      assertThat(archive.capture("n1")).isEmpty();
    }
    assertThat(n1.history(HistoryEntry.Type.QUARANTINED)).hasSize(1);
    assertRecorded(HistoryEntry.Type.FORGOTTEN, "ada");

    node(2).has(FakeNode.XID);
    seconds(5);
    assertThat(queue.drains).as("it no longer counts as out of service").containsKey("n2");
  }

  @Test
  void theSwitchStopsAllAutomationAcrossARestart() {
    open(2, AUTO);
    harness.fleet.setAutomation(true, "ada", "power work");
    restart();
    n1.has(FakeNode.XID);
    node(2).has(FleetHarness.NO_UVM);
    minutes(5);
    assertThat(harness.fleet.view().summary().automation())
        .extracting(AutomationSwitch::stopped, AutomationSwitch::author, AutomationSwitch::reason)
        .containsExactly(true, "ada", "power work");
    assertThat(harness.repairs()).isEmpty();
    assertThat(queue.drains).isEmpty();

    harness.fleet.setAutomation(false, "bob", "");
    seconds(5);
    assertThat(harness.repairs()).extracting(Repair::node).containsExactlyInAnyOrder("n1", "n2");
    try (var archive = new HistoryReader(harness.database)) {
      assertThat(archive.history(HistoryEntry.FLEET, Long.MAX_VALUE, 10).history())
          .extracting(HistoryEntry::summary)
          .satisfiesExactly(
              resumed -> assertThat(resumed).contains("by bob"),
              stopped -> assertThat(stopped).contains("by ada", "power work"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOrderThatWaitsForAJobYieldsToALaterHoldOrStop(boolean hold) {
    open(1, BRISK);
    giveJob(n1);
    command(n1, new Input.Ordered("ada", ActionType.RESET_GPU, List.of()));
    seconds(5);
    if (hold) {
      command(
          n1, new Input.Held(new Hold("bob", "firmware", harness.now().plus(Duration.ofDays(1)))));
    } else {
      harness.fleet.setAutomation(true, "bob", "");
    }
    restart();
    queue.jobs.clear();
    minutes(2);
    assertThat(n1.ordered).isEmpty();
    assertThat(n1.guard()).isEqualTo(hold ? "hold" : "stopped");

    command(n1, new Input.Ordered("bob", ActionType.RESET_GPU, List.of()));
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void aRoutineHoldDoesNotUndoAnUntestedReturnWhichNeedsNoAgent() {
    quarantine(FakeNode.XID);
    n1.crash();
    command(n1, new Input.Returned("ada", true));
    seconds(3);
    assertThat(queue.drains).isEmpty();
    n1.connect();
    command(n1, new Input.Held(new Hold("bob", "work", harness.now().plus(Duration.ofDays(1)))));
    command(n1, new Input.Released("bob"));
    minutes(2);
    assertThat(n1.phase()).isNull();
  }

  @Test
  void theNodeHearsOfItsDrainOnlyOnceItsJobsHaveEnded() {
    open(1, AUTO + BRISK);
    giveJob(n1);
    seconds(1);
    n1.has(FakeNode.XID);
    seconds(5);
    assertThat(queue.drains).isNotEmpty();
    assertThat(n1.drained).isFalse();
    queue.jobs.clear();
    seconds(2);
    assertThat(n1.drained).isTrue();
  }
}
