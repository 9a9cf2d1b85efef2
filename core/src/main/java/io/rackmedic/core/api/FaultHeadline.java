package io.rackmedic.core.api;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.text.PciAddress;
import java.util.List;

/** A finding in a few plain words, as in {@code GPU 1 (0000:28:00.0) fell off the bus}. */
public final class FaultHeadline {
  private FaultHeadline() {}

  /** A finding of a kind that only a newer version knows keeps its title. */
  public static String of(Finding finding, List<Gpu> gpus) {
    return finding.knownKind().map(kind -> describe(kind, finding, gpus)).orElse(finding.title());
  }

  private static String describe(FindingKind kind, Finding finding, List<Gpu> gpus) {
    String device = finding.device();
    String gpu = gpuName(device, gpus);
    String code = finding.code() == null ? "" : " " + finding.code();
    return switch (kind) {
      case MODULE_MISSING -> "Module " + device + " is not loaded";
      case MODULE_REJECTED -> "The kernel rejected a module (" + device + ")";
      case DEVICE_NODE_MISSING -> device + " is missing";
      case DEVICE_NODE_WRONG -> device + " is not the right device";
      case DRIVER_CONFLICT -> gpu + " is bound to the wrong driver";
      case DRIVER_MISMATCH -> "NVIDIA's library and kernel module differ in version";
      case DRIVER_HUNG -> "A call into the driver hangs (" + device + ")";
      case SERVICE_DOWN -> device + " is not running";
      case CONTAINER_RUNTIME_MISSING -> device + " has no NVIDIA runtime";
      case CDI_STALE -> device + " is out of date";
      case GPU_LOST -> gpu + " fell off the bus";
      case GPU_UNRESPONSIVE -> gpu + " does not answer";
      case GPU_UNCLAIMED -> gpu + " is not used by its driver";
      case GPU_INIT_FAILED -> gpu + " failed to start";
      case GPU_XID -> gpu + " logged Xid" + code;
      case GPU_RECOVERY_NEEDED -> gpu + " needs recovery";
      case GPU_HANG -> gpu + " hung";
      case GPU_APP_FAULT -> gpu + " ran a program that faulted";
      case GPU_ECC -> gpu + " has uncorrectable memory errors";
      case GPU_ECC_RATE -> gpu + " has many corrected memory errors";
      case GPU_MEMORY_PENDING -> gpu + " has bad memory that is not yet retired";
      case GPU_MEMORY_FAILED -> gpu + " has failed memory";
      case GPU_SLOWDOWN -> gpu + " is throttled or too hot";
      case GPU_MIG -> gpu + " uses MIG";
      case GPU_UNSUPPORTED -> gpu + " is not supported by ROCm";
      case NCCL_TEST_FAILED -> "The node failed its NCCL test";
      case ACCEPTANCE_FAILED -> "The node failed its acceptance";
      case GETTING_SLOWER -> device + " is getting slower";
      case GPU_TEST_FAILED -> gpu + " failed its self-test";
      case BURN_TEST_FAILED -> gpu + " failed its burn";
      case COPY_TEST_FAILED -> gpu + " failed its copies to other GPUs";
      case GPU_NOT_OFFERED -> "Kubernetes offers fewer GPUs than the node has";
      case NVLINK_DOWN -> gpu + " has NVLinks down";
      case NVLINK_ERRORS -> gpu + " has NVLink errors";
      case NVSWITCH_SXID -> "NVSwitch " + device + " logged SXid" + code;
      case FABRIC_NOT_READY -> gpu + " has a problem with the NVSwitch fabric";
      case PCIE_ERROR -> "PCI device " + device + " logged PCIe errors";
      case PCIE_NARROW -> "PCI device " + device + " has a narrow PCIe link";
      case PCIE_REPLAYS -> gpu + " has many PCIe replays";
      case HCA_MISSING -> "Adapter " + device + " is missing";
      case HCA_ERROR -> "Adapter " + device + " has a firmware error";
      case HCA_HOT -> "Adapter " + device + " is too hot";
      case HCA_CABLE -> "Adapter " + device + " has a problem with its cable";
      case HCA_POWER -> "Adapter " + device + " reports too little power";
      case PORT_DOWN -> "Port " + device + " is down";
      case PORT_NO_SM -> "Port " + device + " has no subnet manager";
      case PORT_SLOW -> "Port " + device + " runs at a low rate";
      case PORT_ERRORS -> "Port " + device + " has link errors";
      case PORT_FLAPPED -> "Port " + device + " went down recently";
      case PORT_FLAPPING -> "Port " + device + " keeps going down";
      case PORT_COUNTER_SATURATED -> "Port " + device + " has a counter at its maximum";
      case LINK_TEST_FAILED -> "Port " + device + " failed its link test";
      case IPOIB_DOWN -> "Interface " + device + " is down";
      case IPOIB_NO_CARRIER -> "Interface " + device + " has no carrier";
      case SUBNET_MANAGER_DOWN -> "This node's subnet manager is not working";
      // Cables and their modules.
      case CABLE_ERRORS -> "The cable of port " + device + " has bit errors";
      case CABLE_LIGHT -> "The cable of port " + device + " has a bad light level";
      case CABLE_HOT -> "The module in port " + device + " is too hot";

      // Set-up that makes jobs slow or hang.
      case ACS_REDIRECT -> "ACS sends the GPUs' traffic through the processor";
      case IOMMU_TRANSLATING -> "The IOMMU translates the GPUs' DMA";
      case IMEX_CHANNEL_MISSING -> "The node has no IMEX channel";
      case PCIE_SLOW -> "PCI device " + device + " has a slow PCIe link";
      case RAIL_DOWN -> "Port " + device + " is down, and ports like it are active";
      case ROCE_GID_LOST -> "Port " + device + " has lost its RoCE v2 GID";
      case ROCE_GID_MISSING -> "Port " + device + " has no RoCE v2 GID";
      case ROCE_GID_INDEX -> "Port " + device + " has its GID at an unusual index";
      case ROCE_MTU -> "Port " + device + " has another MTU than the other rails";

      // The host, from readings and from the kernel log alike.
      case MEMORY_ERROR -> "Host memory has an uncorrected error (" + device + ")";
      case MEMORY_ERROR_RATE -> "Host memory has many corrected errors (" + device + ")";
      case MACHINE_CHECK -> "A processor reported a machine check (" + device + ")";
      case HARDWARE_ERROR -> "The firmware reported a hardware error (" + device + ")";
      case NVME_FAILED -> "Drive " + device + " is failing";
      case FILESYSTEM_READ_ONLY -> "Filesystem " + device + " can no longer be written";

      // The host, from readings alone.
      case MEMORY_RETIRED -> "The kernel has retired some memory";
      case MEMORY_MISSING -> "The node has less memory than before";
      case CPUS_MISSING -> "The node has fewer cores than before";
      case NVME_MISSING -> "The drive with serial number " + device + " is gone";
      case FILESYSTEM_FULL -> "Filesystem " + device + " is full";
      case MOUNT_MISSING -> device + " is not mounted";
      case MOUNT_UNRESPONSIVE -> "Mount " + device + " does not answer";
      case DAEMON_DOWN -> device + " is not running";

      // The kernel log alone.
      case GPU_UNREACHABLE -> gpu + " cannot be reached by its driver";
      case GPU_RESET_NEEDED -> gpu + " needs a reset, says its driver";
      case GPU_FIRMWARE_ERROR -> gpu + " has trouble with its GSP firmware";
      case GPU_DRIVER_CRASH -> "The GPU driver crashed (" + device + ")";
      case GPU_DRIVER_STUCK -> "A task is stuck in the GPU driver (" + device + ")";
      case GPU_BAR_UNASSIGNED -> gpu + " was given no address space";
      case GPU_BRIDGE_ERROR -> "PCIe bridge " + device + ", above a GPU, had a fatal error";
      case NVLINK_DISCOVERY_FAILED -> "The driver could not discover the NVLinks";
      case IOMMU_FAULT -> "The IOMMU refused transfers (" + device + ")";
      case DISK_ERROR -> "Disk " + device + " has errors";
      case FILE_SERVER_SILENT -> "File server " + device + " did not answer";
      case KERNEL_STALL -> "Tasks or processors were stuck in the kernel";
      case KERNEL_CRASH -> "The kernel crashed";
      case LAST_BOOT_CRASHED -> "The last boot ended in a crash";

      // The BMC.
      case FAN_FAILED -> "A fan is slow or has stopped (" + device + ")";
      case POWER_SUPPLY_FAILED -> "A power supply has failed or has no power (" + device + ")";
      case REDUNDANCY_LOST -> "Fans or power supplies are not redundant (" + device + ")";
      case HOST_HOT -> "The node is too hot (" + device + ")";
      case HOST_THROTTLED -> "A processor or memory is throttled (" + device + ")";
      case VOLTAGE_OUT_OF_RANGE -> "A voltage is out of range (" + device + ")";
      case BATTERY_LOW -> "A battery is low (" + device + ")";
      case BUS_ERROR -> "The BMC logged a bus error (" + device + ")";
      case BOARD_FAULT -> "The BMC logged a fault of a board, riser or slot (" + device + ")";
      case BMC_LOG_FULL -> "The BMC's event log is full";

      // Tests, and what the collector finds.
      case PROBE_FAILED -> "Probe " + device + " failed";
      case PROFILE_UNMET -> "The node does not meet its profile's " + device;
      case JOBS_FAILING -> "The jobs of many users fail on the node";
      case ODD_ONE_OUT -> "The node differs from its peers in " + device;
      case REPEAT_OFFENDER -> "Faults keep coming back (" + device + ")";
      case NODE_DEAD -> "The node is dead";
      case NODE_CLONED -> "Two machines claim this node's name";
      case CLOCK_OFF -> "The node's clock is off";
      case CANNOT_REPAIR -> "The agent cannot write to its disk, so it cannot repair";
      case OUTSIDE_ALERT -> "Alertmanager sent an alert (" + device + ")";
    };
  }

  /** Some kernel messages name only the driver. */
  private static String gpuName(String device, List<Gpu> gpus) {
    return gpus.stream()
        .filter(gpu -> gpu.pci().equals(device) && gpu.index() != null)
        .findFirst()
        .map(gpu -> "GPU " + gpu.index() + " (" + device + ")")
        .orElse(
            PciAddress.isValid(device)
                ? "GPU " + device
                : device.equals("nvidia") ? "A GPU" : "A GPU (" + device + ")");
  }
}
