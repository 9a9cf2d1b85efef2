package io.rackmedic.agent.host;

import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of a program that only reads, and whose whole output is wanted.
 *
 * @param program a name to find in the system's own folders
 * @param file the contents of a private file whose path becomes the last argument, for a program
 *     that reads or writes one
 */
public record Query(
    String program, List<String> arguments, Duration deadline, @Nullable String file) {
  /**
   * What the program left behind.
   *
   * @param exitCode null if it could not be started, or was killed
   * @param errors its standard error, or why it has no exit code
   * @param file what the query's file held afterwards, one character for each byte
   */
  public record Answer(@Nullable Integer exitCode, String output, String errors, String file) {
    public static Answer none(String reason) {
      return new Answer(null, "", reason, "");
    }

    public boolean succeeded() {
      return exitCode != null && exitCode == 0;
    }

    /** For people. Programs end with the error that made them give up. */
    public String complaint() {
      String last =
          errors.lines().filter(line -> !line.isBlank()).reduce("no answer", (_, next) -> next);
      return Texts.clip(Texts.printable(last.strip()), 200);
    }
  }
}
