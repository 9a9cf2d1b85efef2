package io.rackmedic.app.simulation;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Something that is wrong with a model node.
 *
 * @param cure the least that mends it; null if only a person can
 */
record Fault(Kind kind, ActionType cure) {
  enum Kind {
    FLAPPING(null),
    PORT_DOWN(
        new Finding(
            "port-down",
            Severity.FAILED,
            Hardware.SUSPECT_PORT,
            null,
            "down",
            "advice",
            "port-state")),
    XID(
        new Finding(
                "gpu-xid", Severity.FAILED, Hardware.GPU, 119, "timeout", "advice", "kernel-log")
            .needing(Cure.RESET)),
    MISMATCH(
        new Finding(
            "driver-mismatch", Severity.FAILED, "nvidia", null, "differs", "advice", "nvml")),
    UVM(
        new Finding(
            "device-node-missing",
            Severity.FAILED,
            "/dev/nvidia-uvm",
            null,
            "gone",
            "advice",
            "nvidia-uvm-nodes"));

    @SuppressWarnings("ImmutableEnumChecker")
    final Finding finding;

    Kind(Finding finding) {
      this.finding = finding;
    }
  }

  static Fault random(RandomGenerator random) {
    Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
    List<ActionType> cures =
        switch (kind) {
          case FLAPPING, PORT_DOWN -> List.of(ActionType.RESET_PORT, ActionType.RESTART_OPENIBD);
          case XID -> List.of(ActionType.RESET_GPU, ActionType.REBOOT);
          case MISMATCH -> List.of(ActionType.RELOAD_GPU_DRIVER, ActionType.REBOOT);
          case UVM -> List.of(ActionType.MAKE_DEVICE_NODES);
        };
    return new Fault(kind, random.nextInt(4) == 0 ? null : cures.get(random.nextInt(cures.size())));
  }

  /** A dearer step of the same ladder does all that a cheaper one does. */
  boolean isCuredBy(ActionType action) {
    return cure != null
        && (action == cure
            || (action == ActionType.RESTART_OPENIBD && cure == ActionType.RESET_PORT)
            || (action == ActionType.REBOOT && cure.needsGpusAlone()));
  }
}
