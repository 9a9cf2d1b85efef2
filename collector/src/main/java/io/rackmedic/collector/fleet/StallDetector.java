package io.rackmedic.collector.fleet;

import java.time.Duration;
import java.time.Instant;

/** Since when the fleet has been watched without a break. A long stall counts as a restart. */
final class StallDetector {
  /** From two heartbeats on, the first agents hang up. */
  private static final Duration BREAK = Duration.ofSeconds(20);

  private Instant since;
  private Instant last;

  StallDetector(Instant startedAt) {
    since = startedAt;
    last = startedAt;
  }

  /** Ask at least each second. */
  Instant unbrokenSince(Instant now) {
    if (!last.plus(BREAK).isAfter(now)) {
      since = now;
    }
    last = now;
    return since;
  }
}
