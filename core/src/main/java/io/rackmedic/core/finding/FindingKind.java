package io.rackmedic.core.finding;

import io.rackmedic.core.text.Word;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of finding that this version raises. docs/findings.md says how each one clears. */
public enum FindingKind implements Word {
  MODULE_MISSING(Subsystem.ANY, Onset.DEBOUNCED),
  MODULE_REJECTED(Subsystem.ANY, Onset.AT_ONCE),
  DEVICE_NODE_MISSING(Subsystem.ANY, Onset.DEBOUNCED),
  DEVICE_NODE_WRONG(Subsystem.ANY, Onset.DEBOUNCED),
  DRIVER_CONFLICT(Subsystem.ANY, Onset.SLOW),
  DRIVER_MISMATCH(Subsystem.ANY, Onset.SLOW),
  DRIVER_HUNG(Subsystem.ANY, Onset.AT_ONCE),
  SERVICE_DOWN(Subsystem.ANY, Onset.LINK),
  CONTAINER_RUNTIME_MISSING(Subsystem.ANY, Onset.LINK),
  CDI_STALE(Subsystem.GPU, Onset.LINK),

  GPU_LOST(Subsystem.GPU, Onset.SLOW),
  GPU_UNRESPONSIVE(Subsystem.GPU, Onset.SLOW),
  GPU_UNCLAIMED(Subsystem.GPU, Onset.SLOW),
  GPU_INIT_FAILED(Subsystem.GPU, Onset.AT_ONCE),
  GPU_XID(Subsystem.GPU, Onset.AT_ONCE),
  GPU_RECOVERY_NEEDED(Subsystem.GPU, Onset.AT_ONCE),
  GPU_HANG(Subsystem.GPU, Onset.AT_ONCE),
  GPU_APP_FAULT(Subsystem.GPU, Onset.AT_ONCE),
  GPU_ECC(Subsystem.GPU, Onset.AT_ONCE),
  GPU_ECC_RATE(Subsystem.GPU, Onset.AT_ONCE),
  GPU_MEMORY_PENDING(Subsystem.GPU, Onset.SLOW),
  GPU_MEMORY_FAILED(Subsystem.GPU, Onset.AT_ONCE),
  GPU_SLOWDOWN(Subsystem.GPU, Onset.AT_ONCE),
  GPU_MIG(Subsystem.GPU, Onset.AT_ONCE),
  GPU_UNSUPPORTED(Subsystem.GPU, Onset.AT_ONCE),
  NVLINK_DOWN(Subsystem.GPU, Onset.LINK),
  NVLINK_ERRORS(Subsystem.GPU, Onset.AT_ONCE),
  NVSWITCH_SXID(Subsystem.GPU, Onset.AT_ONCE),
  FABRIC_NOT_READY(Subsystem.GPU, Onset.LINK),

  PCIE_ERROR(Subsystem.ANY, Onset.AT_ONCE),
  PCIE_NARROW(Subsystem.ANY, Onset.LINK),
  PCIE_REPLAYS(Subsystem.ANY, Onset.AT_ONCE),

  HCA_MISSING(Subsystem.RDMA, Onset.LINK),
  HCA_ERROR(Subsystem.RDMA, Onset.AT_ONCE),
  HCA_HOT(Subsystem.RDMA, Onset.AT_ONCE),
  HCA_CABLE(Subsystem.RDMA, Onset.AT_ONCE),
  HCA_POWER(Subsystem.RDMA, Onset.AT_ONCE),
  PORT_DOWN(Subsystem.RDMA, Onset.LINK),
  PORT_NO_SM(Subsystem.RDMA, Onset.LINK),
  PORT_SLOW(Subsystem.RDMA, Onset.LINK),
  PORT_ERRORS(Subsystem.RDMA, Onset.AT_ONCE),
  PORT_FLAPPED(Subsystem.RDMA, Onset.AT_ONCE),
  PORT_FLAPPING(Subsystem.RDMA, Onset.AT_ONCE),
  PORT_COUNTER_SATURATED(Subsystem.RDMA, Onset.AT_ONCE),
  IPOIB_DOWN(Subsystem.ANY, Onset.LINK),
  IPOIB_NO_CARRIER(Subsystem.ANY, Onset.LINK),
  SUBNET_MANAGER_DOWN(Subsystem.ANY, Onset.LINK),

