package io.rackmedic.cli.client;

import io.rackmedic.core.api.Requests;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic approve}. */
@Command(
    name = "approve",
    description =
        "Approve the plan that 'rackmedic explain NODE' shows as waiting for it, with its tests.")
public final class ApproveCommand extends TreatmentCommand {
  @Parameters(paramLabel = "NODES", description = "A node, or a hostlist such as gpu[01-16].")
  String node;

  @Option(
      names = "--plan",
      paramLabel = "ID",
      description = "Only if the plan is still the one that was shown with this id.")
  @Nullable String plan;

  @Override
  public Integer call() throws InterruptedException {
    return treat("approvals", new Requests.Approval(node, plan));
  }
}
