package io.rackmedic.benchmarks.trace;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.service.JobDaemon;
import io.rackmedic.agent.simulated.SimulatedBmc;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.text.Word;

/**
 * What a fault does to a simulated host's files, NVML and programs. symptoms.yaml has the sources.
 */
enum Symptom implements Word {
  /** The trace names no cause, so all that is known is that a person took the node out. */
  TAKEN_OUT,
  /** Nothing shows but the row's lines in the kernel log, if it has any. */
  NONE,
  HOST_DEAD,
  DRIVER_HUNG,
  GPU_MEMORY_ERRORS,
  GPU_CORRECTED_ERRORS,
  GPU_FAILS_TESTS,
  GPU_UNKNOWN_ERROR,
  GPU_OFF_THE_BUS,
  GPU_ABSENT,
  GPU_NARROW,
  GPU_HOT,
  PORT_DOWN,
  PORT_SLOW,
  ADAPTER_ABSENT,
  ADAPTER_NARROW,
  GID_LOST,
  FAN_STOPPED,
  FANS_NOT_REDUNDANT,
  SUPPLY_FAILED,
  SUPPLIES_NOT_REDUNDANT,
  BATTERY_LOW,
  MACHINE_CHECK,
  CPU_MISCONFIGURED,
  BUS_ERROR_CORRECTED,
  RISER_FAULT,
  KUBELET_DEAD,
  ROOT_READ_ONLY;

  private static final String GPU = SimulatedGpus.address(0);
  private static final long HARDWARE_THERMAL_SLOWDOWN = 0x48;

  void showOn(Server server) {
    SimulatedHost host = server.host();
    SimulatedBmc bmc = server.bmc();
    SimulatedGpus gpus = host.gpus();
    switch (this) {
      // TraceNode and TraceOperator play these.
      case TAKEN_OUT, NONE, HOST_DEAD, DRIVER_HUNG -> {}
      case GPU_MEMORY_ERRORS -> {
        gpus.set(0, NvmlValue.ECC_UNCORRECTED, 2);
        GPU_FAILS_TESTS.showOn(server);
      }
      case GPU_CORRECTED_ERRORS -> gpus.set(0, NvmlValue.ECC_CORRECTED, 100_000);
      case GPU_FAILS_TESTS -> host.tests().gpus().fail(GPU, "its results were wrong");
      case GPU_UNKNOWN_ERROR -> gpus.failWith(1, NvmlCode.UNKNOWN_ERROR);
      case GPU_OFF_THE_BUS -> {
        gpus.failWith(2, NvmlCode.GPU_LOST);
        host.files()
            .putBytes(
                PciBus.DEVICES + SimulatedGpus.address(2) + "/config",
                new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
      }
      case GPU_ABSENT -> {
        host.files().remove(PciBus.DEVICES + SimulatedGpus.address(3));
        host.files().remove("/proc/driver/nvidia/gpus/" + SimulatedGpus.address(3));
      }
      case GPU_NARROW -> {
        gpus.set(0, NvmlValue.PCIE_MAX_WIDTH, 16);
        gpus.set(0, NvmlValue.PCIE_WIDTH, 8);
        gpus.set(0, NvmlValue.BUSY_PERCENT, 95);
      }
      case GPU_HOT -> gpus.set(0, NvmlValue.CLOCK_EVENT_REASONS, HARDWARE_THERMAL_SLOWDOWN);

      case PORT_DOWN -> host.ports().pullCable(0);
      case PORT_SLOW -> host.ports().setState(1, "4: ACTIVE", "5: LinkUp", "200 Gb/sec (2X NDR)");
      case ADAPTER_ABSENT -> {
        host.files().remove(PciBus.DEVICES + SimulatedPorts.address(2));
        host.files().remove("/sys/class/infiniband/mlx5_2");
      }
      case ADAPTER_NARROW ->
          host.files().put(PciBus.DEVICES + SimulatedPorts.address(3) + "/current_link_width", 8);
      case GID_LOST -> server.setup().removeAddresses(3);
      case FAN_STOPPED -> bmc.setFanStopped(1, true);
      case FANS_NOT_REDUNDANT -> bmc.setFanRedundancyLost(true);
      case SUPPLY_FAILED -> bmc.setSupplyFailed(1, true);
      case SUPPLIES_NOT_REDUNDANT -> bmc.setSupplyRedundancyLost(true);
      case BATTERY_LOW -> bmc.setBatteryLow(true);
      case MACHINE_CHECK -> bmc.log(SimulatedBmc.Event.CPU_MACHINE_CHECK, true);
      case CPU_MISCONFIGURED -> bmc.log(SimulatedBmc.Event.CPU_CONFIGURATION_ERROR, true);
      case BUS_ERROR_CORRECTED -> bmc.log(SimulatedBmc.Event.BUS_CORRECTABLE, true);
      case RISER_FAULT -> bmc.log(SimulatedBmc.Event.RISER_FAULT, true);
      case KUBELET_DEAD -> host.system().kill(JobDaemon.KUBELET);
      case ROOT_READ_ONLY -> host.system().mount("/", "ext4", "/dev/nvme0n1p2", "rw", "ro");
    }
  }
}
