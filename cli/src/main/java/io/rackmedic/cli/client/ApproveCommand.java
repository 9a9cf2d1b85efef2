package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic approve}. */
@Command(
    name = "approve",
    description =
        "Approve a node's proposed drain, repairs and tests. 'rackmedic explain NODE' shows the"
            + " plan.")
public final class ApproveCommand extends TreatmentCommand {
  @Parameters(paramLabel = "NODES", description = "A node, or a hostlist such as gpu[01-16].")
  String node;

  @Option(
      names = "--plan",
      paramLabel = "ID",
      description = "Approve only the plan with this id. Fails if the plan has changed since.")
  @Nullable String plan;

  @Mixin StateIdOption state = new StateIdOption();

  @Override
  public Integer call() throws InterruptedException {
    return treat("approvals", new Requests.Approval(node, plan, state.id));
  }
}
