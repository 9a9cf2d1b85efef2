package io.rackmedic.agent.log;

import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.reading.Metric;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The kernel log so far.
 *
 * @param lostRecords how many the kernel overwrote before they were read
 * @param problem why it cannot be read now
 * @param unread what a stand-in file holds that is no record, with its first line
 */
public record LogReading(
    LogState memory,
    Devices devices,
    long lostRecords,
    @Nullable String problem,
    Map<Unread, Long> unread) {
  public static void export(Snapshot snapshot, Samples samples) {
    LogReading log = snapshot.get(LogReading.class);
    if (log.problem == null) {
      samples.put(Metric.KERNEL_LOG_LOST, (double) log.lostRecords);
    }
    log.xidsByDevice()
        .forEach((device, counts) ->
            counts.forEach((code, count) ->
                samples.put(Metric.XIDS, count.doubleValue(), device, code.toString())));
  }

  /** How often each code has been logged for the GPU in this boot. */
  public Map<Integer, Long> xidsOf(String pci) {
    return xidsByDevice().getOrDefault(pci, Map.of());
  }

  private Map<String, Map<Integer, Long>> xidsByDevice() {
    var xids = new TreeMap<String, Map<Integer, Long>>();
    for (LogFact fact : memory.facts()) {
      if (fact.code() != null) {
        xids.computeIfAbsent(fact.device(), _ -> new TreeMap<>())
            .merge(fact.code(), fact.count(), Long::sum);
      }
    }
    return xids;
  }

  /** A GPU has had no Xid only if the log can be read. */
  public static void exportLastXids(Snapshot snapshot, Samples samples) {
    LogReading log = snapshot.get(LogReading.class);
    var codes = new TreeMap<String, Integer>();
    if (log.problem == null) {
      snapshot.find(NvidiaDriver.class).stream()
          .flatMap(driver -> driver.gpus().stream())
          .forEach(gpu -> codes.put(gpu.pci(), 0));
    }
    log.memory.facts().stream()
        .filter(fact -> fact.rule().startsWith(Xids.XID) && fact.hasAddress())
        .sorted(Comparator.comparingLong(LogFact::lastAtMillis))
        .forEach(fact ->
            Optional.ofNullable(fact.code()).ifPresent(code -> codes.put(fact.device(), code)));
    codes.forEach((pci, code) -> samples.put(Metric.GPU_LAST_XID, code, pci));
  }
}
