package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.pci.PcieSpeed;
import org.jspecify.annotations.Nullable;

/**
 * Follows the speed of one GPU's PCIe link. An idle GPU slows it to save power, so only a busy one
 * shows a bad link, while a fast link is good news at any time.
 */
final class PcieSpeedTracker {
  // A GPU can be busy for a moment at its idle clocks, or idle again by the time its link is read.
  private static final int SAMPLES_UNDER_LOAD = 3;

  private @Nullable PcieSpeed underLoad;
  private @Nullable PcieSpeed fastestOfSlow;
  private int slowSamples;

  PcieSpeedTracker(@Nullable PcieSpeed past) {
    underLoad = past;
  }

  /** Null until the GPU has been busy. */
  @Nullable PcieSpeed underLoad() {
    return underLoad;
  }

  /** Takes a reading of the link, or null if there is none. */
  void update(boolean busy, @Nullable PcieSpeed speed) {
    if (speed == null || !busy || !speed.isSlow()) {
      slowSamples = 0;
      fastestOfSlow = null;
      if (speed != null
          && (!speed.isSlow() || (underLoad != null && speed.current() > underLoad.current()))) {
        underLoad = speed;
      }
      return;
    }
    if (fastestOfSlow == null || speed.current() > fastestOfSlow.current()) {
      fastestOfSlow = speed;
    }
    if (++slowSamples == SAMPLES_UNDER_LOAD) {
      underLoad = fastestOfSlow;
      slowSamples = 0;
      fastestOfSlow = null;
    }
  }
}
