package io.rackmedic.collector.report;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.escalation.Escalations;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Why a node is of no use now. It has one cause however many faults it has, so none of its time is
 * counted twice.
 *
 * @param fault absent if no finding is behind it
 */
record Downtime(String cause, FleetReport.Phase phase, @Nullable Finding fault) {
  private static final String DEAD = FindingKind.NODE_DEAD.word();
  private static final String UPGRADE_FAILED = "upgrade-failed";
  private static final String TICKET = "ticket";

  /**
   * A death is known only after some minutes. An agent may also have been silent for other reasons.
   */
  private static final Duration LONGEST_UNNOTICED = Duration.ofMinutes(10);

  private static final Set<Blocker.Reason> ENDED_BY_A_PERSON =
      Set.of(
          Guard.HOLD,
          Guard.STOPPED,
          Guard.FOREIGN_HOLD,
          Guard.OBSERVE,
          Guard.INCIDENT,
          Guard.APPROVAL);

  /** A test on an idle node gives way to jobs, and a node that is powered down is not wanted. */
  static Optional<Downtime> of(NodeState node) {
    Optional<Finding> fault = faultOf(node);
    return fault
        .map(found -> found.kind() + (found.code() == null ? "" : " " + found.code()))
        .or(() -> Optional.of(DEAD).filter(_ -> isLost(node)))
        .or(() -> failureWithNoFinding(node))
        .or(() -> plannedCause(node))
        .map(cause -> new Downtime(cause, phaseOf(node), fault.orElse(null)));
  }

  private static boolean isLost(NodeState node) {
    return !node.isUp()
        && !node.isKeptOut()
        && node.summary().away() == null
        && node.scheduler().hasLostNode();
  }

  boolean isFailure() {
    return fault != null || Set.of(DEAD, UPGRADE_FAILED, TICKET).contains(cause);
  }

  boolean isShared(NodeState node) {
    return fault != null && node.faults().isInIncident(fault);
  }

  /** For a node that was in service until now, as far as was known. */
  Instant onset(NodeState node, Instant inServiceSince, Instant now) {
    Instant lastAlive =
        Collections.max(
            List.of(node.lastHeard(), now.minus(LONGEST_UNNOTICED), inServiceSince.plusMillis(1)));
    return cause.equals(DEAD) && lastAlive.isBefore(now) ? lastAlive : now;
  }

  private static Optional<Finding> faultOf(NodeState node) {
    List<Finding> treated =
        node.isKeptOut() ? requireNonNull(node.treatment()).evidence() : List.of();
    // What an upgrade takes away for a while is no failure, unless the upgrade fails.
    boolean upgrading = node.isMidUpgrade() && requireNonNull(node.treatment()).isOrdered();
    return treated.stream()
        .findFirst()
        .or(() ->
            node.openFaults()
                .filter(open -> open.isFailure() && !upgrading)
                .min(Finding.WORST_FIRST));
  }

  private static Optional<String> failureWithNoFinding(NodeState node) {
    boolean notBack = !node.isUp() && node.waits().needsPerson();
    if (node.isMidUpgrade() && (notBack || node.isIn(Phase.Quarantined.class))) {
      return Optional.of(UPGRADE_FAILED);
    }
    return Optional.of(TICKET).filter(_ -> node.isKeptOut() && node.maintenance().ticket() != null);
  }

  private static Optional<String> plannedCause(NodeState node) {
    if (node.isKeptOut()) {
      boolean rollout = requireNonNull(node.treatment()).plan().ladder().equals(Treatment.ROLLOUT);
      return Optional.of(rollout ? "rollout" : "operator");
    }
    ForeignClaim claim = node.scheduler().status().map(SchedulerStatus::claim).orElse(null);
    if (claim != null
        && claim.blocksJobs()
        && node.scheduler().power() == SchedulerStatus.Power.ON) {
      return Optional.of(
          claim.kind() == ForeignClaim.Kind.RESERVATION
              ? "reservation"
              : "drained-by-" + claim.owner().word());
    }
    return Optional.ofNullable(node.testUse().reservation())
        .filter(Reservation::ordered)
        .map(_ -> "test");
  }

  private static FleetReport.Phase phaseOf(NodeState node) {
    TreatmentState treatment = node.treatment();
    Blocker blocker = node.waits().treatment();
    if (node.waitsForPart()) {
      return FleetReport.Phase.PART;
    }
    if (node.isUp() && node.scheduler().shows(status -> !status.idle() && !status.takesJobs())) {
      return FleetReport.Phase.JOB;
    }
    if (node.isIn(Phase.Quarantined.class)
        || Escalations.of(node).isPresent()
        || (blocker != null && ENDED_BY_A_PERSON.contains(blocker.reason()))) {
      return FleetReport.Phase.PERSON;
    }
    boolean moving =
        treatment != null
            || node.repairs().running() != null
            || node.testUse().reservation() != null;
    return moving ? FleetReport.Phase.WORK : FleetReport.Phase.PERSON;
  }
}
