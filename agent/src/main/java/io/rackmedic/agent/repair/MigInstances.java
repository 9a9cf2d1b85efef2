package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.work.NvidiaSmi;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Sees to it that a repair's MIG instances come back, or that a person hears that they have not.
 */
record MigInstances(RepairContext context) {
  private static final String MIG_MANAGER_UNIT = "nvidia-mig-manager.service";
  private static final String MIG_MANAGER_PROCESS = "nvidia-mig-mana";

  /**
   * Destroys the instances, and leaves the commands that make them in the undo log. They are
   * destroyed first so that those commands hold whether or not the repair then works.
   */
  void takeDown(List<NvidiaDriver.DriverGpu> gpus, Transcript transcript) throws IOException {
    var smi = new NvidiaSmi(context.host().control());
    for (NvidiaDriver.DriverGpu gpu : withInstances(gpus)) {
      Optional<MigLayout> layout = read(gpu);
      if (layout.isEmpty()) {
        transcript.leaveUnrestored(
            "the MIG instances of " + gpu.pci() + " could not be read, and must be made again");
        continue;
      }
      for (List<String> command : layout.get().commandsToMake().reversed()) {
        context.undoLog().push(smi.program(), smi.arguments(command.toArray(String[]::new)));
      }
      layout
          .get()
          .commandsToDestroy()
          .forEach(command -> transcript.add(smi.run(command.toArray(String[]::new))));
    }
  }

  /** Whether NVIDIA's MIG Manager is there to make them again after a boot. */
  static boolean areManaged(RepairContext context) throws IOException {
    return !Processes.find(context.files(), Set.of(MIG_MANAGER_PROCESS)).isEmpty()
        || context.run("systemctl", "is-enabled", MIG_MANAGER_UNIT).succeeded();
  }

  private Optional<MigLayout> read(NvidiaDriver.DriverGpu gpu) {
    return MigLayout.read(
        gpu,
        NvidiaDriverSource.migInstances(context.files(), gpu),
        new NvidiaSmi(context.host().control()));
  }

  private List<NvidiaDriver.DriverGpu> withInstances(List<NvidiaDriver.DriverGpu> gpus) {
    return gpus.stream()
        .filter(gpu -> NvidiaDriverSource.migInstances(context.files(), gpu) > 0)
        .toList();
  }
}
