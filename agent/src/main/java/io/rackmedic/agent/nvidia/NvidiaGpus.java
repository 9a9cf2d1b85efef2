package io.rackmedic.agent.nvidia;

import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.reading.Metric;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes NVIDIA GPUs from all that the bus, the driver and NVML know of them. */
public final class NvidiaGpus {
  private record Reading(NvmlValue value, Metric metric, double multiplier, double divisor) {
    Reading(NvmlValue value, Metric metric) {
      this(value, metric, 1, 1);
    }
  }

  private static final List<Reading> READINGS =
      List.of(
          new Reading(NvmlValue.CELSIUS, Metric.GPU_TEMPERATURE),
          new Reading(NvmlValue.MEMORY_CELSIUS, Metric.GPU_MEMORY_TEMPERATURE),
          new Reading(NvmlValue.MILLIWATTS, Metric.GPU_POWER, 1, 1000),
          new Reading(NvmlValue.LIMIT_MILLIWATTS, Metric.GPU_POWER_LIMIT, 1, 1000),
          new Reading(NvmlValue.MEMORY_BYTES, Metric.GPU_MEMORY_SIZE),
          new Reading(NvmlValue.MEMORY_USED_BYTES, Metric.GPU_MEMORY_USED),
          new Reading(NvmlValue.BUSY_PERCENT, Metric.GPU_UTILIZATION, 1, 100),
          new Reading(NvmlValue.MEMORY_BUSY_PERCENT, Metric.GPU_MEMORY_UTILIZATION, 1, 100),
          new Reading(NvmlValue.SM_MEGAHERTZ, Metric.GPU_SM_CLOCK, 1e6, 1),
          new Reading(NvmlValue.MEMORY_MEGAHERTZ, Metric.GPU_MEMORY_CLOCK, 1e6, 1),
          new Reading(NvmlValue.ECC_CORRECTED, Metric.GPU_ECC_CORRECTED),
          new Reading(NvmlValue.PCIE_WIDTH, Metric.GPU_PCIE_LANES),
          new Reading(NvmlValue.PCIE_REPLAYS, Metric.GPU_PCIE_REPLAYS),
          new Reading(NvmlValue.REMAP_FAILED, Metric.GPU_REMAP_FAILED),
          new Reading(NvmlValue.MIG_MODE, Metric.GPU_MIG_ENABLED),
          new Reading(NvmlValue.ECC_UNCORRECTED, Metric.GPU_ECC_UNCORRECTED));

  private record Part(NvmlValue value, Metric metric, String label) {}

  private static final List<Part> PARTS =
      List.of(
          new Part(NvmlValue.ROWS_REMAPPED_CORRECTABLE, Metric.GPU_REMAPPED_ROWS, "correctable"),
          new Part(
              NvmlValue.ROWS_REMAPPED_UNCORRECTABLE, Metric.GPU_REMAPPED_ROWS, "uncorrectable"),
          new Part(NvmlValue.NVLINK_REPLAYS, Metric.GPU_NVLINK_ERRORS, "replay"),
          new Part(NvmlValue.NVLINK_RECOVERIES, Metric.GPU_NVLINK_ERRORS, "recovery"),
          new Part(NvmlValue.NVLINK_CRC_ERRORS, Metric.GPU_NVLINK_ERRORS, "crc"));

  private static final Map<String, Long> CLOCK_REASONS =
      new TreeMap<>(
          Map.of(
              "power-cap",
              0x4L,
              "hardware",
              0x8L,
              "thermal",
              GpuTrends.THERMAL,
              "power-brake",
              GpuTrends.POWER_BRAKE));

  private NvidiaGpus() {}

  /** A GPU is listed if any one of the three knows of it. */
  public static List<Gpu> list(Snapshot snapshot) {
    var onBus = new HashMap<String, PciDevice>();
    var inDriver = new HashMap<String, NvidiaDriver.DriverGpu>();
    var inNvml = new HashMap<String, NvmlGpu>();
    snapshot
        .find(PciBus.class)
        .ifPresent(bus ->
            bus.gpus().stream()
                .filter(gpu -> gpu.kind() == PciDevice.Kind.NVIDIA_GPU)
                .forEach(gpu -> onBus.put(gpu.address(), gpu)));
    snapshot
        .find(NvidiaDriver.class)
        .ifPresent(driver -> driver.gpus().forEach(gpu -> inDriver.put(gpu.pci(), gpu)));
    snapshot
        .find(NvmlReading.class)
        .ifPresent(nvml -> nvml.gpus().forEach(gpu -> inNvml.put(gpu.pci(), gpu)));
    return Stream.of(onBus.keySet(), inDriver.keySet(), inNvml.keySet())
        .flatMap(Set::stream)
        .distinct()
        .sorted()
        .map(pci -> {
          NvmlGpu nvml = inNvml.getOrDefault(pci, NvmlGpu.unreadable(pci, NvmlCode.NOT_FOUND));
          NvidiaDriver.DriverGpu driver =
              inDriver.getOrDefault(
                  pci, new NvidiaDriver.DriverGpu(pci, null, null, null, null, false));
          return describe(
              nvml,
              driver,
              identity(nvml, driver, snapshot),
              onBus.containsKey(pci) ? onBus.get(pci).driver() : "nvidia");
        })
        .toList();
  }

