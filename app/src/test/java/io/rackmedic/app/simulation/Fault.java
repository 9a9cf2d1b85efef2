package io.rackmedic.app.simulation;

import static io.rackmedic.core.action.ActionType.MAKE_DEVICE_NODES;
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
  enum Sign {
    SYSFS,
    NVML,
    /** One line in the kernel log, which a boot erases. The GPU self-test still fails. */
    LOG,
    /** The port's count of lost links. */
    COUNTER
  }

  /** How bad a fault is. */
  enum Harm {
    /** Jobs fail. */
    BROKEN,
    /** Jobs may hang, so a person must be told, but nothing need be drained. */
    HUNG,
    DEGRADED
  }

  /** The kinds, each with the repairs that can cure it, cheapest first. */
  @SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
  enum Kind {
    PORT_DOWN(Harm.BROKEN, Sign.SYSFS, RESET_PORT, RESTART_OPENIBD),
    PORT_FLAPPING(Harm.DEGRADED, Sign.COUNTER, RESET_PORT, RESTART_OPENIBD),
    PORT_SLOW(Harm.DEGRADED, Sign.SYSFS, RESET_PORT),
    SWITCH_DOWN(Harm.BROKEN, Sign.SYSFS),
    XID_48(Harm.BROKEN, Sign.LOG, RESET_GPU, REBOOT),
    XID_119(Harm.BROKEN, Sign.LOG, RESET_GPU, REBOOT),
    /** The GPU falls off the bus, and the driver says so. */
    XID_79(Harm.BROKEN, Sign.SYSFS, REBOOT),
    GPU_LOST(Harm.BROKEN, Sign.SYSFS, REBOOT),
    RESET_NEEDED(Harm.BROKEN, Sign.NVML, RESET_GPU, REBOOT),
    PCIE_FATAL(Harm.BROKEN, Sign.LOG, REBOOT),
    PCIE_NARROW(Harm.DEGRADED, Sign.SYSFS, REBOOT),
    NVLINK_DOWN(Harm.BROKEN, Sign.NVML, RESET_GPU, REBOOT),
    FABRIC_NOT_READY(Harm.BROKEN, Sign.NVML, RESET_GPU, REBOOT),
    REMAP_PENDING(Harm.DEGRADED, Sign.NVML, RESET_GPU, REBOOT),
    REMAP_FAILED(Harm.BROKEN, Sign.NVML),
    DRIVER_MISMATCH(Harm.BROKEN, Sign.NVML, RELOAD_GPU_DRIVER, REBOOT),
    DRIVER_HUNG(Harm.HUNG, Sign.NVML, REBOOT),
    UVM_MISSING(Harm.BROKEN, Sign.SYSFS, MAKE_DEVICE_NODES);

    final Harm harm;
    final Sign sign;
    final List<ActionType> cures;

    Kind(Harm harm, Sign sign, ActionType... cures) {
      this.harm = harm;
      this.sign = sign;
      this.cures = List.of(cures);
    }

    boolean isOfPort() {
      return this == SWITCH_DOWN || cures.contains(RESET_PORT);
    }

    /** Whether an incident with this symptom tells a person about such a fault. */
    boolean isNamedBy(String symptom) {
      return switch (this) {
        case PORT_DOWN, PORT_FLAPPING, SWITCH_DOWN -> symptom.equals("ports down or flapping");
        case XID_48 -> symptom.equals("gpu-xid 48");
        case XID_119 -> symptom.equals("gpu-xid 119");
        case XID_79 -> symptom.equals("gpu-xid 79") || symptom.equals("gpu-lost");
        case RESET_NEEDED -> symptom.equals("gpu-recovery-needed");
        case PCIE_FATAL -> symptom.equals("pcie-error");
        case REMAP_PENDING -> symptom.equals("gpu-memory-pending");
        case REMAP_FAILED -> symptom.equals("gpu-memory-failed");
        case UVM_MISSING -> symptom.equals("device-node-missing");
        case PORT_SLOW,
            GPU_LOST,
            PCIE_NARROW,
            NVLINK_DOWN,
            FABRIC_NOT_READY,
            DRIVER_MISMATCH,
            DRIVER_HUNG ->
            symptom.equals(name().toLowerCase(Locale.ROOT).replace('_', '-'));
      };
    }
  }

  /** From the weakest to the strongest: each does all that the ones before it do. */
  private static final List<List<ActionType>> STRENGTHS =
      List.of(
          List.of(RESET_PORT, RESTART_OPENIBD, REBOOT),
          List.of(RESET_GPU, RELOAD_GPU_DRIVER, REBOOT),
          List.of(MAKE_DEVICE_NODES, RELOAD_GPU_DRIVER, REBOOT));

  final Kind kind;

  /** The least that cures it; null if only a person can. */
  final ActionType cure;

  /** Whether many nodes got it from one cause. */
  boolean shared;

  /** When it ends by itself. */
  Instant endsAt = Instant.MAX;

  /** Whether no reading shows it now, because its line has gone from the log. */
  boolean latent;

  Fault(Kind kind, ActionType cure) {
    this.kind = kind;
    this.cure = cure;
  }

  static Fault shared(Kind kind) {
    var fault = new Fault(kind, kind.cures.isEmpty() ? null : kind.cures.getFirst());
    fault.shared = true;
    return fault;
  }

  boolean isCuredBy(ActionType action) {
    return cure != null
        && STRENGTHS.stream()
            .anyMatch(
                order -> order.contains(cure) && order.indexOf(action) >= order.indexOf(cure));
  }

  /** Whether the action is a sensible try at it, whether or not it will work. */
  boolean isAimedAtBy(ActionType action) {
    return (kind == Kind.SWITCH_DOWN ? Kind.PORT_DOWN : kind).cures.contains(action);
  }

  @Override
  public String toString() {
    return kind
        + (shared ? " (shared)" : "")
        + (latent ? " (latent)" : "")
        + " cured by "
        + (cure == null ? "a person" : cure.word());
  }
}
