package io.rackmedic.agent.nvidia;

import io.rackmedic.agent.kernel.ModuleCheck;
import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.ArrayList;
import java.util.List;

/** The modules that NVIDIA GPUs need. */
public final class NvidiaModules {
  public static final String OPERATOR_ADVICE =
      "NVIDIA's GPU Operator manages this driver: look at its driver pod on this node.";

  private NvidiaModules() {}

  public static List<ModuleCheck.Required> needs(Snapshot snapshot) {
    // A GPU that another driver holds is a conflict, which loading ours would not mend.
    long gpus =
        snapshot.get(PciBus.class).serving(PciDevice.Kind.NVIDIA_GPU).stream()
            .filter(gpu -> gpu.driver() == null || gpu.driver().equals("nvidia"))
            .count();
    if (gpus == 0) {
      return List.of();
    }
    var needs = new ArrayList<ModuleCheck.Required>();
    needs.add(
        new ModuleCheck.Required(
            KernelModule.NVIDIA,
            Severity.FAILED,
            "the PCI bus has " + Texts.count(gpus, "NVIDIA GPU"),
            null));
    if (isComputeHost(snapshot.get(Modules.class))) {
      needs.add(
          new ModuleCheck.Required(
              KernelModule.NVIDIA_UVM,
              Severity.FAILED,
              "CUDA cannot start without it",
              KernelModule.NVIDIA));
    }
    if (snapshot.baseline().modules().contains(KernelModule.NVIDIA_PEERMEM.word())) {
      needs.add(
          new ModuleCheck.Required(
              KernelModule.NVIDIA_PEERMEM,
              Severity.DEGRADED,
              "this node had it loaded before, for GPUDirect RDMA",
              KernelModule.NVIDIA));
    }
    boolean operator =
        snapshot.find(NvidiaDriver.class).filter(NvidiaDriver::managedByOperator).isPresent();
    return operator ? needs.stream().map(need -> need.withAdvice(OPERATOR_ADVICE)).toList() : needs;
  }

  /** The driver of a vGPU hypervisor has no UVM. */
  private static boolean isComputeHost(Modules modules) {
    return !modules.listed().contains("nvidia_vgpu_vfio");
  }
}
