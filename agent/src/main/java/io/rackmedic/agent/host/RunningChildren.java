package io.rackmedic.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;

/**
 * Notes the programs that repairs start. A program outlives an agent that is killed, and a lock
 * does not, so this is what keeps the next repair from running beside it.
 */
record RunningChildren(Path file) {
  // Counted from after the command's name in /proc/PID/stat.
  private static final int STATE_FIELD = 0;
  private static final int START_TIME_FIELD = 19;

  void add(long pid) throws IOException {
    Optional<String> identity = identity(Long.toString(pid));
    if (identity.isPresent()) {
      Files.writeString(
          file, identity.get() + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
  }

  /** Forgets them once none is left. */
  boolean anyAlive() throws IOException {
    boolean alive =
        Files.exists(file)
            && Files.readAllLines(file, ISO_8859_1).stream()
                .anyMatch(line ->
                    line.matches("\\d+ \\d+")
                        && identity(Texts.words(line).getFirst()).equals(Optional.of(line)));
    if (!alive) {
      Files.deleteIfExists(file);
    }
    return alive;
  }

  /** With its start time, because process ids are used again. */
  private static Optional<String> identity(String pid) {
    try {
      String stat = Files.readString(Path.of("/proc", pid, "stat"), ISO_8859_1);
      List<String> fields = Texts.words(stat.substring(stat.lastIndexOf(')') + 1));
      return fields.get(STATE_FIELD).equals("Z")
          ? Optional.empty()
          : Optional.of(pid + " " + fields.get(START_TIME_FIELD));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
