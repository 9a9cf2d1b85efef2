package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.policy.machine.Planner;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionParser;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.BadInputException;
import java.util.List;
import java.util.stream.Stream;

/** The actions for an operator's order. What it leaves out is taken from the node's faults. */
final class OrderedActions {
  private OrderedActions() {}

  /** The faults by which the repair will be judged. */
  static List<Finding> faultsFor(Transaction tx, Input.Ordered order) {
    Stream<Finding> faults = tx.node().openFaults().filter(fault -> isFor(tx, order, fault));
    return faults.sorted(Finding.WORST_FIRST).limit(Planner.MAX_EVIDENCE).toList();
  }

  private static boolean isFor(Transaction tx, Input.Ordered order, Finding fault) {
    List<String> targets = ActionParser.normal(order.action(), order.targets());
    Action remedy = Remedy.actionFor(fault).orElse(null);
    if (remedy != null
        && remedy.type() == order.action()
        && (targets.isEmpty() || targets.contains(remedy.target()))) {
      return true;
    }
    ActionType step = order.action().endsBoot() ? ActionType.REBOOT : order.action();
    return (targets.isEmpty() || targets.contains(fault.device()))
        && tx.healing().ladders().stream()
            .anyMatch(ladder -> ladder.steps().contains(step) && ladder.isFor(fault));
  }

  static List<Action> of(NodeState node, Input.Ordered order, List<Finding> faults) {
    ActionType type = order.action();
    if (type.isTest()) {
      throw new BadInputException("That is a test. Use 'rackmedic test'.");
    }
    if (type == ActionType.RUN_SCRIPT) {
      throw new BadInputException("Only a rollout runs a script. Use 'rackmedic rollout'.");
    }
    if (!order.targets().isEmpty()) {
      List<String> devices =
          type == ActionType.RESET_PORT
              ? node.inventory().portNames()
              : node.inventory().gpuAddresses();
      return ActionParser.parse(
          type, ActionParser.normal(type, order.targets()), node.name(), devices);
    }
    Stream<Action> remedies = Remedy.of(node.openFaults().toList()).stream().map(Remedy::action);
    List<Action> actions = remedies.filter(action -> action.type() == type).toList();
    actions = actions.isEmpty() ? Planner.actions(node, type, faults).toList() : actions;
    if (actions.isEmpty()) {
      String what = node.name() + " says what to " + type.word().replace('-', ' ');
      throw new BadInputException("No fault of " + what + ". Name it after the action.");
    }
    return actions;
  }
}
