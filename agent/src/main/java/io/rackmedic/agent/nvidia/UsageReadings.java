package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlUsage;
import io.rackmedic.agent.host.UsageValue;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.reading.Metric;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.function.DoubleUnaryOperator;

/**
 * The readings of how the GPUs are used. Means are rounded, because their last digits are noise.
 */
public final class UsageReadings {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private UsageReadings() {}

  public static void export(Snapshot snapshot, Samples samples) {
    for (NvmlGpu gpu : snapshot.get(NvmlReading.class).gpus()) {
      NvmlUsage usage = gpu.usage();
      if (usage != null) {
        new OfGpu(gpu.pci(), usage, samples).export();
      }
    }
  }

  private record OfGpu(String pci, NvmlUsage usage, Samples samples) {
    void export() {
      ratio(UsageValue.ENGINE_PERCENT, Metric.GPU_ENGINE_ACTIVE);
      ratio(UsageValue.SM_PERCENT, Metric.GPU_SM_ACTIVE);
      ratio(UsageValue.TENSOR_PERCENT, Metric.GPU_TENSOR_ACTIVE);
      ratio(UsageValue.MEMORY_BANDWIDTH_PERCENT, Metric.GPU_MEMORY_ACTIVE);
      ratio(UsageValue.ENCODER_PERCENT, Metric.GPU_ENCODER_UTILIZATION);
      ratio(UsageValue.DECODER_PERCENT, Metric.GPU_DECODER_UTILIZATION);
      rate(UsageValue.PCIE_RECEIVED_MIB_PER_SECOND, Metric.GPU_PCIE_THROUGHPUT, "receive");
      rate(UsageValue.PCIE_TRANSMITTED_MIB_PER_SECOND, Metric.GPU_PCIE_THROUGHPUT, "transmit");
      rate(UsageValue.NVLINK_RECEIVED_MIB_PER_SECOND, Metric.GPU_NVLINK_THROUGHPUT, "receive");
      rate(UsageValue.NVLINK_TRANSMITTED_MIB_PER_SECOND, Metric.GPU_NVLINK_THROUGHPUT, "transmit");
      put(UsageValue.MILLIJOULES, Metric.GPU_ENERGY, value -> Math.floor(value / 1000), pci);
      put(UsageValue.THERMAL_MARGIN_CELSIUS, Metric.GPU_THERMAL_MARGIN, value -> value, pci);
      put(UsageValue.MEMORY_RESERVED_BYTES, Metric.GPU_MEMORY_RESERVED, value -> value, pci);
      put(UsageValue.VGPU_LICENSED, Metric.GPU_VGPU_LICENSED, value -> value, pci);
    }

    private void ratio(UsageValue name, Metric metric) {
      put(name, metric, percent -> Math.min(1, Math.rint(percent * 10) / 1000), pci);
    }

    private void rate(UsageValue name, Metric metric, String direction) {
      put(
          name,
          metric,
          mib -> BigDecimal.valueOf(Math.round(mib * 0x1p20)).round(THREE_DIGITS).doubleValue(),
          pci,
          direction);
    }

    private void put(UsageValue name, Metric metric, DoubleUnaryOperator toUnit, String... labels) {
      Double value = usage.values().get(name);
      if (value != null) {
        samples.put(metric, toUnit.applyAsDouble(value), labels);
      }
    }
  }
}
