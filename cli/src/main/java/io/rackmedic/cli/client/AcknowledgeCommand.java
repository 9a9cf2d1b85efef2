package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic acknowledge}. */
@Command(
    name = "acknowledge",
    description =
        "Say that some nodes that are out of service wait for a part. They stay out until 'return',"
            + " page nobody, and do not count towards the limit.")
public final class AcknowledgeCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "What they wait for, such as a ticket's number.")
  String reason = "";

  @Override
  public Integer call() {
    return change("acknowledgements", new Requests.Acknowledgement(nodes, reason));
  }
}
