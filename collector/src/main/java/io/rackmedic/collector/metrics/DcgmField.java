package io.rackmedic.collector.metrics;

import io.rackmedic.core.reading.Metric;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of dcgm-exporter's default series, as a sum of our readings of a GPU. */
record DcgmField(String name, String type, String help, Unit unit, List<Term> terms) {
  /** A reading, with its label other than the GPU if it has one. */
  record Term(int sign, Metric metric, @Nullable String label) {}

  /** dcgm-exporter's unit, where ours is the base unit. */
  enum Unit {
    SAME,
    MILLI,
    PERCENT,
    MEGAHERTZ,
    MIB;

    double of(double base) {
      return switch (this) {
        case SAME -> base;
        case MILLI -> Math.rint(base * 1000);
        case PERCENT -> Math.rint(base * 100);
        case MEGAHERTZ -> Math.rint(base / 1e6);
        case MIB -> Math.max(0, Math.floor(base / 0x1p20));
      };
    }
  }

  private static final String GAUGE = "gauge";
  private static final String COUNTER = "counter";

  static final DcgmField XID =
      gauge("DEV_XID_ERRORS", "The latest Xid's code, or 0.", Unit.SAME, Metric.GPU_LAST_XID);

  static final List<DcgmField> ALL =
      List.of(
          gauge(
              "DEV_SM_CLOCK", "Multiprocessors' clock, MHz.", Unit.MEGAHERTZ, Metric.GPU_SM_CLOCK),
          gauge("DEV_MEM_CLOCK", "Memory's clock, MHz.", Unit.MEGAHERTZ, Metric.GPU_MEMORY_CLOCK),
          same("DEV_MEMORY_TEMP", Metric.GPU_MEMORY_TEMPERATURE),
          same("DEV_GPU_TEMP", Metric.GPU_TEMPERATURE),
          same("DEV_POWER_USAGE", Metric.GPU_POWER),
          of(
              "DEV_TOTAL_ENERGY_CONSUMPTION",
              COUNTER,
              "Energy used, mJ.",
              Unit.MILLI,
              plus(Metric.GPU_ENERGY, null)),
          of(
              "DEV_PCIE_REPLAY_COUNTER",
              COUNTER,
              "PCIe packets sent again.",
              Unit.SAME,
              plus(Metric.GPU_PCIE_REPLAYS, null)),
          percent("DEV_GPU_UTIL", "a kernel ran", Metric.GPU_UTILIZATION),
          percent("DEV_MEM_COPY_UTIL", "memory was in use", Metric.GPU_MEMORY_UTILIZATION),
          percent("DEV_ENC_UTIL", "the encoder was busy", Metric.GPU_ENCODER_UTILIZATION),
          percent("DEV_DEC_UTIL", "the decoder was busy", Metric.GPU_DECODER_UTILIZATION),
          XID,
          of(
              "DEV_FB_FREE",
              GAUGE,
              "Free memory, MiB.",
              Unit.MIB,
              plus(Metric.GPU_MEMORY_SIZE, null),
              new Term(-1, Metric.GPU_MEMORY_USED, null),
              new Term(-1, Metric.GPU_MEMORY_RESERVED, null)),
          gauge("DEV_FB_USED", "Allocated memory, MiB.", Unit.MIB, Metric.GPU_MEMORY_USED),
          gauge("DEV_FB_RESERVED", "Reserved memory, MiB.", Unit.MIB, Metric.GPU_MEMORY_RESERVED),
          // DCGM too gives a rate here, whatever the type says.
          of(
              "DEV_NVLINK_BANDWIDTH_TOTAL",
              COUNTER,
              "NVLink traffic both ways, MiB/s.",
              Unit.MIB,
              plus(Metric.GPU_NVLINK_THROUGHPUT, "receive"),
              plus(Metric.GPU_NVLINK_THROUGHPUT, "transmit")),
          same("DEV_VGPU_LICENSE_STATUS", Metric.GPU_VGPU_LICENSED),
          rows("DEV_UNCORRECTABLE_REMAPPED_ROWS", "uncorrectable"),
          rows("DEV_CORRECTABLE_REMAPPED_ROWS", "correctable"),
          same("DEV_ROW_REMAP_FAILURE", Metric.GPU_REMAP_FAILED),
          same("PROF_GR_ENGINE_ACTIVE", Metric.GPU_ENGINE_ACTIVE),
          same("PROF_PIPE_TENSOR_ACTIVE", Metric.GPU_TENSOR_ACTIVE),
          same("PROF_DRAM_ACTIVE", Metric.GPU_MEMORY_ACTIVE),
          pcie("PROF_PCIE_TX_BYTES", "transmit"),
          pcie("PROF_PCIE_RX_BYTES", "receive"));

  private static DcgmField of(String name, String type, String help, Unit unit, Term... terms) {
    return new DcgmField("DCGM_FI_" + name, type, help, unit, List.of(terms));
  }

  private static Term plus(Metric metric, @Nullable String label) {
    return new Term(1, metric, label);
  }

  private static DcgmField gauge(String name, String help, Unit unit, Metric metric) {
    return of(name, GAUGE, help, unit, plus(metric, null));
  }

  private static DcgmField same(String name, Metric metric) {
    return gauge(name, metric.help(), Unit.SAME, metric);
  }

  private static DcgmField percent(String name, String state, Metric metric) {
    return gauge(name, "Percent of the time in which " + state + ".", Unit.PERCENT, metric);
  }

  private static DcgmField rows(String name, String cause) {
    String help = "Memory rows replaced after " + cause + " errors.";
    return of(name, COUNTER, help, Unit.SAME, plus(Metric.GPU_REMAPPED_ROWS, cause));
  }

  private static DcgmField pcie(String name, String direction) {
    String help = "Bytes a second over PCIe in the GPU's " + direction + " direction.";
    return of(name, GAUGE, help, Unit.SAME, plus(Metric.GPU_PCIE_THROUGHPUT, direction));
  }
}
