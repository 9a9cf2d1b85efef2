package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reasons not to order a repair, in the order in which they are asked. */
public enum Guard implements Word {
  HOLD,
  OBSERVE,
  NOT_ALLOWED,
  NODE_REFUSES,
  ATTEMPTS_SPENT,
  NODE_LIMIT,
  BACKOFF,
  APPROVAL,
  FLEET_LIMIT,
  STORE_DOWN;

  private static final Duration LONGEST_BACKOFF = Duration.ofHours(1);

  /** A repair that could be ordered. */
  record Candidate(
      String node,
      Action action,
      String plan,
      boolean approved,
      @Nullable Hold hold,
      List<NodeRecord.Attempt> attempts,
      List<String> agentActions,
      NodeReport report,
      Automation automation,
      Limits limits,
      Circumstances around) {
    /** The attempts at this action since it last worked, oldest first. */
    List<NodeRecord.Attempt> setbacks() {
      return attempts.reversed().stream()
          .filter(attempt -> attempt.action().equals(action.title()))
          .takeWhile(attempt -> attempt.outcome() != Outcome.REPAIRED)
          .toList()
          .reversed();
    }

    long failures() {
      return setbacks().stream()
          .filter(attempt ->
              attempt.outcome() != Outcome.REFUSED && isWithin(attempt, Limits.FAILURE_WINDOW))
          .count();
    }

    boolean isWithin(NodeRecord.Attempt attempt, Duration window) {
      return attempt.endedAt().plus(window).isAfter(around.now());
    }
  }

  static Optional<WaitingRepair> firstObjection(Candidate candidate) {
    return Stream.of(values())
        .flatMap(guard ->
            Stream.ofNullable(guard.objection(candidate))
                .map(reason ->
                    new WaitingRepair(
                        candidate.action(),
                        guard.word(),
                        reason,
                        guard == APPROVAL ? candidate.plan() : null)))
        .findFirst();
  }

  private @Nullable String objection(Candidate candidate) {
    Limits limits = candidate.limits();
    return switch (this) {
      case HOLD ->
          candidate.hold() == null
              ? null
              : "on hold by " + candidate.hold().author() + ": " + candidate.hold().reason();
      case OBSERVE ->
          candidate.automation() == Automation.OBSERVE ? "automation is set to observe" : null;
      case NOT_ALLOWED ->
          candidate.agentActions().contains(candidate.action().type().word())
              ? null
              : "the agent is not root, is too old, or has settings that forbid it";
      case NODE_REFUSES ->
          Optional.ofNullable(candidate.report().refusals().get(candidate.action().title()))
              .map(reason -> Texts.clip(reason, 600))
              .orElse(null);
      case ATTEMPTS_SPENT ->
          candidate.failures() < limits.maxFailures()
              ? null
              : Texts.count(candidate.failures(), "attempt")
                  + " did not cure it. Mend the cause, then run 'rackmedic release "
                  + candidate.node()
                  + "'";
      case NODE_LIMIT ->
          candidate.attempts().stream()
                      .filter(attempt ->
                          attempt.outcome() != Outcome.REFUSED
                              && candidate.isWithin(attempt, Limits.NODE_WINDOW))
                      .count()
                  < limits.perNodeHourly()
              ? null
              : "the node has had its "
                  + Texts.count(limits.perNodeHourly(), "repair")
                  + " for the hour; something keeps breaking it";
      case BACKOFF -> backoff(candidate);
      case APPROVAL ->
          candidate.action().type().isHarmless() || candidate.approved()
              ? null
              : "it needs your approval: rackmedic approve "
                  + candidate.node()
                  + " --plan "
                  + candidate.plan();
      case FLEET_LIMIT ->
          candidate.around().recentOrders() < limits.fleetPerMinute()
              ? null
              : "the fleet has had its "
                  + Texts.count(limits.fleetPerMinute(), "repair")
                  + " for the minute";
      case STORE_DOWN ->
          candidate.around().storeWorks() ? null : "the collector cannot write to its database";
    };
  }

  private static @Nullable String backoff(Candidate candidate) {
    List<NodeRecord.Attempt> setbacks = candidate.setbacks();
    if (setbacks.isEmpty()) {
      return null;
    }
    long refusals =
        setbacks.reversed().stream()
            .takeWhile(attempt -> attempt.outcome() == Outcome.REFUSED)
            .count();
    long doublings = Math.clamp(2 * ((refusals > 0 ? refusals : candidate.failures()) - 1), 0, 16);
    Duration first = candidate.limits().backoff();
    Duration wait =
        Collections.min(
            List.of(
                first.multipliedBy(1L << doublings),
                Collections.max(List.of(first, LONGEST_BACKOFF))));
    return candidate.isWithin(setbacks.getLast(), wait)
        ? "the last attempt ended as "
            + setbacks.getLast().outcome().word()
            + "; the next comes "
            + Durations.format(wait)
            + " after it"
        : null;
  }
}
