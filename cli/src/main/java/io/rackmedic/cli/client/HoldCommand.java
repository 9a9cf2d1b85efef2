package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic hold}. */
@Command(
    name = "hold",
    description =
        "Keep Rackmedic's hands off some nodes. Their agents let go of NVML, so that a driver can"
            + " be upgraded.")
public final class HoldCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "Why, for whoever looks next.")
  String reason = "";

  @Option(names = "--for", paramLabel = "DURATION", description = "When it lapses. Default: 4h.")
  String duration = "4h";

  @Override
  public Integer call() {
    return change("holds", new Requests.NewHold(nodes, reason, duration));
  }
}
