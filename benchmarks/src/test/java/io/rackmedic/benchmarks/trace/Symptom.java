package io.rackmedic.benchmarks.trace;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.text.Word;
/** What a fault does to a simulated host's files, NVML and programs. symptoms.yaml has the sources. */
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
  ADAPTER_NARROW;

  private static final int DEVICES = 4;
  private static final String GPU = SimulatedGpus.address(0);
  private static final long HARDWARE_THERMAL_SLOWDOWN = 0x48;

  static SimulatedHost healthyHost(String name) {
    return SimulatedHost.of(name, DEVICES, DEVICES);
  }

  void showOn(SimulatedHost host) {
    SimulatedGpus gpus = host.gpus();
    switch (this) {
      // TraceNode and TraceOperator play these.
      case TAKEN_OUT, NONE, HOST_DEAD, DRIVER_HUNG -> {}
      case GPU_MEMORY_ERRORS -> {
        gpus.set(0, NvmlValue.ECC_UNCORRECTED, 2);
        GPU_FAILS_TESTS.showOn(host);
      }
      case GPU_CORRECTED_ERRORS -> gpus.set(0, NvmlValue.ECC_CORRECTED, 100_000);
      case GPU_FAILS_TESTS -> host.tests().failGpu(GPU, "its results were wrong");
      case GPU_UNKNOWN_ERROR -> gpus.failWith(1, NvmlCode.UNKNOWN_ERROR);
      case GPU_OFF_THE_BUS -> {
        gpus.failWith(2, NvmlCode.GPU_LOST);
        host.files().putBytes(PciBus.DEVICES + SimulatedGpus.address(2) + "/config", new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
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
      case ADAPTER_NARROW -> host.files().put(PciBus.DEVICES + SimulatedPorts.address(3) + "/current_link_width", 8);
    }
  }
}
