package io.rackmedic.agent.diagnosis;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The site's say in the diagnosis.
 *
 * @param grace how long after a boot or a repair a link may be in training
 * @param debounce how long the agent must see a condition that can be a passing state
 */
public record Rules(Duration grace, Duration debounce, List<Ignore> ignore) {
  public static final Rules DEFAULT =
      new Rules(Duration.ofMinutes(5), Duration.ofSeconds(3), List.of());

  public Rules withGrace(Duration other) {
    return new Rules(other, debounce, ignore);
  }

  /** Findings that are shown as {@code info} only. What is null matches anything. */
  public record Ignore(@Nullable FindingKind kind, @Nullable String device) {
    boolean matches(Finding finding) {
      return (kind == null || finding.is(kind))
          && (device == null || device.equals(finding.device()));
    }
  }
}
