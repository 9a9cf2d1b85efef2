package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the scheduler should have the node, given all that has been decided. */
final class Wishes {
  private Wishes() {}

  static DesiredSchedulerState of(Draft node) {
    Chart chart = node.chart;
    List<Finding> faults = node.openFaults().sorted(Finding.WORST_FIRST).toList();
    Health health =
        node.isUp() || node.wish.health() != null
            ? Health.of(faults, node.isUp() && node.blindSpots.isEmpty())
            : null;
    String summary = faults.isEmpty() ? "" : faults.getFirst().title();
    // A reset that has begun keeps the operands away, hold or no hold.
    boolean pause = node.repair != null && node.repair.action().type().needsGpusAlone();
    if (chart != null
        && chart.keepsNodeOut()
        && chart.phase != Treatment.Phase.RETURNING
        && !Pauses.isPaused(node, chart)) {
      return new DesiredSchedulerState(
          DesiredSchedulerState.Want.OUT,
          chart.id,
          (chart.phase == Treatment.Phase.QUARANTINED ? "quarantined, " : "") + chart.reason(),
          mayEvict(node, chart),
          pause || (node.waitsFor != null && node.waitsFor.guard().equals(Guard.OPERANDS.word())),
          health,
          summary);
    }
    if (node.reservation != null) {
      return new DesiredSchedulerState(
          DesiredSchedulerState.Want.OUT,
          node.reservation.claim(),
          "test for " + node.reservation.author(),
          false,
          pause,
          health,
          summary);
    }
    // The prolog fails for as long as the node believes that it is drained, or is still at work.
    boolean ready =
        Returning.isUnseen(node)
            || node.freshReport().filter(report -> report.users() == null).isPresent();
    if (chart != null && chart.keepsNodeOut()) {
      boolean free =
          ready
              && chart.phase == Treatment.Phase.RETURNING
              && !chart.isTestDue()
              && !Pauses.isReturnHalted(node, chart)
              && !Returning.isUnfit(node, chart);
      return new DesiredSchedulerState(
          !free
              ? DesiredSchedulerState.Want.AS_IT_IS
              : chart.mayLiftAll()
                  ? DesiredSchedulerState.Want.IN_TESTED
                  : DesiredSchedulerState.Want.IN,
          chart.returnClaim(),
          "",
          false,
          pause,
          health,
          summary);
    }
    // A drain that is older than this run may be a quarantine that a restored backup knows nothing
    // of.
    boolean ofThisRun =
        node.wish.want() != DesiredSchedulerState.Want.AS_IT_IS || !node.wish.claim().isEmpty();
    boolean mayLift =
        ofThisRun || !(node.around.fleet().isStopped() || (chart != null && chart.drains));
    boolean stillToLift =
        ofThisRun && !ready && node.standing().filter(SchedulerStatus::drainedByUs).isPresent();
    return new DesiredSchedulerState(
        ready && mayLift ? DesiredSchedulerState.Want.IN : DesiredSchedulerState.Want.AS_IT_IS,
        stillToLift ? "in" : "",
        "",
        false,
        pause,
        health,
        summary);
  }

  /** No pod is sent away for a repair that will not be made. */
  private static boolean mayEvict(Draft node, Chart chart) {
    return chart.orderedBy != null
        || (node.automationFor(chart) != Automation.OBSERVE
            && (chart.isApproved()
                || (node.automationFor(chart) != Automation.CONTAIN
                    && SharedCauses.covering(node).isEmpty())));
  }

  /**
   * What the node is told: why a treatment keeps it from taking jobs. Not while it has any, since
   * Slurm may run a job's prolog as late as its first step.
   */
  static @Nullable String drain(Draft node) {
    return node.chart != null
            && node.wish.want() == DesiredSchedulerState.Want.OUT
            && node.wish.claim().equals(node.chart.id)
            && Idleness.whyNotForTreatment(node, node.chart).isEmpty()
        ? node.wish.reason()
        : null;
  }
}
