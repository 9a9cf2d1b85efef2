package io.rackmedic.agent.repair;

import io.rackmedic.core.text.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A program that puts back one thing that a repair takes away.
 *
 * @param absence null in the files of agents that did not state it
 */
record UndoStep(String program, List<String> arguments, @Nullable Absence absence) {
  /** What comes of it if the thing stays away. */
  enum Absence implements Word {
    /** A finding shows it, as for a module, a daemon or a link, or no job misses it. */
    NOTICED,
    /** No reading shows it, as for a mount, an address or the kubelet. A boot brings it back. */
    UNNOTICED,
    /** No reading shows it, and no boot brings it back, as for a MIG instance. */
    PERMANENT
  }

  boolean isHook() {
    return program.startsWith(Hooks.FOLDER);
  }

  boolean failsUnnoticed() {
    return absence != Absence.NOTICED;
  }

  String command() {
    return (program + " " + String.join(" ", arguments)).strip();
  }
}
