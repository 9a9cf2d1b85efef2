package io.rackmedic.collector.job;

import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One GPU's readings at one moment.
 *
 * @param values each metric's sum over its other labels
 * @param heldBy what holds its clocks down
 */
record GpuSample(String node, Gpu gpu, Map<Metric, Double> values, Set<String> heldBy) {
  static final String POWER_CAP = "power-cap";

  private static final double BUSY = 0.5;

  private static final List<Metric> READ =
      List.of(
          Metric.GPU_UTILIZATION,
          Metric.GPU_SM_CLOCK,
          Metric.GPU_MEMORY_CLOCK,
          Metric.GPU_POWER_LIMIT,
          Metric.GPU_SM_ACTIVE,
          Metric.GPU_TENSOR_ACTIVE,
          Metric.GPU_MEMORY_ACTIVE,
          Metric.GPU_PCIE_THROUGHPUT,
          Metric.GPU_NVLINK_THROUGHPUT,
          Metric.GPU_PCIE_LANES,
          Metric.GPU_NVLINKS_ACTIVE,
          Metric.GPU_PCIE_REPLAYS,
          Metric.GPU_NVLINK_ERRORS,
          Metric.GPU_ECC_CORRECTED);

  static Stream<GpuSample> read(String node, List<Gpu> gpus, SeriesTable readings) {
    var samples = new HashMap<String, GpuSample>();
    gpus.forEach(gpu ->
        samples.put(
            gpu.pci(), new GpuSample(node, gpu, new EnumMap<>(Metric.class), new HashSet<>())));
    for (Metric metric : READ) {
      readings
          .read(metric)
          .forEach(reading ->
              of(reading, samples)
                  .ifPresent(sample -> sample.values.merge(metric, reading.value(), Double::sum)));
    }
    readings.read(Metric.GPU_CLOCKS_HELD).stream()
        .filter(held -> held.value() != 0)
        .forEach(held ->
            of(held, samples)
                .ifPresent(sample -> sample.heldBy.add(held.labels().getOrDefault("reason", ""))));
    return gpus.stream().flatMap(gpu -> Stream.ofNullable(samples.get(gpu.pci())));
  }

  private static Optional<GpuSample> of(
      SeriesTable.Reading reading, Map<String, GpuSample> samples) {
    return Optional.ofNullable(samples.get(reading.labels().getOrDefault("gpu", "")));
  }

  /** Not a number if it was not read, so that every comparison with it is false. */
  double get(Metric metric) {
    return values.getOrDefault(metric, Double.NaN);
  }

  boolean isBusy() {
    return get(Metric.GPU_UTILIZATION) >= BUSY;
  }

  List<String> key() {
    return List.of(node, gpu.pci());
  }

  String name() {
    return gpu.index() == null ? "GPU " + gpu.pci() : "GPU " + gpu.index() + " (" + gpu.pci() + ")";
  }
}
