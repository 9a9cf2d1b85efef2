package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.action.Service;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.List;

/**
 * Turns an operator's words into typed actions. What they leave out is taken from the node's
 * faults.
 */
final class OrderedActions {
  private OrderedActions() {}

  /** The faults by which the repair will be judged. */
  static List<Finding> faultsFor(Draft node, ActionType type, List<String> targets) {
    return node.openFaults()
        .filter(fault ->
            Remedy.actionFor(fault)
                    .filter(action ->
                        action.type() == type
                            && (targets.isEmpty() || targets.contains(action.target())))
                    .isPresent()
                || (node.practice().ladders().stream()
                        .anyMatch(ladder -> ladder.steps().contains(type) && ladder.isFor(fault))
                    && (targets.isEmpty() || normal(type, targets).contains(fault.device()))))
        .sorted(Finding.WORST_FIRST)
        .limit(16)
        .toList();
  }

  private static List<String> normal(ActionType type, List<String> targets) {
    return targets.stream()
        .map(target ->
            type == ActionType.RESET_PORT && !target.contains("/")
                ? target + "/1"
                : type == ActionType.RESET_GPU ? Action.TestGpus.normalAddress(target) : target)
        .distinct()
        .toList();
  }

  static List<Action> of(Draft node, ActionType type, List<String> typed, List<Finding> faults) {
    if (type.isTest()) {
      throw new BadInputException("That is a test. Use 'rackmedic test'.");
    }
    List<String> targets = normal(type, typed);
    List<Action> actions =
        targets.isEmpty() ? implied(node, type, faults) : named(node, type, targets);
    if (actions.isEmpty()) {
      throw new BadInputException(
          "No fault of "
              + node.name
              + " says what to "
              + type.word().replace('-', ' ')
              + ". Name it after the action.");
    }
    return actions;
  }

  private static List<Action> implied(Draft node, ActionType type, List<Finding> faults) {
    List<Action> remedies =
        Remedy.of(node.openFaults().toList()).stream()
            .map(Remedy::action)
            .filter(action -> action.type() == type)
            .toList();
    return remedies.isEmpty() ? Planner.actions(node, type, faults).toList() : remedies;
  }

  private static List<Action> named(Draft node, ActionType type, List<String> targets) {
    return switch (type) {
      case RESET_PORT ->
          List.of(
              new Action.ResetPort(
                  present(
                      node, targets, node.inventory.ports().stream().map(Port::name).toList())));
      case RESET_GPU ->
          List.of(
              new Action.ResetGpu(
                  present(node, targets, node.inventory.gpus().stream().map(Gpu::pci).toList())));
      case LOAD_MODULE ->
          targets.stream()
              .<Action>map(name -> new Action.LoadModule(Word.parse(KernelModule.class, name)))
              .toList();
      case MAKE_DEVICE_NODES ->
          targets.stream()
              .<Action>map(name -> new Action.MakeDeviceNodes(Word.parse(DeviceFamily.class, name)))
              .toList();
      case START_SERVICE ->
          targets.stream()
              .<Action>map(name -> new Action.StartService(Word.parse(Service.class, name)))
              .toList();
      case BRING_UP_INTERFACE ->
          targets.stream().<Action>map(Action.BringUpInterface::new).toList();
      default -> throw new BadInputException(type.word() + " takes no target.");
    };
  }

  private static List<String> present(Draft node, List<String> targets, List<String> devices) {
    targets.stream()
        .filter(target -> !devices.contains(target))
        .findFirst()
        .ifPresent(target -> {
          throw new BadInputException(
              node.name
                  + " has no "
                  + Texts.clip(target, 80)
                  + ". "
                  + (devices.isEmpty() ? "" : Spelling.hint(target, devices)));
        });
    return targets;
  }
}
