package io.rackmedic.agent.repair;

import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.util.List;
import java.util.Optional;

/** A repair that is one request to systemd: a reboot, or a restart of the kubelet. */
record SystemctlProcedure(List<String> request, RepairContext context) implements Procedure {
  @Override
  public Optional<String> whyNotApplicable() {
    return context.lacks("systemctl", "systemd");
  }

  @Override
  public void perform(Transcript transcript) {
    transcript.add(context.run("systemctl", request.toArray(String[]::new)));
  }
}
