package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Faults that come while a node is already in treatment, in an incident or in someone's hands. */
class LateFaultsTest extends HealingTestBase {
  private static final Finding PROBE = FakeNode.fault("probe-failed", Severity.FAILED, "nccl");

  @Test
  void aDrainedNodeAlsoWaitsForTheOtherPortsOfItsSwitch() {
    open(6, AUTO + ROOMY + cabled(6, (_, adapter) -> 1 + adapter));
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    seconds(10);
    n1.has(FakeNode.down(0));
    seconds(20);
    nodes(2, 4).forEach(node -> node.has(FakeNode.down(0)));
    minutes(3);

    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertThat(n1.guard()).isEqualTo("incident");
  }

  @Test
  void aQuarantineThatEndsByItselfIsTestedAfterACrash() {
    open(6, AUTO + ROOMY);
    n1.has(PROBE);
    until(n1, Treatment.Phase.QUARANTINED);
    n1.crash();
    n1.findings.clear();
    n1.connect();
    untilBack(n1);

    assertThat(n1.tests()).containsExactly("test-gpus", "test-link");
  }

  @Test
  void aLadderWithNoTestLiftsNothingOfTheSchedulersUntested() {
    open(6, AUTO + ROOMY);
    n1.has(PROBE);
    until(n1, Treatment.Phase.QUARANTINED);
    queue.claims.put(
        "n1",
        new ForeignClaim(
            ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true, "Kill task failed"));
    n1.recover();
    untilBack(n1);

    assertThat(n1.tests()).containsExactly("test-gpus", "test-link");
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void aTestThatAnotherFaultKeptFromRunningIsStillOwed() {
    open(6, AUTO + ROOMY);
    n1.testVerdict = TestVerdict.UNKNOWN;
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.TESTING);
    n1.has(PROBE);
    until(n1, Treatment.Phase.QUARANTINED);
    n1.ordered.clear();
    n1.testVerdict = TestVerdict.PASSED;
    n1.recover();
    untilBack(n1);

    assertThat(n1.tests()).containsExactly("test-gpus");
  }

  @Test
  void aFailureHaltsTheReturnAfterAnOperatorsRepair() {
    open(6, AUTO + ROOMY);
    queue.refusesReleases = true;
    command(n1, new Input.Ordered("ada", ActionType.RESET_GPU, List.of()));
    until(n1, Treatment.Phase.RETURNING);
    n1.has(PROBE);
    queue.refusesReleases = false;
    minutes(1);

    assertThat(n1.history(HistoryEntry.Type.RETURNED)).isEmpty();
    assertThat(queue.takesJobs(n1)).isFalse();
  }

  @Test
  void aNodeThatIsHandedBackJoinsAnOpenIncidentBeforeItIsDrained() {
    open(6, AUTO + ROOMY);
    hold(n1);
    nodes(1, 4).forEach(node -> node.has(FakeNode.XID));
    minutes(5);
    assertThat(incidents()).hasSize(1);

    command(n1, new Input.Released("ada"));
    minutes(1);

    assertThat(queue.drains).doesNotContainKey("n1");
    assertThat(n1.guard()).isEqualTo("incident");
  }
}
