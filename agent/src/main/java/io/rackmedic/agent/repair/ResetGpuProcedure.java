package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Resets NVIDIA GPUs. Every user of a GPU blocks that, monitors included.
 *
 * @param gpus none means all
 */
record ResetGpuProcedure(List<String> gpus, RepairContext context) implements Procedure {
  static final List<String> MONITORS =
      List.of("nvidia-dcgm-exporter", "dcgm-exporter", "nvidia-dcgm", "dcgm");

  /** A lasting refusal: the step cannot be done while the driver hangs, and a reboot cures that. */
  static final String STUCK =
      "one of the agent's calls into the driver is stuck, and keeps the GPUs open";

  private boolean inOperatorsRoot() {
    return !context.has("nvidia-smi")
        && context.has(Nvml.OPERATOR_ROOT + "/usr/bin/nvidia-smi")
        && context.has("chroot");
  }

  private List<String> present() throws IOException {
    return new NvidiaDriverSource(context.files())
        .read().gpus().stream().map(NvidiaDriver.DriverGpu::pci).toList();
  }

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    List<String> present = present();
    if (present.isEmpty() || !present.containsAll(gpus)) {
      return Optional.of(
          "NVIDIA's driver does not list "
              + (gpus.isEmpty() ? "any GPU" : String.join(" and ", gpus)));
    }
    return inOperatorsRoot() ? Optional.empty() : context.lacks("nvidia-smi", "NVIDIA's driver");
  }

  @Override
  public Optional<String> obstacle() throws IOException {
    Set<String> nodes =
        new NvidiaDriverSource(context.files())
            .read().gpus().stream()
                .filter(gpu -> gpus.isEmpty() || gpus.contains(gpu.pci()))
                .map(gpu -> "nvidia" + gpu.minor())
                .collect(Collectors.toSet());
    return DeviceUsers.siteMonitor(context.host(), nodes::contains);
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    if (!context.services().releaseGpus()) {
      transcript.refuse(STUCK);
      return;
    }
    List<String> targets = gpus.isEmpty() ? present() : gpus;
    // On Ampere one GPU's reset needs Fabric Manager, and a reset of them all needs it gone.
    if (!context.stopServices(
        gpus.isEmpty()
            ? Stream.concat(MONITORS.stream(), Stream.of("nvidia-fabricmanager")).toList()
            : MONITORS,
        transcript)) {
      return;
    }
    for (String gpu : targets) {
      if (smi("--query-gpu=persistence_mode", "--format=csv,noheader", "-i", gpu)
          .output()
          .contains("Enabled")) {
        context.undoLog().push(program(), arguments("-pm", "1", "-i", gpu));
        transcript.add(smi("-pm", "0", "-i", gpu));
      }
    }
    if (transcript.add(smi("--gpu-reset", "-i", String.join(",", targets))).succeeded()) {
      context
          .services()
          .devicesReset(device ->
              targets.contains(device)
                  || (gpus.isEmpty()
                      && context
                          .files()
                          .linkName(PciBus.DEVICES + device + "/driver")
                          .orElse("")
                          .contains("nvswitch")));
    }
  }

  private Step smi(String... arguments) {
    return context.run(program(), arguments(arguments));
  }

  private String program() {
    return inOperatorsRoot() ? "chroot" : "nvidia-smi";
  }

  /** Programs start in the host's root, so a relative path also holds in a tree. */
  private String[] arguments(String... own) {
    return Stream.concat(
            inOperatorsRoot()
                ? Stream.of(Nvml.OPERATOR_ROOT.substring(1), "nvidia-smi")
                : Stream.empty(),
            Stream.of(own))
        .toArray(String[]::new);
  }
}
