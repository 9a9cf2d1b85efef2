package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic release}. */
@Command(
    name = "release",
    description = "End the hold on some nodes, and give them their repair attempts back.")
public final class ReleaseCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Override
  public Integer call() {
    return change("releases", new Requests.Nodes(nodes));
  }
}
