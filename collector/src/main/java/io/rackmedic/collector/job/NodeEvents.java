package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.api.FaultHeadline;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.job.JobReport.Event;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a stretch of one node's history into events with a beginning and an end. */
final class NodeEvents {
  private final NodeView node;
  private final Set<String> jobs;
  private final List<Event> events = new ArrayList<>();
  private final Map<Object, Event> open = new LinkedHashMap<>();
  private final Set<Object> mentioned = new HashSet<>();

  private NodeEvents(NodeView node, Set<String> jobs) {
    this.node = node;
    this.jobs = jobs;
  }

  /**
   * A fault that ends in the stretch, or is open now, and never begins in it, is from before it.
   *
   * @param reachesNow whether the stretch has the node's latest entries
   * @param jobs the ids of those whose requeue is told of
   */
  static List<Event> of(
      NodeView node, List<HistoryEntry> oldestFirst, boolean reachesNow, Set<String> jobs) {
    var reader = new NodeEvents(node, jobs);
    oldestFirst.forEach(reader::take);
    reader.events.addAll(reader.open.values());
    if (reachesNow) {
      node.faults().stream()
          .filter(fault -> !reader.mentioned.contains(fault.key()))
          .forEach(fault -> reader.events.add(reader.of(fault, null, null)));
    }
    return reader.events;
  }

  private void take(HistoryEntry entry) {
    HistoryEntry.Type type = Word.find(HistoryEntry.Type.class, entry.type()).orElse(null);
    switch (type) {
      case FINDING_RAISED -> raised(requireNonNull(entry.finding()), entry.at());
      case FINDING_CLEARED -> cleared(requireNonNull(entry.finding()), entry.at());
      case INCIDENT_JOINED ->
          open.putIfAbsent(
              incidentOf(entry),
              new Event(
                  node.name(),
                  Event.Kind.INCIDENT,
                  Severity.DEGRADED,
                  "Incident " + entry.summary(),
                  entry.at(),
                  null,
                  null));
      case INCIDENT_OVER -> close(incidentOf(entry), entry.at());
      case FLAPPED -> moment(entry, Event.Kind.FLAP, Severity.DEGRADED);
      case REBOOTED -> moment(entry, Event.Kind.REBOOT, Severity.FAILED);
      case EVENTS_LOST -> moment(entry, Event.Kind.GAP, Severity.INFO);
      case TREATMENT -> {
        if (entry.jobs().stream().anyMatch(jobs::contains)) {
          moment(entry, Event.Kind.ACTION, Severity.INFO);
        }
      }
      case null, default -> {}
    }
  }

  /** The summary of both entries begins with the id. */
  private static String incidentOf(HistoryEntry entry) {
    return entry.summary().split(":", 2)[0];
  }

  /** It is raised again whenever its severity or its status changes. */
  private void raised(Finding finding, Instant at) {
    Event before = open.get(finding.key());
    mentioned.add(finding.key());
    if (before != null && before.severity() == finding.shownSeverity()) {
      return;
    }
    close(finding.key(), at);
    if (finding.isOpenFault()) {
      open.put(finding.key(), of(finding, at, null));
    } else if (finding.code() != null && finding.severity() == Severity.INFO) {
      // An Xid that is no fault of the node often says what the job did.
      events.add(of(finding, at, at));
    }
  }

  private void cleared(Finding finding, Instant at) {
    if (mentioned.add(finding.key()) && finding.isOpenFault()) {
      events.add(of(finding, null, at));
    }
    close(finding.key(), at);
  }

  private void close(Object key, Instant at) {
    Event event = open.remove(key);
    if (event != null) {
      events.add(
          new Event(
              event.node(),
              event.kind(),
              event.severity(),
              event.text(),
              event.from(),
              at,
              event.finding()));
    }
  }

  private Event of(Finding finding, @Nullable Instant from, @Nullable Instant until) {
    return new Event(
        node.name(),
        Event.Kind.FINDING,
        finding.shownSeverity(),
        FaultHeadline.of(finding, node.gpus()),
        from,
        until,
        finding);
  }

  private void moment(HistoryEntry entry, Event.Kind kind, Severity severity) {
    String text = Character.toUpperCase(entry.summary().charAt(0)) + entry.summary().substring(1);
    events.add(new Event(node.name(), kind, severity, text, entry.at(), entry.at(), null));
  }
}
