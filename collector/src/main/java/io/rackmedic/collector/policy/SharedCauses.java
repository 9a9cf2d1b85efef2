package io.rackmedic.collector.policy;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A node's part in incidents. Each fault joins one by itself, and leaves it when it ends. */
final class SharedCauses {
  private static final Duration BEFORE_IT_IS_SEEN = Duration.ofMinutes(1);

  private SharedCauses() {}

  /** An incident, if incidents explain all that is left of what the node's treatment is for. */
  static Optional<Incident> covering(Draft node) {
    Chart chart = node.chart;
    if (chart == null || chart.orderedBy != null) {
      return Optional.empty();
    }
    List<Finding> treated =
        node.openFaults()
            .filter(fault -> chart.evidence.stream().anyMatch(each -> Symptoms.areOne(each, fault)))
            .toList();
    return treated.isEmpty() || !treated.stream().allMatch(node.faults::isInIncident)
        ? Optional.empty()
        : node.faults.incidentOf(treated.getFirst().key());
  }

  /** Opens a record for each new fault, and closes that of each fault that has ended. */
  static void followFaults(Draft node) {
    List<Finding> open = node.openFaults().toList();
    if (open.isEmpty() && node.faults.all().isEmpty()) {
      return;
    }
    Faults before = node.faults;
    for (Finding fault : open) {
      if (before.find(fault.key()).isEmpty()) {
        Optional<Incident> inherited =
            open.stream()
                .filter(other -> Symptoms.areOne(other, fault))
                .flatMap(other -> before.incidentOf(other.key()).stream())
                .findFirst();
        node.faults =
            node.faults.with(
                Fault.since(fault.key(), node.now()).withIncident(inherited.orElse(null)));
      }
    }
    Set<Finding.Key> keys = open.stream().map(Finding::key).collect(Collectors.toSet());
    node.faults =
        node.faults.keeping(fault ->
            keys.contains(fault.key()) || (fault.key().equals(Fault.SILENCE) && !node.isUp()));
    afterLeaving(node, before);
  }

  /**
   * The faults that a person leaves behind count from now, so that many alike still make one
   * incident.
   */
  static void handedBack(Draft node) {
    node.faults = node.faults.changing(_ -> true, fault -> fault.withOnset(node.now()));
    if (node.chart != null && node.chart.phase == Phase.PROPOSED) {
      node.chart.since = node.now();
    }
  }

  static void join(Draft node, Incident incident, Set<Finding.Key> keys) {
    boolean wasCovered = covering(node).isPresent();
    if (!node.faults.incidents().contains(incident)) {
      node.note(HistoryEntry.Type.INCIDENT_JOINED, incident.id() + ": " + incident.describe());
    }
    if (keys.contains(Fault.SILENCE)) {
      node.faults = node.faults.with(Fault.since(Fault.SILENCE, node.now()));
    }
    List<Finding> named = node.openFaults().filter(fault -> keys.contains(fault.key())).toList();
    Set<Finding.Key> alike =
        node.openFaults()
            .filter(fault -> named.stream().anyMatch(each -> Symptoms.areOne(each, fault)))
            .map(Finding::key)
            .collect(Collectors.toSet());
    node.faults =
        node.faults.changing(
            key -> keys.contains(key) || alike.contains(key),
            fault -> fault.withIncident(incident));
    Chart chart = node.chart;
    if (!wasCovered && chart != null && covering(node).isPresent()) {
      // It was approved, and held against the node, as the node's own fault.
      chart.approved = null;
      if (chart.phase == Phase.DRAINING) {
        Scores.offend(node, chart.evidence, -1);
      }
    }
  }

  static void leave(Draft node, Set<Finding.Key> keys) {
    Faults before = node.faults;
    node.faults =
        before
            .changing(keys::contains, fault -> fault.withIncident(null))
            .keeping(fault -> fault.incident() != null || !fault.key().equals(Fault.SILENCE));
    afterLeaving(node, before);
  }

  private static void afterLeaving(Draft node, Faults before) {
    List<Incident> still = node.faults.incidents();
    before.incidents().stream()
        .filter(incident -> !still.contains(incident))
        .forEach(incident ->
            node.note(HistoryEntry.Type.INCIDENT_OVER, incident.id() + ": " + incident.describe()));
    for (Fault was : before.all()) {
      Incident incident = was.incident();
      String port = was.key().device();
      if (incident != null
          && incident.symptom().equals(Symptoms.PORT_TROUBLE)
          && node.faults.all().stream()
              .noneMatch(fault ->
                  fault.key().device().equals(port) && incident.equals(fault.incident()))) {
        clearPort(node, port, incident);
      }
    }
  }

  /** Flaps and failed tests during a shared outage say nothing about the port's own cable. */
  private static void clearPort(Draft node, String port, Incident incident) {
    Scores.forgetFlaps(node, port::equals);
    Instant began = incident.openedAt().minus(BEFORE_IT_IS_SEEN);
    Bookkeeping.judge(
        node,
        node.judged.without(finding ->
            finding.is(FindingKind.LINK_TEST_FAILED)
                && finding.device().equals(port)
                && node.faults
                    .find(finding.key())
                    .filter(fault -> fault.onset().isAfter(began))
                    .isPresent()));
    Chart chart = node.chart;
    if (chart != null
        && chart.orderedBy == null
        && chart.evidence.stream().allMatch(fault -> fault.device().equals(port))) {
      chart.unproven = false;
    }
  }
}
