package io.rackmedic.collector.policy.fault;

import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A node's part in incidents. Each fault joins one by itself, and leaves it when it ends. */
public final class IncidentMembership {
  /** A shared outage begins about this long before its incident is opened. */
  private static final Duration BEFORE_IT_IS_SEEN = Duration.ofMinutes(1);

  private IncidentMembership() {}

  public static void join(Transaction tx, Incident incident, Set<Finding.Key> keys) {
    NodeState node = tx.node();
    if (!node.faults().incidents().contains(incident)) {
      tx.note(HistoryEntry.Type.INCIDENT_JOINED, incident.id() + ": " + incident.describe());
    }
    List<Finding> named = node.openFaults(fault -> keys.contains(fault.key()));
    var joining = new HashSet<>(keys);
    node.openFaults(fault -> Symptoms.isAmong(fault, named))
        .forEach(fault -> joining.add(fault.key()));
    var silence = new Fault(Fault.SILENCE, tx.now(), null, false, false);
    Faults faults = keys.contains(Fault.SILENCE) ? node.faults().with(silence) : node.faults();
    tx.set(faults.changing(joining::contains, fault -> fault.withIncident(incident)));
    if (node.coveringIncident().isEmpty() && tx.node().coveringIncident().isPresent()) {
      // It was approved, and counted against the node, as the node's own fault.
      tx.set(tx.treatment().mandate().approving(null));
      if (node.isIn(Phase.Draining.class)) {
        Scoring.countOffence(tx, tx.treatment().evidence(), -1);
      }
    }
  }

  public static void leave(Transaction tx, Set<Finding.Key> keys) {
    Faults left = tx.node().faults().changing(keys::contains, fault -> fault.withIncident(null));
    setFaults(
        tx, left.keeping(fault -> fault.incident() != null || !fault.key().equals(Fault.SILENCE)));
  }

  /** Notes each incident that the node leaves by this change. */
  static void setFaults(Transaction tx, Faults faults) {
    Faults before = tx.node().faults();
    tx.set(faults);
    for (Incident incident : before.incidents()) {
      if (!faults.incidents().contains(incident)) {
        tx.note(HistoryEntry.Type.INCIDENT_OVER, incident.id() + ": " + incident.describe());
      }
    }
    for (Fault was : before.all()) {
      Incident incident = was.incident();
      String port = was.key().device();
      if (incident != null
          && incident.symptom().equals(Symptoms.PORT_TROUBLE)
          && tx.node().faults().all().stream()
              .noneMatch(fault ->
                  fault.key().device().equals(port) && incident.equals(fault.incident()))) {
        clearPort(tx, port, incident.openedAt().minus(BEFORE_IT_IS_SEEN));
      }
    }
  }

  /** Flaps and failed tests during a shared outage say nothing about the port's own cable. */
  private static void clearPort(Transaction tx, String port, Instant outageBegan) {
    Scoring.forgetFlaps(tx, port::equals);
    NodeState node = tx.node();
    var failedTest = new Finding.Key(FindingKind.LINK_TEST_FAILED.word(), port, null);
    if (node.faults()
        .find(failedTest)
        .filter(fault -> fault.onset().isAfter(outageBegan))
        .isPresent()) {
      Findings.setOwn(tx, node.own().without(finding -> finding.key().equals(failedTest)));
    }
    TreatmentState treatment = tx.node().treatment();
    if (treatment != null
        && !treatment.isOrdered()
        && treatment.evidence().stream().allMatch(fault -> fault.device().equals(port))) {
      tx.set(treatment.plan().withUnproven(false));
    }
  }
}
