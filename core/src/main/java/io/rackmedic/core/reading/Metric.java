package io.rackmedic.core.reading;

import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every reading that an agent may send: its Prometheus name, labels and help. */
public enum Metric {
  MODULE_LOADED(
      "module_loaded",
      "module",
      "Whether a kernel module that this node needs or has used is loaded."),
  DEVICE_NODE_OK(
      "device_node_ok",
      "path",
      "Whether a device node exists with the right type, major and minor."),
  SOFTWARE_INFO(
      "software_info",
      "component version",
      "Versions of the kernel, the GPU driver, CUDA and OFED."),
  CLOCK_OFFSET(
      "clock_offset_seconds",
      "",
      "How far the node's clock is ahead of the collector's, to within 5 s."),

  GPU_INFO(
      "gpu_info",
      "gpu vendor model uuid serial arch firmware index",
      "Identity of a GPU. The gpu label is its PCI address."),
  GPU_TEMPERATURE("gpu_temperature_celsius", "gpu", "Temperature of the GPU's die."),
  GPU_MEMORY_TEMPERATURE(
      "gpu_memory_temperature_celsius", "gpu", "Temperature of the GPU's memory."),
  GPU_POWER("gpu_power_watts", "gpu", "Power that the GPU draws."),
  GPU_POWER_LIMIT("gpu_power_limit_watts", "gpu", "Power limit in force."),
  GPU_MEMORY_SIZE("gpu_memory_size_bytes", "gpu", "GPU memory installed."),
  GPU_MEMORY_USED(
      "gpu_memory_used_bytes", "gpu", "GPU memory allocated, less what the driver reserves."),
  GPU_UTILIZATION(
      "gpu_utilization_ratio", "gpu", "Share of the last sample period in which a kernel ran."),
  GPU_MEMORY_UTILIZATION(
      "gpu_memory_utilization_ratio",
      "gpu",
      "Share of the last sample period in which memory was read or written."),
  GPU_ENGINE_ACTIVE(
      "gpu_engine_active_ratio",
      "gpu",
      "Share of the time since the last reading in which any engine was busy."),
  GPU_SM_ACTIVE(
      "gpu_sm_active_ratio",
      "gpu",
      "Share of the multiprocessors that were busy, as a mean since the last reading."),
  GPU_TENSOR_ACTIVE(
      "gpu_tensor_active_ratio",
      "gpu",
      "Share of the time since the last reading in which the tensor cores were busy."),
  GPU_MEMORY_ACTIVE(
      "gpu_memory_active_ratio",
      "gpu",
      "Share of the memory's bandwidth that was used since the last reading."),
  GPU_PCIE_THROUGHPUT(
      "gpu_pcie_bytes_per_second",
      "gpu direction",
      "Data that the GPU received or transmitted over PCIe, as a mean since the last reading."),
  GPU_NVLINK_THROUGHPUT(
      "gpu_nvlink_bytes_per_second",
      "gpu direction",
      "Data that the GPU received or transmitted over NVLink, as a mean since the last reading."),
  GPU_OWNER(
      "gpu_owner_info",
      "gpu hpc_job namespace pod container",
      "The Slurm job or the pod that has a GPU."),
  GPU_ENCODER_UTILIZATION(
      "gpu_encoder_utilization_ratio",
      "gpu",
      "Share of the last sample period in which the video encoder was busy."),
  GPU_DECODER_UTILIZATION(
      "gpu_decoder_utilization_ratio",
      "gpu",
      "Share of the last sample period in which the video decoder was busy."),
  GPU_ENERGY("gpu_energy_joules_total", "gpu", "Energy used since the driver was loaded."),
  GPU_THERMAL_MARGIN(
      "gpu_thermal_margin_celsius", "gpu", "How much hotter the GPU may get before it slows down."),
  GPU_MEMORY_RESERVED(
      "gpu_memory_reserved_bytes",
      "gpu",
      "GPU memory that the driver and firmware keep for themselves."),
  GPU_REMAP_FAILED(
      "gpu_remap_failed", "gpu", "Whether a memory row could not be replaced by a spare."),
  GPU_LAST_XID(
      "gpu_last_xid",
      "gpu",
      "The code of the GPU's latest Xid in this boot, or 0 if it has had none."),
  GPU_VGPU_LICENSED("gpu_vgpu_licensed", "gpu", "Whether the GPU is a vGPU that holds a licence."),
  GPU_SM_CLOCK("gpu_sm_clock_hertz", "gpu", "Clock of the streaming multiprocessors."),
  GPU_MEMORY_CLOCK("gpu_memory_clock_hertz", "gpu", "Clock of the GPU's memory."),
  GPU_ECC_CORRECTED(
      "gpu_ecc_corrected_errors_total",
      "gpu",
      "Corrected memory errors since the driver was loaded."),
  GPU_ECC_UNCORRECTED(
      "gpu_ecc_uncorrected_errors_total",
      "gpu",
      "Uncorrectable memory errors since the driver was loaded."),

