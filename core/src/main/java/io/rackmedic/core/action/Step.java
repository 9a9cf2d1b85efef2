package io.rackmedic.core.action;

import io.rackmedic.core.text.Texts;
import org.jspecify.annotations.Nullable;

/**
 * One program or system call that a repair made.
 *
 * @param exitCode null if it could not be started or was stopped at its deadline
 */
public record Step(String command, @Nullable Integer exitCode, String output) {
  public Step {
    command = Texts.clip(command, 1000);
    output = Texts.clip(output, 4000);
  }

  /** Whether it ran this program, and that exited with an error. */
  public boolean failedIn(String program) {
    return exitCode != null && exitCode != 0 && command.split(" ", 2)[0].equals(program);
  }

  public boolean succeeded() {
    return exitCode != null && exitCode == 0;
  }
}
