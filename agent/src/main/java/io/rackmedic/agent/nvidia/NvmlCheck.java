package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.pci.GpuAdvice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.List;

/** What NVML says of the driver and of each GPU as a whole. */
public final class NvmlCheck implements Check {
  @Override
  public String name() {
    return "nvml";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    NvmlSample sample = snapshot.find(NvmlReading.class).map(NvmlReading::sample).orElse(null);
    if (sample != null && sample.code() == NvmlCode.VERSION_MISMATCH) {
      result.raise(
          FindingKind.DRIVER_MISMATCH,
          Severity.FAILED,
          "nvidia",
          "NVML will not start: " + NvmlCode.describe(sample.code()),
          GpuAdvice.MISMATCH);
      return;
    }

    for (NvmlGpu gpu : sample == null ? List.<NvmlGpu>of() : sample.gpus()) {
      if (gpu.code() == NvmlCode.GPU_LOST) {
        result.raise(
            FindingKind.GPU_LOST,
            Severity.FAILED,
            gpu.pci(),
            "NVML says that the GPU is lost",
            GpuAdvice.LOST);
      } else if (gpu.code() == NvmlCode.RESET_REQUIRED) {
        RecoveryAction.of(1).raise(result, gpu.pci());
      }
    }
    NvmlReading.noteOtherUnreadGpus(snapshot, result);
  }
}
