package io.rackmedic.agent.repair;

import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Has InfiniBand links train again, one port at a time. mlxlink takes a link down and up through
 * the firmware. ibportstate only sets it to Polling, which does little for a port that is down.
 */
record ResetPortProcedure(List<String> ports, RepairContext context) implements Procedure {
  private static final String DISABLED = "3:";

  private static String device(String port) {
    return port.substring(0, port.indexOf('/'));
  }

  private static String number(String port) {
    return port.substring(port.indexOf('/') + 1);
  }

  private static String file(String port, String name) {
    return Adapter.portFolder(device(port), Integer.parseInt(number(port))) + name;
  }

  /** It supports ConnectX-4 and later, where each port is a device of its own. */
  private Optional<String> mlxlinkFor(String port) {
    boolean supported = Adapter.hasDriver(context.files(), device(port), "mlx5_core");
    return Stream.of("mlxlink", "mstlink")
        .filter(program -> supported && context.has(program))
        .findFirst();
  }

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    for (String port : ports) {
      Optional<String> reason = whyNotApplicable(port);
      if (reason.isPresent()) {
        return reason;
      }
    }
    return Optional.empty();
  }

  private Optional<String> whyNotApplicable(String port) throws IOException {
    String linkLayer = file(port, "link_layer");
    if (context.files().exists(linkLayer) && context.files().value(linkLayer).isEmpty()) {
      throw new IOException("cannot read " + linkLayer);
    }
    if (!context.files().value(linkLayer).orElse("").equals("InfiniBand")) {
      return Optional.of(
          port
              + " is not an InfiniBand port, and bouncing a network interface would lose its"
              + " routes");
    }
    if (mlxlinkFor(port).isPresent()) {
      return Optional.empty();
    }
    return context.files().value(file(port, "phys_state")).orElse("").startsWith(DISABLED)
        ? Optional.of(port + " is disabled, and ibportstate cannot open a disabled port")
        : context.lacks("ibportstate", "infiniband-diags");
  }

  @Override
  public void perform(Transcript transcript) throws IOException {
    for (String port : ports) {
      Optional<String> mlxlink = mlxlinkFor(port);
      if (mlxlink.isPresent() ? toggle(mlxlink.get(), port, transcript) : poll(port, transcript)) {
        context.services().countersReset(port::equals);
      }
    }
  }

  /** A toggle that is cut short could leave the port down. */
  private boolean toggle(String mlxlink, String port, Transcript transcript) throws IOException {
    UndoStep up =
        context.undoLog().push(Absence.NOTICED, mlxlink, "-d", device(port), "--port_state", "UP");
    boolean done =
        transcript.add(context.run(mlxlink, "-d", device(port), "--port_state", "TG")).succeeded();
    if (done) {
      context.undoLog().cancel(up);
    }
    return done;
  }

  /** By the directed route 0, which is the port itself and needs no LID. */
  private boolean poll(String port, Transcript transcript) {
    return transcript
        .add(
            context.run(
                "ibportstate",
                "-C",
                device(port),
                "-P",
                number(port),
                "-D",
                "0",
                number(port),
                "reset"))
        .succeeded();
  }
}
