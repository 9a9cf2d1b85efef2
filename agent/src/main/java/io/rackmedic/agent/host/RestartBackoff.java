package io.rackmedic.agent.host;

import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Says when an error is worth another NVML process. The first is, at once, and the longer it lasts
 * the less likely it is that a new JVM will answer otherwise. Any thread may call.
 */
final class RestartBackoff {
  private static final Duration FIRST_WAIT = Duration.ofSeconds(15);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  private final Clock clock;
  private Duration wait = Duration.ZERO;
  private Duration restartedAt;

  RestartBackoff(Clock clock) {
    this.clock = clock;
    restartedAt = clock.monotonic();
  }

  /** Whether to restart now. If so, the next wait begins. */
  synchronized boolean tryRestart() {
    Duration now = clock.monotonic();
    if (now.minus(restartedAt).compareTo(wait) < 0) {
      return false;
    }
    restartedAt = now;
    wait =
        wait.isZero() ? FIRST_WAIT : Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
    return true;
  }

  synchronized void reset() {
    wait = Duration.ZERO;
  }
}
