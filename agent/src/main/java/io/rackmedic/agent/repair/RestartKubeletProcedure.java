package io.rackmedic.agent.repair;

import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.util.Optional;

/** Restarts the kubelet through systemd. */
record RestartKubeletProcedure(RepairContext context) implements Procedure {
  @Override
  public Optional<String> whyNotApplicable() {
    return context.lacks("systemctl", "systemd");
  }

  @Override
  public void perform(Transcript transcript) {
    transcript.add(context.run("systemctl", "restart", "kubelet"));
  }
}
