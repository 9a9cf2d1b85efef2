package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Something that could be done to a node now, for the guards to judge.
 *
 * @param action for a remedy or a step
 * @param plan the id by which it would be approved
 */
record Move(
    Draft node,
    Kind kind,
    @Nullable Action action,
    String plan,
    boolean approved,
    boolean byOperator,
    Automation automation) {
  enum Kind {
    REMEDY,
    DRAIN,
    STEP,
    TEST,
    RETURN
  }

  static Move in(Draft node, Chart chart, Kind kind, @Nullable Action action) {
    Automation level =
        action != null && action.type() != ActionType.SAVE_CAPTURE
            ? node.policy.site().automationFor(node.name, action.type())
            : node.automationFor(chart);
    return new Move(
        node, kind, action, chart.plan(), chart.isApproved(), chart.orderedBy != null, level);
  }

  boolean is(Predicate<ActionType> sort) {
    return action != null && sort.test(action.type());
  }

  boolean needsIdleNode() {
    return kind == Kind.TEST || is(ActionType::isDisruptive);
  }

  /** Whether the limits on repairs count it and apply to it. */
  boolean isLimited() {
    return !byOperator && is(type -> type != ActionType.SAVE_CAPTURE);
  }

  /** The attempts at this action since it last worked, oldest first. */
  List<NodeRecord.Attempt> setbacks() {
    return node.attempts.reversed().stream()
        .filter(attempt -> action != null && attempt.action().equals(action.title()))
        .takeWhile(attempt -> attempt.outcome() != Outcome.REPAIRED)
        .toList()
        .reversed();
  }

  long failures() {
    return setbacks().stream().filter(attempt -> isSpent(attempt, Limits.FAILURE_WINDOW)).count();
  }

  boolean isSpent(NodeRecord.Attempt attempt, Duration window) {
    return attempt.outcome() != Outcome.REFUSED && isWithin(attempt, window);
  }

  boolean isWithin(NodeRecord.Attempt attempt, Duration window) {
    return attempt.endedAt().plus(window).isAfter(node.now());
  }
}
