package io.rackmedic.collector.policy.fault;

import io.rackmedic.collector.policy.node.CollectorFindings;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces a node's findings, writes each change to the history once, and keeps a record for each
 * open fault.
 */
public final class Findings {
  private static final int MAX_JOBS = 128;

  private Findings() {}

  /** Replaces what the agent has found, as of that moment. */
  public static void setReported(
      Transaction tx, Stream<Finding> seen, List<BlindSpot> hiding, Instant at) {
    NodeState.Reported before = tx.node().reported();
    FindingChanges changes = FindingChanges.between(before.findings(), seen.toList(), hiding);
    tx.set(new NodeState.Reported(changes.open(), before.blindSpots(), before.limitations()));
    record(tx, changes, at);
  }

  /** Replaces what the collector itself has found. */
  public static void setOwn(Transaction tx, CollectorFindings next) {
    List<Finding> before = tx.node().own().findings();
    tx.set(next);
    record(tx, FindingChanges.between(before, next.findings(), List.of()), tx.now());
  }

  /** Replaces what one of the collector's own checks has found. */
  static void setOwn(Transaction tx, String check, List<Finding> found) {
    setOwn(tx, tx.node().own().replacing(Set.of(check), found, List.of()));
  }

  private static void record(Transaction tx, FindingChanges changes, Instant at) {
    NodeState node = tx.node();
    for (Finding finding : changes.cleared()) {
      tx.remember(tx.entry(at, HistoryEntry.Type.FINDING_CLEARED, finding.title()).about(finding));
    }
    for (Finding finding : changes.raised()) {
      // A change of severity is new evidence, so a rejection ends with it.
      tx.set(tx.node().faults().declining(finding.key()::equals, false));
      // The scheduler's word is of now, and says nothing of a replayed event's time.
      boolean hitsJobs = at.equals(tx.now()) && (finding.isOpenFault() || finding.code() != null);
      var jobs = node.scheduler().status().stream().flatMap(status -> status.jobs().stream());
      List<String> hit = hitsJobs ? jobs.map(Job::id).limit(MAX_JOBS).toList() : List.of();
      String severity =
          finding.status().isOpen()
              ? finding.severity().word()
              : "info, " + finding.status().word();
      String summary = finding.title() + " (" + severity + "): " + finding.evidence();
      tx.remember(
          tx.entry(at, HistoryEntry.Type.FINDING_RAISED, summary).about(finding).during(hit));
    }
    followFaults(tx);
  }

  /** A new fault is part of an incident at once if the same trouble of its device already is. */
  private static void followFaults(Transaction tx) {
    NodeState node = tx.node();
    List<Finding> open = node.openFaults().toList();
    Faults faults = node.faults();
    if (open.isEmpty() && faults.all().isEmpty()) {
      return;
    }
    for (Finding fault : open) {
      if (faults.find(fault.key()).isEmpty()) {
        Stream<Finding> alike =
            open.stream().filter(other -> Symptoms.isAmong(fault, List.of(other)));
        var incident =
            alike.flatMap(other -> node.faults().incidentOf(other.key()).stream()).findFirst();

        faults = faults.with(new Fault(fault.key(), tx.now(), incident.orElse(null), false, false));
      }
    }
    // Also those that an older collector has stored, for which their kinds meant nothing.
    List<Finding.Key> atFirstLook =
        open.stream()
            .filter(node.hardware().baseline()::mayPredateItsCheck)
            .map(Finding::key)
            .toList();
    faults = faults.changing(atFirstLook::contains, Fault::predatingItsLadder);
    Set<Finding.Key> keys = open.stream().map(Finding::key).collect(Collectors.toSet());
    Predicate<Finding.Key> silent = key -> key.equals(Fault.SILENCE) && !node.isUp();
    faults = faults.keeping(fault -> keys.contains(fault.key()) || silent.test(fault.key()));
    IncidentMembership.setFaults(tx, faults);
  }
}
