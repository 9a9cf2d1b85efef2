package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic accept}. */
@Command(
    name = "accept",
    description =
        "Take what some nodes have now as normal, after hardware or a module was removed on"
            + " purpose.")
public final class AcceptCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Override
  public Integer call() {
    return change("acceptances", new Requests.Nodes(nodes));
  }
}
