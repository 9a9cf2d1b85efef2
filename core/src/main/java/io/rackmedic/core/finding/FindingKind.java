package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of finding that this version raises. docs/findings.md says how each one clears. */
public enum FindingKind implements Word {
  MODULE_MISSING(Onset.DEBOUNCED),
  MODULE_REJECTED(Onset.AT_ONCE),
  DEVICE_NODE_MISSING(Onset.DEBOUNCED),
  DEVICE_NODE_WRONG(Onset.DEBOUNCED),
  DRIVER_CONFLICT(Onset.SLOW),
  DRIVER_MISMATCH(Onset.SLOW),
  DRIVER_HUNG(Onset.AT_ONCE),
  SERVICE_DOWN(Onset.LINK),
  CONTAINER_RUNTIME_MISSING(Onset.LINK),
  CDI_STALE(Onset.LINK),

  GPU_LOST(Onset.SLOW),
  GPU_UNRESPONSIVE(Onset.SLOW),
  GPU_UNCLAIMED(Onset.SLOW),
  GPU_INIT_FAILED(Onset.AT_ONCE),
  GPU_XID(Onset.AT_ONCE),
  GPU_RECOVERY_NEEDED(Onset.AT_ONCE),
  GPU_HANG(Onset.AT_ONCE),
  GPU_APP_FAULT(Onset.AT_ONCE),
  GPU_ECC(Onset.AT_ONCE),
  GPU_ECC_RATE(Onset.AT_ONCE),
  GPU_MEMORY_PENDING(Onset.SLOW),
  GPU_MEMORY_FAILED(Onset.AT_ONCE),
  GPU_SLOWDOWN(Onset.AT_ONCE),
  GPU_MIG(Onset.AT_ONCE),
  GPU_UNSUPPORTED(Onset.AT_ONCE),
  NVLINK_DOWN(Onset.LINK),
  NVLINK_ERRORS(Onset.AT_ONCE),
  NVSWITCH_SXID(Onset.AT_ONCE),
  FABRIC_NOT_READY(Onset.LINK),

  PCIE_ERROR(Onset.AT_ONCE),
  PCIE_NARROW(Onset.LINK),
  PCIE_REPLAYS(Onset.AT_ONCE),

  HCA_MISSING(Onset.LINK),
  HCA_ERROR(Onset.AT_ONCE),
  HCA_HOT(Onset.AT_ONCE),
  HCA_CABLE(Onset.AT_ONCE),
  HCA_POWER(Onset.AT_ONCE),
  PORT_DOWN(Onset.LINK),
  PORT_NO_SM(Onset.LINK),
  PORT_SLOW(Onset.LINK),
  PORT_ERRORS(Onset.AT_ONCE),
  PORT_FLAPPED(Onset.AT_ONCE),
  PORT_FLAPPING(Onset.AT_ONCE),
  PORT_COUNTER_SATURATED(Onset.AT_ONCE),
  IPOIB_DOWN(Onset.LINK),
  IPOIB_NO_CARRIER(Onset.LINK),
  SUBNET_MANAGER_DOWN(Onset.LINK),

  // Cables and their modules.
  CABLE_ERRORS(Onset.AT_ONCE, 2),
  CABLE_LIGHT(Onset.AT_ONCE, 2),
  CABLE_HOT(Onset.AT_ONCE, 2),

  // Set-up that makes jobs slow or hang.
  ACS_REDIRECT(Onset.LINK, 2),
  IOMMU_TRANSLATING(Onset.AT_ONCE, 2),
  IMEX_CHANNEL_MISSING(Onset.LINK, 2),
  PCIE_SLOW(Onset.LINK, 2),
  RAIL_DOWN(Onset.LINK, 2),
  ROCE_GID_LOST(Onset.LINK, 2),
  ROCE_GID_MISSING(Onset.LINK, 2),
  ROCE_GID_INDEX(Onset.LINK, 2),
  ROCE_MTU(Onset.LINK, 2),

  // The host, from readings and from the kernel log alike.
  MEMORY_ERROR(Onset.AT_ONCE, 2),
  MEMORY_ERROR_RATE(Onset.AT_ONCE, 2),
  MACHINE_CHECK(Onset.AT_ONCE, 2),
  HARDWARE_ERROR(Onset.AT_ONCE, 2),
  NVME_FAILED(Onset.AT_ONCE, 2),
  FILESYSTEM_READ_ONLY(Onset.AT_ONCE, 2),

  // The host, from readings alone.
  MEMORY_RETIRED(Onset.AT_ONCE, 2),
  MEMORY_MISSING(Onset.SLOW, 2),
  CPUS_MISSING(Onset.LASTING, 2),
  NVME_MISSING(Onset.LASTING, 2),
  FILESYSTEM_FULL(Onset.LASTING, 2),
  MOUNT_MISSING(Onset.LASTING, 2),
  MOUNT_UNRESPONSIVE(Onset.LASTING, 2),
  DAEMON_DOWN(Onset.LASTING, 2),

