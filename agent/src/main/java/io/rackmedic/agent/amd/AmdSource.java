package io.rackmedic.agent.amd;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.sense.CounterRises;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads each GPU's attributes by name. It must never read a folder whole: reading xgmi_error clears
 * it, pcie_bw sleeps for a second, and amdgpu_gpu_recover resets the GPU.
 */
public final class AmdSource implements Source<AmdGpus> {
  private static final Map<Metric, CounterRises.Counter> COUNTERS =
      Map.of(
          Metric.GPU_ECC_CORRECTED,
          new CounterRises.Counter(FindingKind.GPU_ECC_RATE, "ECC_CORRECTED"),
          Metric.GPU_ECC_UNCORRECTED,
          new CounterRises.Counter(FindingKind.GPU_ECC, "ECC_UNCORRECTED"),
          Metric.GPU_ECC_DEFERRED,
          new CounterRises.Counter(FindingKind.GPU_ECC, "ECC_DEFERRED"),
          Metric.GPU_PCIE_REPLAYS,
          new CounterRises.Counter(FindingKind.PCIE_REPLAYS, "PCIE_REPLAYS"));

  private final HostFiles files;
  private final PciSource bus;
  private final SourceContext context;

  private final Map<String, AmdGpu> whenLastAwake = new HashMap<>();
  private volatile String reading = "amdgpu";

  public AmdSource(HostFiles files, PciSource bus, SourceContext context) {
    this.files = files;
    this.bus = bus;
    this.context = context;
  }

  @Override
  public String name() {
    return "amd";
  }

