package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.service.Daemon;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;

/** Starts a daemon that has died, or restarts opensm, on a host that is set up to run it. */
record StartServiceProcedure(Daemon daemon, HostFiles files, HostControl control)
    implements Procedure {
  /** An opensm that runs may be stuck, and a person has approved its restart. */
  @Override
  public boolean isNeeded() throws IOException {
    return daemon == Daemon.OPENSM || Processes.find(files, Set.of(daemon.process())).isEmpty();
  }

  @Override
  public Optional<String> obstacle() {
    if (daemon != Daemon.OPENSM && NvidiaDriverSource.isManagedByOperator(files)) {
      return Optional.of(Repairer.OPERATOR_OWNS_DRIVER);
    }
    if (daemon.enabledUnit(files).isEmpty()) {
      return Optional.of(daemon.label() + " is not enabled on this host");
    }
    return control.hasProgram("systemctl")
        ? Optional.empty()
        : Optional.of("systemctl is not installed");
  }

  /**
   * Debian's opensm unit reads as active after its daemon has died, so "start" would do nothing.
   */
  @Override
  public void perform(Transcript transcript) {
    daemon
        .enabledUnit(files)
        .ifPresent(unit ->
            transcript.add(
                new Systemd(control).run(daemon == Daemon.OPENSM ? "restart" : "start", unit)));
  }
}
