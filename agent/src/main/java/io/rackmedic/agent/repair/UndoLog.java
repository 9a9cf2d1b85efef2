package io.rackmedic.agent.repair;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rackmedic.agent.host.HostControl;
import io.rackmedic.agent.work.Transcript;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The steps that put back what a repair takes away, and the losses of which a person has yet to
 * hear. Each is on disk before the thing is taken away, so an agent that is killed in between runs
 * the step, or reports the loss, when it starts again. A reboot drops the steps, but not the
 * losses.
 */
public final class UndoLog {
  static final String FILE = "restore.json";
  private static final Duration DEADLINE = Duration.ofMinutes(5);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
  private static final int TRIES = 3;

  /** A step of a repair. */
  interface Attempt {
    boolean works() throws IOException;
  }

  /** Released agents have stored the steps under the name "debts". */
  private record UndoFile(String bootId, List<UndoStep> debts, @Nullable List<String> losses) {}

  private final @Nullable Storage storage;
  private final HostControl control;
  private final String bootId;
  private final List<UndoStep> undoSteps = new CopyOnWriteArrayList<>();
  private final List<String> losses = new CopyOnWriteArrayList<>();

  /**
   * Loads the steps that an earlier run left.
   *
   * @param storage null for a command, whose repairs take nothing away
   */
  public UndoLog(@Nullable Storage storage, HostControl control, String bootId) {
    this.storage = storage;
    this.control = control;
    this.bootId = bootId;
    try {
      Optional<String> text = storage == null ? Optional.empty() : storage.read(FILE);
      if (text.isPresent()) {
        load(Json.read(text.get(), UndoFile.class));
      }
    } catch (IOException | MalformedException e) {
      Logger.getLogger(UndoLog.class.getName())
          .warning(
              "Cannot read "
                  + FILE
                  + ", so an interrupted repair may have left something stopped: "
                  + Texts.reason(e));
    }
  }

  private void load(UndoFile earlier) {
    losses.addAll(requireNonNullElse(earlier.losses(), List.of()));
    if (earlier.bootId().equals(bootId)) {
      undoSteps.addAll(earlier.debts());
      return;
    }
    String notRun =
        earlier.debts().reversed().stream()
            .filter(undoStep -> undoStep.absence() == UndoStep.Absence.PERMANENT)
            .map(UndoStep::command)
            .collect(joining(", "));
    if (!notRun.isEmpty()) {
      losses.add("the node rebooted before the agent had run " + notRun);
    }
  }

  boolean hasUndoSteps() {
    return !undoSteps.isEmpty();
  }

  UndoStep push(UndoStep.Absence absence, String program, String... arguments) throws IOException {
    var undoStep = new UndoStep(program, List.of(arguments), absence);
    store(undoSteps, undoStep);
    return undoStep;
  }

  /** Does something that, if it works, takes away what no step can put back. */
  boolean atTheLossOf(Optional<String> loss, Attempt attempt) throws IOException {
    if (loss.isEmpty()) {
      return attempt.works();
    }
    store(losses, loss.get());
    boolean worked;
    try {
      worked = attempt.works();
    } catch (IOException e) {
      withdraw(loss.get());
      throw e;
    }
    if (!worked) {
      withdraw(loss.get());
    }
    return worked;
  }

  private void withdraw(String loss) {
    losses.remove(loss);
    saveIfPossible();
  }

  /** For a loss that shows only once it has happened. */
  void addLoss(String loss) {
    losses.add(loss);
    saveIfPossible();
  }

  /** What jobs will miss and no reading will show, or null. */
  @Nullable String losses() {
    return losses.isEmpty() ? null : losses.stream().distinct().collect(joining("; "));
  }

  /** Once they are in the spool. */
  void forgetLosses() {
    if (!losses.isEmpty()) {
      losses.clear();
      saveIfPossible();
    }
  }

  private <T> void store(List<T> list, T entry) throws IOException {
    list.add(entry);
    try {
      save();
    } catch (IOException e) {
      list.removeLast();
      throw e;
    }
  }

  void cancel(UndoStep undoStep) {
    undoSteps.remove(undoStep);
    saveIfPossible();
  }

  private void saveIfPossible() {
    try {
      save();
    } catch (IOException e) {
      // At worst a step runs twice, which starts what is already running, or a loss is told twice.
    }
  }

  /** Runs the steps in reverse order. One that fails does not hold up the others. */
  void runAll(Transcript transcript, Runnable beforeHook) {
    while (!undoSteps.isEmpty()) {
      UndoStep undoStep = undoSteps.getLast();
      if (undoStep.isHook()) {
        beforeHook.run();
      }
      Step step = control.run(undoStep.program(), undoStep.arguments(), DEADLINE);
      // A device comes back a moment after its driver.
      for (int tries = 1;
          tries < TRIES
              && step.exitCode() != null
              && !step.succeeded()
              && !undoStep.program().startsWith("/");
          tries++) {
        control.pause(RETRY_DELAY);
        step = control.run(undoStep.program(), undoStep.arguments(), DEADLINE);
      }
      transcript.add(step);
      if (!step.succeeded() && undoStep.failsUnnoticed()) {
        losses.add(step.command() + " failed: " + step.output().strip());
      }
      undoSteps.removeLast();
      saveIfPossible();
    }
  }

  private void save() throws IOException {
    if (storage == null) {
      throw new IOException("a disruptive repair needs the running agent");
    }
    storage.write(
        FILE, Json.write(new UndoFile(bootId, undoSteps, losses.isEmpty() ? null : losses)) + "\n");
  }
}
