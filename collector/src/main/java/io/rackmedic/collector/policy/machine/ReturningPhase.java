package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Idleness;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.Claim;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.SchedulerState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.text.Durations;
import java.util.Optional;

/** From the decision to give a node back until the scheduler has taken it. */
final class ReturningPhase {
  private ReturningPhase() {}

  /** An operator can give back a node whose agent is silent. */
  static boolean needsNoAgent(NodeState node) {
    return !node.isUp()
        && node.isIn(Phase.Returning.class)
        && requireNonNull(node.treatment()).isOrdered();
  }

  static Next next(Transaction tx) {
    SchedulerState scheduler = tx.node().scheduler();
    TreatmentState treatment = tx.treatment();
    boolean seenSince = scheduler.wasSeenUnder(Claim.toReturn(treatment.id()));
    if (tx.fleet().scheduler() == StepContext.Link.NONE
        || (seenSince && !isStillOut(scheduler, treatment.tests()))) {
      return end(tx);
    }
    Blocker blocker = Guards.check(tx, Move.UNDRAIN).orElse(null);
    if (blocker == null) {
      String text = Idleness.schedulerTrouble(tx).orElse("the scheduler is taking it back");
      Optional<Next> foreign =
          scheduler.foreignWork().map(work -> Next.waitFor(Guard.FOREIGN_HOLD, work));
      return foreign.orElse(Next.waitFor(Pending.RETURNING, text));
    }
    if (blocker.reason() != Guard.UNWELL) {
      return new Next.Stay(blocker);
    }
    // Another ladder starts only once the scheduler has been read since the return began.
    return Outcomes.nextFault(tx)
        .filter(_ -> seenSince)
        .map(found -> Outcomes.turnTo(tx, found))
        .orElseGet(() -> Next.ifAllowed(tx, Move.RETURN, () -> new Next.Stay(blocker)));
  }

  private static boolean isStillOut(SchedulerState scheduler, Tests tests) {
    // Slurm marks a node that is still dead DOWN again, however often that is lifted.
    boolean hopeless = tests.state() == Treatment.TestState.WAIVED && scheduler.hasLostNode();
    return scheduler.shows(SchedulerStatus::drainedByUs)
        || (tests.allowLifting() && scheduler.hasClaim(ForeignClaim::isLiftable) && !hopeless);
  }

  private static Next end(Transaction tx) {
    SchedulerState scheduler = tx.node().scheduler();
    Optional<String> taken = tx.treatment().timeOutOfService(tx.now()).map(Durations::format);
    Optional<String> keptOutBy =
        scheduler.hasClaim(ForeignClaim::blocksJobs)
            ? scheduler.status().map(SchedulerStatus::foreign)
            : scheduler.foreignWork();
    String ended =
        "the treatment ended"
            + taken.map(" after "::concat).orElse("")
            + ", and the node stays out: ";
    String back = "it is back in service" + taken.map(", after "::concat).orElse("");
    String summary = keptOutBy.map(ended::concat).orElse(back);
    return new Next.End(Outcomes.timed(tx, HistoryEntry.Type.RETURNED, summary));
  }
}
