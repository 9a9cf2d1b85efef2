package io.rackmedic.core.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How reading the settings again has turned out.
 *
 * @param changed the keys, and the files that keys name, whose change is now in force
 * @param needRestart the keys that have changed and keep their old values until a restart
 * @param mistake why nothing has changed
 */
public record Reload(
    Instant at,
    String author,
    List<String> changed,
    List<String> needRestart,
    @Nullable String mistake) {

  public static Reload refused(Instant at, String author, String mistake) {
    return new Reload(at, author, List.of(), List.of(), mistake);
  }

  /** Whether all that the file says is in force. */
  public boolean isWhole() {
    return mistake == null && needRestart.isEmpty();
  }

  public String describe() {
    if (mistake != null) {
      return "the settings were not reloaded, and the old ones stay in force: " + mistake;
    }
    return "the settings were reloaded, by %s. %s%s"
        .formatted(
            author,
            changed.isEmpty()
                ? "Nothing that is in force has changed."
                : "Changed: " + String.join("; ", changed) + ".",
            needRestart.isEmpty()
                ? ""
                : " Only a restart changes: " + String.join(", ", needRestart) + ".");
  }
}
