package io.rackmedic.agent.amd;

import io.rackmedic.agent.pci.GpuMemoryRules;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.pci.PcieLinkCheck;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.text.Texts;
import java.util.Map;

/** Memory errors, bad pages and ROCm's support, for AMD GPUs. */
public record AmdCheck(Map<Threshold, Integer> thresholds) implements Check {
  @Override
  public String name() {
    return "amd";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    if (snapshot.get(PciBus.class).serving(PciDevice.Kind.AMD_GPU).isEmpty()) {
      return;
    }
    for (AmdGpu gpu : snapshot.get(AmdGpus.class).gpus()) {
      if (gpu.isJudged()) {
        memory(gpu, result);
        if (gpu.computeNodes() == 0) {
          notInTopology(gpu, snapshot, result);
        }
        PcieLinkCheck.replays(
            result,
            gpu.pci(),
            gpu.lastHour().getOrDefault(Metric.GPU_PCIE_REPLAYS, 0L),
            thresholds);
        if ("gfx1010".equals(gpu.identity().arch())) {
          result.raise(
              FindingKind.GPU_UNSUPPORTED,
              Severity.INFO,
              gpu.pci(),
              "it is a gfx1010 (such as the RX 5700 XT), which stock ROCm has no kernels for",
              "Build ROCm's libraries for gfx1010, or try HSA_OVERRIDE_GFX_VERSION=10.3.0 in the"
                  + " job. That only disguises the GPU for one process: kernels that use newer"
                  + " instructions crash, and it is reported not to work after ROCm 5.2.");
        }
      }
    }
  }

  /** Older display cards and processors' own graphics are never in it. */
  private static void notInTopology(AmdGpu gpu, Snapshot snapshot, CheckResult result) {
    if (snapshot.get(AmdGpus.class).topologyHidden()) {
      result.cannotTell(gpu.pci(), "part of the KFD topology cannot be read");
    } else if (snapshot
        .get(PciBus.class)
        .at(gpu.pci())
        .filter(PciSource::isAmdAccelerator)
        .isPresent()) {
      result.raise(
          FindingKind.GPU_UNCLAIMED,
          Severity.FAILED,
          gpu.pci(),
          "the GPU is bound to amdgpu, but is not in the KFD topology, so ROCm cannot use it",
          "Look for 'kfd' in the kernel log, then reboot the node.");
    }
  }

  private void memory(AmdGpu gpu, CheckResult result) {
    if (gpu.unreadErrors()) {
      result.cannotTell(
          gpu.pci(), "the error counts of " + gpu.pci() + " cannot be read, as during a reset");
    }
    GpuMemoryRules.uncorrectable(
        result,
        gpu.pci(),
        gpu.readings().getOrDefault(Metric.GPU_ECC_UNCORRECTED, 0.0).longValue(),
        gpu.lastHour().getOrDefault(Metric.GPU_ECC_UNCORRECTED, 0L),
        Severity.FAILED);
    long deferred = gpu.lastHour().getOrDefault(Metric.GPU_ECC_DEFERRED, 0L);
    if (deferred > 0) {
      result.raise(
          FindingKind.GPU_ECC,
          Severity.DEGRADED,
          gpu.pci(),
          Texts.count(deferred, "deferred memory error") + " in the last hour",
          "No program has read the bad memory, and the driver retires it. Tell the vendor if it"
              + " goes on.");
    }
    GpuMemoryRules.corrected(
        result, gpu.pci(), gpu.lastHour().getOrDefault(Metric.GPU_ECC_CORRECTED, 0L), thresholds);
    if (gpu.badPages().unretirable() > 0) {
      GpuMemoryRules.failed(
          result,
          gpu.pci(),
          Texts.count(gpu.badPages().unretirable(), "bad memory page") + " could not be retired");
    }
    if (gpu.badPages().pending() > 0) {
      GpuMemoryRules.pending(
          result,
          gpu.pci(),
          Texts.count(gpu.badPages().pending(), "bad memory page") + " waiting to be retired");
    }
  }
}
