package io.rackmedic.collector.policy;

import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a restart forgets about a node, because it is worked out or observed again.
 *
 * @param notReady while it is reserved, why a test's order must wait
 * @param errand the id of a test's order that has not been answered
 * @param test its treatment's latest test
 * @param shortSince since when Kubernetes has offered too few of its GPUs
 * @param excusedUntil when its treatment last had a good reason to stand still
 * @param lostSince since when both its agent and the scheduler have lost it
 * @param failedInService the fault with which it still takes jobs, once a person must be told
 */
public record Passing(
    @Nullable Reservation reservation,
    @Nullable String notReady,
    @Nullable String errand,
    @Nullable Observation observation,
    @Nullable Trial test,
    @Nullable Instant shortSince,
    @Nullable Wait waitsFor,
    Instant excusedUntil,
    DesiredSchedulerState wish,
    @Nullable String away,
    Map<String, Double> scores,
    @Nullable Instant lostSince,
    @Nullable Finding failedInService) {
  static final Passing NONE =
      new Passing(
          null,
          null,
          null,
          null,
          null,
          null,
          null,
          Instant.EPOCH,
          DesiredSchedulerState.UNDECIDED,
          null,
          Map.of(),
          null,
          null);

  /**
   * A test that a treatment has asked for.
   *
   * @param verdict absent while it runs
   */
  public record Trial(Instant at, @Nullable TestVerdict verdict, String summary) {}
}
