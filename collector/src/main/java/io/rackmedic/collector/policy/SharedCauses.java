package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A node's part in an incident. */
public final class SharedCauses {
  /** A port that is down and one that flaps may well have the same cause. */
  public static final String PORT_TROUBLE = "ports down or flapping";

  private static final Duration BEFORE_IT_IS_SEEN = Duration.ofMinutes(1);

  private SharedCauses() {}

  /** Faults with the same symptom count as alike. */
  public static String symptomOf(Finding fault) {
    return fault.is(FindingKind.PORT_DOWN) || fault.is(FindingKind.PORT_FLAPPING)
        ? PORT_TROUBLE
        : OutsideAlert.behind(fault)
                .filter(_ -> fault.is(FindingKind.OUTSIDE_ALERT))
                .map("the alert "::concat)
                .orElse(fault.kind())
            + (fault.code() == null ? "" : " " + fault.code());
  }

  /** The incident, if it explains all that the node's treatment is for. */
  static Optional<Incident> covering(Draft node) {
    Chart chart = node.chart;
    return Optional.ofNullable(node.incident)
        .filter(incident ->
            chart != null
                && chart.orderedBy == null
                && chart.evidence.stream().allMatch(fault -> explains(incident, fault)));
  }

  /** A driver that hangs on many nodes is also the likely cause of their GPUs' other faults. */
  private static boolean explains(Incident incident, Finding fault) {
    return symptomOf(fault).equals(incident.symptom())
        || (isOfHangs(incident) && fault.kind().startsWith("gpu-"));
  }

  static boolean isOfHangs(@Nullable Incident incident) {
    return incident != null && incident.symptom().equals(FindingKind.DRIVER_HUNG.word());
  }

  /**
   * The faults that a person leaves behind count from now, so that many alike still make one
   * incident.
   */
  static void handedBack(Draft node) {
    node.onsets =
        node.onsets.keySet().stream()
            .collect(Collectors.toUnmodifiableMap(title -> title, _ -> node.now()));
    if (node.chart != null && node.chart.phase == Phase.PROPOSED) {
      node.chart.since = node.now();
    }
  }

  static void join(Draft node, Incident incident) {
    boolean isNew = node.incident == null;
    node.incident = incident;
    node.note(HistoryEntry.Type.INCIDENT_JOINED, incident.id() + ": " + incident.describe());
    Chart chart = node.chart;
    if (isNew && chart != null && covering(node).isPresent()) {
      // It was approved, and held against the node, as the node's own fault.
      chart.approved = null;
      if (chart.phase == Phase.DRAINING) {
        Scores.offend(node, chart.evidence, -1);
      }
    }
  }

  static void leave(Draft node) {
    Incident incident = requireNonNull(node.incident);
    node.incident = null;
    node.note(HistoryEntry.Type.INCIDENT_OVER, incident.id() + ": " + incident.describe());
    if (incident.symptom().equals(PORT_TROUBLE)) {
      Scores.forgetFlaps(node, _ -> true);
      // A test that ran into the outage says nothing about the cable.
      Bookkeeping.judge(
          node,
          node.judged.without(finding ->
              finding.is(FindingKind.LINK_TEST_FAILED)
                  && node.onsets
                      .getOrDefault(finding.title(), Instant.EPOCH)
                      .isAfter(incident.openedAt().minus(BEFORE_IT_IS_SEEN))));
    }
  }
}
