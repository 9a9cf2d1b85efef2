package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A boot is no evidence that a fault is over. */
class BootsTest extends HealingTestBase {
  private static final Finding DOWN_IN_GRACE =
      FakeNode.down(0).withStatus(FaultStatus.IN_GRACE, "normal so soon after boot");
  private static final Finding BAD_MEMORY =
      new Finding(
              "gpu-xid",
              Severity.FAILED,
              FakeNode.GPU,
              64,
              "remapping failed",
              "Replace.",
              "kernel-log")
          .needing(Cure.REPLACEMENT);

  private void crashAndBoot(FakeNode node, Finding... after) {
    node.crash();
    queue.jobs.remove(node.name);
    seconds(20);
    node.findings.clear();
    node.findings.addAll(List.of(after));
    node.connect();
  }

  /** As the JSON of an agent that gives no status. */
  private static Finding withoutStatus(Finding finding) {
    return new Finding(
        finding.kind(),
        finding.shownSeverity(),
        finding.device(),
        finding.code(),
        finding.evidence(),
        finding.advice(),
        finding.check());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDrainingNodeThatBootsWithItsPortStillDownStaysOut(boolean olderAgent) {
    open(2, AUTO + BRISK);
    n1.olderAgent = olderAgent;
    drainBehindAJob(n1, FakeNode.down(0));
    crashAndBoot(n1, olderAgent ? withoutStatus(DOWN_IN_GRACE) : DOWN_IN_GRACE);
    minutes(2);

    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(n1.view().faults())
        .extracting(Finding::status)
        .containsExactly(FaultStatus.UNCONFIRMED);
    assertThat(n1.ordered).isEmpty();

    n1.findings.clear();
    n1.curedBy(ActionType.RESET_PORT).has(FakeNode.down(0));
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-port");
  }

  @Test
  void aDrainingNodeWhoseXidWentWithItsLogIsTested() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1, FakeNode.XID);
    crashAndBoot(n1);
    untilBack(n1);

