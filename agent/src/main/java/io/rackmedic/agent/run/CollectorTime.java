package io.rackmedic.agent.run;

import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The time by the collector's clock, by which its holds end and events are dated, whatever the
 * node's own clock says. The agent's loop feeds it, and any thread may ask.
 */
final class CollectorTime {
  /** A message that is held up makes the collector's clock seem behind, so one is not enough. */
  private static final int SAMPLES = 3;

  private static final long PRECISION_SECONDS = 5;

  private final Clock clock;
  private final StateFile state;

  /** Each is the collector's time at the origin of our monotonic clock. */
  private final Deque<Instant> samples = new ArrayDeque<>();

  private volatile @Nullable Instant origin;
  private @Nullable Duration ahead;

  CollectorTime(Clock clock, StateFile state) {
    this.clock = clock;
    this.state = state;
  }

  Instant now() {
    Instant known = origin;
    return known == null
        ? state.get().collectorTime(clock.now())
        : known.plus(clock.monotonic()).truncatedTo(ChronoUnit.MILLIS);
  }

  /** Another collector may have another time. An older one gives none. */
  void welcomed(@Nullable Instant time) {
    samples.clear();
    if (time == null) {
      origin = null;
      ahead = null;
      state.remember(state.get().withClockAhead(Duration.ZERO));
    }
    heard(time);
  }

  /** Returns whether the node's clock is now known to be off by another amount. */
  boolean heard(@Nullable Instant time) {
    if (time == null) {
      return false;
    }
    samples.add(time.minus(clock.monotonic()));
    if (samples.size() > SAMPLES) {
      samples.remove();
    }
    origin = Collections.max(samples);
    long seconds = Duration.between(now(), clock.now()).toSeconds();
    boolean agrees = Math.abs(seconds) < PRECISION_SECONDS;
    if ((samples.size() < SAMPLES && !agrees)
        || (ahead != null && Math.abs(seconds - ahead.toSeconds()) < PRECISION_SECONDS)) {
      return false;
    }
    ahead = Duration.ofSeconds(agrees ? 0 : seconds);
    state.remember(state.get().withClockAhead(ahead));
    return true;
  }

  /** How far the node's clock is ahead, and negative if it is behind. Empty until that is known. */
  Optional<Duration> nodeAhead() {
    return Optional.ofNullable(ahead);
  }
}