  // Cables and their modules.
  CABLE_ERRORS(Subsystem.RDMA, Onset.AT_ONCE, 2),
  CABLE_LIGHT(Subsystem.RDMA, Onset.AT_ONCE, 2),
  CABLE_HOT(Subsystem.RDMA, Onset.AT_ONCE, 2),

  // Set-up that makes jobs slow or hang.
  ACS_REDIRECT(Subsystem.ANY, Onset.LINK, 2),
  IOMMU_TRANSLATING(Subsystem.ANY, Onset.AT_ONCE, 2),
  IMEX_CHANNEL_MISSING(Subsystem.GPU, Onset.LINK, 2),
  PCIE_SLOW(Subsystem.ANY, Onset.LINK, 2),
  RAIL_DOWN(Subsystem.RDMA, Onset.LINK, 2),
  ROCE_GID_LOST(Subsystem.RDMA, Onset.LINK, 2),
  ROCE_GID_MISSING(Subsystem.RDMA, Onset.LINK, 2),
  ROCE_GID_INDEX(Subsystem.RDMA, Onset.LINK, 2),
  ROCE_MTU(Subsystem.RDMA, Onset.LINK, 2),

  // The host, from readings and from the kernel log alike.
  MEMORY_ERROR(Subsystem.HOST, Onset.AT_ONCE, 2),
  MEMORY_ERROR_RATE(Subsystem.HOST, Onset.AT_ONCE, 2),
  MACHINE_CHECK(Subsystem.HOST, Onset.AT_ONCE, 2),
  HARDWARE_ERROR(Subsystem.HOST, Onset.AT_ONCE, 2),
  NVME_FAILED(Subsystem.HOST, Onset.AT_ONCE, 2),
  FILESYSTEM_READ_ONLY(Subsystem.HOST, Onset.AT_ONCE, 2),

  // The host, from readings alone.
  MEMORY_RETIRED(Subsystem.HOST, Onset.AT_ONCE, 2),
  MEMORY_MISSING(Subsystem.HOST, Onset.SLOW, 2),
  CPUS_MISSING(Subsystem.HOST, Onset.LASTING, 2),
  NVME_MISSING(Subsystem.HOST, Onset.LASTING, 2),
  FILESYSTEM_FULL(Subsystem.HOST, Onset.LASTING, 2),
  MOUNT_MISSING(Subsystem.HOST, Onset.LASTING, 2),
  MOUNT_UNRESPONSIVE(Subsystem.HOST, Onset.LASTING, 2),
  DAEMON_DOWN(Subsystem.HOST, Onset.LASTING, 2),

  // The kernel log alone.
  GPU_UNREACHABLE(Subsystem.GPU, Onset.AT_ONCE, 2),
  GPU_RESET_NEEDED(Subsystem.GPU, Onset.AT_ONCE, 2),
  GPU_FIRMWARE_ERROR(Subsystem.GPU, Onset.AT_ONCE, 2),
  GPU_DRIVER_CRASH(Subsystem.GPU, Onset.AT_ONCE, 2),
  GPU_DRIVER_STUCK(Subsystem.GPU, Onset.AT_ONCE, 2),
  GPU_BAR_UNASSIGNED(Subsystem.GPU, Onset.AT_ONCE, 2),
  GPU_BRIDGE_ERROR(Subsystem.GPU, Onset.AT_ONCE, 2),
  NVLINK_DISCOVERY_FAILED(Subsystem.GPU, Onset.AT_ONCE, 2),
  IOMMU_FAULT(Subsystem.ANY, Onset.AT_ONCE, 2),
  DISK_ERROR(Subsystem.HOST, Onset.AT_ONCE, 2),
  FILE_SERVER_SILENT(Subsystem.HOST, Onset.AT_ONCE, 2),
  KERNEL_STALL(Subsystem.HOST, Onset.AT_ONCE, 2),
  KERNEL_CRASH(Subsystem.HOST, Onset.AT_ONCE, 2),
  LAST_BOOT_CRASHED(Subsystem.HOST, Onset.AT_ONCE, 2),

