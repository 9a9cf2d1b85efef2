package io.rackmedic.agent.host;

import io.rackmedic.runtime.process.DataFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Starts programs in systemd scopes of their own. The limits of the agent's unit then do not hold
 * for a repair or a test, and the unit's restart does not end it.
 */
final class SystemdScopes {
  /** The shipped units set it. */
  private static final boolean WANTED = "true".equals(System.getenv("RACKMEDIC_SCOPES"));

  /** These only ask, and often. */
  private static final Set<String> EXEMPT = Set.of("systemctl", "systemd-run", "id");

  /** From this release on it can expand a {@code $} in an argument, unless it is told not to. */
  private static final int EXPANDS_FROM = 254;

  private static final Pattern VERSION = Pattern.compile("systemd (\\d{1,4})");

  private final Supplier<String> version;
  private volatile @Nullable Boolean expands;

  /** The supplier runs {@code systemd-run --version}. */
  SystemdScopes(Supplier<String> version) {
    this.version = version;
  }

  static boolean isFor(Launch launch) {
    return !EXEMPT.contains(launch.program()) && areWanted();
  }

  static boolean areWanted() {
    return WANTED && DataFolder.runsAsRoot();
  }

  /** What goes before the program and its arguments. */
  List<String> prefix(Path systemdRun, Launch launch) {
    var words = new ArrayList<>(prefix(systemdRun, "Rackmedic repair or test"));
    if (!launch.killOnExit()) {
      // If the agent dies nobody reads a repair's output, and writing it must not be its end.
      words.addAll(List.of("/bin/sh", "-c", "trap '' PIPE; exec \"$@\"", "sh"));
    }
    return words;
  }

  List<String> prefix(Path systemdRun, String description) {
    if (expands == null) {
      expands =
          VERSION
              .matcher(version.get())
              .results()
              .anyMatch(found -> Integer.parseInt(found.group(1)) >= EXPANDS_FROM);
    }
    var words =
        new ArrayList<>(
            List.of(
                systemdRun.toString(),
                "--scope",
                "--quiet",
                "--collect",
                "--nice=0",
                "--description=" + description));
    if (expands) {
      words.add("--expand-environment=no");
    }
    words.add("--");
    return words;
  }
}