    assertThat(n1.tests()).containsExactly("test-gpus");
    assertThat(n1.repairs()).isEmpty();
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void andIsRepairedIfThatTestFails() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1, FakeNode.XID);
    n1.testVerdict = TestVerdict.FAILED;
    n1.effects.put(ActionType.RESET_GPU, () -> n1.testVerdict = TestVerdict.PASSED);
    crashAndBoot(n1);
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void aCrashOnProbationMeansAnotherTest() {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    n1.ordered.clear();
    crashAndBoot(n1);
    untilBack(n1);
    assertThat(n1.tests()).containsExactly("test-gpus");
  }

  @Test
  void noLinkIsTestedWhileItMayStillBeTraining() {
    open(2, AUTO + "treatments: {settle: 10s, soak: 5s, probation: 20s}");
    n1.curedBy(ActionType.RESET_PORT).has(FakeNode.down(0));
    until(n1, Treatment.Phase.PROBATION);
    n1.ordered.clear();
    crashAndBoot(n1, DOWN_IN_GRACE);
    minutes(1);
    assertThat(n1.ordered).isEmpty();
    n1.recover();
    untilBack(n1);
    assertThat(n1.tests()).containsExactly("test-link");
    assertThat(n1.repairs()).isEmpty();
  }

  @Test
  void aNodeIsNotGivenBackWhileAnotherPortMayStillBeTraining() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1, FakeNode.XID);
    crashAndBoot(n1, DOWN_IN_GRACE);
    minutes(3);
    assertThat(queue.takesJobs(n1)).isFalse();
    n1.recover();
    untilBack(n1);
  }

  @Test
  void aProposalOutlastsABootUnlessAPersonHasTheNodeInHand() {
    open(3, BRISK);
    nodes(1, 3).forEach(node -> node.has(FakeNode.XID));
    hold(node(2));
    nodes(2, 3).forEach(FakeNode::shutDown);
    crashAndBoot(n1);
    nodes(2, 3)
        .forEach(node -> {
          node.findings.clear();
          node.connect();
        });
    minutes(2);

    assertThat(node(2).phase()).isNull();
    assertThat(node(3).care().treatment().plan())
        .startsWith("drain; gpu test; if it is still at fault, reset-gpu");
    command(node(3), new Input.Accepted("ada"));
    seconds(1);
    assertThat(node(3).phase()).isNull();
    assertThat(n1.care().isFailedInService()).isTrue();
    command(n1, new Input.Approved("ada", null));
    untilBack(n1);
    assertThat(n1.tests()).containsExactly("test-gpus");
  }

  @Test
  void aRestartOfTheAgentDoesNotCancelTheTestThatACrashMadeDue() {
    open(2, BRISK);
    n1.has(FakeNode.XID);
    crashAndBoot(n1);
    n1.restartAgent();
    minutes(2);
    assertThat(n1.care().isFailedInService()).isTrue();
  }

  @Test
  void aProposalForWhatReadingsShowLapsesOnceTheyShowItGone() {
    open(2, BRISK);
    n1.has(FakeNode.MISMATCH);
    crashAndBoot(n1);
    assertThat(n1.phase()).isNull();
  }

  @Test
  void ourOwnRebootDoesNotHideAFaultThatNeedsANewPart() {
    open(2, AUTO + "treatments: {settle: 10s, reboots: true}");
    n1.effects.put(ActionType.RESET_GPU, () -> n1.findings.add(BAD_MEMORY));
    n1.curedBy(ActionType.REBOOT).has(FakeNode.XID);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void aFaultThatNeedsANewPartIsNotTestedAway() {
    open(2, BRISK);
    n1.has(BAD_MEMORY);
    crashAndBoot(n1);
    command(n1, new Input.Approved("ada", null));
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.ordered).isEmpty();
  }

  @Test
  void aLoggedMessageThatIsOverDoesNotEndTheSameFaultFromACheckThatCannotSee() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1, FakeNode.MISMATCH);
    n1.findings.clear();
    n1.blindSpots.add(new BlindSpot("nvml", null, "closed"));
    n1.has(
        new Finding(
                "driver-mismatch",
                Severity.FAILED,
                "nvidia",
                null,
                "API mismatch",
                "Reload.",
                "kernel-log")
            .withStatus(FaultStatus.OVER));
    minutes(1);
    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(n1.view().faults())
        .extracting(Finding::status)
        .containsExactly(FaultStatus.UNCONFIRMED);
  }

  @Test
  void anOlderAgentsMessageThatWasOverStaysOverUnderAHold() {
    var mismatch =
        new Finding(
            "driver-mismatch",
            Severity.FAILED,
            "nvidia",
            null,
            "NVRM: API mismatch",
            "Reload.",
            "kernel-log");
    Finding over =
        withoutStatus(
            mismatch.withStatus(FaultStatus.OVER, "the host's own libraries match the module"));
    open(2, AUTO + BRISK);
    nodes(1, 2)
        .forEach(node -> {
          node.olderAgent = true;
          node.connect();
        });
    // The second's message is so old that it no longer lists it.
    n1.has(over);
    nodes(1, 2)
        .forEach(node -> {
          hold(node);
          node.findings.clear();
          node.has(mismatch);
        });
    minutes(1);
    assertThat(n1.view().health()).isEqualTo(Health.HEALTHY);

    nodes(1, 2).forEach(node -> command(node, new Input.Released("ada")));
    seconds(10);
    nodes(1, 2).forEach(FakeNode::recover);
    minutes(1);
    assertThat(nodes(1, 2)).allMatch(node -> node.history(HistoryEntry.Type.DRAINING).isEmpty());
  }

  @Test
  void aHarmlessOrderDoesNotCancelTheTestThatACrashMadeDue() {
    open(2, BRISK);
    n1.has(FakeNode.XID);
    crashAndBoot(n1);
    minutes(2);
    command(n1, new Input.Ordered("ada", ActionType.SAVE_CAPTURE, List.of()));
    minutes(2);
    assertThat(n1.repairs()).containsExactly("save-capture");
    assertThat(n1.care().isFailedInService()).isTrue();

    command(n1, new Input.Approved("ada", null));
    untilBack(n1);
    assertThat(n1.tests()).containsExactly("test-gpus");
  }
}
