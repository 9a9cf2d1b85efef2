package io.rackmedic.agent.repair;

import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.Optional;

/** Reboots through systemd. It asks nothing of the GPUs' driver, which may be hanging. */
record RebootProcedure(RepairContext context) implements Procedure {
  @Override
  public Optional<String> whyNotApplicable() {
    return context.lacks("systemctl", "systemd");
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    boolean losesMig =
        NvidiaDriverSource.hasMigInstances(context.files()) && !MigInstances.areManaged(context);
    var _ =
        context
            .undoLog()
            .atTheLossOf(
                Optional.of(
                        "the reboot has destroyed the MIG instances, and the node has no MIG"
                            + " Manager to make them again")
                    .filter(_ -> losesMig),
                () -> transcript.add(context.run("systemctl", "reboot")).succeeded());
  }
}
