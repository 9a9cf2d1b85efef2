package io.rackmedic.agent.run;

import io.rackmedic.core.node.Baseline;
import java.time.Duration;
import java.util.function.Supplier;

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

  private final Supplier<Duration> uptime;
  private Duration watchingSince;

  FirstLook(Supplier<Duration> uptime) {
    this.uptime = uptime;
    this.watchingSince = uptime.get();
  }

  /** Some checks rest under a hold, so the look starts again when one ends. */
  void restart() {
    watchingSince = uptime.get();
  }

  Baseline noteIn(Baseline baseline, boolean held) {
    return !held && uptime.get().minus(watchingSince).compareTo(LASTS) >= 0
        ? baseline.afterFirstLook()
        : baseline;
  }
}
