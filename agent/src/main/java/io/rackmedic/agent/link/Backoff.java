package io.rackmedic.agent.link;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;

/** Waits that double, with jitter, so that a fleet does not come back all in the same second. */
final class Backoff {
  private static final Duration FIRST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofSeconds(20);

  private final RandomGenerator random;
  private Duration ceiling = FIRST;

  Backoff(RandomGenerator random) {
    this.random = random;
  }

  Duration next() {
    Duration wait =
        Duration.ofMillis(random.nextLong(ceiling.toMillis() / 2, ceiling.toMillis() + 1));
    ceiling = Collections.min(List.of(ceiling.multipliedBy(2), LONGEST));
    return wait;
  }

  void reset() {
    ceiling = FIRST;
  }
}