  GPU_ECC_DEFERRED(
      "gpu_ecc_deferred_errors_total",
      "gpu",
      "Uncorrectable memory errors that no program has read, since the driver was loaded. AMD"
          + " only."),

  GPU_REMAPPED_ROWS(
      "gpu_remapped_rows",
      "gpu cause",
      "Memory rows replaced by spares, after correctable or uncorrectable errors."),
  GPU_RETIRED_PAGES("gpu_retired_pages", "gpu", "Memory pages taken out of use."),
  GPU_CLOCKS_HELD(
      "gpu_clocks_held",
      "gpu reason",
      "Whether the power cap, heat, the power brake or another hardware slowdown is holding the"
          + " clocks down."),
  GPU_PCIE_LANES(
      "gpu_pcie_lanes", "gpu", "Width of the PCIe link now. It may narrow while the GPU is idle."),
  GPU_PCIE_REPLAYS("gpu_pcie_replays_total", "gpu", "PCIe packets sent again."),
  GPU_NVLINKS_ACTIVE("gpu_nvlinks_active", "gpu", "NVLinks that are up."),
  GPU_NVLINK_ERRORS(
      "gpu_nvlink_errors_total",
      "gpu counter",
      "Replays, recoveries and CRC errors, over all of the GPU's NVLinks."),
  GPU_MIG_ENABLED("gpu_mig_enabled", "gpu", "Whether MIG mode is on."),
  GPU_PARTITIONS("gpu_partitions", "gpu mode", "Compute nodes that an AMD GPU is divided into."),
  XIDS(
      "xid_events_total",
      "device code",
      "Xids and SXids in this boot. A series appears with its first event, so alert on findings."),
  KERNEL_LOG_LOST(
      "kernel_log_lost_records_total",
      "",
      "Records that the kernel overwrote before the agent could read them."),
  SERVICE_RUNNING(
      "service_running", "service", "Whether a daemon that this node needs is running."),

  MEMORY_CORRECTED(
      "memory_corrected_errors_total",
      "dimm",
      "Corrected errors of host memory in this boot. A DIMM appears with its first error."),
  MEMORY_UNCORRECTED(
      "memory_uncorrected_errors_total",
      "dimm",
      "Uncorrected errors of host memory in this boot. A DIMM appears with its first error."),
  MEMORY_RETIRED("memory_retired_bytes", "", "Memory that the kernel has taken out of use."),
  NVME_SPARE("nvme_spare_ratio", "device", "Share of a drive's spare blocks that is left."),
  NVME_WEAR(
      "nvme_wear_ratio", "device", "Share of a drive's rated life that is used. It can pass 1."),
  NVME_MEDIA_ERRORS(
      "nvme_media_errors_total", "device", "Errors that a drive could not correct, in its life."),
  FILESYSTEM_SIZE("filesystem_size_bytes", "mountpoint", "Size of a local filesystem."),
  FILESYSTEM_AVAILABLE(
      "filesystem_available_bytes", "mountpoint", "Space that users can still take on it."),
  FILESYSTEM_FREE_INODES(
      "filesystem_free_inodes", "mountpoint", "Files that can still be made on it."),
  MOUNT_RESPONDING(
      "mount_responding", "mountpoint", "Whether a network mount answered within 5 s."),
  PROBE_OK("probe_ok", "probe", "Whether a site probe passed when it last ran."),
  CABLE_INFO(
      "cable_info",
      "device port vendor part serial",
      "Identity of the cable or module that was last seen in a port."),
  CABLE_TEMPERATURE("cable_temperature_celsius", "device port", "Temperature of a port's module."),
  CABLE_LIGHT(
      "cable_light_dbm",
      "device port direction lane",
      "Light that a lane receives or transmits. No light is -40."),
  CABLE_LIGHT_LOW_LIMIT(
      "cable_light_low_limit_dbm",
      "device port direction",
      "The module's own alarm limit for low light."),
  CABLE_RAW_ERRORS(
      "cable_raw_errors_total",
      "device port",
      "Bit errors before correction, on all lanes. Sound links have many."),
  CABLE_EFFECTIVE_ERRORS(
      "cable_effective_errors_total", "device port", "Errors that were left after correction."),
  CABLE_BIT_ERROR_RATIO(
      "cable_bit_error_ratio",
      "device port",
      "Errors after correction for each bit, between the last two readings."),
  BMC_UP("bmc_up", "", "Whether the BMC answered when it was last asked."),
  BMC_FAN_SPEED("bmc_fan_speed_rpm", "sensor", "Speed of a fan."),
  BMC_FAN_DUTY(
      "bmc_fan_speed_ratio",
      "sensor",
      "Speed of a fan, where the BMC gives it as a share of full speed."),
  BMC_TEMPERATURE("bmc_temperature_celsius", "sensor", "A temperature that the BMC measures."),
  BMC_VOLTAGE("bmc_voltage_volts", "sensor", "A voltage that the BMC measures."),
  BMC_POWER("bmc_power_watts", "sensor", "Power that the BMC measures."),
  BMC_POWER_SUPPLY_OK(
      "bmc_power_supply_ok", "sensor", "Whether a power supply that is present reports no fault."),

