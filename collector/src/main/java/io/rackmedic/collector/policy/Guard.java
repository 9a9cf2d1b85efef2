package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The reasons not to drain, repair, test or return a node, in the order in which they are asked.
 */
public enum Guard implements Word {
  HOLD,
  STOPPED,
  SCHEDULER_DOWN,
  FOREIGN_HOLD,
  OBSERVE,
  NOT_ALLOWED,
  UNSCHEDULED,
  INCIDENT,
  NODE_REFUSES,
  ATTEMPTS_SPENT,
  NODE_LIMIT,
  BACKOFF,
  APPROVAL,
  OUT_OF_SERVICE_LIMIT,
  JOBS,
  FLEET_LIMIT,
  STORE_DOWN,
  OPERANDS,
  UNWELL;

  private static final Duration LONGEST_BACKOFF = Duration.ofHours(1);

  /** Refusals spend no attempt, but each order counts against the whole fleet's rate. */
  private static final int MOST_REFUSED_ACTIONS = 24;

  static Optional<Wait> firstObjection(Move move) {
    return move.node().policy.guards().stream()
        .flatMap(guard ->
            guard
                .objection(move)
                .map(reason ->
                    new Wait(
                        guard.word(),
                        reason,
                        guard == APPROVAL || guard == INCIDENT ? move.plan() : null,
                        guard.needsPerson(move)))
                .stream())
        .findFirst();
  }

  /** What concerns the whole fleet pages once, and not for each node. A job is never overdue. */
  private boolean needsPerson(Move move) {
    Draft node = move.node();
    return switch (this) {
      case HOLD, STOPPED, INCIDENT, STORE_DOWN -> false;
      case FOREIGN_HOLD ->
          node.chart != null
              && node.chart.keepsNodeOut()
              && !node.isInPersonsHands()
              && Treatments.isOverdue(node);
      case OBSERVE -> node.chart != null && node.chart.keepsNodeOut();
      case UNSCHEDULED, ATTEMPTS_SPENT, NODE_LIMIT, APPROVAL, OUT_OF_SERVICE_LIMIT, FLEET_LIMIT ->
          true;
      case NOT_ALLOWED -> move.kind() != Move.Kind.DRAIN;
      case SCHEDULER_DOWN ->
          node.observation != null
              && node.observation.problem() != null
              && node.around.fleet().scheduler() == StepContext.Link.UP;
      case JOBS ->
          node.standing().filter(SchedulerStatus::idle).isPresent() && Treatments.isOverdue(node);
      case NODE_REFUSES, BACKOFF, OPERANDS, UNWELL -> Treatments.isOverdue(node);
    };
  }

