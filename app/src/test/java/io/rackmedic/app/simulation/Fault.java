package io.rackmedic.app.simulation;

import static io.rackmedic.core.action.ActionType.MAKE_DEVICE_NODES;
import static io.rackmedic.core.action.ActionType.POWER_CYCLE;
import static io.rackmedic.core.action.ActionType.REBOOT;
import static io.rackmedic.core.action.ActionType.RELOAD_GPU_DRIVER;
import static io.rackmedic.core.action.ActionType.RESET_GPU;
import static io.rackmedic.core.action.ActionType.RESET_PORT;
import static io.rackmedic.core.action.ActionType.RESTART_OPENIBD;

import io.rackmedic.core.action.ActionType;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** Something that is truly wrong with a simulated node. Two faults of one kind are never equal. */
final class Fault {
  /** Where a fault can be read. */
  enum Source {
    SYSFS,
    NVML,
    /** One line in the kernel log, which a boot erases. The GPU self-test still fails. */
    LOG,
    /** The port's count of lost links. */
    COUNTER,
    /** Host files that are read seldom, by checks that are new to {@link Setup#UPGRADED}. */
    HOST,
    /** No reading shows it, and only a test under load does. */
    TEST
  }

  /** How bad a fault is. */
  enum Impact {
    /** Jobs fail. */
    BROKEN,
    /** Jobs may hang, so a person must be told, but nothing need be drained. */
    HUNG,
    DEGRADED
  }

  /** The kinds, each with the repairs that can fix it, cheapest first. */
  @SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
  enum Kind {
    PORT_DOWN(Impact.BROKEN, Source.SYSFS, RESET_PORT, RESTART_OPENIBD),
    PORT_FLAPPING(Impact.DEGRADED, Source.COUNTER, RESET_PORT, RESTART_OPENIBD),
    PORT_SLOW(Impact.DEGRADED, Source.SYSFS, RESET_PORT),
    SWITCH_DOWN(Impact.BROKEN, Source.SYSFS),
    XID_48(Impact.BROKEN, Source.LOG, RESET_GPU, REBOOT),
    XID_119(Impact.BROKEN, Source.LOG, RESET_GPU, REBOOT),
    /** The GPU falls off the bus, and the driver says so. */
    XID_79(Impact.BROKEN, Source.SYSFS, REBOOT),
    GPU_LOST(Impact.BROKEN, Source.SYSFS, REBOOT),
    RESET_NEEDED(Impact.BROKEN, Source.NVML, RESET_GPU, REBOOT),
    /** Calls for one GPU do not return. */
    GPU_HUNG(Impact.BROKEN, Source.NVML, RESET_GPU, REBOOT),
    GPU_UNKNOWN_ERROR(Impact.BROKEN, Source.NVML, RESET_GPU, REBOOT),
    PCIE_FATAL(Impact.BROKEN, Source.LOG, REBOOT),
    PCIE_NARROW(Impact.DEGRADED, Source.SYSFS, REBOOT),
    NVLINK_DOWN(Impact.BROKEN, Source.NVML, RESET_GPU, REBOOT),
    FABRIC_NOT_READY(Impact.BROKEN, Source.NVML, RESET_GPU, REBOOT),
    REMAP_PENDING(Impact.DEGRADED, Source.NVML, RESET_GPU, REBOOT),
    REMAP_FAILED(Impact.BROKEN, Source.NVML),
    DRIVER_MISMATCH(Impact.BROKEN, Source.NVML, RELOAD_GPU_DRIVER, REBOOT),
    DRIVER_HUNG(Impact.HUNG, Source.NVML, REBOOT),
    UVM_MISSING(Impact.BROKEN, Source.SYSFS, MAKE_DEVICE_NODES),
    /** An uncorrected error that EDAC has counted. Nothing shows it after a boot or a return. */
    MEMORY_ERROR(Impact.BROKEN, Source.HOST),
    ROOT_READ_ONLY(Impact.BROKEN, Source.HOST),
    DRIVE_LOST(Impact.BROKEN, Source.HOST),
    MOUNT_HUNG(Impact.BROKEN, Source.HOST),
    WRONG_UNDER_LOAD(Impact.BROKEN, Source.TEST),
    SLOW_UNDER_LOAD(Impact.DEGRADED, Source.TEST, RESET_PORT, RESTART_OPENIBD);

