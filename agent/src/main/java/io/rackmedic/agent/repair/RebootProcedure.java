package io.rackmedic.agent.repair;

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

    var _ =
        context
            .undoLog()
            .atTheLossOf(
                new MigInstances(context).lostBy("the reboot has destroyed"),
                () -> transcript.add(context.run("systemctl", "reboot")).succeeded());
  }
}
