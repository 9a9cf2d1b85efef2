package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic forget}. */
@Command(
    name = "forget",
    description =
        "Remove retired nodes, with their credentials and metrics. Their history stays, and so does"
            + " any drain in the scheduler.")
public final class ForgetCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Override
  public Integer call() {
    Requests.Nodes forgotten =
        api.call("POST", "removals", new Requests.Nodes(nodes), Requests.Nodes.class);
    output.print(forgotten, terminal -> terminal.line("Forgot " + forgotten.nodes() + "."));
    return 0;
  }
}
