package io.rackmedic.collector.store;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.Fault;
import io.rackmedic.collector.policy.NodeRecord;
import io.rackmedic.collector.policy.Symptoms;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stored node. One from before schema 4 is upgraded as it is read, and not by the
 * migration, because an older leader goes on writing such nodes after a newer standby has migrated
 * the database.
 */
final class NodeDocuments {
  /** Before schema 4 a node was in one incident, and its faults were known by their titles. */
  record OlderBackground(
      Map<String, Instant> onsets,
      Set<String> rejected,
      @Nullable Incident incident,
      @Nullable Incident setAside,
      @Nullable List<Fault> faults) {}

  record Older(@Nullable OlderBackground background) {}

  private NodeDocuments() {}

  static NodeRecord read(String document, Instant lastHeard) throws MalformedException {
    NodeRecord node = Json.read(document, NodeRecord.class);
    OlderBackground older =
        requireNonNullElse(
            Json.read(document, Older.class).background(),
            new OlderBackground(Map.of(), Set.of(), null, null, null));
    return older.faults() != null ? node : node.upgraded(faults(node, older, lastHeard));
  }

  private static List<Fault> faults(NodeRecord node, OlderBackground older, Instant lastHeard) {
    Treatment treatment = node.past().treatment();
    List<Finding> treated = treatment == null ? List.of() : treatment.evidence();
    Stream<Fault> found =
        Finding.worstOfEach(
                Stream.concat(node.findings().stream(), node.judged().findings().stream()).toList())
            .stream()
            .filter(Finding::isOpenFault)
            .map(finding ->
                new Fault(
                    finding.key(),
                    older.onsets().getOrDefault(finding.title(), lastHeard),
                    incidentAbout(Symptoms.of(finding), older).orElse(null),
                    older.rejected().contains(finding.title()),
                    !finding.isAmong(treated)));
    Stream<Fault> silence =
        incidentAbout(Symptoms.SILENCE, older).stream()
            .map(incident -> new Fault(Fault.SILENCE, incident.openedAt(), incident, false, false));
    return Stream.concat(found, silence).toList();
  }

  private static Optional<Incident> incidentAbout(String symptom, OlderBackground older) {
    return Stream.concat(Stream.ofNullable(older.incident()), Stream.ofNullable(older.setAside()))
        .filter(incident -> incident.symptom().equals(symptom))
        .findFirst();
  }
}
