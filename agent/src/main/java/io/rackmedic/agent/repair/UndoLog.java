package io.rackmedic.agent.repair;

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
 * The steps that put back what a repair takes away. Each is on disk before the thing is taken away,
 * so an agent that is killed in between runs it when it starts again. A reboot empties the log.
 */
public final class UndoLog {
  static final String FILE = "restore.json";
  private static final Duration DEADLINE = Duration.ofMinutes(5);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
  private static final int TRIES = 3;

  /** A program to run. */
  record UndoStep(String program, List<String> arguments) {
    boolean isHook() {
      return program.startsWith(Hooks.FOLDER);
    }

    /**
     * A module, a daemon or a link that stays away is a finding. A mount, an address, a MIG
     * instance or the kubelet is not.
     */
    boolean failsUnnoticed() {
      return isHook()
          || (program.equals("ip") && arguments.contains("address"))
          || arguments.contains("mig")
          || arguments.equals(List.of("start", GpuMonitors.KUBELET));
    }
  }

  /** Released agents have stored the steps under the name "debts". */
  private record UndoFile(String bootId, List<UndoStep> debts) {}

  private final @Nullable Storage storage;
  private final HostControl control;
  private final String bootId;
  private final List<UndoStep> undoSteps = new CopyOnWriteArrayList<>();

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
      UndoFile earlier = text.isEmpty() ? null : Json.read(text.get(), UndoFile.class);
      undoSteps.addAll(
          earlier != null && earlier.bootId().equals(bootId) ? earlier.debts() : List.of());
    } catch (IOException | MalformedException e) {
      Logger.getLogger(UndoLog.class.getName())
          .warning(
              "Cannot read "
                  + FILE
                  + ", so an interrupted repair may have left something stopped: "
                  + Texts.reason(e));
    }
  }

  boolean hasUndoSteps() {
    return !undoSteps.isEmpty();
  }

  UndoStep push(String program, String... arguments) throws IOException {
    var undoStep = new UndoStep(program, List.of(arguments));
    undoSteps.add(undoStep);
    try {
      save();
    } catch (IOException e) {
      undoSteps.removeLast();
      throw e;
    }
    return undoStep;
  }

  void cancel(UndoStep undoStep) {
    undoSteps.remove(undoStep);
    saveIfPossible();
  }

  private void saveIfPossible() {
    try {
      save();
    } catch (IOException e) {
      // At worst a step runs twice, which starts what is already running.
    }
  }

  /**
   * Runs the steps in reverse order. One that fails does not hold up the others.
   *
   * @return a failure that no reading will show
   */
  @Nullable String runAll(Transcript transcript, Runnable beforeHook) {
    String unrestored = null;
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
        unrestored = step.command() + " failed: " + step.output().strip();
      }
      undoSteps.removeLast();
      saveIfPossible();
    }
    return unrestored;
  }

  private void save() throws IOException {
    if (storage == null) {
      throw new IOException("a disruptive repair needs the running agent");
    }
    storage.write(FILE, Json.write(new UndoFile(bootId, undoSteps)) + "\n");
  }
}