  RDMA_DEVICE_INFO(
      "rdma_device_info", "device pci model firmware guid", "Identity of an RDMA adapter."),
  PORT_INFO(
      "rdma_port_info",
      "device port link_layer state physical_state",
      "Link layer and present states of an RDMA port."),
  PORT_ACTIVE("rdma_port_active", "device port", "Whether the port's state is ACTIVE."),
  PORT_LINK_UP("rdma_port_link_up", "device port", "Whether the port's physical state is LinkUp."),
  PORT_RATE("rdma_port_rate_bytes_per_second", "device port", "Signalling rate of an active port."),
  PORT_LID("rdma_port_lid", "device port", "Local identifier of an InfiniBand port."),
  PORT_SM_LID("rdma_port_sm_lid", "device port", "Local identifier of the port's subnet manager."),
  PORT_RECEIVED_BYTES("rdma_port_received_bytes_total", "device port", "Data received."),
  PORT_TRANSMITTED_BYTES("rdma_port_transmitted_bytes_total", "device port", "Data transmitted."),
  PORT_RECEIVED_PACKETS("rdma_port_received_packets_total", "device port", "Packets received."),
  PORT_TRANSMITTED_PACKETS(
      "rdma_port_transmitted_packets_total", "device port", "Packets transmitted."),
  PORT_TRANSMIT_WAITS(
      "rdma_port_transmit_wait_ticks_total",
      "device port",
      "Ticks in which the port had data and could not send it: congestion, not an error."),
  PORT_LINK_DOWNED("rdma_port_link_downed_total", "device port", "Times that the link went down."),
  PORT_ERRORS(
      "rdma_port_errors_total", "device port counter", "Error counters, by their names in sysfs.");

  private static final Map<String, Metric> BY_NAME =
      Stream.of(values())
          .collect(Collectors.toUnmodifiableMap(Metric::metricName, metric -> metric));

  private final String metricName;

  @SuppressWarnings("ImmutableEnumChecker") // Texts.words gives an unmodifiable list.
  private final List<String> labels;

  private final String help;

  Metric(String name, String labels, String help) {
    this.metricName = "rackmedic_" + name;
    this.labels = Texts.words(labels);
    this.help = help;
  }

  public static Optional<Metric> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name));
  }

  public String metricName() {
    return metricName;
  }

  public List<String> labels() {
    return labels;
  }

  public String help() {
    return help;
  }

  /** The series with these label values, in the order of {@link #labels}. Null leaves one out. */
  public Series series(@Nullable String... values) {
    if (values.length != labels.size()) {
      throw new IllegalArgumentException(metricName + " takes the labels " + labels);
    }
    var named = new HashMap<String, String>();
    for (int i = 0; i < values.length; i++) {
      String value = values[i];
      if (value != null && !value.isEmpty()) {
        named.put(labels.get(i), value);
      }
    }
    return new Series(metricName, Map.copyOf(named));
  }
}
