package io.rackmedic.agent.system;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.Map;

/** Finds DIMMs that have lost data, or that correct errors too often. */
public record MemoryErrorCheck(Map<Threshold, Integer> thresholds) implements Check {
  @Override
  public String name() {
    return "memory-errors";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    MemoryErrors errors = snapshot.get(MemoryErrors.class);
    for (String controller : errors.unreadable()) {
      result.cannotTell(
          controller, "cannot read the error counts of memory controller " + controller);
    }
    errors.dimms().forEach(dimm -> judge(dimm, result));
    Long retired = errors.retiredBytes();
    if (retired != null && retired > 0) {
      // Pages are also retired as a precaution, and on Grace for errors in a GPU's memory.
      result.raise(
          FindingKind.MEMORY_RETIRED,
          Severity.INFO,
          Capacity.MEMORY,
          "the kernel has taken " + Sizes.format(retired) + " of memory out of use after errors",
          "If that grows, look for the DIMM in the kernel log and the BMC's event log.");
    }
  }

  private void judge(MemoryErrors.Dimm dimm, CheckResult result) {
    boolean unnamed = Edac.isController(dimm.label());
    String part =
        unnamed ? "an unnamed DIMM of memory controller " + dimm.label() : "DIMM " + dimm.label();
    String find = unnamed ? " The BMC's event log may say which one it is." : "";
    if (dimm.unaccepted() > 0) {
      result.raise(
          FindingKind.MEMORY_ERROR,
          Severity.FAILED,
          dimm.label(),
          part
              + " has had "
              + Texts.count(dimm.unaccepted(), "uncorrected error")
              + " in this boot",
          "Drain the node and replace the DIMM." + find);
    }
    Threshold.CORRECTED_MEMORY_ERRORS
        .exceededBy(dimm.correctedLastHour(), thresholds)
        .ifPresent(rise ->
            result.raise(
                FindingKind.MEMORY_ERROR_RATE,
                Severity.DEGRADED,
                dimm.label(),
                "on " + part + ", " + rise,
                "No data is lost yet. Replace the DIMM at the next maintenance." + find));
  }
}
