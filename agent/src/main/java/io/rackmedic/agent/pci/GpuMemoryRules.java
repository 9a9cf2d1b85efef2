package io.rackmedic.agent.pci;

import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.Map;

/** What memory errors mean, for any vendor's GPU. */
public final class GpuMemoryRules {
  private GpuMemoryRules() {}

  /**
   * A total that is not rising is no fault.
   *
   * @param ifRising how bad a new error is; a GPU that can contain one has other ways to say that
   *     it did not
   */
  public static void uncorrectable(
      CheckResult result, String gpu, long total, long lastHour, Severity ifRising) {
    if (lastHour > 0) {
      result.raise(
          FindingKind.GPU_ECC,
          ifRising,
          gpu,
          Texts.count(lastHour, "uncorrectable memory error")
              + " in the last hour, "
              + total
              + " since the driver was loaded",
          "Drain the node and reset the GPU, so that the bad memory is retired. If errors return,"
              + " send the vendor a 'rackmedic capture'.");
    } else if (total != 0) {
      result.raise(
          FindingKind.GPU_ECC,
          Severity.INFO,
          gpu,
          Texts.count(total, "uncorrectable memory error")
              + " since the driver was loaded; none is known to be recent",
          "Reset the GPU when the node is next idle.");
    }
  }

  public static void corrected(
      CheckResult result, String gpu, long lastHour, Map<Threshold, Integer> thresholds) {
    Threshold.CORRECTED_ECC
        .exceededBy(lastHour, thresholds)
        .ifPresent(evidence ->
            result.raise(
                FindingKind.GPU_ECC_RATE,
                Severity.DEGRADED,
                gpu,
                evidence,
                "No data was lost, but the memory may be failing. Reset the GPU when the node is"
                    + " next idle, and tell the vendor if it goes on."));
  }

  public static void pending(CheckResult result, String gpu, String evidence) {
    result.raise(
        FindingKind.GPU_MEMORY_PENDING,
        Severity.DEGRADED,
        gpu,
        evidence,
        "Jobs can still hit the bad memory. Reset the GPU when the node is next idle.");
  }

  public static void failed(CheckResult result, String gpu, String evidence) {
    result.raise(
        FindingKind.GPU_MEMORY_FAILED,
        Severity.FAILED,
        gpu,
        evidence,
        "Drain the node and run the vendor's field diagnostics: the GPU may have to be replaced.");
  }
}
