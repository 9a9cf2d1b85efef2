package io.rackmedic.agent.container;

import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;

/** Finds what makes CUDA fail only in containers. */
public final class ContainerCheck implements Check {
  @Override
  public String name() {
    return "containers";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    NvidiaDriver driver = snapshot.get(NvidiaDriver.class);
    if (driver.gpus().isEmpty()) {
      return;
    }
    Containers containers = snapshot.get(Containers.class);
    containers.problems().forEach(problem -> result.cannotTell(null, problem));
    if (!containers.engines().isEmpty()
        && !containers.registered()
        && containers.cdiFiles().isEmpty()
        && containers.problems().isEmpty()) {
      Containers.Engine engine = containers.engines().getFirst();
      boolean harmless =
          driver.managedByOperator()
              || (engine == Containers.Engine.DOCKER && containers.hasHook());
      result.raise(
          FindingKind.CONTAINER_RUNTIME_MISSING,
          harmless ? Severity.INFO : Severity.DEGRADED,
          engine.word(),
          engine.label()
              + " is installed with no nvidia runtime and no CDI file"
              + (harmless && !driver.managedByOperator()
                  ? "; only 'docker run --gpus' can reach the GPUs"
                  : ""),
          driver.managedByOperator()
              ? "Look at the GPU Operator's container-toolkit pod on this node."
              : "Run 'nvidia-ctk runtime configure --runtime="
                  + engine.word()
                  + "' and restart it when the node is idle. If no job uses containers, ignore this"
                  + " kind in the agent's settings.");
    }
    for (CdiFile file : containers.cdiFiles()) {
      driver.nodes().nodes().stream()
          .filter(node -> file.majors().getOrDefault(node.path(), node.major()) != node.major())
          .findFirst()
          .ifPresent(node ->
              result.raise(
                  FindingKind.CDI_STALE,
                  Severity.DEGRADED,
                  file.path(),
                  "the CDI file gives "
                      + node.path()
                      + " the major number "
                      + file.majors().get(node.path())
                      + ", which is now "
                      + node.major()
                      + ", so CUDA fails in containers that use it",
                  "Write it again with 'nvidia-ctk cdi generate --output=" + file.path() + "'."));
    }
  }
}
