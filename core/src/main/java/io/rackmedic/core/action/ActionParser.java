package io.rackmedic.core.action;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Spelling;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import java.util.List;
import java.util.function.Function;

/** Turns the targets that an operator has typed into actions. */
public final class ActionParser {
  private ActionParser() {}

  /** The targets as findings name them. */
  public static List<String> normal(ActionType type, List<String> typed) {
    return typed.stream()
        .map(target ->
            switch (type) {
              case RESET_PORT -> target.contains("/") ? target : target + "/1";
              case RESET_GPU -> Action.TestGpus.normalAddress(target);
              default -> target;
            })
        .distinct()
        .toList();
  }

  /**
   * The actions for targets in their normal form.
   *
   * @param devices the node's ports or GPUs, whichever the type is about
   */
  public static List<Action> parse(
      ActionType type, List<String> targets, String node, List<String> devices) {
    return switch (type) {
      case RESET_PORT -> List.of(new Action.ResetPort(present(node, targets, devices)));
      case RESET_GPU -> List.of(new Action.ResetGpu(present(node, targets, devices)));
      case LOAD_MODULE ->
          each(targets, name -> new Action.LoadModule(Word.parse(KernelModule.class, name)));
      case MAKE_DEVICE_NODES ->
          each(targets, name -> new Action.MakeDeviceNodes(Word.parse(DeviceFamily.class, name)));
      case START_SERVICE ->
          each(targets, name -> new Action.StartService(Word.parse(Service.class, name)));
      case BRING_UP_INTERFACE -> each(targets, Action.BringUpInterface::new);
      default -> throw new BadInputException(type.word() + " takes no target.");
    };
  }

  private static List<Action> each(List<String> targets, Function<String, Action> action) {
    return targets.stream().map(action).toList();
  }

  private static List<String> present(String node, List<String> targets, List<String> devices) {
    for (String target : targets) {
      if (!devices.contains(target)) {
        String hint = devices.isEmpty() ? "" : Spelling.hint(target, devices);
        throw new BadInputException(node + " has no " + Texts.clip(target, 80) + ". " + hint);
      }
    }
    return targets;
  }
}
