package io.rackmedic.agent.pci;

import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;

/** Finds GPUs that the wrong driver holds, or that the right one has not taken. */
public final class GpuBindingCheck implements Check {

  @Override
  public String name() {
    return "gpu-binding";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    examine(PciDevice.Kind.NVIDIA_GPU, KernelModule.NVIDIA, snapshot, result);
    examine(PciDevice.Kind.AMD_GPU, KernelModule.AMDGPU, snapshot, result);
  }

  private static void examine(
      PciDevice.Kind kind, KernelModule module, Snapshot snapshot, CheckResult result) {
    PciBus bus = snapshot.get(PciBus.class);
    for (PciDevice gpu : bus.serving(kind)) {
      boolean oddDisplay = bus.isForConsole(gpu);
      Severity severity = oddDisplay ? Severity.INFO : Severity.FAILED;
      if (gpu.driver() != null && !gpu.driver().equals(module.word())) {
        result.raise(
            FindingKind.DRIVER_CONFLICT,
            oddDisplay ? Severity.DEGRADED : severity,
            gpu.address(),
            "the GPU is bound to " + gpu.driver() + ", not to " + module.word(),
            "Blacklist " + gpu.driver() + " in /etc/modprobe.d, rebuild the initramfs and reboot.");
      } else if (gpu.driver() == null
          && !Boolean.FALSE.equals(gpu.answers())
          && snapshot.get(Modules.class).has(module)) {
        result.raise(
            FindingKind.GPU_UNCLAIMED,
            severity,
            gpu.address(),
            module.word() + " is loaded, but is not bound to this GPU",
            "The kernel log says why. Check that the driver's version supports this GPU. If it"
                + " does, power-cycle the node.");
      }
    }
  }
}
