package io.rackmedic.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.cli.output.Terminal;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.node.Part;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rackmedic return}. */
@Command(
    name = "return",
    description =
        "Test nodes and return them to service if they pass. This ends your hold, and lifts a"
            + " drain that Rackmedic or the scheduler set, but not a person's.")
public final class ReturnCommand extends TreatmentCommand {
  @Parameters(paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Option(names = "--untested", description = "Return the nodes at once, without tests.")
  boolean untested;

  @Mixin StateIdOption state = new StateIdOption();

  @Override
  public Integer call() throws InterruptedException {
    return treat("returns", new Requests.Return(nodes, untested, state.id));
  }

  @Override
  void begun(List<NodeView> returned) {
    Terminal errors = standardError();
    for (NodeView node : returned) {
      requireNonNullElse(node.careOrNone().swaps(), List.<Part.Swap>of())
          .forEach(swap -> errors.line(node.name() + ": " + swap.describe()));
      String rollout = node.careOrNone().failedRollout();
      if (rollout != null) {
        errors.line(
            ("%s has failed rollout %s. A return runs none of its steps and does not check its"
                    + " profile; 'rackmedic rollout resume %2$s' does.")
                .formatted(node.name(), rollout));
      }
    }
  }
}
