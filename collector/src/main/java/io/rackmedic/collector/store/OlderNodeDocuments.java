package io.rackmedic.collector.store;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.CollectorFindings;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.collector.policy.treatment.Log;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills in what the documents of earlier releases lack. That is done as they are read, and not by a
 * migration, because an older leader goes on writing them after a newer standby has migrated the
 * database.
 */
final class OlderNodeDocuments {
  /** The words in which releases before schema 5 logged a step, and which can no longer change. */
  private static final Pattern STEP_THAT_RAN =
      Pattern.compile("([a-z-]+)(?: [\\w:./-]+)*? ran(?::|$)");

  /** Likewise, how the evidence of an alert's finding began. */
  private static final Pattern ALERT_THAT_FIRES = Pattern.compile("the alert (.+?) fires");

  /** Before schema 4 a node was in one incident, and its faults were known by their titles. */
  record OlderBackground(
      Map<String, Instant> onsets,
      Set<String> rejected,
      @Nullable Incident incident,
      @Nullable Incident setAside) {}

  record Older(@Nullable OlderBackground background) {}

  private OlderNodeDocuments() {}

  /** Without its alert's name, a finding would no longer count as part of its incident. */
  static Finding withAlertName(Finding finding) {
    if (!OutsideAlert.isFrom(finding) || finding.alert() != null) {
      return finding;
    }
    Matcher named = ALERT_THAT_FIRES.matcher(finding.evidence());
    return named.lookingAt() ? finding.fromAlert(named.group(1)) : finding;
  }

  static List<ActionType> repairsRun(List<Log.Entry> entries) {
    return entries.stream()
        .map(entry -> STEP_THAT_RAN.matcher(entry.text()))
        .filter(line -> line.lookingAt() && !line.group().contains(" was "))
        .flatMap(line -> Word.find(ActionType.class, line.group(1)).stream())
        .distinct()
        .toList();
  }

  /**
   * A node from before faults had a state of their own. The approval of a drain that has not begun
   * is dropped: it may have been given under {@code observe}, and have seemed to be ignored.
   */
  static NodeState upgrade(NodeState node, String json) throws MalformedException {
    OlderBackground older =
        requireNonNullElse(
            Json.read(json, Older.class).background(),
            new OlderBackground(Map.of(), Set.of(), null, null));
    NodeState.Reported reported = node.reported();
    CollectorFindings own = node.own();
    TreatmentState treatment = node.treatment();
    return node.with(faults(node, older))
        .with(
            new NodeState.Reported(
                withStatuses(reported.findings(), reported.blindSpots()),
                reported.blindSpots(),
                reported.limitations()))
        .with(
            new CollectorFindings(
                withStatuses(own.findings(), own.blindSpots()),
                own.blindSpots(),
                own.tests(),
                own.accepted(),
                own.alerts()))
        .withTreatment(
            treatment != null && treatment.phase() instanceof Phase.Proposed
                ? treatment.with(treatment.mandate().approving(null))
                : treatment);
  }

  /**
   * A slow link started no ladder in the releases that kept no trends, so the upgrade must not
   * drain for it unasked.
   */
  static NodeState withSlowLinksAsking(NodeState node) {
    List<Finding.Key> slow =
        node.own().tests().stream()
            .filter(test -> test.is(TestKind.LINK) && test.trend() == null)
            .flatMap(test -> test.failure().stream())
            .filter(fault -> fault.severity() == Severity.DEGRADED)
            .map(Finding::key)
            .toList();
    return slow.isEmpty()
        ? node
        : node.with(node.faults().changing(slow::contains, Fault::predatingItsLadder));
  }

  /** What a blind spot hides is unconfirmed. */
  private static List<Finding> withStatuses(List<Finding> findings, List<BlindSpot> blindSpots) {
    return FindingChanges.between(findings, findings, blindSpots).open();
  }

  private static Faults faults(NodeState node, OlderBackground older) {
    List<Finding> treated = node.treatment() == null ? List.of() : node.treatment().evidence();
    Stream<Fault> found =
        Finding.worstOfEach(node.allFindings().toList()).stream()
            .filter(Finding::isOpenFault)
            .map(finding ->
                new Fault(
                    finding.key(),
                    older.onsets().getOrDefault(finding.title(), node.lastHeard()),
                    incidentAbout(Symptoms.of(finding), older).orElse(null),
                    older.rejected().contains(finding.title()),
                    !finding.isAmong(treated)));
    Stream<Fault> silence =
        incidentAbout(Symptoms.SILENCE, older).stream()
            .map(incident -> new Fault(Fault.SILENCE, incident.openedAt(), incident, false, false));
    return new Faults(Stream.concat(found, silence).toList());
  }

  private static Optional<Incident> incidentAbout(String symptom, OlderBackground older) {
    return Stream.concat(Stream.ofNullable(older.incident()), Stream.ofNullable(older.setAside()))
        .filter(incident -> incident.symptom().equals(symptom))
        .findFirst();
  }
}
