package io.rackmedic.agent.nvidia;

import static java.util.Objects.requireNonNull;

import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PcieSpeed;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows NVML's readings from one sample to the next, for what a single look cannot tell. Any
 * thread may call.
 */
public final class GpuTrends {
  private static final Map<NvmlValue, FindingKind> COUNTERS =
      Map.of(
          NvmlValue.ECC_CORRECTED, FindingKind.GPU_ECC_RATE,
          NvmlValue.ECC_UNCORRECTED, FindingKind.GPU_ECC,
          NvmlValue.PCIE_REPLAYS, FindingKind.PCIE_REPLAYS,
          NvmlValue.NVLINK_REPLAYS, FindingKind.NVLINK_ERRORS,
          NvmlValue.NVLINK_RECOVERIES, FindingKind.NVLINK_ERRORS,
          NvmlValue.NVLINK_CRC_ERRORS, FindingKind.NVLINK_ERRORS);
  public static final long THERMAL = 0x20 | 0x40;
  static final long POWER_BRAKE = 0x80;
  // The power cap is not among them: a busy GPU is meant to run into it.
  public static final long SLOWDOWN_REASONS = 0x8 | THERMAL | POWER_BRAKE;
  static final Duration SUSTAINED = Duration.ofMinutes(2);

  /**
   * What is stored of one GPU.
   *
   * @param slowdownReasons those that have been sustained, or 0
   * @param registered true if it has registered with Fabric Manager in this boot, and else null
   */
  public record Saved(
      long slowdownReasons,
      PcieWidthTracker.Saved link,
      @Nullable Unresponsive unresponsive,
      @Nullable Boolean registered,
      @Nullable PcieSpeed speedUnderLoad) {
    static final Saved NONE = new Saved(0, PcieWidthTracker.Saved.NONE, null, null, null);

    public Saved afterReboot() {
      return new Saved(0, link.afterReboot(), null, null, speedUnderLoad);
    }
  }

  private static final class Watch {
    final PcieWidthTracker link;
    final PcieSpeedTracker speed;
    long slowdownReasons;
    @Nullable Duration otherwiseSince;
    @Nullable Unresponsive unresponsive;
    boolean registered;

    Watch(Saved past) {
      link = new PcieWidthTracker(past.link());
      speed = new PcieSpeedTracker(past.speedUnderLoad());
      slowdownReasons = past.slowdownReasons();
      unresponsive = past.unresponsive();
      registered = Boolean.TRUE.equals(past.registered());
    }

    Saved saved() {
      return new Saved(
          slowdownReasons, link.past(), unresponsive, registered ? true : null, speed.underLoad());
    }

    /** A slowdown begins when it has held for a while, and ends when it has not for as long. */
    void slowedBy(long reasons, Duration now) {
      if ((reasons != 0) == (slowdownReasons != 0)) {
        otherwiseSince = null;
        slowdownReasons = reasons;
      } else if (otherwiseSince == null) {
        otherwiseSince = now;
      } else if (now.minus(otherwiseSince).compareTo(SUSTAINED) >= 0) {
        otherwiseSince = null;
        slowdownReasons = reasons;
      }
    }
  }

  private final CounterRises rises;
  private final Map<String, Watch> watches = new HashMap<>();

  public GpuTrends(CounterRises rises, Map<String, Saved> earlier) {
    this.rises = rises;
    earlier.forEach((pci, past) -> watches.put(pci, new Watch(past)));
  }

  /** Of the GPUs of which there is anything to remember. */
  public synchronized Map<String, Saved> saved() {
    var saved = new TreeMap<String, Saved>();
    watches.forEach((pci, watch) -> saved.put(pci, watch.saved()));
    saved.values().removeIf(Saved.NONE::equals);
    return saved;
  }

  public synchronized EarlierAnswers earlierAnswers() {
    var unresponsive = new TreeMap<String, Unresponsive>();
    watches.forEach((pci, watch) -> {
      if (watch.unresponsive != null) {
        unresponsive.put(pci, watch.unresponsive);
      }
    });
    return new EarlierAnswers(
        unresponsive, watches.values().stream().anyMatch(watch -> watch.registered));
  }

  /** Takes the GPUs of one look, which are none if NVML was not asked or did not start. */
  synchronized void noteAnswers(List<NvmlGpu> gpus, Duration now) {
    var byAddress = new HashMap<String, NvmlGpu>();
    for (NvmlGpu gpu : gpus) {
      byAddress.put(gpu.pci(), gpu);
      Watch watch = watch(gpu.pci());
      watch.registered = gpu.answers() ? NvlinkCheck.isRegistered(gpu) : watch.registered;
    }
    boolean anyAnswers = gpus.stream().anyMatch(NvmlGpu::answers);
    watches.forEach((pci, watch) ->
        watch.unresponsive =
            Unresponsive.after(watch.unresponsive, byAddress.get(pci), anyAnswers, now));
  }

  synchronized @Nullable PcieSpeed speedUnderLoad(String pci) {
    return watch(pci).speed.underLoad();
  }

  synchronized NvmlReading.Trend update(
      NvmlGpu gpu, @Nullable PcieSpeed speed, Duration now, boolean settling) {
    var totals = new HashMap<CounterRises.Counter, Double>();
    for (NvmlValue value : COUNTERS.keySet()) {
      gpu.get(value).ifPresent(total -> totals.put(counter(value), Numbers.unsigned(total)));
    }
    rises.update(gpu.pci(), totals, counter -> !settling || !isOfLink(counter), now);
    var lastHour = new EnumMap<NvmlValue, Long>(NvmlValue.class);
    for (NvmlValue value : COUNTERS.keySet()) {
      lastHour.put(value, rises.recent(gpu.pci(), counter(value), now));
    }

    Watch watch = watch(gpu.pci());
    watch.slowedBy(gpu.get(NvmlValue.CLOCK_EVENT_REASONS).orElse(0L) & SLOWDOWN_REASONS, now);
    watch.link.update(gpu);
    watch.speed.update(gpu.isBusy(), speed);
    return new NvmlReading.Trend(
        lastHour,
        watch.slowdownReasons,
        watch.link.past().lanesUnderLoad(),
        watch.speed.underLoad());
  }

  /** Takes the width that a GPU's link had during a test. */
  public synchronized void testedAt(String pci, long lanes) {
    watch(pci).link.loadedAt(lanes);
  }

  /** Drops what lies behind these faults, until it is seen again. */
  public synchronized void forget(Predicate<Finding.Key> faults) {
    watches.forEach((pci, watch) -> {
      if (faults.test(new Finding.Key(FindingKind.GPU_SLOWDOWN.word(), pci, null))) {
        watch.slowdownReasons = 0;
        watch.otherwiseSince = null;
      }
      if (faults.test(new Finding.Key(FindingKind.GPU_UNRESPONSIVE.word(), pci, null))) {
        watch.unresponsive = null;
      }
      if (faults.test(new Finding.Key(FindingKind.PCIE_NARROW.word(), pci, null))) {
        watch.link.forget();
      }
    });
  }

  private Watch watch(String pci) {
    return watches.computeIfAbsent(pci, _ -> new Watch(Saved.NONE));
  }

  private static CounterRises.Counter counter(NvmlValue value) {
    return new CounterRises.Counter(requireNonNull(COUNTERS.get(value)), value.name());
  }

  private static boolean isOfLink(CounterRises.Counter counter) {
    return counter.kind() == FindingKind.PCIE_REPLAYS
        || counter.kind() == FindingKind.NVLINK_ERRORS;
  }
}
