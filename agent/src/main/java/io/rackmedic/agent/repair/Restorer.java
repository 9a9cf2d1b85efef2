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
 * What a repair must put back. Each debt is on disk before the thing is taken away, so an agent
 * that is killed in between pays it when it starts again. A reboot cancels them all.
 */
public final class Restorer {
  static final String FILE = "restore.json";
  private static final Duration DEADLINE = Duration.ofMinutes(5);
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(2);
  private static final int TRIES = 3;

  /** A program to run. */
  record Debt(String program, List<String> arguments) {
    boolean isHook() {
      return program.startsWith(Hooks.FOLDER);
    }

    /** A module, a daemon or a link that stays away is a finding. A mount or an address is not. */
    boolean isBeyondReadings() {
      return isHook() || (program.equals("ip") && arguments.contains("address"));
    }
  }

  private record Ledger(String bootId, List<Debt> debts) {}

  private final @Nullable Storage storage;
  private final HostControl control;
  private final String bootId;
  private final List<Debt> debts = new CopyOnWriteArrayList<>();

  /**
   * Takes up what an earlier run still owed.
   *
   * @param storage null for a command, whose repairs take nothing away
   */
  public Restorer(@Nullable Storage storage, HostControl control, String bootId) {
    this.storage = storage;
    this.control = control;
    this.bootId = bootId;
    try {
      Optional<String> text = storage == null ? Optional.empty() : storage.read(FILE);
      Ledger earlier = text.isEmpty() ? null : Json.read(text.get(), Ledger.class);
      debts.addAll(
          earlier != null && earlier.bootId().equals(bootId) ? earlier.debts() : List.of());
    } catch (IOException | MalformedException e) {
      Logger.getLogger(Restorer.class.getName())
          .warning(
              "Cannot read "
                  + FILE
                  + ", so an interrupted repair may have left something stopped: "
                  + Texts.reason(e));
    }
  }

  boolean owesAnything() {
    return !debts.isEmpty();
  }

  Debt owe(String program, String... arguments) throws IOException {
    var debt = new Debt(program, List.of(arguments));
    debts.add(debt);
    try {
      save();
    } catch (IOException e) {
      debts.removeLast();
      throw e;
    }
    return debt;
  }

  void cancel(Debt debt) {
    debts.remove(debt);
    saveSettled();
  }

  private void saveSettled() {
    try {
      save();
    } catch (IOException e) {
      // At worst a debt is paid twice, which starts what is already running.
    }
  }

  /**
   * Last first. One that fails does not hold up the others.
   *
   * @return a failure that no reading will show
   */
  @Nullable String payAll(Transcript transcript, Runnable beforeHook) {
    String unrestored = null;
    while (!debts.isEmpty()) {
      Debt debt = debts.getLast();
      if (debt.isHook()) {
        beforeHook.run();
      }
      Step step = control.run(debt.program(), debt.arguments(), DEADLINE);
      // A device comes back a moment after its driver.
      for (int tries = 1;
          tries < TRIES
              && step.exitCode() != null
              && !step.succeeded()
              && !debt.program().startsWith("/");
          tries++) {
        control.pause(BETWEEN_TRIES);
        step = control.run(debt.program(), debt.arguments(), DEADLINE);
      }
      transcript.add(step);
      if (!step.succeeded() && debt.isBeyondReadings()) {
        unrestored = step.command() + " failed: " + step.output().strip();
      }
      debts.removeLast();
      saveSettled();
    }
    return unrestored;
  }

  private void save() throws IOException {
    if (storage == null) {
      throw new IOException("only the agent can record what it must restore");
    }
    storage.write(FILE, Json.write(new Ledger(bootId, debts)) + "\n");
  }
}