  private static Gpu describe(
      NvmlGpu nvml,
      NvidiaDriver.DriverGpu driver,
      Baseline.KnownGpu identity,
      @Nullable String boundTo) {
    String firmware = either(nvml.firmware(), driver.firmware());
    return new Gpu(
        nvml.pci(),
        "nvidia",
        either(nvml.model(), driver.model()),
        nvml.arch(),
        either(nvml.uuid(), driver.uuid()),
        identity.serial(),
        firmware == null ? null : firmware.toUpperCase(Locale.ROOT),
        nvml.get(NvmlValue.INDEX).map(Long::intValue).orElse(null),
        nvml.get(NvmlValue.MEMORY_BYTES).orElse(null),
        boundTo,
        identity.moduleId(),
        identity.slot());
  }

  /**
   * What is remembered of a GPU that does not answer, unless the driver shows another one there.
   */
  private static Baseline.KnownGpu identity(
      NvmlGpu nvml, NvidiaDriver.DriverGpu driver, Snapshot snapshot) {
    return snapshot
        .baseline()
        .knownGpu(nvml.pci())
        .filter(known ->
            !nvml.answers() && (driver.uuid() == null || driver.uuid().equals(known.uuid())))
        .orElseGet(() -> identity(nvml, snapshot));
  }

  private static Baseline.KnownGpu identity(NvmlGpu gpu, Snapshot snapshot) {
    return new Baseline.KnownGpu(
        gpu.uuid(),
        gpu.serial(),
        gpu.get(NvmlValue.MODULE_ID).map(Long::intValue).orElse(null),
        snapshot
            .find(PciBus.class)
            .map(bus -> bus.slots().get(PciDevice.slotOf(gpu.pci())))
            .orElse(null));
  }

  /** For the baseline: the GPUs that answer now. */
  public static Map<String, Baseline.KnownGpu> known(Snapshot snapshot) {
    var known = new HashMap<String, Baseline.KnownGpu>();
    snapshot.find(NvmlReading.class).stream()
        .flatMap(nvml -> nvml.gpus().stream())
        .filter(NvmlGpu::answers)
        .forEach(gpu -> known.put(gpu.pci(), identity(gpu, snapshot)));
    return known;
  }

  /** As in {@code serial number 1654123, module 3, slot 7}, or nothing if none of that is known. */
  public static String whereToFind(Baseline.KnownGpu gpu) {
    return Stream.of(
            Optional.ofNullable(gpu.serial()).map(serial -> "serial number " + serial),
            Optional.ofNullable(gpu.moduleId()).map(module -> "module " + module),
            Optional.ofNullable(gpu.slot()).map(slot -> "slot " + slot))
        .flatMap(Optional::stream)
        .collect(joining(", "));
  }

  private static @Nullable String either(@Nullable String first, @Nullable String second) {
    return first != null ? first : second;
  }

  public static Map<String, String> versions(Snapshot snapshot) {
    var versions = new HashMap<String, String>();
    snapshot
        .find(NvidiaDriver.class)
        .map(NvidiaDriver::version)
        .ifPresent(version -> versions.put("nvidia-driver", version));
    snapshot
        .find(NvmlReading.class)
        .map(NvmlReading::sample)
        .map(NvmlSample::cudaVersion)
        .ifPresent(version -> versions.put("cuda", version));
    return versions;
  }

  public static void export(Snapshot snapshot, Samples samples) {
    for (NvmlGpu gpu : snapshot.get(NvmlReading.class).gpus()) {
      PARTS.forEach(part ->
          gpu.get(part.value())
              .ifPresent(value ->
                  samples.put(part.metric(), Numbers.unsigned(value), gpu.pci(), part.label())));
      gpu.get(NvmlValue.CLOCK_EVENT_REASONS)
          .ifPresent(reasons ->
              CLOCK_REASONS.forEach((reason, bits) ->
                  samples.putFlag(
                      Metric.GPU_CLOCKS_HELD, (reasons & bits) != 0, gpu.pci(), reason)));
      gpu.get(NvmlValue.NVLINKS_ACTIVE)
          .ifPresent(
              links -> samples.put(Metric.GPU_NVLINKS_ACTIVE, Long.bitCount(links), gpu.pci()));
      gpu.retiredPages()
          .ifPresent(
              pages -> samples.put(Metric.GPU_RETIRED_PAGES, pages.doubleValue(), gpu.pci()));
      for (Reading reading : READINGS) {
        gpu.get(reading.value())
            .ifPresent(value ->
                samples.put(
                    reading.metric(),
                    Numbers.unsigned(value) * reading.multiplier() / reading.divisor(),
                    gpu.pci()));
      }
    }
  }

  /** What profiles and peers compare of the GPUs' set-up. */
  public static Map<String, String> traits(Snapshot snapshot) {
    var traits = new HashMap<String, String>();
    snapshot
        .find(NvidiaDriver.class)
        .filter(NvidiaDriver::loaded)
        .map(driver -> ImexCheck.isProvided(driver.imex(), snapshot))
        .ifPresent(provided -> traits.put(Traits.IMEX_CHANNEL, provided.toString()));
    GpuSpeeds.slowest(snapshot)
        .ifPresent(generation -> traits.put(Traits.GPU_PCIE_GENERATION, generation.toString()));
    return traits;
  }
}
