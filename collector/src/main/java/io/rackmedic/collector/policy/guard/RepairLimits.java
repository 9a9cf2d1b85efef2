package io.rackmedic.collector.policy.guard;

import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.node.Repairs.Attempt;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits on how often a repair is tried. Each method says which has been reached, if any. */
record RepairLimits(Transaction tx, Action action) {
  private static final Duration LONGEST_BACKOFF = Duration.ofHours(1);

  /** Refusals spend no attempt, but each order counts against the whole fleet's rate. */
  private static final int MAX_REFUSED_ACTIONS = 24;

  /** A disruptive step is not repeated: its ladder goes on to the next. */
  @Nullable String attemptsSpent() {
    return action.type().isDisruptive() || failures() < tx.limits().maxFailures()
        ? null
        : "%s did not cure it. Fix the cause, then run 'rackmedic release %s'"
            .formatted(Texts.count(failures(), "attempt"), tx.node().name());
  }

  @Nullable String ofNode() {
    Stream<Attempt> refused = within(Limits.NODE_WINDOW).filter(Attempt::wasRefused);
    if (refused.map(Attempt::title).distinct().count() >= MAX_REFUSED_ACTIONS) {
      return "the node has refused " + MAX_REFUSED_ACTIONS + " different repairs within the hour";
    }
    if (action.type().isDisruptive()) {
      int most = tx.healing().budget().perNodeDaily();
      return spent(Limits.FAILURE_WINDOW).filter(Attempt::disruptive).count() < most
          ? null
          : "the node has had its %s for the day. 'rackmedic release %s' allows more"
              .formatted(Texts.count(most, "disruptive repair"), tx.node().name());
    }
    int most = tx.limits().perNodeHourly();
    return spent(Limits.NODE_WINDOW).count() < most
        ? null
        : "the node has had its "
            + Texts.count(most, "repair")
            + " for the hour; something keeps breaking it";
  }

  @Nullable String ofFleet() {
    int perMinute = tx.limits().fleetPerMinute();
    int perHour = tx.healing().budget().fleetHourly();
    if (tx.fleet().recentOrders() >= perMinute) {
      return "the fleet has had its " + Texts.count(perMinute, "repair") + " for the minute";
    }
    return action.type().isDisruptive() && tx.fleet().recentDisruptions() >= perHour
        ? "the fleet has had its " + Texts.count(perHour, "disruptive repair") + " for the hour"
        : null;
  }

  /** An operator's order waits only between its own tries, so it names when it was given. */
  @Nullable String backoff(Instant orderedAt) {
    List<Attempt> setbacks = setbacks();
    if (setbacks.isEmpty() || setbacks.getFirst().endedAt().isBefore(orderedAt)) {
      return null;
    }
    long refusals = setbacks.stream().takeWhile(Attempt::wasRefused).count();
    long doublings = Math.clamp(2 * ((refusals > 0 ? refusals : failures()) - 1), 0, 16);
    Duration first = tx.limits().backoff();
    Duration longest = Collections.max(List.of(first, LONGEST_BACKOFF));
    Duration wait = Collections.min(List.of(first.multipliedBy(1L << doublings), longest));
    return isWithin(setbacks.getFirst(), wait)
        ? "the last attempt ended as %s; the next comes %s after it"
            .formatted(setbacks.getFirst().outcome().word(), Durations.format(wait))
        : null;
  }

  /** The attempts at this action since it last worked, newest first. */
  private List<Attempt> setbacks() {
    return tx.node().repairs().attemptsAt(action).toList().reversed().stream()
        .takeWhile(attempt -> attempt.outcome() != Outcome.REPAIRED)
        .toList();
  }

  private long failures() {
    return setbacks().stream()
        .filter(attempt -> !attempt.wasRefused() && isWithin(attempt, Limits.FAILURE_WINDOW))
        .count();
  }

  private Stream<Attempt> spent(Duration window) {
    return within(window).filter(attempt -> !attempt.wasRefused());
  }

  private Stream<Attempt> within(Duration window) {
    return tx.node().repairs().attempts().stream().filter(attempt -> isWithin(attempt, window));
  }

  private boolean isWithin(Attempt attempt, Duration window) {
    return attempt.endedAt().plus(window).isAfter(tx.now());
  }
}