  private Optional<String> objection(Move move) {
    Draft node = move.node();
    StepContext.Others fleet = node.around.fleet();
    boolean unasked = !move.byOperator();
    return switch (this) {
      case HOLD ->
          node.anyHold()
              .filter(_ -> unasked || (node.chart != null && Pauses.yieldsToHold(node.chart)))
              .map(hold -> "on hold by " + hold.author() + ": " + hold.reason());
      case STOPPED ->
          when(
              (unasked && fleet.isStopped())
                  || (node.chart != null && Pauses.isStoppedFor(node, node.chart)),
              () -> "all automation is stopped; see 'rackmedic automation'");
      case SCHEDULER_DOWN ->
          Idleness.schedulerTrouble(node).filter(_ -> unasked || move.needsIdleNode());
      case FOREIGN_HOLD ->
          node.foreignHand()
              .filter(_ -> unasked)
              .map(hand -> "someone else has a hand in it: " + hand);
      case OBSERVE ->
          when(
              unasked && move.automation() == Automation.OBSERVE,
              () -> "automation is set to observe");
      case NOT_ALLOWED ->
          when(
              !isAnnounced(move),
              () -> "the agent is not root, is too old, or has settings that forbid it");
      case UNSCHEDULED ->
          when(
              unasked
                  && move.kind() == Move.Kind.DRAIN
                  && node.standing().filter(standing -> !standing.known()).isPresent(),
              () -> "the scheduler has no node called " + node.name + ", so it cannot be drained");
      case INCIDENT ->
          SharedCauses.covering(node)
              .filter(_ ->
                  !move.approved()
                      && move.kind() != Move.Kind.REMEDY
                      && move.kind() != Move.Kind.RETURN)
              .map(incident ->
                  "it is one of many with "
                      + incident.describe()
                      + ". Mend the common cause; 'rackmedic approve "
                      + node.name
                      + "' treats it alone");
      case NODE_REFUSES ->
          Optional.ofNullable(move.action())
              .flatMap(
                  action -> node.freshReport().map(report -> report.refusals().get(action.title())))
              .filter(_ -> unasked)
              .map(reason -> Texts.clip(reason, 600));
      case ATTEMPTS_SPENT ->
          when(
              move.isLimited()
                  && !move.needsIdleNode()
                  && move.failures() >= node.policy.limits().maxFailures(),
              () ->
                  Texts.count(move.failures(), "attempt")
                      + " did not cure it. Mend the cause, then run 'rackmedic release "
                      + node.name
                      + "'");
      case NODE_LIMIT -> nodeLimit(move).filter(_ -> move.isLimited());
      case BACKOFF -> backoff(move);
      case APPROVAL ->
          when(
              !move.approved() && needsApproval(move),
              () ->
                  "it needs your approval: rackmedic approve "
                      + node.name
                      + " --plan "
                      + move.plan());
      case OUT_OF_SERVICE_LIMIT ->
          when(
              unasked
                  && move.kind() == Move.Kind.DRAIN
                  // A dead node is out already.
                  && !node.isDead()
                  && fleet.outOfService() >= node.practice().budget().mostOutOf(fleet.size()),
              () ->
                  Texts.count(fleet.outOfService(), "node")
                      + " of "
                      + fleet.size()
                      + " already out of service, which is the limit. Return one, or free its place"
                      + " with 'rackmedic acknowledge' if it waits for a part");
      case JOBS ->
          move.needsIdleNode()
              ? Idleness.whyNotForTreatment(node, requireNonNull(node.chart))
                  .or(() -> Idleness.strayProcess(node))
              : Optional.empty();
      case FLEET_LIMIT -> fleetLimit(move).filter(_ -> move.isLimited());
      case STORE_DOWN ->
          when(!node.around.storeWorks(), () -> "the collector cannot write to its database");
      case OPERANDS ->
          when(
              move.is(ActionType::needsGpusAlone)
                  && node.observation != null
                  && node.observation.standing().operands() != SchedulerStatus.Operands.NONE
                  && !(node.wish.pauseOperands()
                      && node.observation.paused()
                      && node.observation.standing().operands() == SchedulerStatus.Operands.PAUSED),
              () -> "the GPU Operator's pods are being paused");
      case UNWELL ->
          node.openFaults()
              .filter(fault -> fault.severity() == Severity.FAILED)
              .findFirst()
              .or(node::failureInGrace)
              .filter(_ -> move.kind() == Move.Kind.RETURN)
              .map(fault ->
                  "jobs would still fail on it: "
                      + fault.title()
                      + ". 'rackmedic return "
                      + node.name
                      + " --untested' gives it back as it is");
    };
  }

  private static Optional<String> when(boolean objects, Supplier<String> reason) {
    return objects ? Optional.of(reason.get()) : Optional.empty();
  }

  private static boolean isAnnounced(Move move) {
    Draft node = move.node();
    return move.kind() == Move.Kind.DRAIN
        ? !Boolean.FALSE.equals(node.mayBeDrained)
        : !move.is(type ->
            !type.isSchedulers() && !requireNonNull(node.session).actions().contains(type.word()));
  }

