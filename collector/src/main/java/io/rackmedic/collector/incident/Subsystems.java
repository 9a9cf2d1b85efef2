package io.rackmedic.collector.incident;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which driver or fabric could be behind a fault. */
final class Subsystems {
  // A hang names the port or GPU that was being read, or else the agent's source.
  private static final Pattern RDMA_READ = Pattern.compile("rdma.*|ipoib|.+/[0-9]+");
  private static final Pattern GPU_READ =
      Pattern.compile("nvidia.*|nvml|amd.*|\\p{XDigit}+:[\\p{XDigit}:.]+");

  private static final Set<FindingKind> OF_THE_HOST =
      Set.of(
          FindingKind.MEMORY_ERROR,
          FindingKind.MEMORY_ERROR_RATE,
          FindingKind.MEMORY_MISSING,
          FindingKind.CPUS_MISSING,
          FindingKind.MACHINE_CHECK,
          FindingKind.HARDWARE_ERROR,
          FindingKind.NVME_FAILED,
          FindingKind.NVME_MISSING,
          FindingKind.FILESYSTEM_READ_ONLY,
          FindingKind.FILESYSTEM_FULL,
          FindingKind.MOUNT_MISSING,
          FindingKind.MOUNT_UNRESPONSIVE,
          FindingKind.DAEMON_DOWN,
          FindingKind.DISK_ERROR,
          FindingKind.KERNEL_STALL,
          FindingKind.KERNEL_CRASH,
          FindingKind.LAST_BOOT_CRASHED,
          FindingKind.FAN_FAILED,
          FindingKind.POWER_SUPPLY_FAILED,
          FindingKind.REDUNDANCY_LOST,
          FindingKind.HOST_HOT,
          FindingKind.HOST_THROTTLED,
          FindingKind.VOLTAGE_OUT_OF_RANGE,
          FindingKind.BATTERY_LOW,
          FindingKind.BUS_ERROR,
          FindingKind.BOARD_FAULT);

  private Subsystems() {}

  /** Whether a GPU's driver could be its cause. */
  static boolean isOfGpus(Finding fault) {
    return fault.is(FindingKind.DRIVER_HUNG)
        ? GPU_READ.matcher(fault.device()).matches()
        : !isRdma(fault) && !fault.isOfAKind(OF_THE_HOST::contains);
  }

  /** Whether it is about a port, an adapter or their driver. */
  static boolean isRdma(Finding fault) {
    return fault.is(FindingKind.DRIVER_HUNG)
        ? RDMA_READ.matcher(fault.device()).matches()
        : fault.is(FindingKind.LINK_TEST_FAILED)
            || Stream.of("port-", "hca-", "roce-", "cable-").anyMatch(fault.kind()::startsWith);
  }
}
