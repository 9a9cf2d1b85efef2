package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.ModuleFiles;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.KernelModule;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Unloads NVIDIA's modules; putting them back loads the ones that are now on disk. */
record ReloadGpuDriverProcedure(RepairContext context) implements Procedure {
  /** Each before those that it needs. */
  private static final List<String> MODULES =
      List.of(
          "nvidia_peermem",
          "nvidia_fs",
          "gdrdrv",
          "nvidia_drm",
          "nvidia_modeset",
          "nvidia_uvm",
          "nvidia");

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    if (NvidiaDriverSource.isManagedByOperator(context.files())) {
      return Optional.of(Repairer.OPERATOR_OWNS_DRIVER);
    }
    return context.loaded(List.of("nvidia")).isEmpty()
        ? Optional.of("the nvidia module is not loaded")
        : Optional.ofNullable(ModuleFiles.notBuilt(context.files()).get(KernelModule.NVIDIA))
            .map(ModuleFiles.NotBuilt::reason)
            .or(() -> context.lacks("rmmod", "kmod"));
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    Optional<String> module =
        context.files().optionalList("/sys/module/nvidia/holders").stream()
            .filter(holder -> !MODULES.contains(holder))
            .findFirst()
            .map(holder -> "the module " + holder + " holds nvidia");
    return module.isPresent()
        ? module
        : DeviceUsers.siteMonitor(context.host(), DeviceUsers.GPUS.asMatchPredicate());
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    if (!new GpuMonitors(context, DeviceUsers.GPUS.asMatchPredicate()).stop(transcript)) {
      return;
    }
    Optional<String> unsaved =
        NvidiaDriverSource.hasMigInstances(context.files())
            ? new MigInstances(context).takeDown(GpuSurvey.take(context.files()).gpus(), transcript)
            : Optional.empty();
    if (context.stopServices(List.of("nvidia-fabricmanager", "nvidia-persistenced"), transcript)) {
      // nvidia_uvm may come back with another major number, and its device nodes outlive it.
      if (context.has("nvidia-modprobe") && !context.loaded(List.of("nvidia_uvm")).isEmpty()) {
        context.undoLog().push(Absence.NOTICED, "nvidia-modprobe", "-u", "-c", "0");
      }
      List<PciDevice> gpus = PciSource.readOnce(context.files()).all(PciDevice.Kind.NVIDIA_GPU);
      if (context.undoLog().atTheLossOf(unsaved, () -> context.unload(MODULES, transcript))) {
        // Their findings stay open until NVML answers again, which shows that the driver is back.
        context
            .services()
            .countersReset(device -> gpus.stream().anyMatch(gpu -> gpu.address().equals(device)));
      }
    }
  }
}
