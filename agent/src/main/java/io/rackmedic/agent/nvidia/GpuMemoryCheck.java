package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.pci.GpuMemoryRules;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.core.finding.Severity;
import java.util.Map;

/** ECC errors, remapped rows and retired pages. */
public record GpuMemoryCheck(Map<Threshold, Integer> thresholds) implements Check {
  /** The table holds 64, and NVIDIA takes a GPU back from this many. */
  private static final int MOST_RETIRED_PAGES = 60;

  @Override
  public String name() {
    return "nvidia-memory";
  }

  @Override
  public void examine(Snapshot snapshot, Verdict verdict) {
    for (NvmlGpu gpu :
        NvmlReading.readable(
            snapshot,
            verdict,
            NvmlValue.ECC_CORRECTED,
            NvmlValue.ECC_UNCORRECTED,
            NvmlValue.REMAP_FAILED,
            NvmlValue.RETIREMENT_PENDING)) {
      NvmlReading.Trend trend = snapshot.get(NvmlReading.class).trendOf(gpu);
      GpuMemoryRules.uncorrectable(
          verdict,
          gpu.pci(),
          gpu.get(NvmlValue.ECC_UNCORRECTED).orElse(0L),
          trend.rise(NvmlValue.ECC_UNCORRECTED),
          Severity.DEGRADED);
      GpuMemoryRules.corrected(verdict, gpu.pci(), trend.rise(NvmlValue.ECC_CORRECTED), thresholds);
      if (gpu.has(NvmlValue.REMAP_PENDING) || gpu.has(NvmlValue.RETIREMENT_PENDING)) {
        GpuMemoryRules.pending(
            verdict,
            gpu.pci(),
            gpu.has(NvmlValue.REMAP_PENDING)
                ? "a memory row is waiting to be remapped"
                : "a memory page is waiting to be retired");
      }
      long retired = gpu.retiredPages().orElse(0L);
      if (gpu.has(NvmlValue.REMAP_FAILED)) {
        GpuMemoryRules.failed(verdict, gpu.pci(), "a memory row could not be remapped");
      } else if (gpu.has(NvmlValue.SRAM_THRESHOLD_EXCEEDED)) {
        GpuMemoryRules.failed(
            verdict, gpu.pci(), "uncorrectable SRAM errors have passed NVIDIA's threshold");
      } else if (retired >= MOST_RETIRED_PAGES) {
        GpuMemoryRules.failed(verdict, gpu.pci(), retired + " memory pages have been retired");
      }
    }
  }
}
