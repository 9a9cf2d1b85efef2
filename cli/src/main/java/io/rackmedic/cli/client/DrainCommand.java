package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic drain}. */
@Command(
    name = "drain",
    description =
        "Take nodes out of service by hand. They get no new job and page nobody, until 'rackmedic"
            + " return'.")
public final class DrainCommand extends ClientCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Option(
      names = "--reason",
      required = true,
      paramLabel = "TEXT",
      description = "Why. The scheduler shows it too.")
  String reason = "";

  @Mixin StateIdOption state = new StateIdOption();
  @Mixin LimitQuestion limit = new LimitQuestion();

  @Override
  public Integer call() {
    limit.ask(api, nodes);
    return change("drains", new Requests.Drain(nodes, reason, state.id));
  }
}
