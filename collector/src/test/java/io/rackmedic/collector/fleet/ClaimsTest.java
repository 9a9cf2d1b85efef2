package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Treatment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What others have put on a node in the scheduler. */
class ClaimsTest extends HealingTestBase {
  private void claim(ForeignClaim.Owner owner, ForeignClaim.Kind kind, boolean blocksJobs) {
    queue.claims.put("n1", new ForeignClaim(owner, kind, blocksJobs, "a reason"));
    if (kind == ForeignClaim.Kind.DRAIN) {
      queue.drains.remove("n1");
    }
    seconds(1);
  }

  @Test
  void aTreatmentGoesOnBeneathTheSchedulersOwnDrainAndLiftsItAfterItsTests() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1.curedBy(ActionType.RESET_GPU), FakeNode.XID);
    claim(ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true);
    queue.jobs.clear();
    until(n1, Treatment.Phase.PROBATION);
    assertThat(queue.takesJobs(n1)).isFalse();
    untilBack(n1);
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void aFaultThatClearsByItselfLiftsNothingUntested() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1, FakeNode.XID);
    claim(ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true);
    n1.recover();
    minutes(1);
    assertThat(queue.takesJobs(n1)).isFalse();
    queue.jobs.clear();
    untilBack(n1);
    assertThat(n1.tests()).containsExactly("test-gpus");
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itIsLiftedOnlyAfterAGpuTestThatFollowedIt(boolean onProbation) {
    open(2, AUTO + "treatments: {settle: 10s, soak: 5s, probation: 20s}");
    n1.curedBy(ActionType.RESET_PORT).has(FakeNode.down(0));
    if (onProbation) {
      until(n1, Treatment.Phase.PROBATION);
    }
    claim(ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true);
    untilBack(n1);
    assertThat(n1.tests()).contains("test-gpus");
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void itIsNotLiftedWhileTheSchedulerCannotHearTheNode() {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    queue.unresponsive.add("n1");
    claim(ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DOWN, true);
    minutes(2);
    assertThat(queue.claims).containsKey("n1");

    n1.ordered.clear();
    queue.unresponsive.clear();
    untilBack(n1);
    assertThat(n1.tests()).containsExactly("test-gpus");
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void aRejectionLiftsNothingOfTheSchedulers() {
    open(2, AUTO + BRISK);
    drainBehindAJob(n1, FakeNode.XID);
    claim(ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true);
    command(n1, new Input.Rejected("ada"));
    untilBack(n1);
    assertThat(n1.view().isLeftOut()).isTrue();
  }

  @Test
  void aToolsDrainIsRepairedBeneathAndStays() {
    open(2, AUTO + BRISK);
    claim(ForeignClaim.Owner.TOOL, ForeignClaim.Kind.DRAIN, true);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertThat(queue.claims).containsKey("n1");
  }

  @Test
  void aSoundNodeThatTheSchedulerTookOutIsShownAndAReturnTestsIt() {
    open(2, AUTO + BRISK);
    claim(ForeignClaim.Owner.SCHEDULER, ForeignClaim.Kind.DRAIN, true);
    minutes(1);
    assertThat(n1.view().isLeftOut()).isTrue();
    command(n1, new Input.Returned("ada", false));
    untilBack(n1);
    assertThat(n1.tests()).hasSize(2);
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void aNodeThatOnlyWaitsForAnUpgradeIsDrained() {
    open(2, AUTO + BRISK);
    claim(ForeignClaim.Owner.GPU_OPERATOR, ForeignClaim.Kind.PENDING, false);
    n1.has(FakeNode.LOST);
    seconds(2);
    assertThat(queue.takesJobs(n1)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "PERSON, RESERVATION, false, true",
    "GPU_OPERATOR, WORK, false, true",
    "PERSON, DRAIN, true, false"
  })
  void onlyAPersonsDrainMutes(
      ForeignClaim.Owner owner, ForeignClaim.Kind kind, boolean blocksJobs, boolean calls) {
    open(2, AUTO + BRISK);
    claim(owner, kind, blocksJobs);
    n1.has(FakeNode.XID);
    minutes(3);
    assertThat(n1.ordered).isEmpty();
    assertThat(queue.drains).isEmpty();
    assertThat(n1.care().summons() != null).isEqualTo(calls);
  }
}
