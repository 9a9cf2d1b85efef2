package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic acknowledge}. */
@Command(
    name = "acknowledge",
    description =
        "Mark out-of-service nodes as waiting for a part. They stay out until 'rackmedic return',"
            + " page nobody, and do not count towards the limit on nodes out of service.")
public final class AcknowledgeCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "What they wait for, such as a ticket's number.")
  String reason = "";

  @Mixin StateIdOption state = new StateIdOption();

  @Override
  public Integer call() {
    return change("acknowledgements", new Requests.Acknowledgement(nodes, reason, state.id));
  }
}
