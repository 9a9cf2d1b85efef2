package io.rackmedic.agent.repair;

import io.rackmedic.agent.repair.UndoStep.Absence;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Word;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The site's own scripts around a disruptive repair, as {@code before-restart-openibd} might
 * unmount Lustre. They run as root.
 */
record Hooks(RepairContext context, ActionType action) {
  static final String FOLDER = "/etc/rackmedic/hooks/";
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  private enum When implements Word {
    BEFORE,
    AFTER
  }

  private String path(When when) {
    return FOLDER + when.word() + "-" + action.word();
  }

  private boolean has(When when) {
    return action.isDisruptive() && context.files().exists(path(when));
  }

  boolean hasBeforeHook() {
    return has(When.BEFORE);
  }

  /** Why one of them cannot be run. Without the after hook, nothing would undo the before hook. */
  Optional<String> problem() {
    return Stream.of(When.values())
        .filter(this::has)
        .flatMap(when -> context.whyNotRun(path(when)).stream())
        .findFirst();
  }

  /**
   * Runs the before hook. The after hook goes into the undo log first, so that it runs even if the
   * before hook fails half-way.
   *
   * @return the after hook's undo step, if there is such a hook
   */
  Optional<UndoStep> begin(Transcript transcript) throws IOException {

    Optional<UndoStep> after =
        has(When.AFTER)
            ? Optional.of(context.undoLog().push(Absence.UNNOTICED, path(When.AFTER)))
            : Optional.empty();
    if (has(When.BEFORE)) {
      Step step =
          transcript.add(context.host().control().run(path(When.BEFORE), List.of(), DEADLINE));
      if (!step.succeeded()) {
        transcript.veto(path(When.BEFORE) + " failed: " + step.output());
      }
    }
    return after;
  }
}
