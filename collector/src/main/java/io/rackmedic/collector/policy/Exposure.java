package io.rackmedic.collector.policy;

import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether jobs can still land on a node that has failed, with nobody seeing to it. */
final class Exposure {
  /**
   * Time for a harmless repair or a drain to work, well within the five minutes that we promise.
   */
  private static final Duration ALLOWED = Duration.ofMinutes(2);

  private Exposure() {}

  /** The fault that a person must now be told of, whatever keeps us from acting on it. */
  static @Nullable Finding failedInService(Draft node) {
    if ((node.faults.all().isEmpty() && node.chart == null)
        || node.isInPersonsHands()
        || Absence.excuse(node) != null
        || !takesJobs(node)) {
      return null;
    }
    Stream<Finding> open =
        node.openFaults()
            .filter(fault ->
                !node.faults.isDeclined(fault)
                    && !node.faults.isInIncident(fault)
                    && node.faults.hasLasted(fault, ALLOWED, node.now()));
    Chart chart = node.chart;
    Stream<Finding> lostInCrash =
        chart != null
                && chart.testState == Treatment.TestState.DUE
                && !chart.keepsNodeOut()
                && !chart.openedAt.plus(ALLOWED).isAfter(node.now())
            ? chart.evidence.stream()
            : Stream.empty();
    return Stream.concat(open, lostInCrash)
        .filter(fault -> fault.severity() == Severity.FAILED)
        .findFirst()
        .orElse(null);
  }

  /** The scheduler's word comes first: a drain that it has not made keeps no job away. */
  private static boolean takesJobs(Draft node) {
    return node.standing()
        .map(SchedulerStatus::takesJobs)
        .orElse(node.chart == null || !node.chart.keepsNodeOut());
  }
}
