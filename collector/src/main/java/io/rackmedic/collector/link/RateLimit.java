package io.rackmedic.collector.link;

import java.time.Duration;

/**
 * How much one node may send: a burst, and then a steady rate. It outlasts the node's connections.
 */
final class RateLimit {
  /** Enough for a full spool, or a capture. */
  static final long BURST_BYTES = 24 << 20;

  static final long BYTES_A_SECOND = 32 << 10;

  /** What a frame costs however short it is, and a connection. */
  private static final long LEAST_BYTES = 4 << 10;

  private static final long CONNECTION_BYTES = 256 << 10;

  private Duration paidUpAt;

  RateLimit(Duration now) {
    paidUpAt = now;
  }

  /** Returns for how long the node should not be listened to after this message. */
  Duration spend(long bytes, Duration now) {
    paidUpAt =
        (paidUpAt.compareTo(now) < 0 ? now : paidUpAt).plus(timeFor(Math.max(bytes, LEAST_BYTES)));
    return debt(now);
  }

  /** A refusal costs nothing, so it ends. */
  boolean mayConnect(Duration now) {
    if (debt(now).isPositive()) {
      return false;
    }
    var _ = spend(CONNECTION_BYTES, now);
    return true;
  }

  private Duration debt(Duration now) {
    Duration debt = paidUpAt.minus(now).minus(timeFor(BURST_BYTES));
    return debt.isPositive() ? debt : Duration.ZERO;
  }

  private static Duration timeFor(long bytes) {
    return Duration.ofMillis(bytes * 1000 / BYTES_A_SECOND);
  }
}