  @Override
  public Class<AmdGpus> type() {
    return AmdGpus.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public Activity activity() {
    return new Activity(reading, "reading the sensors of " + reading, 1);
  }

  @Override
  public AmdGpus read() throws IOException {
    if (!files.exists("/sys/class/kfd") && !files.exists("/sys/module/amdgpu")) {
      return new AmdGpus(List.of(), false);
    }
    List<KfdNode> topology = KfdNode.readAll(files);
    var gpus = new ArrayList<AmdGpu>();
    for (PciDevice device : AmdGpus.on(bus.read())) {
      if (device.servesHost() && device.driver() != null) {
        reading = device.address();
        gpus.add(
            read(
                device,
                topology.stream()
                    .filter(node -> node.slot().equals(PciDevice.slotOf(device.address())))
                    .toList()));
      }
    }
    reading = "amdgpu";
    return new AmdGpus(
        List.copyOf(gpus),
        gpus.stream().anyMatch(gpu -> gpu.computeNodes() == 0) && KfdNode.anyHidden(files));
  }

  private AmdGpu read(PciDevice device, List<KfdNode> nodes) {
    String home = PciBus.DEVICES + device.address() + "/";
    // Most of these would wake a GPU that is asleep.
    boolean awake = !bus.isAsleep(device.address());
    Function<String, Optional<String>> attribute =
        name -> awake ? files.value(home + name) : Optional.empty();
    var readings = new EnumMap<Metric, Double>(Metric.class);
    keep(readings, Metric.GPU_MEMORY_SIZE, home + "mem_info_vram_total", 1);
    boolean errorsRead = true;
    AmdGpu.BadPages badPages = new AmdGpu.BadPages(0, 0, 0);
    if (awake) {
      readSensors(home, readings);
      errorsRead = readErrorCounts(home, readings);
      Optional<String> pages = files.optionalText(home + "ras/gpu_vram_bad_pages");
      badPages = parseBadPages(pages.orElse(""));
      errorsRead &= pages.isPresent() || !files.exists(home + "ras/gpu_vram_bad_pages");
      if (pages.isPresent()) {
        readings.put(Metric.GPU_RETIRED_PAGES, (double) badPages.retired());
      }
    } else if (whenLastAwake.containsKey(device.address())) {
      // Memory that was bad is no better for sleeping, and its counters stand still.
      AmdGpu earlier = whenLastAwake.get(device.address());
      badPages = earlier.badPages();
      errorsRead = !earlier.unreadErrors();
      COUNTERS.keySet().stream()
          .filter(earlier.readings()::containsKey)
          .forEach(counter -> readings.put(counter, earlier.readings().get(counter)));
    }
    Map<Metric, Long> lastHour = lastHour(device.address(), readings);
    var identity =
        new Gpu(
            device.address(),
            AmdGpus.vendor(device),
            attribute.apply("product_name").orElse(null),
            nodes.isEmpty() ? null : nodes.getFirst().arch(),
            attribute.apply("unique_id").orElse(null),
            attribute.apply("serial_number").orElse(null),
            attribute.apply("vbios_version").orElse(null),
            null,
            Optional.ofNullable(readings.get(Metric.GPU_MEMORY_SIZE))
                .map(Double::longValue)
                .orElse(null),
            device.driver());
    String partitioning =
        attribute
            .apply("current_compute_partition")
            .map(compute ->
                compute
                    + attribute
                        .apply("current_memory_partition")
                        .map(memory -> "/" + memory)
                        .orElse(""))
            .orElse(null);
    var gpu =
        new AmdGpu(identity, nodes.size(), partitioning, readings, lastHour, badPages, !errorsRead);
    if (awake) {
      whenLastAwake.put(device.address(), gpu);
    }
    return gpu;
  }

  private Map<Metric, Long> lastHour(String gpu, Map<Metric, Double> readings) {
    Duration now = context.uptime().get();
    var totals = new HashMap<CounterRises.Counter, Double>();
    COUNTERS.forEach((metric, counter) ->
        Optional.ofNullable(readings.get(metric)).ifPresent(total -> totals.put(counter, total)));
    context.rises().update(gpu, totals, _ -> true, now);
    var lastHour = new EnumMap<Metric, Long>(Metric.class);
    COUNTERS.forEach(
        (metric, counter) -> lastHour.put(metric, context.rises().recent(gpu, counter, now)));
    return lastHour;
  }

  private void readSensors(String home, Map<Metric, Double> readings) {
    keep(readings, Metric.GPU_MEMORY_USED, home + "mem_info_vram_used", 1);
    keep(readings, Metric.GPU_UTILIZATION, home + "gpu_busy_percent", 100);
    keep(readings, Metric.GPU_MEMORY_UTILIZATION, home + "mem_busy_percent", 100);
    keep(readings, Metric.GPU_PCIE_REPLAYS, home + "pcie_replay_count", 1);
    for (String monitor : files.optionalList(home + "hwmon")) {
      String folder = home + "hwmon/" + monitor + "/";
      // The junction comes after the edge and wins: it is the hottest spot, and an MI300 has no
      // edge.
      for (int sensor = 1; sensor <= 3; sensor++) {
        String label =
            files.value(folder + "temp" + sensor + "_label").orElse(sensor == 1 ? "edge" : "");
        if (List.of("edge", "junction", "mem").contains(label)) {
          keep(
              readings,
              label.equals("mem") ? Metric.GPU_MEMORY_TEMPERATURE : Metric.GPU_TEMPERATURE,
              folder + "temp" + sensor + "_input",
              1000);
        }
      }
      keep(
          readings,
          Metric.GPU_POWER,
          folder + (files.exists(folder + "power1_average") ? "power1_average" : "power1_input"),
          1e6);
      keep(readings, Metric.GPU_POWER_LIMIT, folder + "power1_cap", 1e6);
    }
  }

  /**
   * Sums all blocks. A sum that lacks one would seem to fall and then to rise, so it is all or
   * none.
   */
  private boolean readErrorCounts(String home, Map<Metric, Double> readings) {
    List<String> blocks =
        files.optionalList(home + "ras").stream()
            .filter(name -> name.endsWith("_err_count"))
            .toList();
    double uncorrectable = 0;
    double corrected = 0;
    var deferred = new ArrayList<Double>();
    for (String block : blocks) {
      Map<String, String> counts =
          Numbers.table(files.optionalText(home + "ras/" + block).orElse(""), ':');
      Optional<Long> ue = Numbers.parse(counts.getOrDefault("ue", ""));
      Optional<Long> ce = Numbers.parse(counts.getOrDefault("ce", ""));
      if (ue.isEmpty() || ce.isEmpty()) {
        return false;
      }
      uncorrectable += Numbers.unsigned(ue.get());
      corrected += Numbers.unsigned(ce.get());
      Numbers.parse(counts.getOrDefault("de", "")).map(Numbers::unsigned).ifPresent(deferred::add);
    }
    deferred.stream()
        .reduce(Double::sum)
        .ifPresent(sum -> readings.put(Metric.GPU_ECC_DEFERRED, sum));
    if (!blocks.isEmpty()) {
      readings.putAll(
          Map.of(Metric.GPU_ECC_UNCORRECTED, uncorrectable, Metric.GPU_ECC_CORRECTED, corrected));
    }
    return true;
  }

  /** Lines such as {@code 0x00001234 : 0x00001000 : R}. */
  static AmdGpu.BadPages parseBadPages(String text) {
    Function<String, Integer> flagged =
        flag ->
            (int)
                text.lines()
                    .filter(line -> line.startsWith("0x") && line.strip().endsWith(": " + flag))
                    .count();
    return new AmdGpu.BadPages(flagged.apply("R"), flagged.apply("P"), flagged.apply("F"));
  }

  private void keep(Map<Metric, Double> readings, Metric metric, String file, double divisor) {
    files.number(file).ifPresent(value -> readings.put(metric, Numbers.unsigned(value) / divisor));
  }
}
