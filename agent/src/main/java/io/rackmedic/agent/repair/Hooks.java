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
record Hooks(Stage stage, ActionType action) {
  static final String FOLDER = "/etc/rackmedic/hooks/";
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  private String path(String when) {
    return FOLDER + when + "-" + action.word();
  }

  private boolean has(String when) {
    return action.isDisruptive() && stage.files().exists(path(when));
  }

  boolean mayClearTheWay() {
    return has("before");
  }

  /** Why one of them cannot be run. Without the second, nothing would undo the first. */
  Optional<String> flaw() {
    return Stream.of("before", "after")
        .filter(this::has)
        .flatMap(when -> flaw(path(when)).stream())
        .findFirst();
  }

  private Optional<String> flaw(String path) {
    try {
      var _ = stage.host().control().trustedScript(path);
    } catch (IOException e) {
      return Optional.of("cannot run " + path + ": " + Texts.reason(e));
    }
    // A script may be executable for root alone, and anyone can ask what would be refused.
    return stage.has(path) || !stage.host().control().isPrivileged()
        ? Optional.empty()
        : Optional.of(path + " is not executable");
  }

  /**
   * Runs the first and owes the second, so that what the first has half done is undone too.
   *
   * @return that debt, if there is one
   */
  Optional<Restorer.Debt> begin(Transcript transcript) throws IOException {

    Optional<Restorer.Debt> after =
        has("after") ? Optional.of(stage.restorer().owe(path("after"))) : Optional.empty();
    if (has("before")) {
      Step step = transcript.add(stage.host().control().run(path("before"), List.of(), DEADLINE));
      if (!step.succeeded()) {
        transcript.veto(path("before") + " failed: " + step.output());
      }
    }
    return after;
  }
}
