package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Severity;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An answer is for the plan that was shown, and a plan stays in sight until it is answered. */
class ShownPlansTest extends HealingTestBase {
  private Tile.Proposal proposal() {
    return Tile.of(n1.view(), null).proposal();
  }

  private void assertStale(String plan, String words) {
    assertThatThrownBy(() -> command(n1, new Input.Rejected("bob", plan)))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining(words);
    assertThat(n1.care().declined()).isEmpty();
  }

  @Test
  void aRejectionDoesNotDeclineAFaultThatCameAfterItsPlanWasShown() {
    open(1, "");
    n1.has(FakeNode.XID);
    String shown = proposal().plan();
    n1.has(FakeNode.LOST);
    assertStale(shown, "no longer waits");

    command(n1, new Input.Rejected("bob", proposal().plan()));
    assertThat(n1.care().declined()).containsExactly(FakeNode.LOST.title());
  }

  @Test
  void aRejectionDoesNotUndoAnApprovalThatItHasNotSeen() {
    open(1, "");
    giveJob(n1);
    n1.has(FakeNode.XID);
    seconds(1);
    String shown = proposal().plan();
    command(n1, new Input.Approved("ada", shown));
    assertStale(shown, "has been approved");
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.DRAINING);
  }

  @Test
  void theStateIdChangesWithWhatAnOperatorGoesByAndWithNothingElse() {
    open(1, "");
    giveJob(n1);
    var ids = new ArrayList<String>();
    for (Runnable change :
        List.<Runnable>of(
            () -> {},
            () -> n1.has(FakeNode.XID),
            () -> n1.has(FakeNode.fault("hca-hot", Severity.DEGRADED, "mlx5_0")),
            () -> command(n1, new Input.Approved("ada", null)),
            () -> hold(n1),
            () -> command(n1, new Input.Acknowledged("ada", "RMA")))) {
      change.run();
      seconds(2);
      ids.add(n1.view().stateId());
      minutes(1);
      restart();
      assertThat(n1.view().stateId()).isEqualTo(ids.getLast());
    }
    assertThat(ids).doesNotHaveDuplicates();
  }

  @Test
  void aPlanCanBeSeenAndApprovedDuringAStopAndBeginsOnlyAfterIt() {
    open(1, BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    String plan = proposal().plan();
    harness.fleet.setAutomation(true, "bob", "");
    seconds(2);
    assertThat(proposal())
        .extracting(Tile.Proposal::plan, Tile.Proposal::paused)
        .containsExactly(plan, true);
    assertThat(n1.guard()).isEqualTo("stopped");

    command(n1, new Input.Approved("ada", plan));
    minutes(1);
    assertThat(proposal()).isNull();
    assertThat(queue.drains).isEmpty();
    harness.fleet.setAutomation(false, "bob", "");
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void theRepairsOfANodeThatIsDrainedAlreadyCanBeApprovedDuringAStopToo() {
    open(1, "automation: contain");
    until(n1.has(FakeNode.XID), Treatment.Phase.DRAINING);
    harness.fleet.setAutomation(true, "bob", "");
    seconds(2);
    command(n1, new Input.Approved("ada", proposal().plan()));
    minutes(1);
    assertThat(n1.care().treatment().approved()).isNotNull();
    assertThat(n1.ordered).isEmpty();
  }

  @Test
  void aPlanStaysInSightWhileTheSchedulerIsDown() {
    open(1, "");
    n1.has(FakeNode.XID);
    harness.run(120);
    assertThat(n1.guard()).isEqualTo("scheduler-down");
    assertThat(proposal().paused()).isTrue();
  }

  @Test
  void aStopAsksForNoApprovalThatWouldNotBeNeeded() {
    open(1, AUTO);
    harness.fleet.setAutomation(true, "bob", "");
    n1.has(FakeNode.XID);
    assertThat(n1.guard()).isEqualTo("stopped");
    assertThat(proposal()).isNull();
  }
}
