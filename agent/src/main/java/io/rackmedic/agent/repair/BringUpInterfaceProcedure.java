package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.rdma.IpoibSource;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Brings up an IPoIB interface that has an address. It touches no other kind of interface. */
record BringUpInterfaceProcedure(String name, HostFiles files, HostControl control)
    implements Procedure {
  @Override
  public boolean isNeeded() throws IOException {
    return new IpoibSource(files)
        .read().interfaces().stream()
            .anyMatch(ipoib -> ipoib.name().equals(name) && ipoib.hasAddress() && !ipoib.up());
  }

  @Override
  public Optional<String> obstacle() {
    return control.hasProgram("ip")
        ? Optional.empty()
        : Optional.of("ip is not installed: it comes with iproute2");
  }

  @Override
  public void perform(Transcript transcript) {
    transcript.add(control.run("ip", List.of("link", "set", "dev", name, "up"), PROGRAM_DEADLINE));
  }
}