    final Impact impact;
    final Source source;
    final List<ActionType> fixes;

    Kind(Impact impact, Source source, ActionType... fixes) {
      this.impact = impact;
      this.source = source;
      this.fixes = List.of(fixes);
    }

    /** These are on the GPU that can be lost, and count only once they have lasted. */
    boolean isUnresponsiveGpu() {
      return this == GPU_HUNG || this == GPU_UNKNOWN_ERROR;
    }

    boolean isOfPort() {
      return this == SWITCH_DOWN || fixes.contains(RESET_PORT);
    }

    /** Whether an incident with this symptom tells a person about such a fault. */
    boolean matchesSymptom(String symptom) {
      return switch (this) {
        case WRONG_UNDER_LOAD -> symptom.equals("burn-test-failed");
        case PORT_DOWN, PORT_FLAPPING, SWITCH_DOWN, SLOW_UNDER_LOAD ->
            symptom.equals("ports down or flapping");
        case XID_48 -> symptom.equals("gpu-xid 48");
        case XID_119 -> symptom.equals("gpu-xid 119");
        // It is the same GPU that is lost.
        case XID_79, GPU_LOST -> symptom.equals("gpu-xid 79") || symptom.equals("gpu-lost");
        case RESET_NEEDED -> symptom.equals("gpu-recovery-needed");
        case GPU_HUNG, GPU_UNKNOWN_ERROR ->
            symptom.equals("gpu-unresponsive") || symptom.equals("driver-hung");
        case PCIE_FATAL -> symptom.equals("pcie-error");
        case REMAP_PENDING -> symptom.equals("gpu-memory-pending");
        case REMAP_FAILED -> symptom.equals("gpu-memory-failed");
        case MEMORY_ERROR -> symptom.equals("memory-error");
        case ROOT_READ_ONLY -> symptom.equals("filesystem-read-only");
        case DRIVE_LOST -> symptom.equals("nvme-missing");
        case MOUNT_HUNG -> symptom.equals("mounts hung or gone");
        case UVM_MISSING -> symptom.equals("device-node-missing");
        case PORT_SLOW, PCIE_NARROW, NVLINK_DOWN, FABRIC_NOT_READY, DRIVER_MISMATCH, DRIVER_HUNG ->
            symptom.equals(name().toLowerCase(Locale.ROOT).replace('_', '-'));
      };
    }
  }

  /** From the weakest to the strongest: each does all that the ones before it do. */
  private static final List<List<ActionType>> REPAIRS_BY_STRENGTH =
      List.of(
          List.of(RESET_PORT, RESTART_OPENIBD, REBOOT, POWER_CYCLE),
          List.of(RESET_GPU, RELOAD_GPU_DRIVER, REBOOT, POWER_CYCLE),
          List.of(MAKE_DEVICE_NODES, RELOAD_GPU_DRIVER, REBOOT, POWER_CYCLE));

  final Kind kind;

  /** The weakest repair that fixes it; null if only a person can. */
  final ActionType fix;

  /** Whether many nodes got it from one cause. */
  boolean shared;

  /** When it ends by itself. */
  Instant endsAt = Instant.MAX;

  /** Whether no reading shows it now, because its line has gone from the log. */
  boolean latent;

  /** Whether the history has a test that it failed. */
  boolean hasFailedTest;

  Fault(Kind kind, ActionType fix) {
    this.kind = kind;
    this.fix = fix;
  }

  static Fault shared(Kind kind) {
    var fault = new Fault(kind, kind.fixes.isEmpty() ? null : kind.fixes.getFirst());
    fault.shared = true;
    return fault;
  }

  boolean isFixedBy(ActionType action) {
    return fix != null
        && REPAIRS_BY_STRENGTH.stream()
            .anyMatch(order -> order.contains(fix) && order.indexOf(action) >= order.indexOf(fix));
  }

  /** Whether the action is meant for this kind of fault, whether or not it will work. */
  boolean isTargetOf(ActionType action) {
    return (kind == Kind.SWITCH_DOWN ? Kind.PORT_DOWN : kind)
        .fixes.contains(action == POWER_CYCLE ? REBOOT : action);
  }

  @Override
  public String toString() {
    return kind
        + (shared ? " (shared)" : "")
        + (latent ? " (latent)" : "")
        + " cured by "
        + (fix == null ? "a person" : fix.word());
  }
}
