package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic reject}. */
@Command(
    name = "reject",
    description =
        "Decline the proposed repairs for some nodes. They are proposed again only if the fault"
            + " changes. A node that is draining, with no repair begun, returns to service.")
public final class RejectCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Override
  public Integer call() {
    return change("rejections", new Requests.Nodes(nodes));
  }
}
