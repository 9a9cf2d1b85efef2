package io.rackmedic.agent.run;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.diagnosis.Assessment;
import io.rackmedic.core.node.Baseline;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells when the checks have watched the node for long enough to have found what was there before
 * them. Until then, the collector drains nothing unasked for a kind of fault that is new to the
 * node.
 */
final class FirstLook {
  /**
   * Longer than the grace after a boot, and than the slowest fault that can drain takes to show.
   */
  static final Duration LASTS = Duration.ofMinutes(15);

  private @Nullable Duration watchingSince;

  private final Map<String, Duration> lastBlindAt = new HashMap<>();

  /** Some checks rest under a hold, so the look starts again when one ends. */
  Baseline noteIn(Baseline baseline, Assessment assessment, Duration uptime, boolean held) {
    Stream.concat(assessment.blindSpots().stream(), assessment.uncleared().stream())
        .filter(spot -> spot.device() == null)
        .forEach(spot -> lastBlindAt.put(spot.check(), uptime));
    lastBlindAt.values().removeIf(since -> hasLasted(since, uptime));
    watchingSince = held ? null : requireNonNullElse(watchingSince, uptime);
    return watchingSince != null && hasLasted(watchingSince, uptime)
        ? baseline.afterFirstLook(lastBlindAt.keySet())
        : baseline;
  }

  private static boolean hasLasted(Duration since, Duration uptime) {
    return uptime.minus(since).compareTo(LASTS) >= 0;
  }
}
