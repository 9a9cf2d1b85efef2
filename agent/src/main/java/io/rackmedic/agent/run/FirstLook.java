package io.rackmedic.agent.run;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.node.Baseline;
import java.time.Duration;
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

  /** Some checks rest under a hold, so the look starts again when one ends. */
  Baseline noteIn(Baseline baseline, Duration uptime, boolean held) {
    watchingSince = held ? null : requireNonNullElse(watchingSince, uptime);
    return watchingSince != null && uptime.minus(watchingSince).compareTo(LASTS) >= 0
        ? baseline.afterFirstLook()
        : baseline;
  }
}
