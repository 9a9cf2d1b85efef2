package io.rackmedic.agent.host;

import io.rackmedic.core.action.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What systemd says of a service. No file tells a clean stop from a crash, so this starts {@code
 * systemctl}. Ask only about a daemon that has been missed.
 */
public enum UnitState {
  ACTIVE,
  /** Someone stopped or masked it, or its own conditions keep it from starting. */
  STOPPED,
  NEVER_STARTED,
  /** It has failed, and may be waiting for its next start. */
  FAILED,
  /** There is no systemd, no answer or no such unit. */
  UNKNOWN;

  private static final Duration DEADLINE = Duration.ofSeconds(15);
  private static final String PROPERTIES =
      "--property=LoadState,ActiveState,InactiveEnterTimestampMonotonic,"
          + "ConditionTimestampMonotonic";

  public static UnitState of(String unit, HostControl control) {
    if (!control.hasProgram("systemctl")) {
      return UNKNOWN;
    }
    Step step = control.run("systemctl", List.of("show", PROPERTIES, unit), DEADLINE);
    Map<String, String> state = Numbers.table(step.output(), '=');
    if (!step.succeeded() || "not-found".equals(state.get("LoadState"))) {
      return UNKNOWN;
    }
    boolean deliberate =
        "masked".equals(state.get("LoadState"))
            || Stream.of("InactiveEnterTimestampMonotonic", "ConditionTimestampMonotonic")
                .anyMatch(moment -> !state.getOrDefault(moment, "0").equals("0"));
    return switch (state.getOrDefault("ActiveState", "")) {
      case "active", "reloading" -> ACTIVE;
      case "deactivating" -> STOPPED;
      case "inactive" -> deliberate ? STOPPED : NEVER_STARTED;
      case "failed", "activating" -> FAILED;
      default -> UNKNOWN;
    };
  }
}
