package io.rackmedic.collector.policy.escalation;

import io.rackmedic.collector.policy.fault.DeadNodes;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Waits;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.Escalation.Cause;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether a node will stay as it is until someone acts, why, and who is paged for it. */
public final class Escalations {
  private Escalations() {}

  /** The first that applies. */
  public static Optional<Escalation> of(NodeState node) {
    return forError(node)
        .or(() -> forPower(node))
        .or(() -> forDeath(node))
        // That a remedy has failed says more than the drain that is proposed after it.
        .or(() -> forTreatment(node).filter(_ -> node.isOutOfService()))
        .or(() -> forRemedy(node))
        .or(() -> forTreatment(node))
        .or(() -> forFailureInService(node))
        .or(() -> forHungDriver(node));
  }

  /**
   * The one page for the node, which the alert rules only forward. A person who has taken the node
   * in hand gets none, and a node on which jobs still fail gets the most urgent.
   */
  public static Optional<String> page(NodeState node, Escalation escalation) {
    boolean acknowledged = node.treatment() != null && node.treatment().acknowledgedBy() != null;
    boolean urgent = node.summary().failedInService() != null;
    String cause = urgent ? Cause.IN_SERVICE.word() : escalation.cause();
    return node.isInPersonsHands() || acknowledged ? Optional.empty() : Optional.of(cause);
  }

  private static Optional<Escalation> forError(NodeState node) {
    Stream<Finding> faults = node.findings().stream().filter(Finding::isOpenFault);
    return Optional.ofNullable(node.summary().error())
        .map("the collector failed on this node, and tries again each minute: "::concat)
        .map(reason -> escalation(Cause.INTERNAL_ERROR, reason, faults, List.of()));
  }

  private static Optional<Escalation> forPower(NodeState node) {
    return node.power()
        .problem()
        .map("a power cycle may have left the node off, and Rackmedic keeps trying: "::concat)
        .map(reason -> escalation(Cause.STUCK, reason, node.openFaults(), List.of()));
  }

  private static Optional<Escalation> forDeath(NodeState node) {
    if (!node.isDead()
        || node.isInPersonsHands()
        || node.faults().isSilenceShared()
        || node.isIn(Phase.Quarantined.class)
        || isBeingPowerCycled(node)) {
      return Optional.empty();
    }
    return node.findings().stream()
        .filter(finding -> DeadNodes.isDeath(finding) && !node.faults().isDeclined(finding))
        .findFirst()
        .map(death -> escalation(Cause.DEAD, reasonFor(node, death), Stream.of(death), List.of()));
  }

  /** A drained node needs nobody while its power cycle moves by itself. */
  private static boolean isBeingPowerCycled(NodeState node) {
    Blocker blocker = node.waits().treatment();
    TreatmentState treatment = node.treatment();
    if (treatment == null || blocker == null || node.waits().needsPerson()) {
      return node.power().cycle() != null;
    }
    Repair attempt = node.attempt();
    if (attempt != null && attempt.action() instanceof Action.PowerCycle) {
      return blocker.reason() == Pending.AWAY;
    }
    return treatment.keepsNodeOut()
        && treatment.plan().isAtPowerCycle()
        && List.of(Guard.JOBS, Guard.BACKOFF, Pending.GATHERING).contains(blocker.reason());
  }

  /** With why no power cycle is made, where one was planned. */
  private static String reasonFor(NodeState node, Finding death) {
    Blocker blocker = node.waits().treatment();
    TreatmentState treatment = node.treatment();
    boolean planned =
        treatment != null
            && (treatment.plan().steps().contains(new Action.PowerCycle())
                || treatment.log().repairsRun().contains(ActionType.POWER_CYCLE));
    return death.evidence() + (planned && blocker != null ? "; " + blocker.text() : "");
  }

  private static Optional<Escalation> forTreatment(NodeState node) {
    TreatmentState treatment = node.treatment();
    Blocker blocker = node.waits().treatment();
    if (treatment == null || blocker == null || !node.waits().needsPerson()) {
      return Optional.empty();
    }
    Cause cause =
        switch (treatment.phase()) {
          case Phase.Quarantined _ -> Cause.QUARANTINE;
          case Phase.GivenUp _ -> Cause.REPAIR_FAILED;
          default -> causeOf(blocker);
        };
    List<Finding> findings = node.findings();
    Stream<Finding> open = treatment.evidence().stream().filter(fault -> fault.isAmong(findings));
    open = Stream.concat(open, findings.stream().filter(Finding::isFailure));
    Stream<Finding> worstFirst = Stream.concat(open, treatment.evidence().stream());
    return Optional.of(escalation(cause, blocker.text(), worstFirst, treatment.log().repairsRun()));
  }

  private static Optional<Escalation> forRemedy(NodeState node) {
    for (Waits.BlockedRemedy remedy : node.waits().remedies()) {
      Cause cause = causeOf(remedy.blocker());
      Action action = remedy.action();
      if (cause != Cause.STUCK) {
        Stream<Finding> faults =
            node.findings().stream()
                .filter(finding -> Remedy.actionFor(finding).equals(Optional.of(action)));
        boolean tried = !node.repairs().attemptsAt(action).allMatch(Repairs.Attempt::wasRefused);
        String reason = action.title() + ": " + remedy.blocker().text();
        return Optional.of(
            escalation(cause, reason, faults, tried ? List.of(action.type()) : List.of()));
      }
    }
    return Optional.empty();
  }

  private static Optional<Escalation> forFailureInService(NodeState node) {
    Blocker blocker = node.waits().treatment();
    String reason =
        "it has failed and still takes jobs" + (blocker == null ? "" : ": " + blocker.text());
    return Optional.ofNullable(node.summary().failedInService())
        .map(fault -> escalation(Cause.IN_SERVICE, reason, Stream.of(fault), List.of()));
  }

  /**
   * No ladder is for it, and the jobs that a drain waits for may be hanging too. Once those have
   * gone, the treatment speaks for the node.
   */
  private static Optional<Escalation> forHungDriver(NodeState node) {
    if (node.isInPersonsHands() || (node.isKeptOut() && !node.isIn(Phase.Draining.class))) {
      return Optional.empty();
    }
    return node.reported()
        .openFaults()
        .filter(fault -> fault.is(FindingKind.DRIVER_HUNG) && !node.faults().isInIncident(fault))
        .findFirst()
        .map(hang -> escalation(Cause.DRIVER_HUNG, hang.evidence(), Stream.of(hang), List.of()));
  }

  private static Cause causeOf(Blocker blocker) {
    return switch (blocker.reason()) {
      case Guard.APPROVAL -> Cause.APPROVAL;
      case Guard.ATTEMPTS_SPENT -> Cause.REPAIR_FAILED;
      case Guard.NODE_LIMIT -> Cause.NODE_LIMIT;
      case Guard.FLEET_LIMIT, Guard.OUT_OF_SERVICE_LIMIT -> Cause.FLEET_LIMIT;
      default -> Cause.STUCK;
    };
  }

  private static Escalation escalation(
      Cause cause, String reason, Stream<Finding> worstFirst, List<ActionType> tried) {
    Optional<Finding> worst = worstFirst.findFirst();
    String evidence = worst.map(Finding::evidence).orElse("");
    List<String> repairs = tried.stream().map(ActionType::word).toList();
    return new Escalation(
        cause.word(), reason, worst.map(Escalations::title).orElse(""), evidence, repairs);
  }

  private static String title(Finding fault) {
    return fault.title()
        + (fault.alert() == null || fault.alert().equals(fault.device())
            ? ""
            : " (" + fault.alert() + ")");
  }
}
