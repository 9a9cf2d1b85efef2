package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.util.ArrayList;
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
   *
   * @return what will be lost if the repair does work
   */
  Optional<String> takeDown(List<NvidiaDriver.DriverGpu> gpus, Transcript transcript)
      throws IOException {
    var unsaved = new ArrayList<String>();
    for (NvidiaDriver.DriverGpu gpu : withInstances(gpus)) {
      Optional<MigLayout> layout = read(gpu);
      if (layout.isEmpty() || !takeDown(layout.get(), transcript)) {
        unsaved.add(gpu.pci());
      }
    }
    return Optional.of(
            "the MIG instances of "
                + String.join(", ", unsaved)
                + " could not be saved, and must be made again")
        .filter(_ -> !unsaved.isEmpty());
  }

  /** False if nothing could be destroyed, in which case nothing is to be made either. */
  private boolean takeDown(MigLayout layout, Transcript transcript) throws IOException {
    var smi = new NvidiaSmi(context.host().control());
    var making = new ArrayList<UndoStep>();
    for (List<String> command : layout.commandsToMake().reversed()) {
      making.add(
          context
              .undoLog()
              .push(
                  Absence.PERMANENT, smi.program(), smi.arguments(command.toArray(String[]::new))));
    }
    long destroyed =
        layout.commandsToDestroy().stream()
            .map(command -> transcript.add(smi.run(command.toArray(String[]::new))))
            .takeWhile(Step::succeeded)
            .count();
    if (destroyed == 0) {
      making.forEach(context.undoLog()::cancel);
    }
    return destroyed > 0;
  }

  /** What to tell a person if a boot loses instances that nothing would make again. */
  Optional<String> lostBy(String cause) throws IOException {
    return NvidiaDriverSource.hasMigInstances(context.files()) && !areManaged()
        ? Optional.of(
            cause + " the MIG instances, and the node has no MIG Manager to make them again")
        : Optional.empty();
  }

  private boolean areManaged() throws IOException {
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
