package io.rackmedic.collector.policy;

import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/** From the decision to give a node back until the scheduler has taken it. */
final class Returning {
  private Returning() {}

  static boolean advance(Draft node, Chart chart) {
    Observation seen = node.observation;
    boolean isCurrent = seen != null && seen.claim().equals(chart.returnClaim());
    if (node.around.fleet().scheduler() == StepContext.Link.NONE
        || (seen != null && isCurrent && !isStillOut(seen.standing(), chart))) {
      return end(node, chart);
    }
    if (Pauses.isReturnHalted(node, chart)) {
      return Treatments.waits(
          node,
          (node.anyHold().isPresent() ? Guard.HOLD : Guard.STOPPED).word(),
          "its return was halted by a hold or a stop",
          false);
    }
    if (isUnfit(node, chart)) {
      // A look from before the return would pass for a drain that has held, release or no release.
      Optional<Planner.Diagnosis> next = Treatments.nextUnderThisDrain(node).filter(_ -> isCurrent);
      if (next.isPresent()) {
        return Treatments.turnTo(node, chart, next.get());
      }
      if (Treatments.isObjected(node, Move.in(node, chart, Move.Kind.RETURN, null))) {
        return false;
      }
    }
    Optional<String> foreign = node.foreignHand();
    return foreign.isPresent()
        ? Treatments.waits(
            node, Guard.FOREIGN_HOLD.word(), foreign.get(), Treatments.isOverdue(node))
        : Treatments.waits(
            node,
            "returning",
            Idleness.schedulerTrouble(node).orElse("the scheduler is taking it back"),
            Treatments.isOverdue(node));
  }

  private static boolean isStillOut(SchedulerStatus standing, Chart chart) {
    return standing.drainedByUs()
        || (chart.mayLiftAll()
            && standing.hasClaim(ForeignClaim::isLiftable)
            // Slurm marks a node that is still dead DOWN again, however often that is lifted.
            && !(chart.testState == Treatment.TestState.WAIVED && standing.isUnresponsive()));
  }

  /** The guard {@code unwell} holds until the release, unless an operator has waived the tests. */
  static boolean isUnfit(Draft node, Chart chart) {
    Predicate<Finding> declined = node.faults::isDeclined;
    return node.policy.guards().contains(Guard.UNWELL)
        && chart.testState != Treatment.TestState.WAIVED
        && node.openFaults().filter(declined).noneMatch(fault -> fault.isAmong(chart.evidence))
        && node.openFaults()
            .filter(declined.negate())
            .anyMatch(fault -> fault.shownSeverity() == Severity.FAILED);
  }

  /** An operator gives it back while its agent is silent, whose verdict lapses by itself. */
  static boolean isUnseen(Draft node) {
    return !node.isUp()
        && node.chart != null
        && node.chart.phase == Phase.RETURNING
        && node.chart.orderedBy != null;
  }

  private static boolean end(Draft node, Chart chart) {
    String taken = Durations.format(Duration.between(chart.openedAt, node.now()));
    Treatments.noteEnd(
        node,
        chart,
        HistoryEntry.Type.RETURNED,
        node.standing()
            .filter(
                standing -> standing.hasClaim(claim -> claim.blocksJobs() || claim.stopsRepairs()))
            .map(SchedulerStatus::foreign)
            .or(node::foreignHand)
            .map(hand -> "our treatment ended after " + taken + ", and the node stays out: " + hand)
            .orElse("it is back in service, after " + taken));
    node.chart = null;
    return false;
  }
}
