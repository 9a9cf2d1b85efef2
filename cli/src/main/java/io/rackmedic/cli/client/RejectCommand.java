package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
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

  @Option(
      names = "--plan",
      paramLabel = "ID",
      description =
          "Decline only the plan with this id. Fails if the plan has changed or been approved"
              + " since.")
  @Nullable String plan;

  @Mixin StateIdOption state = new StateIdOption();

  @Override
  public Integer call() {
    return change("rejections", new Requests.Rejection(nodes, plan, state.id));
  }
}