  private static boolean mayDrainUnasked(Move move) {
    Draft node = move.node();
    Chart chart = requireNonNull(node.chart);
    boolean foundByUpgrade =
        node.mayBeDrained == null || chart.evidence.stream().allMatch(node.faults::predatesLadder);
    return !foundByUpgrade
        && (move.automation() == Automation.AUTO
            || (move.automation() == Automation.CONTAIN && Planner.hasFailed(node, chart)));
  }

  private static boolean needsApproval(Move move) {
    return switch (move.kind()) {
      case REMEDY -> !move.is(ActionType::isHarmless);
      case DRAIN -> !mayDrainUnasked(move);
      case STEP ->
          !move.is(ActionType::isHarmless)
              && (move.automation() != Automation.AUTO
                  || move.is(type ->
                      HealingConfig.MUST_BE_SWITCHED_ON.contains(type)
                          && !move.node().practice().unattended().contains(type)));
      case TEST, RETURN -> false;
    };
  }

  private static Optional<String> nodeLimit(Move move) {
    Draft node = move.node();
    if (node.attempts.stream()
            .filter(attempt ->
                attempt.outcome() == Outcome.REFUSED && move.isWithin(attempt, Limits.NODE_WINDOW))
            .map(NodeRecord.Attempt::action)
            .distinct()
            .count()
        >= MOST_REFUSED_ACTIONS) {
      return Optional.of(
          "the node has refused " + MOST_REFUSED_ACTIONS + " different repairs within the hour");
    }
    if (move.needsIdleNode()) {
      int most = node.practice().budget().perNodeDaily();
      return when(
          node.attempts.stream()
                  .filter(attempt ->
                      attempt.wasDisruptive() && move.isSpent(attempt, Limits.FAILURE_WINDOW))
                  .count()
              >= most,
          () ->
              "the node has had its "
                  + Texts.count(most, "disruptive repair")
                  + " for the day. 'rackmedic release "
                  + node.name
                  + "' allows more");
    }
    int most = node.policy.limits().perNodeHourly();
    return when(
        node.attempts.stream().filter(attempt -> move.isSpent(attempt, Limits.NODE_WINDOW)).count()
            >= most,
        () ->
            "the node has had its "
                + Texts.count(most, "repair")
                + " for the hour; something keeps breaking it");
  }

  private static Optional<String> fleetLimit(Move move) {
    Draft node = move.node();
    int perMinute = node.policy.limits().fleetPerMinute();
    int perHour = node.practice().budget().fleetHourly();
    return when(
            node.around.fleet().recentOrders() >= perMinute,
            () -> "the fleet has had its " + Texts.count(perMinute, "repair") + " for the minute")
        .or(() ->
            when(
                move.needsIdleNode() && node.around.fleet().recentDisruptions() >= perHour,
                () ->
                    "the fleet has had its "
                        + Texts.count(perHour, "disruptive repair")
                        + " for the hour"));
  }

  /** An operator's order waits only between its own tries. */
  private static Optional<String> backoff(Move move) {
    Chart chart = move.node().chart;
    List<NodeRecord.Attempt> setbacks = move.setbacks();
    if (setbacks.isEmpty()
        || (move.byOperator()
            && chart != null
            && setbacks.getLast().endedAt().isBefore(chart.openedAt))) {
      return Optional.empty();
    }
    long refusals =
        setbacks.reversed().stream()
            .takeWhile(attempt -> attempt.outcome() == Outcome.REFUSED)
            .count();
    long doublings = Math.clamp(2 * ((refusals > 0 ? refusals : move.failures()) - 1), 0, 16);
    Duration first = move.node().policy.limits().backoff();
    Duration wait =
        Collections.min(
            List.of(
                first.multipliedBy(1L << doublings),
                Collections.max(List.of(first, LONGEST_BACKOFF))));
    return when(
        move.isWithin(setbacks.getLast(), wait),
        () ->
            "the last attempt ended as "
                + setbacks.getLast().outcome().word()
                + "; the next comes "
                + Durations.format(wait)
                + " after it");
  }
}
