package io.rackmedic.cli.client;

import io.rackmedic.cli.output.CompletionCandidates;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.text.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code rackmedic repair}. */
@Command(
    name = "repair",
    description =
        "Order one repair, even on a node that is on hold. Before a disruptive repair, Rackmedic"
            + " drains the node and waits for its jobs to end.")
public final class RepairCommand extends TreatmentCommand {
  static final class Actions extends CompletionCandidates {
    Actions() {
      super(
          Stream.of(ActionType.values())
              .filter(type -> !type.isTest() && type != ActionType.RUN_SCRIPT));
    }
  }

  @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist such as gpu[01-16].")
  String nodes;

  @Parameters(
      index = "1",
      paramLabel = "ACTION",
      completionCandidates = Actions.class,
      description =
          "Such as reset-port, restart-openibd, reset-gpu, reload-gpu-driver, reboot or"
              + " power-cycle.")
  String action;

  @Parameters(
      index = "2..*",
      arity = "0..*",
      paramLabel = "TARGET",
      description =
          "What to repair: ports, GPU PCI addresses, a module, a service or an interface. Default:"
              + " the devices that have a fault.")
  List<String> targets = new ArrayList<>();

  @Mixin StateIdOption state = new StateIdOption();

  @Mixin LimitQuestion limit = new LimitQuestion();

  @Override
  public Integer call() throws InterruptedException {
    ActionType type = Word.parse(ActionType.class, action);
    if (type.isDisruptive()) {
      limit.ask(api, nodes);
    }
    return treat("repairs", new Requests.NewRepair(nodes, type, targets, state.id));
  }
}
