package io.rackmedic.agent.diagnosis;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The site's settings for the diagnosis.
 *
 * @param grace how long after a boot or a repair a link may be in training
 * @param debounce how long the agent must see a condition that can be a passing state
 * @param mounts null in a capture from before there were such settings
 */
public record DiagnosisRules(
    Duration grace,
    Duration debounce,
    List<Ignore> ignore,
    Map<Threshold, Integer> thresholds,
    LogSettings log,
    @Nullable MountSettings mounts) {
  public static final DiagnosisRules DEFAULT =
      new DiagnosisRules(
          Duration.ofMinutes(5), Duration.ofSeconds(3), List.of(), Map.of(), LogSettings.DEFAULT);

  public DiagnosisRules(
      Duration grace,
      Duration debounce,
      List<Ignore> ignore,
      Map<Threshold, Integer> thresholds,
      LogSettings log) {
    this(grace, debounce, ignore, thresholds, log, MountSettings.DEFAULT);
  }

  public MountSettings mountsOrDefault() {
    return requireNonNullElse(mounts, MountSettings.DEFAULT);
  }

  public DiagnosisRules withGrace(Duration other) {
    return new DiagnosisRules(other, debounce, ignore, thresholds, log, mounts);
  }

  /** Findings that are shown as {@code info} only. What is null matches anything. */
  public record Ignore(@Nullable FindingKind kind, @Nullable String device) {
    boolean matches(Finding finding) {
      return (kind == null || finding.is(kind))
          && (device == null || device.equals(finding.device()));
    }
  }
}
