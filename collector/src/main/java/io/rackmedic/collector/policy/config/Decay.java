package io.rackmedic.collector.policy.config;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a score fades, and where it becomes a fault and stops being one.
 *
 * @param raiseAt above 2, so that two events never do it however close together
 */
public record Decay(Duration halfLife, double raiseAt, double clearAt) {
  /** A count that fades, as of the last event. */
  public record Score(double value, Instant at) {}

  public double valueOf(Score score, Instant now) {
    return score.value()
        * Math.pow(
            0.5,
            (double) Math.max(0, Duration.between(score.at(), now).toMillis())
                / (double) halfLife.toMillis());
  }

  /** Events may be heard of out of order. */
  public Score add(@Nullable Score score, double events, Instant at) {
    if (score == null) {
      return new Score(events, at);
    }
    Instant latest = at.isAfter(score.at()) ? at : score.at();
    return new Score(
        Math.max(0, valueOf(score, latest) + valueOf(new Score(events, at), latest)), latest);
  }
}
