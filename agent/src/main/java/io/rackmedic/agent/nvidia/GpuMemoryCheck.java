package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.GpuMemoryRules;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.Severity;
import java.util.Map;

/** ECC errors, remapped rows and retired pages. */
public record GpuMemoryCheck(Map<Threshold, Integer> thresholds) implements Check {
  /** The table holds 64, and NVIDIA takes a GPU back from this many. */
  private static final int MAX_RETIRED_PAGES = 60;

  @Override
  public String name() {
    return "nvidia-memory";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (NvmlGpu gpu :
        NvmlReading.readable(
            snapshot,
            result,
            NvmlValue.ECC_CORRECTED,
            NvmlValue.ECC_UNCORRECTED,
            NvmlValue.REMAP_FAILED,
            NvmlValue.RETIREMENT_PENDING)) {
      NvmlReading.Trend trend = snapshot.get(NvmlReading.class).trendOf(gpu);
      GpuMemoryRules.uncorrectable(
          result,
          gpu.pci(),
          gpu.get(NvmlValue.ECC_UNCORRECTED).orElse(0L),
          trend.rise(NvmlValue.ECC_UNCORRECTED),
          Severity.DEGRADED);
      GpuMemoryRules.corrected(result, gpu.pci(), trend.rise(NvmlValue.ECC_CORRECTED), thresholds);
      badMemory(gpu, result);
    }
  }

  /** Remapped rows and retired pages, which one reading shows. */
  public static void badMemory(NvmlGpu gpu, CheckResult result) {
    if (gpu.has(NvmlValue.REMAP_PENDING) || gpu.has(NvmlValue.RETIREMENT_PENDING)) {
      GpuMemoryRules.pending(
          result,
          gpu.pci(),
          gpu.has(NvmlValue.REMAP_PENDING)
              ? "a memory row is waiting to be remapped"
              : "a memory page is waiting to be retired");
    }
    long retired = gpu.retiredPages().orElse(0L);
    if (gpu.has(NvmlValue.REMAP_FAILED)) {
      GpuMemoryRules.failed(result, gpu.pci(), "a memory row could not be remapped");
    } else if (gpu.has(NvmlValue.SRAM_THRESHOLD_EXCEEDED)) {
      GpuMemoryRules.failed(
          result, gpu.pci(), "uncorrectable SRAM errors have passed NVIDIA's threshold");
    } else if (retired >= MAX_RETIRED_PAGES) {
      GpuMemoryRules.failed(result, gpu.pci(), retired + " memory pages have been retired");
    }
  }
}
