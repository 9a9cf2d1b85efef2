package io.rackmedic.collector.clock;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;

/**
 * The system clock without its steps. It never runs backwards, and after a step it runs on from
 * where it was. Any thread may use it.
 */
final class SteadyClock implements Clock {
  /** No timer is short enough to mind a step of this size. */
  static final Duration TOLERANCE = Duration.ofSeconds(5);

  private final Clock system;
  private Instant agreedTime;
  private Duration agreedAt;
  private Instant latest;
  private Duration systemAhead = Duration.ZERO;

  SteadyClock(Clock system) {
    this.system = system;
    agreedAt = system.monotonic();
    agreedTime = system.now();
    latest = agreedTime;
  }

  @Override
  public synchronized Instant now() {
    Duration monotonic = system.monotonic();
    Instant shown = system.now();
    Instant time = agreedTime.plusMillis(monotonic.minus(agreedAt).toMillis());
    systemAhead = Duration.between(time, shown);
    if (systemAhead.abs().compareTo(TOLERANCE) <= 0) {
      systemAhead = Duration.ZERO;
      agreedAt = monotonic;
      agreedTime = shown;
      time = shown;
    }
    latest = time.isAfter(latest) ? time : latest;
    return latest;
  }

  @Override
  public Duration monotonic() {
    return system.monotonic();
  }

  /** Zero unless the system clock has been stepped, and negative if it is now behind. */
  synchronized Duration systemAhead() {
    var _ = now();
    return systemAhead;
  }
}
