package io.rackmedic.agent.repair;

import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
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

  private String path(String when) {
    return FOLDER + when + "-" + action.word();
  }

  private boolean has(String when) {
    return action.isDisruptive() && context.files().exists(path(when));
  }

  boolean hasBeforeHook() {
    return has("before");
  }

  /** Why one of them cannot be run. Without the after hook, nothing would undo the before hook. */
  Optional<String> problem() {
    return Stream.of("before", "after")
        .filter(this::has)
        .flatMap(when -> problem(path(when)).stream())
        .findFirst();
  }

  private Optional<String> problem(String path) {
    try {
      var _ = context.host().control().trustedScript(path);
    } catch (IOException e) {
      return Optional.of("cannot run " + path + ": " + Texts.reason(e));
    }
    // A script may be executable for root alone, and anyone can ask what would be refused.
    return context.has(path) || !context.host().control().isPrivileged()
        ? Optional.empty()
        : Optional.of(path + " is not executable");
  }

  /**
   * Runs the before hook. The after hook goes into the undo log first, so that it runs even if the
   * before hook fails half-way.
   *
   * @return the after hook's undo step, if there is such a hook
   */
  Optional<UndoLog.UndoStep> begin(Transcript transcript) throws IOException {

    Optional<UndoLog.UndoStep> after =
        has("after") ? Optional.of(context.undoLog().push(path("after"))) : Optional.empty();
    if (has("before")) {
      Step step = transcript.add(context.host().control().run(path("before"), List.of(), DEADLINE));
      if (!step.succeeded()) {
        transcript.veto(path("before") + " failed: " + step.output());
      }
    }
    return after;
  }
}
