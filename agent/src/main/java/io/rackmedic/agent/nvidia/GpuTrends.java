package io.rackmedic.agent.nvidia;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.sense.Rises;
import io.rackmedic.agent.sense.Threshold;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows NVML's readings from one sample to the next, for what a single look cannot tell. */
final class GpuTrends {
  private static final List<NvmlValue> COUNTERS =
      List.of(
          NvmlValue.ECC_CORRECTED,
          NvmlValue.ECC_UNCORRECTED,
          NvmlValue.PCIE_REPLAYS,
          NvmlValue.NVLINK_REPLAYS,
          NvmlValue.NVLINK_RECOVERIES,
          NvmlValue.NVLINK_CRC_ERRORS);
  static final long THERMAL = 0x20 | 0x40;
  static final long POWER_BRAKE = 0x80;
  // The power cap is not among them: a busy GPU is meant to run into it.
  private static final long SLOWDOWN_REASONS = 0x8 | THERMAL | POWER_BRAKE;
  static final Duration SUSTAINED = Duration.ofMinutes(2);
  private static final int BUSY_PERCENT = 50;

  /**
   * Turns on only when a condition has held for a while, and off only when it has not for as long.
   */
  private static final class Latch {
    private boolean on;
    private @Nullable Duration otherwiseSince;

    boolean update(boolean holds, Duration now) {
      otherwiseSince = holds == on ? null : requireNonNullElse(otherwiseSince, now);
      if (otherwiseSince != null && now.minus(otherwiseSince).compareTo(SUSTAINED) >= 0) {
        on = holds;
        otherwiseSince = null;
      }
      return on;
    }
  }

  private static final class Past {
    final Latch slowed = new Latch();
    long slowdownReasons;
    int narrowSamples;
    @Nullable Long narrowLink;
  }

  private final Rises rises = new Rises(Threshold.WINDOW);
  private final Map<String, Past> pasts = new HashMap<>();

  NvmlReading.Trend update(NvmlGpu gpu, Duration now, boolean settling) {
    var lastHour = new EnumMap<NvmlValue, Long>(NvmlValue.class);
    for (NvmlValue counter : COUNTERS) {
      boolean counts =
          !settling || counter == NvmlValue.ECC_CORRECTED || counter == NvmlValue.ECC_UNCORRECTED;
      gpu.get(counter)
          .ifPresent(total ->
              lastHour.put(
                  counter,
                  rises.update(gpu.pci() + counter, Numbers.unsigned(total), now, counts)));
    }
    Past past = pasts.computeIfAbsent(gpu.pci(), _ -> new Past());
    long reasons = gpu.get(NvmlValue.CLOCK_EVENT_REASONS).orElse(0L) & SLOWDOWN_REASONS;
    boolean slowed = past.slowed.update(reasons != 0, now);
    past.slowdownReasons = reasons == 0 ? past.slowdownReasons : reasons;
    watchLink(gpu, past);
    return new NvmlReading.Trend(lastHour, slowed ? past.slowdownReasons : 0, past.narrowLink);
  }

  /** An idle GPU narrows and slows its link to save power, so only a busy one shows a bad link. */
  private static void watchLink(NvmlGpu gpu, Past past) {
    if (!gpu.has(NvmlValue.PCIE_WIDTH) || !gpu.has(NvmlValue.PCIE_MAX_WIDTH)) {
      return;
    }
    long width = gpu.get(NvmlValue.PCIE_WIDTH).orElseThrow();
    long widest = gpu.get(NvmlValue.PCIE_MAX_WIDTH).orElseThrow();
    if (width >= widest) {
      past.narrowSamples = 0;
      past.narrowLink = null;
    } else if (gpu.get(NvmlValue.BUSY_PERCENT).orElse(0L) < BUSY_PERCENT) {
      past.narrowSamples = 0;
    } else if (++past.narrowSamples >= 2) {
      past.narrowLink = width;
    }
  }
}
