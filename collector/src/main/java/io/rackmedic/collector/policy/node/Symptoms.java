package io.rackmedic.collector.policy.node;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.List;
import java.util.Objects;

/** Which faults count as alike. */
public final class Symptoms {
  /** A port that is down, one that flaps and one that fails its test may well have one cause. */
  public static final String PORT_TROUBLE = "ports down or flapping";

  public static final String SILENCE = "silence";

  private static final String MOUNT_TROUBLE = "mounts hung or gone";
  private static final int XID_OFF_THE_BUS = 79;

  private Symptoms() {}

  /** Faults with the same symptom count as alike. */
  public static String of(Finding fault) {
    if (fault.is(FindingKind.PORT_DOWN)
        || fault.is(FindingKind.PORT_FLAPPING)
        || fault.is(FindingKind.LINK_TEST_FAILED)) {
      return PORT_TROUBLE;
    }
    if (isOfAMount(fault)) {
      return MOUNT_TROUBLE;
    }
    String name =
        fault.is(FindingKind.OUTSIDE_ALERT) && fault.alert() != null
            ? "the alert " + fault.alert()
            : fault.kind();
    return name + (fault.code() == null ? "" : " " + fault.code());
  }

  /** When a server is down, its mounts hang, and are missing on the nodes that boot meanwhile. */
  public static boolean isOfAMount(Finding fault) {
    return fault.is(FindingKind.MOUNT_UNRESPONSIVE) || fault.is(FindingKind.MOUNT_MISSING);
  }

  /** Whether one of the others is the same trouble of the same device. */
  public static boolean isAmong(Finding fault, List<Finding> others) {
    return others.stream()
        .filter(other -> other.device().equals(fault.device()))
        .anyMatch(
            other -> of(other).equals(of(fault)) || (isOffTheBus(other) && isOffTheBus(fault)));
  }

  private static boolean isOffTheBus(Finding fault) {
    return fault.is(FindingKind.GPU_LOST)
        || (fault.is(FindingKind.GPU_XID) && Objects.equals(fault.code(), XID_OFF_THE_BUS));
  }
}
