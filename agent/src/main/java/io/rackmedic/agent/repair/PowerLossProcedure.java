package io.rackmedic.agent.repair;

import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;

/** Makes the node ready to lose its power, which the collector then cuts through the BMC. */
record PowerLossProcedure(RepairContext context) implements Procedure {
  @Override
  public void perform(Transcript transcript) throws IOException {

    var _ =
        context
            .undoLog()
            .atTheLossOf(
                new MigInstances(context).lostBy("a power cycle destroys"),
                () -> {
                  // A filesystem that cannot be flushed may be why the node needs this.
                  if (context.host().control().hasProgram("sync")) {
                    transcript.add(context.run("sync"));
                  }
                  return true;
                });
  }
}
