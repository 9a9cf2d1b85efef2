package io.rackmedic.agent.repair;

import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.agent.work.Procedure;
import io.rackmedic.agent.work.Transcript;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Takes InfiniBand links down and up again, one port at a time. */
record ResetPortProcedure(List<String> ports, RepairContext context) implements Procedure {
  private static String device(String port) {
    return port.substring(0, port.indexOf('/'));
  }

  private static String linkLayer(String port) {
    return Adapter.portFolder(device(port), Integer.parseInt(number(port))) + "link_layer";
  }

  private static String number(String port) {
    return port.substring(port.indexOf('/') + 1);
  }

  @Override
  public Optional<String> whyNotApplicable() throws IOException {
    for (String port : ports) {
      if (context.files().exists(linkLayer(port))
          && context.files().value(linkLayer(port)).isEmpty()) {
        throw new IOException("cannot read " + linkLayer(port));
      }
    }
    return ports.stream()
        .filter(port -> !context.files().value(linkLayer(port)).orElse("").equals("InfiniBand"))
        .findFirst()
        .map(port ->
            port
                + " is not an InfiniBand port, and bouncing a network interface would lose its"
                + " routes")
        .or(() -> context.lacks("ibportstate", "infiniband-diags"));
  }

  /** By the directed route 0, which is the port itself and needs no LID. */
  @Override
  public void perform(Transcript transcript) throws IOException {
    for (String port : ports) {
      Function<String, String[]> arguments =
          operation ->
              new String[] {
                "-C", device(port), "-P", number(port), "-D", "0", number(port), operation
              };
      // A reset is a disable and then an enable.
      UndoLog.UndoStep enable = context.undoLog().push("ibportstate", arguments.apply("enable"));
      if (transcript.add(context.run("ibportstate", arguments.apply("reset"))).succeeded()) {
        context.undoLog().cancel(enable);
        context.services().countersReset(port::equals);
      }
    }
  }
}