  // The BMC.
  FAN_FAILED(Subsystem.HOST, Onset.AT_ONCE, 2),
  POWER_SUPPLY_FAILED(Subsystem.HOST, Onset.AT_ONCE, 2),
  REDUNDANCY_LOST(Subsystem.HOST, Onset.AT_ONCE, 2),
  HOST_HOT(Subsystem.HOST, Onset.AT_ONCE, 2),
  HOST_THROTTLED(Subsystem.HOST, Onset.AT_ONCE, 2),
  VOLTAGE_OUT_OF_RANGE(Subsystem.HOST, Onset.AT_ONCE, 2),
  BATTERY_LOW(Subsystem.HOST, Onset.AT_ONCE, 2),
  BUS_ERROR(Subsystem.HOST, Onset.AT_ONCE, 2),
  BOARD_FAULT(Subsystem.HOST, Onset.AT_ONCE, 2),
  BMC_LOG_FULL(Subsystem.HOST, Onset.AT_ONCE, 2),

  // Tests, and what the collector finds.
  LINK_TEST_FAILED(Subsystem.RDMA, Onset.AT_ONCE),

  GPU_TEST_FAILED(Subsystem.GPU, Onset.AT_ONCE),
  BURN_TEST_FAILED(Subsystem.GPU, Onset.AT_ONCE),
  COPY_TEST_FAILED(Subsystem.GPU, Onset.AT_ONCE),
  NCCL_TEST_FAILED(Subsystem.ANY, Onset.AT_ONCE),
  ACCEPTANCE_FAILED(Subsystem.ANY, Onset.AT_ONCE),
  GETTING_SLOWER(Subsystem.ANY, Onset.AT_ONCE),
  PROBE_FAILED(Subsystem.ANY, Onset.AT_ONCE),
  ODD_ONE_OUT(Subsystem.ANY, Onset.AT_ONCE),
  JOBS_FAILING(Subsystem.ANY, Onset.AT_ONCE, 2),
  REPEAT_OFFENDER(Subsystem.ANY, Onset.AT_ONCE),
  NODE_DEAD(Subsystem.ANY, Onset.AT_ONCE),
  NODE_CLONED(Subsystem.ANY, Onset.AT_ONCE),
  CLOCK_OFF(Subsystem.ANY, Onset.AT_ONCE),
  CANNOT_REPAIR(Subsystem.ANY, Onset.AT_ONCE),
  GPU_NOT_OFFERED(Subsystem.GPU, Onset.AT_ONCE),
  OUTSIDE_ALERT(Subsystem.ANY, Onset.AT_ONCE),
  PROFILE_UNMET(Subsystem.ANY, Onset.AT_ONCE);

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

  /** Where the cause of a fault lies. */
  public enum Subsystem {
    GPU,
    /** A port, an adapter or their driver. */
    RDMA,
    /** Neither of those, nor their drivers. */
    HOST,
    /** The kind alone does not tell. */
    ANY
  }

  private final Subsystem subsystem;
  private final Onset onset;

  private final int edition;

  FindingKind(Subsystem subsystem, Onset onset) {
    this(subsystem, onset, 1);
  }

  FindingKind(Subsystem subsystem, Onset onset, int edition) {
    this.subsystem = subsystem;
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

  public Subsystem subsystem() {
    return subsystem;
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
      case BURN_TEST_FAILED, COPY_TEST_FAILED, NCCL_TEST_FAILED, ACCEPTANCE_FAILED -> true;
      default -> false;
    };
  }
}
