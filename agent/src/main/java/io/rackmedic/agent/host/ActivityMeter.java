package io.rackmedic.agent.host;

import static io.rackmedic.agent.host.NvmlCode.SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * One GPU's activity between two readings, for as long as the library is open. It comes from GPM,
 * which begins with Hopper. Earlier GPUs count only NVLink's traffic.
 */
final class ActivityMeter {
  /** GPM's counters are refreshed every 100 ms. */
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(110);

  private static final int REQUEST_HEAD_BYTES = 24;
  private static final int ENTRY_BYTES = 40;
  private static final int ALL_LINKS = -1;

  /** A value, with its id in GPM or among NVML's fields. */
  private record Counter(UsageValue value, int id) {}

  private static final List<Counter> GPM_OF_EVERY_GPU =
      List.of(
          new Counter(UsageValue.ENGINE_PERCENT, 1),
          new Counter(UsageValue.SM_PERCENT, 2),
          new Counter(UsageValue.TENSOR_PERCENT, 5),
          new Counter(UsageValue.MEMORY_BANDWIDTH_PERCENT, 10),
          new Counter(UsageValue.PCIE_TRANSMITTED_MIB_PER_SECOND, 20),
          new Counter(UsageValue.PCIE_RECEIVED_MIB_PER_SECOND, 21));
  private static final List<Counter> GPM_OF_NVLINK =
      List.of(
          new Counter(UsageValue.NVLINK_RECEIVED_MIB_PER_SECOND, 60),
          new Counter(UsageValue.NVLINK_TRANSMITTED_MIB_PER_SECOND, 61));
  private static final List<Counter> NVLINK_KIB_FIELDS =
      List.of(
          new Counter(UsageValue.NVLINK_TRANSMITTED_MIB_PER_SECOND, 138),
          new Counter(UsageValue.NVLINK_RECEIVED_MIB_PER_SECOND, 139));

  private final NvmlGpuReader.Caller caller;

  /** GPM's two buffers, the one with the latest sample first. */
  private final List<Long> buffers = new ArrayList<>();

  private final Map<UsageValue, Long> linkTotals = new EnumMap<>(UsageValue.class);
  private List<Counter> counters = List.of();
  private boolean hasGpm;
  private boolean sampled;
  private long sampledAtNanos;

  ActivityMeter(NvmlGpuReader.Caller caller) {
    this.caller = caller;
  }

  /** The means since the last call. A first call has none, unless the GPU is idle. */
  synchronized NvmlUsage read(NvmlGpu gpu, long handle, MemorySegment out) {
    if (gpu.has(NvmlValue.MIG_MODE)) {
      return NvmlUsage.UNKNOWN;
    }
    var values = new EnumMap<UsageValue, Double>(UsageValue.class);
    boolean first = !sampled;
    if (first) {
      chooseCounters(gpu, handle, out);
      // An idle node opens the library for each reading, and is not to wait there for zeros.
      if (gpu.isZero(NvmlValue.HAS_PROCESSES) && gpu.isZero(NvmlValue.BUSY_PERCENT)) {
        counters.forEach(counter -> values.put(counter.value(), 0.0));
        return new NvmlUsage(Map.copyOf(values), null, false);
      }
    }
    if (counters.isEmpty()) {
      return NvmlUsage.UNKNOWN;
    }
    while (!first && nanosSinceSample() < SHORTEST_INTERVAL.toNanos()) {
      LockSupport.parkNanos(SHORTEST_INTERVAL.toNanos() - nanosSinceSample());
    }
    sampled = hasGpm ? sampleGpm(handle, out, values) : sampleLinks(handle, out, values);
    sampledAtNanos = System.nanoTime();
    return new NvmlUsage(Map.copyOf(values), null, first && sampled);
  }

  private long nanosSinceSample() {
    return System.nanoTime() - sampledAtNanos;
  }

  private void chooseCounters(NvmlGpu gpu, long handle, MemorySegment out) {
    out.fill((byte) 0).set(JAVA_INT, 0, 1);
    hasGpm =
        caller.call("nvmlGpmQueryDeviceSupport", handle, out.address()) == SUCCESS
            && out.get(JAVA_INT, 4) != 0;
    counters = new ArrayList<>(hasGpm ? GPM_OF_EVERY_GPU : List.of());
    if (gpu.activeNvlinks() > 0) {
      counters.addAll(hasGpm ? GPM_OF_NVLINK : NVLINK_KIB_FIELDS);
    }
  }

  private boolean sampleGpm(long handle, MemorySegment out, Map<UsageValue, Double> values) {
    while (buffers.size() < 2) {
      if (caller.call("nvmlGpmSampleAlloc", out.address()) != SUCCESS) {
        return false;
      }
      buffers.add(out.get(JAVA_LONG, 0));
    }
    if (caller.call("nvmlGpmSampleGet", handle, buffers.getLast()) != SUCCESS) {
      return false;
    }
    buffers.addFirst(buffers.removeLast());
    if (sampled) {
      compareSamples(out, values);
    }
    return true;
  }

  private void compareSamples(MemorySegment out, Map<UsageValue, Double> values) {
    out.fill((byte) 0).set(JAVA_INT, 0, 1);
    out.set(JAVA_INT, 4, counters.size());
    out.set(JAVA_LONG, 8, buffers.getLast());
    out.set(JAVA_LONG, 16, buffers.getFirst());
    MemorySegment entries = out.asSlice(REQUEST_HEAD_BYTES);
    for (int i = 0; i < counters.size(); i++) {
      entry(entries, i).set(JAVA_INT, 0, counters.get(i).id());
    }
    if (caller.call("nvmlGpmMetricsGet", out.address()) != SUCCESS) {
      return;
    }
    for (int i = 0; i < counters.size(); i++) {
      double value = entry(entries, i).get(JAVA_DOUBLE, 8);
      if (entry(entries, i).get(JAVA_INT, 4) == SUCCESS && Double.isFinite(value) && value >= 0) {
        values.put(counters.get(i).value(), value);
      }
    }
  }

  private boolean sampleLinks(long handle, MemorySegment out, Map<UsageValue, Double> values) {
    out.fill((byte) 0);
    for (int i = 0; i < counters.size(); i++) {
      entry(out, i).set(JAVA_INT, 0, counters.get(i).id());
      entry(out, i).set(JAVA_INT, 4, ALL_LINKS);
    }
    if (caller.call("nvmlDeviceGetFieldValues", handle, counters.size(), out.address())
        != SUCCESS) {
      return false;
    }
    double seconds = nanosSinceSample() / 1e9;
    for (int i = 0; i < counters.size(); i++) {
      if (entry(out, i).get(JAVA_INT, 28) != SUCCESS) {
        return false;
      }
      long total = entry(out, i).get(JAVA_LONG, 32);
      Long earlier = linkTotals.put(counters.get(i).value(), total);
      if (sampled && earlier != null && total >= earlier) {
        values.put(counters.get(i).value(), (total - earlier) / 1024.0 / seconds);
      }
    }
    return true;
  }

  /** A GPM metric and a field are of the same size. */
  private static MemorySegment entry(MemorySegment entries, int index) {
    return entries.asSlice((long) index * ENTRY_BYTES);
  }

  /** Before the library is closed. */
  synchronized void free() {
    buffers.forEach(buffer -> caller.call("nvmlGpmSampleFree", buffer));
    buffers.clear();
  }
}
