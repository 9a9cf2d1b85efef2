package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.pci.GpuAdvice;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;

/** Finds NVIDIA GPUs that the wrong driver holds. */
public final class GpuBindingCheck implements Check {
  @Override
  public String name() {
    return "nvidia-binding";
  }

  @Override
  public void examine(Snapshot snapshot, Verdict verdict) {
    for (PciDevice gpu : snapshot.get(PciBus.class).serving(PciDevice.Kind.NVIDIA_GPU)) {
      if (gpu.driver() != null && !gpu.driver().equals("nvidia")) {
        verdict.raise(
            FindingKind.DRIVER_CONFLICT,
            Severity.FAILED,
            gpu.address(),
            "the GPU is bound to " + gpu.driver() + ", not to nvidia",
            GpuAdvice.conflict(gpu.driver()));
      }
    }
  }
}
