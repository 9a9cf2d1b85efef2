package io.rackmedic.collector.policy.escalation;

import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When waiting has gone on for so long, or is so hopeless, that a person is needed. */
public final class Deadlines {
  /** A wait that should end by itself needs a person after this long. */
  private static final Duration OVERDUE = Duration.ofMinutes(30);

  /** Time for a remedy or a drain to work, well within the five minutes that we promise. */
  private static final Duration FAILED_IN_SERVICE = Duration.ofMinutes(2);

  /** Slurm ends them after its SlurmdTimeout, which is 5 minutes by default. */
  private static final Duration JOBS_OF_A_DEAD_NODE = Duration.ofMinutes(10);

  private Deadlines() {}

  /**
   * Whether a treatment that waits for this will wait until someone acts. What concerns the whole
   * fleet pages once, and not for each node.
   */
  public static boolean needsPerson(Transaction tx, Blocker.Reason reason) {
    NodeState node = tx.node();
    boolean unattended = !node.isInPersonsHands();
    return switch (reason) {
      case Guard guard ->
          switch (guard) {
            case HOLD, STOPPED, INCIDENT, STORE_DOWN, NOT_ALLOWED -> false;
            case CLONED -> unattended;
            case UNSCHEDULED,
                ATTEMPTS_SPENT,
                NODE_LIMIT,
                APPROVAL,
                OUT_OF_SERVICE_LIMIT,
                FLEET_LIMIT ->
                true;
            case NODE_REFUSES, BACKOFF, OPERANDS, UNWELL -> isOverdue(tx);
            case FOREIGN_HOLD -> node.isKeptOut() && unattended && isOverdue(tx);
            case OBSERVE -> node.isKeptOut();
            case SCHEDULER_DOWN ->
                tx.fleet().scheduler() == StepContext.Link.UP
                    && node.scheduler().observation() != null;
            // A job is never overdue, but a process that is left after it is.
            case JOBS ->
                isDeadWithJobs(tx)
                    || (node.scheduler().shows(SchedulerStatus::idle) && isOverdue(tx));
          };
      case Pending pending ->
          switch (pending) {
            case LASTING, GATHERING, REPAIR, AWAY, SETTLING, TEST, PROBATION -> false;
            case SILENT ->
                node.isKeptOut()
                    && unattended
                    && !node.faults().isSilenceShared()
                    && tx.hasPassed(node.lastHeard(), tx.healing().away());
            case UNSEEN -> unattended && isOverdue(tx);
            case UNTESTED -> node.hold().isEmpty() && isOverdue(tx);
            case RETURNING -> isOverdue(tx);
            case QUARANTINE -> unattended && tx.treatment().acknowledgedBy() == null;
          };
    };
  }

  private static boolean isDeadWithJobs(Transaction tx) {
    return tx.node().diedAt().filter(at -> tx.hasPassed(at, JOBS_OF_A_DEAD_NODE)).isPresent();
  }

  public static boolean isOverdue(Transaction tx) {
    return hasWaited(tx, OVERDUE);
  }

  public static boolean hasWaited(Transaction tx, Duration time) {
    Instant excusedUntil = tx.node().waits().excusedUntil();
    return tx.hasPassed(Collections.max(List.of(tx.treatment().since(), excusedUntil)), time);
  }

  /** Time spent waiting for a job or a person is not held against what comes after. */
  public static void excuseWaiting(Transaction tx) {
    NodeState node = tx.node();
    if (node.isInPersonsHands()
        || tx.awayReason() != null
        || node.coveringIncident().isPresent()
        || tx.fleet().isStopped()
        || node.scheduler().shows(status -> !status.idle())
        || node.waits().isForApproval()) {
      tx.set(node.waits().excusedAt(tx.now()));
    }
  }

  /** The fault with which the node still takes jobs, whatever keeps us from acting on it. */
  public static @Nullable Finding failedInService(Transaction tx) {
    NodeState node = tx.node();
    Faults faults = node.faults();
    TreatmentState treatment = node.treatment();
    // The scheduler's word comes first: a drain that it has not made keeps no job away.
    boolean takesJobs =
        node.scheduler().status().map(SchedulerStatus::takesJobs).orElse(!node.isKeptOut());
    if (!takesJobs || node.isInPersonsHands() || tx.awayReason() != null) {
      return null;
    }
    Stream<Finding> open =
        node.openFaults()
            .filter(fault -> !faults.isDeclined(fault) && !faults.isInIncident(fault))
            .filter(fault -> faults.hasLasted(fault, FAILED_IN_SERVICE, tx.now()));
    if (treatment != null && treatment.tests().areDue() && !treatment.keepsNodeOut()) {
      // A boot has hidden what the drain is proposed for.
      boolean late = !treatment.openedAt().plus(FAILED_IN_SERVICE).isAfter(tx.now());
      open = Stream.concat(open, treatment.evidence().stream().filter(_ -> late));
    }
    return open.filter(fault -> fault.severity() == Severity.FAILED).findFirst().orElse(null);
  }
}
