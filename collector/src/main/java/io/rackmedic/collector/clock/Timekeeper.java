package io.rackmedic.collector.clock;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.ClockRecord;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Gives a leading collector a clock that does not step. What the system clock has done meanwhile is
 * made up for at the next start, which moves the stored timers by as much.
 */
public final class Timekeeper {
  private static final Logger LOG = Logger.getLogger(Timekeeper.class.getName());

  /** With no uptime to go by, a longer absence cannot be told from a clock that is ahead. */
  private static final Duration LONGEST_ABSENCE = Duration.ofHours(1);

  /** A step that is taken back sooner leaves no wrong time in the history. */
  public static final Duration FOLLOWED_AFTER = Duration.ofMinutes(10);

  private static final Duration SAVED_EVERY = Duration.ofSeconds(30);

  private static final int STEPS_KEPT = 8;

  private final Journal journal;
  private final SteadyClock clock;
  private final Optional<ClockRecord.Uptime> uptimeAtStart;
  private final Duration startedAt;
  private ClockRecord.@Nullable Step step;
  private Duration savedAt;
  private volatile Duration systemAhead = Duration.ZERO;
  private volatile Duration steppedAt;

  /** Call it before anything else reads the journal. It may throw {@link StoreException}. */
  public Timekeeper(Journal journal, Clock system, Optional<ClockRecord.Uptime> uptime) {
    this.journal = journal;
    this.clock = new SteadyClock(system);
    uptimeAtStart = uptime;
    startedAt = clock.monotonic();
    savedAt = startedAt;
    steppedAt = startedAt;
    var batch = new Batch();
    journal.clock().ifPresent(last -> resume(last, batch));
    journal.saveWithEachCommit(this::record);
    journal.commit(batch);
  }

  private void resume(ClockRecord last, Batch batch) {
    Instant now = clock.now();
    Duration apparent = Duration.between(last.at(), now);
    Optional<Duration> measured = uptimeAtStart.flatMap(present -> since(last.uptime(), present));
    boolean plausible = !apparent.isNegative() && apparent.compareTo(LONGEST_ABSENCE) <= 0;
    Duration by = apparent.minus(measured.orElse(plausible ? apparent : Duration.ZERO));
    step = last.step();
    if (by.abs().compareTo(SteadyClock.TOLERANCE) <= 0) {
      return;
    }
    long ahead = Math.max(0, by.toMillis() + (step == null ? 0 : step.aheadMillis()));
    step = new ClockRecord.Step(now, by.toMillis(), ahead, step).keeping(STEPS_KEPT);
    moveTimers(new TimeShift(by), batch);
    String news =
        measured.isPresent() || by.isNegative()
            ? "the clock has been stepped %s since the collector last ran".formatted(describe(by))
            : "by the clock, the collector last ran %s ago, and it cannot tell whether that is so"
                .formatted(Durations.format(by));
    batch.add(note(news + ". Holds, scores and limits go on from where they were"));
  }

  private static Optional<Duration> since(
      ClockRecord.@Nullable Uptime before, ClockRecord.Uptime present) {
    return Optional.ofNullable(before)
        .filter(then -> then.bootId().equals(present.bootId()) && then.millis() <= present.millis())
        .map(then -> Duration.ofMillis(present.millis() - then.millis()));
  }

  private void moveTimers(TimeShift shift, Batch batch) {
    for (NodeState node : journal.nodes()) {
      NodeState moved = shift.of(node);
      batch.put(moved);
      Optional.ofNullable(moved.repairs().running()).ifPresent(batch::put);
    }
    batch.put(shift.of(journal.automation(), AutomationSwitch.class));
  }

  /**
   * The repairs that were ordered within this time. Those from before a step are stored with the
   * times that they had, and are moved here. One that may be from either side of it counts by its
   * later time.
   */
  public static List<Repair> repairsWithin(Journal journal, Duration window, Instant now) {
    Instant since = now.minus(window);
    var byId = new LinkedHashMap<String, Repair>();
    ClockRecord.Step step = journal.clock().map(ClockRecord::step).orElse(null);
    BinaryOperator<Repair> later = BinaryOperator.maxBy(Comparator.comparing(Repair::orderedAt));
    Duration moved = Duration.ZERO;
    for (; step != null && step.at().plus(moved).isAfter(since); step = step.earlier()) {
      Instant steppedAt = step.at().plus(moved);
      moved = moved.plusMillis(step.millis());
      var shift = new TimeShift(moved);
      journal.repairsSince(since.minus(shift.by())).stream()
          .map(repair -> shift.of(repair, Repair.class))
          .filter(repair -> !repair.orderedAt().isAfter(steppedAt))
          .forEach(repair -> byId.merge(repair.id(), repair, later));
    }
    journal.repairsSince(since).stream()
        .filter(repair -> !repair.orderedAt().isAfter(now.plus(SteadyClock.TOLERANCE)))
        .forEach(repair -> byId.merge(repair.id(), repair, later));
    return List.copyOf(byId.values());
  }

  public Clock clock() {
    return clock;
  }

  /**
   * Whether a step has lasted, so that the collector should start again by the new time. Any thread
   * may ask.
   */
  public boolean shouldFollowStep() {
    return !systemAhead.isZero()
        && clock.monotonic().minus(steppedAt).compareTo(FOLLOWED_AFTER) >= 0;
  }

  /** What is dated before this is surely older than that, whatever the clock has done. */
  public Instant surelyOlderThan(Duration age) {
    Instant limit = clock.now().minus(age);
    return step != null && step.at().isAfter(limit) ? limit.minusMillis(step.aheadMillis()) : limit;
  }

  /** Call it each second, on the journal's thread. */
  public void tick() {
    Duration ahead = clock.systemAhead();
    var batch = new Batch();
    if (ahead.minus(systemAhead).abs().compareTo(SteadyClock.TOLERANCE) > 0
        || (ahead.isZero() && !systemAhead.isZero())) {
      steppedAt = clock.monotonic();
      systemAhead = ahead;
      batch.add(
          note(
              ahead.isZero()
                  ? "the system clock is back where it was"
                  : ("the system clock has been stepped %s. The collector keeps its own time, and"
                          + " follows if that lasts for %s")
                      .formatted(describe(ahead), Durations.format(FOLLOWED_AFTER))));
    }
    if (!batch.isEmpty() || clock.monotonic().minus(savedAt).compareTo(SAVED_EVERY) >= 0) {
      save(batch);
    }
  }

  private void save(Batch batch) {
    savedAt = clock.monotonic();

    try {
      journal.commit(batch);
    } catch (StoreException e) {
      // The fleet tells of a store that fails, and an older record serves nearly as well.
    }
  }

  private ClockRecord record() {
    long running = clock.monotonic().minus(startedAt).toMillis();
    return new ClockRecord(
        clock.now(),
        uptimeAtStart
            .map(then -> new ClockRecord.Uptime(then.bootId(), then.millis() + running))
            .orElse(null),
        step);
  }

  private HistoryEntry note(String news) {
    LOG.warning("Clock: " + news + ".");
    return HistoryEntry.note(HistoryEntry.FLEET, clock.now(), HistoryEntry.Type.CLOCK, news);
  }

  private static String describe(Duration by) {
    return Durations.format(by.abs()) + (by.isNegative() ? " back" : " forward");
  }
}
