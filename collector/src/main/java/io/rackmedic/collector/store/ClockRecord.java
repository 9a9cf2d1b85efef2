package io.rackmedic.collector.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The collector's time as it was last saved, by which the next start can tell a wrong clock from
 * time that has passed.
 *
 * @param uptime of the collector's machine at that time
 * @param step the latest by which the stored timers were moved
 */
public record ClockRecord(Instant at, @Nullable Uptime uptime, @Nullable Step step) {
  /** A clock that nobody can set, and that lasts for one boot. */
  public record Uptime(String bootId, long millis) {}

  /**
   * A step of the clock.
   *
   * @param at by the clock after the step
   * @param aheadMillis how far recent steps have put the clock forward, taken together
   * @param earlier the step before it
   */
  public record Step(Instant at, long millis, long aheadMillis, @Nullable Step earlier) {
    /** With at most that many steps in all. */
    public Step keeping(int steps) {
      return new Step(
          at,
          millis,
          aheadMillis,
          earlier == null || steps <= 1 ? null : earlier.keeping(steps - 1));
    }
  }
}
