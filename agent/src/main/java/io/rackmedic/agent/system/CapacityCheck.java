package io.rackmedic.agent.system;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.Map;

/** Finds that the host has less memory or fewer cores than it has had. */
public final class CapacityCheck implements Check {
  /**
   * One DIMM of 48 is 2.1%. Another kernel reserves less than this for itself, even where its pages
   * are 4 KiB in place of 64, which costs 1.5%.
   */
  private static final double LEAST_SHARE = 0.018;

  /** More than a crash kernel takes. */
  private static final int LEAST_MIB = 4096;

  @Override
  public String name() {
    return "capacity";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    Capacity capacity = snapshot.get(Capacity.class);
    Map<String, Integer> most = snapshot.baseline().most();
    judgeMemory(capacity, most.getOrDefault(Capacity.MEMORY_KEY, 0), result);
    judgeCores(capacity, most.getOrDefault(Capacity.CORES_KEY, 0), result);
  }

  private static void judgeMemory(Capacity capacity, long had, CheckResult result) {
    Integer has = capacity.memoryMib();
    if (has == null) {
      if (had > 0) {
        result.cannotTell(Capacity.MEMORY, "cannot read how much memory the node has");
      }
    } else if (had - has > Math.max(LEAST_MIB, LEAST_SHARE * (double) had)) {
      result.raise(
          FindingKind.MEMORY_MISSING,
          capacity.isVirtual() ? Severity.INFO : Severity.FAILED,
          Capacity.MEMORY,
          "the node has %s of memory, and has had %s"
              .formatted(Sizes.format((long) has << 20), Sizes.format(had << 20)),
          advice(capacity, "Look in the BMC's event log for a DIMM that was disabled at boot."));
    }
  }

  private static void judgeCores(Capacity capacity, int had, CheckResult result) {
    Integer has = capacity.cores();
    if (has == null) {
      if (had > 0) {
        result.cannotTell(Capacity.CPUS, "cannot read which processors are online");
      }
    } else if (has < had) {
      result.raise(
          FindingKind.CPUS_MISSING,
          capacity.isVirtual() ? Severity.INFO : Severity.DEGRADED,
          Capacity.CPUS,
          "the node has " + Texts.count(has, "core") + " online, and has had " + had,
          advice(capacity, "See 'lscpu' for cores that are offline, and the BMC's event log."));
    }
  }

  private static String advice(Capacity capacity, String onBareMetal) {
    return (capacity.isVirtual() ? "This is a VM, which its hypervisor can resize." : onBareMetal)
        + " If the change is meant, run 'rackmedic accept NODE'.";
  }
}