  // The kernel log alone.
  GPU_UNREACHABLE(Onset.AT_ONCE, 2),
  GPU_RESET_NEEDED(Onset.AT_ONCE, 2),
  GPU_FIRMWARE_ERROR(Onset.AT_ONCE, 2),
  GPU_DRIVER_CRASH(Onset.AT_ONCE, 2),
  GPU_DRIVER_STUCK(Onset.AT_ONCE, 2),
  GPU_BAR_UNASSIGNED(Onset.AT_ONCE, 2),
  GPU_BRIDGE_ERROR(Onset.AT_ONCE, 2),
  NVLINK_DISCOVERY_FAILED(Onset.AT_ONCE, 2),
  IOMMU_FAULT(Onset.AT_ONCE, 2),
  DISK_ERROR(Onset.AT_ONCE, 2),
  FILE_SERVER_SILENT(Onset.AT_ONCE, 2),
  KERNEL_STALL(Onset.AT_ONCE, 2),
  KERNEL_CRASH(Onset.AT_ONCE, 2),
  LAST_BOOT_CRASHED(Onset.AT_ONCE, 2),

  // The BMC.
  FAN_FAILED(Onset.AT_ONCE, 2),
  POWER_SUPPLY_FAILED(Onset.AT_ONCE, 2),
  REDUNDANCY_LOST(Onset.AT_ONCE, 2),
  HOST_HOT(Onset.AT_ONCE, 2),
  HOST_THROTTLED(Onset.AT_ONCE, 2),
  VOLTAGE_OUT_OF_RANGE(Onset.AT_ONCE, 2),
  BATTERY_LOW(Onset.AT_ONCE, 2),
  BUS_ERROR(Onset.AT_ONCE, 2),
  BOARD_FAULT(Onset.AT_ONCE, 2),
  BMC_LOG_FULL(Onset.AT_ONCE, 2),

  // Tests, and what the collector finds.
  LINK_TEST_FAILED(Onset.AT_ONCE),

  GPU_TEST_FAILED(Onset.AT_ONCE),
  PROBE_FAILED(Onset.AT_ONCE),
  ODD_ONE_OUT(Onset.AT_ONCE),
  REPEAT_OFFENDER(Onset.AT_ONCE),
  NODE_DEAD(Onset.AT_ONCE),
  NODE_CLONED(Onset.AT_ONCE),
  CLOCK_OFF(Onset.AT_ONCE),
  CANNOT_REPAIR(Onset.AT_ONCE),
  GPU_NOT_OFFERED(Onset.AT_ONCE),
  OUTSIDE_ALERT(Onset.AT_ONCE),
  PROFILE_UNMET(Onset.AT_ONCE);

  /** The edition of the checks that this version has. A release that adds kinds raises it. */
  public static final int LATEST_EDITION =
      Stream.of(values()).mapToInt(FindingKind::edition).max().orElseThrow();

  private static final Map<String, FindingKind> BY_WORD =
      Stream.of(values()).collect(Collectors.toUnmodifiableMap(FindingKind::word, kind -> kind));

  /** How long the agent must see a condition before it believes it. */
  public enum Onset {
    /** Something that happened, and cannot be a passing state. */
    AT_ONCE,
    /** Read each second, and briefly true while a driver loads. */
    DEBOUNCED,
    /** Read more rarely, so it takes longer to see it twice. */
    SLOW,
    /** As slow, and also normal for a while after a boot or a repair. */
    LINK,
    /** Normal after a boot, and for as long as a restart or a remount takes. */
    LASTING;

    public boolean isNormalAfterBoot() {
      return this == LINK || this == LASTING;
    }
  }

  private final Onset onset;

  private final int edition;

  FindingKind(Onset onset) {
    this(onset, 1);
  }

  FindingKind(Onset onset, int edition) {
    this.onset = onset;
    this.edition = edition;
  }

  /** The edition of the checks that first raised it. */
  public int edition() {
    return edition;
  }

  static Optional<FindingKind> named(String word) {
    return Optional.ofNullable(BY_WORD.get(word));
  }

  public Onset onset() {
    return onset;
  }

  /** Whether it comes from comparing the node with the best that it has had. */
  public boolean isAgainstBaseline() {
    return switch (this) {
      case GPU_LOST, HCA_MISSING, PORT_DOWN, PORT_SLOW, NVLINK_DOWN, PCIE_NARROW, MODULE_MISSING ->
          true;
      case ROCE_GID_LOST, MEMORY_MISSING, CPUS_MISSING, NVME_MISSING, MOUNT_MISSING, DAEMON_DOWN ->
          true;
      default -> false;
    };
  }

  /** Whether a device or a link is missing or slow, so that a return would make that normal. */
  public boolean isMissingHardware() {
    return switch (this) {
      case PORT_NO_SM -> true;
      case MODULE_MISSING, MOUNT_MISSING, DAEMON_DOWN -> false;
      default -> isAgainstBaseline();
    };
  }

  /** Whether the agent raises it from what it has counted or seen earlier. */
  boolean isRemembered() {
    return switch (this) {
      case PROBE_FAILED, GPU_ECC, GPU_ECC_RATE, NVLINK_ERRORS, PCIE_REPLAYS, PORT_ERRORS -> true;
      case MEMORY_ERROR, MEMORY_ERROR_RATE -> true;
      default -> false;
    };
  }

  /** Whether its device is one GPU, adapter or port. */
  public boolean isOfOneDevice() {
    return Stream.of("GPU_", "PORT_", "HCA_").anyMatch(name()::startsWith);
  }

  /** Whether no reading shows it, so that only a test or a quiet time ends it. */
  public boolean isBeyondReadings() {
    return switch (this) {
      case PORT_FLAPPING, GPU_TEST_FAILED, LINK_TEST_FAILED, REPEAT_OFFENDER, NODE_DEAD -> true;
      default -> false;
    };
  }
}
