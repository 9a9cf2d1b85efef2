package io.rackmedic.agent.sense;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says when something is to be read again that is read more seldom than its source. */
public final class Interval {
  private final Duration length;
  private final Supplier<Duration> uptime;
  private @Nullable Duration begunAt;

  public Interval(Duration length, Supplier<Duration> uptime) {
    this.length = length;
    this.uptime = uptime;
  }

  /** If it is, the next interval begins. */
  public boolean isDue() {
    Duration now = uptime.get();
    // The poller's ticks are not exact, and one that is a moment early must not cost a whole turn.
    if (begunAt != null && now.minus(begunAt).abs().plus(Poller.TICK).compareTo(length) < 0) {
      return false;
    }
    begunAt = now;
    return true;
  }

  public void expire() {
    begunAt = null;
  }
}
