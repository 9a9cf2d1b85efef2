package io.rackmedic.collector.recording;

import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the policy knew of one node at one moment.
 *
 * @param document the node's JSON, as in the table {@code nodes}
 * @param notReady while a test has reserved it, why the test's order must wait
 * @param testOrder the id of a test's order that has not been answered
 * @param shortSince since when Kubernetes has offered too few of its GPUs
 * @param lostSince since when both its agent and the scheduler have lost it
 * @param error what the collector itself failed with on this node
 */
public record NodeSnapshot(
    NodeClocks clocks,
    String document,
    @Nullable Connection connection,
    @Nullable Repair repair,
    List<WaitingRepair> waiting,
    @Nullable Reserved reserved,
    @Nullable String notReady,
    @Nullable String testOrder,
    @Nullable LatestTest test,
    RecordedInput.@Nullable Observed observed,
    Desired desired,
    @Nullable Wait waitsFor,
    @Nullable String away,
    @Nullable Instant shortSince,
    @Nullable Instant lostSince,
    @Nullable Finding failedInService,
    @Nullable String error) {
  public String node() {
    return clocks.node();
  }

  /**
   * Its agent's present connection.
   *
   * @param current whether no event has come since the report
   * @param resumedAt when it was heard again after falling quiet, until it has caught up
   */
  public record Connection(
      List<String> actions,
      boolean givesStatuses,
      @Nullable ShortReport report,
      boolean current,
      @Nullable Instant resumedAt) {}

  /** A test's claim on it. */
  public record Reserved(String test, String claim, String author, boolean ordered) {}

  /** The latest test of its treatment, with no verdict while it runs. */
  public record LatestTest(Instant at, @Nullable TestVerdict verdict, String summary) {}

  /** How the scheduler should have it. */
  public record Desired(
      Service service,
      String claim,
      String reason,
      boolean evict,
      boolean pauseOperands,
      @Nullable Health health,
      String summary,
      @Nullable List<JobOrder> jobs) {}

  /** Something to be done to a job. */
  public record JobOrder(String kind, String job, String why) {}

  /** In or out of service. */
  public enum Service implements Word {
    OUT,
    IN,
    IN_TESTED,
    AS_IT_IS
  }
}
