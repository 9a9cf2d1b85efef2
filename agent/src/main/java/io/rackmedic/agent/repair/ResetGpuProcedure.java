package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.sense.OneShotReader;
import io.rackmedic.agent.sense.SourceState;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Resets NVIDIA GPUs. Every user of a GPU blocks that, monitors included.
 *
 * @param gpus none means all, with the NVSwitches
 */
record ResetGpuProcedure(List<String> gpus, RepairContext context) implements Procedure {
  /** PCI device ids rise with the generations, and Ampere's begin here. */
  private static final int FIRST_AMPERE_ID = 0x2080;

  private static final Daemon FABRIC_MANAGER = Daemon.FABRIC_MANAGER;

  private static final Duration DRIVER_DEADLINE = Duration.ofSeconds(10);

  private NvidiaSmi smi() {
    return new NvidiaSmi(context.host().control());
  }

  private List<NvidiaDriver.DriverGpu> present() throws IOException {
    return new NvidiaDriverSource(context.files()).read().gpus();
  }

  private boolean fabricManagerRuns() throws IOException {
    return !Processes.find(context.files(), Set.of(FABRIC_MANAGER.process())).isEmpty();
  }

  /** Before Ampere, or with Fabric Manager down, no GPU can be reset without its NVLink peers. */
  private boolean resetsAll() throws IOException {
    PciBus bus = PciSource.readOnce(context.files());
    return gpus.isEmpty()
        || (bus.hasNvswitches() && !fabricManagerRuns())
        || bus.all(PciDevice.Kind.NVIDIA_GPU).stream()
            .anyMatch(gpu -> gpus.contains(gpu.address()) && gpu.deviceId() < FIRST_AMPERE_ID);
  }

  private List<NvidiaDriver.DriverGpu> targets(boolean all) throws IOException {
    return present().stream().filter(gpu -> all || gpus.contains(gpu.pci())).toList();
  }

  private static Predicate<String> nodesOf(List<NvidiaDriver.DriverGpu> targets) {
    return targets.stream().map(gpu -> "nvidia" + gpu.minor()).collect(Collectors.toSet())
        ::contains;
  }

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    // The files of a GPU that hangs can hang too, and the reboot would then wait for this for ever.
    if (OneShotReader.take(
                List.of(new NvidiaDriverSource(context.files())), DRIVER_DEADLINE, Map.of())
            .get(NvidiaDriver.class)
        instanceof SourceState.Hung hung) {
      return Optional.of(hung.activity().description() + " does not return");
    }
    List<String> present = present().stream().map(NvidiaDriver.DriverGpu::pci).toList();
    if (present.isEmpty() || !present.containsAll(gpus)) {
      return Optional.of(
          "NVIDIA's driver does not list "
              + (gpus.isEmpty() ? "any GPU" : String.join(" and ", gpus)));
    }
    if (resetsAll() && fabricManagerRuns() && context.isStopped(FABRIC_MANAGER.label())) {
      return Optional.of(
          "a reset of all GPUs must stop Fabric Manager, which runs outside systemd here, as in"
              + " the GPU Operator's driver container");
    }
    return smi().isInstalled() ? Optional.empty() : context.lacks("nvidia-smi", "NVIDIA's driver");
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    return DeviceUsers.siteMonitor(context.host(), nodesOf(targets(resetsAll())));
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    boolean all = resetsAll();
    if (resetGpus(all, transcript)) {
      context
          .services()
          .devicesReset(device -> gpus.contains(device) || (all && isInFabric(device)));
    }
  }

  /** Returns whether they have been reset. The undo log starts whatever was stopped for that. */
  boolean resetGpus(boolean all, Transcript transcript) throws IOException {
    boolean fabricManagerIsDown =
        PciSource.readOnce(context.files()).hasNvswitches() && !fabricManagerRuns();
    List<NvidiaDriver.DriverGpu> targets = targets(all);
    if (!new GpuMonitors(context, nodesOf(targets)).stop(transcript)) {
      return false;
    }
    Optional<String> unsaved = new MigInstances(context).takeDown(targets, transcript);
    // On Ampere one GPU's reset needs Fabric Manager, and a reset of them all needs it gone.
    if (all && !context.stopServices(List.of(FABRIC_MANAGER.label()), transcript)) {
      return false;
    }
    Optional<UndoLog.UndoStep> start =
        fabricManagerIsDown ? pushFabricManagersStart() : Optional.empty();
    letGo(targets, transcript);
    boolean done = reset(all, transcript);
    if (done) {
      unsaved.ifPresent(transcript::leaveUnrestored);
    } else {
      start.ifPresent(context.undoLog()::cancel);
    }
    return done;
  }

  /** NVIDIA's order for one that has died: reset all GPUs, then start it. */
  private Optional<UndoLog.UndoStep> pushFabricManagersStart() throws IOException {
    Optional<String> unit = FABRIC_MANAGER.enabledUnit(context.files());
    return unit.isEmpty()
        ? Optional.empty()
        : Optional.of(context.undoLog().push("systemctl", "start", unit.get()));
  }

  /** Neither persistence mode nor nvidia_drm shows as a job, and each keeps the GPUs in use. */
  private void letGo(List<NvidiaDriver.DriverGpu> targets, Transcript transcript)
      throws IOException {
    for (NvidiaDriver.DriverGpu gpu : targets) {
      if (smi()
          .run("--query-gpu=persistence_mode", "--format=csv,noheader", "-i", gpu.pci())
          .output()
          .contains("Enabled")) {
        context.undoLog().push(smi().program(), smi().arguments("-pm", "1", "-i", gpu.pci()));
        transcript.add(smi().run("-pm", "0", "-i", gpu.pci()));
      }
    }
    // The host's modprobe could not load the operator's module again.
    if (!NvidiaDriverSource.isManagedByOperator(context.files())) {
      var _ = context.unload(List.of("nvidia_drm"), transcript);
    }
  }

  /** With a list of GPUs, even of all, nvidia-smi leaves the NVSwitches as they are. */
  private boolean reset(boolean all, Transcript transcript) {
    return transcript
        .add(
            all ? smi().run("--gpu-reset") : smi().run("--gpu-reset", "-i", String.join(",", gpus)))
        .succeeded();
  }

  private boolean isInFabric(String device) {
    return context
        .files()
        .linkName(PciBus.DEVICES + device + "/driver")
        .orElse("")
        .matches("nvidia(-nvswitch)?");
  }
}
