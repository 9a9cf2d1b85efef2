package io.rackmedic.agent.system;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.pci.Platform;
import io.rackmedic.agent.sense.Interval;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts the host's memory and cores. They seldom change, so they are read once a minute. */
public final class CapacitySource implements Source<Capacity> {
  private static final Duration INTERVAL = Duration.ofMinutes(1);
  private static final String CPUS = "/sys/devices/system/cpu/";
  private static final String NUMA_NODES = "/sys/devices/system/node";
  private static final Pattern NUMA_NODE = Pattern.compile("node\\d+");

  private final HostFiles files;
  private final Interval interval;
  private @Nullable Capacity last;
  private String lastOnline = "";

  public CapacitySource(HostFiles files, Supplier<Duration> uptime) {
    this.files = files;
    this.interval = new Interval(INTERVAL, uptime);
  }

  @Override
  public String name() {
    return "capacity";
  }

  @Override
  public Class<Capacity> type() {
    return Capacity.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public void invalidateCaches() {
    interval.expire();
  }

  @Override
  public Capacity read() {
    if (interval.isDue() || last == null) {
      String online = files.optionalText(CPUS + "online").orElse("").strip();
      last =
          new Capacity(
              memoryBytes()
                  .map(bytes -> (int) Math.min(Integer.MAX_VALUE, bytes >> 20))
                  .orElse(null),
              last != null && online.equals(lastOnline) ? last.cores() : cores(online),
              last == null ? isVirtual() : last.isVirtual());
      lastOnline = online;
    }
    return last;
  }

  /**
   * A NUMA node with no processor is a GPU's or an expander's, and comes and goes with a driver.
   */
  private Optional<Long> memoryBytes() {
    List<Optional<Long>> ofNodes =
        files.optionalList(NUMA_NODES).stream()
            .filter(NUMA_NODE.asMatchPredicate())
            .map(node -> NUMA_NODES + "/" + node)
            .filter(node -> files.value(node + "/cpulist").isPresent())
            .map(node -> Meminfo.bytes(files, node + "/meminfo", "MemTotal"))
            .toList();
    if (ofNodes.isEmpty()) {
      return Meminfo.bytes(files, Meminfo.HOST, "MemTotal");
    }
    return ofNodes.stream().allMatch(Optional::isPresent)
        ? ofNodes.stream().flatMap(Optional::stream).reduce(Long::sum)
        : Optional.empty();
  }

  /** Cores and not threads, so that switching SMT off loses nothing. */
  private @Nullable Integer cores(String online) {
    var counted = new HashSet<String>();
    int cores = 0;
    for (String cpu : cpus(online)) {
      if (counted.add(cpu)) {
        cores++;
        files
            .value(CPUS + cpu + "/topology/thread_siblings_list")
            .ifPresent(siblings -> counted.addAll(cpus(siblings)));
      }
    }
    return cores == 0 ? null : cores;
  }

  /** Of a list such as {@code 0-55,112-167}. */
  private static List<String> cpus(String ranges) {
    try {
      return List.copyOf(Hostlist.expand("cpu[" + ranges + "]"));
    } catch (BadInputException e) {
      return List.of();
    }
  }

  /** A balloon can take memory away from a guest that gives no other sign of being one. */
  private boolean isVirtual() {
    return files.optionalList("/sys/bus/virtio/drivers/virtio_balloon").stream()
            .anyMatch(entry -> entry.startsWith("virtio"))
        || Platform.isGuest(files);
  }
}
