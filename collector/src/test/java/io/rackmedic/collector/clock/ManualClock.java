package io.rackmedic.collector.clock;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** A clock that only the test moves. Any thread may read it. */
public final class ManualClock implements Clock {
  private final Instant start;
  private volatile Duration elapsed = Duration.ZERO;

  public ManualClock(Instant start) {
    this.start = start;
  }

  public synchronized void advance(Duration time) {
    elapsed = elapsed.plus(time);
  }

  public synchronized void setElapsed(Duration sinceStart) {
    elapsed = sinceStart;
  }

  @Override
  public Instant now() {
    return start.plus(elapsed);
  }

  @Override
  public Duration monotonic() {
    return elapsed;
  }
}
