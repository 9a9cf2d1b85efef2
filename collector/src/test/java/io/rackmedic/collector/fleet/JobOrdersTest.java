package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Job 41_2 has the GPU that fails, and job 50 another. The scheduler goes on showing both. */
class JobOrdersTest extends HealingTestBase {
  private static final Finding LOST = FakeNode.fault("gpu-lost", Severity.FAILED, FakeNode.GPU);
  private static final String REQUEUE = "jobs: {notes: false, requeueOnLostGpu: true}\n";
  private static final String DEADLINE = "jobs: {notes: false, drainDeadline: 2m}\n";

  private void fail(String settings, Finding fault) {
    open(2, settings);
    queue.jobs.put("n1", List.of(new Job("41_2", "ada", null, "43"), new Job("50", "bo", null)));
    n1.jobsOnFailedGpus = Map.of(FakeNode.GPU, List.of("43", "99"));
    n1.has(fault);
    seconds(30);
  }

  @ParameterizedTest
  @CsvSource({"observe, 0", "assist, 2", "auto, 2"})
  void byDefaultEachJobGetsOneNoteAndNoneIsEnded(String level, int notes) {
    fail("automation: " + level, LOST);
    minutes(3);
    assertThat(queue.jobActions).hasSize(notes).allMatch(action -> action.startsWith("note"));
  }

  @Test
  void onlyTheJobOnTheLostGpuIsRequeuedAndOnlyOnce() {
    fail("automation: contain\n" + REQUEUE, LOST);
    assertThat(queue.jobActions).containsExactly("requeue 41_2");
    assertThat(n1.history(HistoryEntry.Type.TREATMENT))
        .anyMatch(line -> line.startsWith("job 41_2 is to be requeued"))
        .contains("job 41_2 was requeued");
  }

  @Test
  void noJobIsRequeuedWhileItCouldStartThereAgain() {
    fail(REQUEUE, LOST);
    assertThat(queue.jobActions).isEmpty();
  }

  @Test
  void anotherFaultOfItsGpuRequeuesNoJob() {
    fail(AUTO + REQUEUE, FakeNode.fault("gpu-memory-failed", Severity.FAILED, FakeNode.GPU));
    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(queue.jobActions).isEmpty();
  }

  @Test
  void aDeadlineEndsEveryJobAndBeginsAgainAfterAHold() {
    fail(AUTO + DEADLINE, LOST);
    hold(n1);
    minutes(3);
    command(n1, new Input.Released("ada", null, true));
    seconds(100);
    assertThat(queue.jobActions).isEmpty();
    seconds(40);
    assertThat(queue.jobActions).containsExactly("end 41_2", "end 50");
  }

  @Test
  void theDeadlineOfARepairThatNeedsApprovalBeginsWithThat() {
    fail("automation: contain\n" + DEADLINE, LOST);
    minutes(3);
    command(n1, new Input.Approved("ada", null));
    seconds(100);
    assertThat(queue.jobActions).isEmpty();
    assertThat(n1.care().waitsFor().reason()).endsWith("cancelled after 2m of draining");
    seconds(30);
    assertThat(queue.jobActions).containsExactly("end 41_2", "end 50");
  }

  @Test
  void noJobIsEndedForAFaultThatHasGone() {
    fail(AUTO + DEADLINE, LOST);
    n1.recover();
    minutes(3);
    assertThat(queue.jobActions).isEmpty();
  }

  @Test
  void aRefusalHoldsUpNoDrainIsToldOnceAndIsTriedAgain() {
    queue.refusesJobActions = true;
    fail(AUTO + REQUEUE, LOST);
    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(n1.history(HistoryEntry.Type.TREATMENT))
        .containsOnlyOnce("cannot end job 41_2 yet: access denied");
    queue.refusesJobActions = false;
    seconds(30);
    assertThat(queue.jobActions).containsExactly("requeue 41_2");
  }
}
