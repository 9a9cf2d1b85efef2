package io.rackmedic.agent.repair;

import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.Optional;

/** Makes the node ready to lose its power, which the collector then cuts through the BMC. */
record PowerLossProcedure(RepairContext context) implements Procedure {
  @Override
  public void perform(Transcript transcript) throws IOException {
    boolean losesMig =
        NvidiaDriverSource.hasMigInstances(context.files()) && !MigInstances.areManaged(context);
    var _ =
        context
            .undoLog()
            .atTheLossOf(
                Optional.of(
                        "a power cycle destroys the MIG instances, and the node has no MIG Manager"
                            + " to make them again")
                    .filter(_ -> losesMig),
                () -> {
                  // A filesystem that cannot be flushed may be why the node needs this.
                  if (context.host().control().hasProgram("sync")) {
                    transcript.add(context.run("sync"));
                  }
                  return true;
                });
  }
}
