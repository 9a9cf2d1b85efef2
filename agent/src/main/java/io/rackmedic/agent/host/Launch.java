package io.rackmedic.agent.host;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A program to start, with no shell.
 *
 * @param program a name to find in the system's own folders, or {@link #OWN_JAVA}
 * @param environment added to a bare one
 * @param killOnExit whether it and all that it starts must be gone by the deadline, even if the
 *     agent dies
 */
public record Launch(
    String program,
    List<String> arguments,
    Duration deadline,
    Map<String, String> environment,
    boolean killOnExit,
    @Nullable Confinement confinement) {
  /**
   * Rackmedic's own runtime and jars. The first argument is a main class, which is given the host's
   * root and then the rest.
   */
  public static final String OWN_JAVA = "rackmedic-java";

  /** In a confined program's output, what follows this line went to standard error. */
  public static final String ERRORS_FOLLOW = "--- standard error ---";

  /**
   * For the site's own code. It runs in a new folder that is removed afterwards.
   *
   * @param user null to run as the caller, in the caller's environment
   * @param scratch where that folder is made
   */
  public record Confinement(@Nullable String user, String scratch) {}

  /** A step of a repair, which is better finished than cut short. */
  public static Launch repair(String program, List<String> arguments, Duration deadline) {
    return new Launch(program, arguments, deadline, Map.of(), false, null);
  }

  public static Launch test(
      String program, List<String> arguments, Duration deadline, Map<String, String> environment) {
    return new Launch(program, arguments, deadline, environment, true, null);
  }

  public String shown() {
    return (program + " " + String.join(" ", arguments)).strip();
  }
}
