package io.rackmedic.agent.repair;

import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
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

  private NvidiaSmi smi() {
    return new NvidiaSmi(context.host().control());
  }

  /** Before Ampere, or with Fabric Manager down, no GPU can be reset without its NVLink peers. */
  private boolean resetsAll(GpuSurvey survey) {
    return gpus.isEmpty()
        || survey.fabricManagerIsDown()
        || survey.bus().all(PciDevice.Kind.NVIDIA_GPU).stream()
            .anyMatch(gpu -> gpus.contains(gpu.address()) && gpu.deviceId() < FIRST_AMPERE_ID);
  }

  private List<NvidiaDriver.DriverGpu> targets(GpuSurvey survey) {
    boolean all = resetsAll(survey);
    return survey.gpus().stream().filter(gpu -> all || gpus.contains(gpu.pci())).toList();
  }

  private static Predicate<String> nodesOf(List<NvidiaDriver.DriverGpu> targets) {
    return targets.stream().map(gpu -> "nvidia" + gpu.minor()).collect(Collectors.toSet())
        ::contains;
  }

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    GpuSurvey survey;
    try {
      survey = GpuSurvey.take(context.files());
    } catch (GpuSurvey.HungException e) {
      // Otherwise the reboot would wait for this step for ever.
      return Optional.of(Texts.reason(e));
    }
    List<String> present = survey.gpus().stream().map(NvidiaDriver.DriverGpu::pci).toList();
    if (present.isEmpty() || !present.containsAll(gpus)) {
      return Optional.of(
          "NVIDIA's driver does not list "
              + (gpus.isEmpty() ? "any GPU" : String.join(" and ", gpus)));
    }
    if (resetsAll(survey) && survey.fabricManagerRuns() && !systemdRunsFabricManager()) {
      return Optional.of(
          "a reset of all GPUs must stop Fabric Manager, which runs outside systemd here, as in"
              + " the GPU Operator's driver container");
    }
    return smi().isInstalled() ? Optional.empty() : context.lacks("nvidia-smi", "NVIDIA's driver");
  }

  private boolean systemdRunsFabricManager() throws IOException {
    RepairContext.UnitState state = context.stateOf(FABRIC_MANAGER.label());
    if (!state.isSettled()) {
      throw new IOException(
          "systemctl does not say whether " + FABRIC_MANAGER.label() + " runs: " + state.word());
    }
    return state.isActive();
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    return DeviceUsers.siteMonitor(
        context.host(), nodesOf(targets(GpuSurvey.take(context.files()))));
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    GpuSurvey survey = GpuSurvey.take(context.files());
    boolean all = resetsAll(survey);
    if (resetGpus(survey, transcript)) {
      context
          .services()
          .devicesReset(device -> gpus.contains(device) || (all && isInFabric(device)));
    }
  }

  /** Returns whether they have been reset. The undo log starts whatever was stopped for that. */
  boolean resetGpus(GpuSurvey survey, Transcript transcript) throws IOException {
    boolean all = resetsAll(survey);
    List<NvidiaDriver.DriverGpu> targets = targets(survey);
    if (!new GpuMonitors(context, nodesOf(targets)).stop(transcript)) {
      return false;
    }
    Optional<String> unsaved = new MigInstances(context).takeDown(targets, transcript);
    // On Ampere one GPU's reset needs Fabric Manager, and a reset of them all needs it gone.
    if (all && !context.stopServices(List.of(FABRIC_MANAGER.label()), transcript)) {
      return false;
    }
    Optional<UndoStep> start =
        survey.fabricManagerIsDown() ? pushFabricManagersStart() : Optional.empty();
    letGo(targets, transcript);
    Runnable excuseBridges = context.services().expectBridgeErrors();
    boolean done = context.undoLog().atTheLossOf(unsaved, () -> reset(all, transcript));
    if (done) {
      excuseBridges.run();
    } else {
      start.ifPresent(context.undoLog()::cancel);
    }
    return done;
  }

  /** NVIDIA's order for one that has died: reset all GPUs, then start it. */
  private Optional<UndoStep> pushFabricManagersStart() throws IOException {
    Optional<String> unit = FABRIC_MANAGER.enabledUnit(context.files());
    return unit.isEmpty()
        ? Optional.empty()
        : Optional.of(context.undoLog().push(Absence.NOTICED, "systemctl", "start", unit.get()));
  }

  /** Neither persistence mode nor nvidia_drm shows as a job, and each keeps the GPUs in use. */
  private void letGo(List<NvidiaDriver.DriverGpu> targets, Transcript transcript)
      throws IOException {
    for (NvidiaDriver.DriverGpu gpu : targets) {
      if (smi()
          .run("--query-gpu=persistence_mode", "--format=csv,noheader", "-i", gpu.pci())
          .output()
          .contains("Enabled")) {
        context
            .undoLog()
            .push(Absence.NOTICED, smi().program(), smi().arguments("-pm", "1", "-i", gpu.pci()));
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
    // Some messages name only the driver.
    return device.equals("nvidia")
        || context
            .files()
            .linkName(PciBus.DEVICES + device + "/driver")
            .orElse("")
            .matches("nvidia(-nvswitch)?");
  }
}
