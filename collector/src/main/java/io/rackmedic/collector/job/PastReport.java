package io.rackmedic.collector.job;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Event;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.job.JobRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What the history of a job's nodes says.
 *
 * @param unwatched the nodes of which it cannot say that they had no fault
 */
record PastReport(
    List<JobRun> runs, List<Event> events, List<Suspect> suspects, Set<String> unwatched) {
  /** From before a job's start, and from after it, for each node. */
  private static final int MAX_ENTRIES = 1000;

  static PastReport of(List<JobRun> runs, FleetView fleet, HistoryReader history) {
    var report = new PastReport(runs, new ArrayList<>(), new ArrayList<>(), new TreeSet<>());
    Map<String, List<JobRun>> byNode = new TreeMap<>();
    runs.forEach(run ->
        run.nodeNames()
            .forEach(node -> byNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(run)));
    byNode.forEach((name, its) ->
        fleet
            .find(name)
            .ifPresentOrElse(
                node -> report.add(node, its, history), () -> report.unwatched.add(name)));
    report.events.sort(Event.OLDEST_FIRST);
    return report;
  }

  private void add(NodeView node, List<JobRun> its, HistoryReader history) {
    Instant start =
        its.stream().map(JobRun::startedAt).min(Comparator.naturalOrder()).orElseThrow();
    List<HistoryEntry> entries = history.around(node.name(), start, MAX_ENTRIES);
    boolean reachesNow =
        entries.stream().filter(entry -> !entry.at().isBefore(start)).count() < MAX_ENTRIES;
    List<Event> met =
        NodeEvents.of(
                node, entries, reachesNow, its.stream().map(JobRun::id).collect(Collectors.toSet()))
            .stream()
            .filter(event -> its.stream().anyMatch(run -> EventSuspects.met(event, run)))
            .sorted(Event.OLDEST_FIRST)
            .toList();
    events.addAll(met);

    for (Event event : met) {
      its.stream()
          .filter(run -> EventSuspects.met(event, run))
          .findFirst()
          .flatMap(run -> EventSuspects.of(event, run, EventSuspects.endedByUs(met, run)))
          .ifPresent(suspects::add);
    }
    node.findings().stream()
        .filter(finding -> finding.is(FindingKind.JOBS_FAILING))
        .forEach(finding ->
            suspects.add(
                Suspect.of(
                    node.name(),
                    null,
                    Confidence.HINT,
                    "Other jobs fail on it too: " + finding.evidence() + ".")));
    Instant knownUntil =
        !reachesNow ? entries.getLast().at() : node.up() ? Instant.MAX : node.lastReport();
    if (met.stream().anyMatch(event -> event.kind() == Event.Kind.GAP)
        || its.stream()
            .anyMatch(
                run -> knownUntil.isBefore(run.endedAt() == null ? Instant.MAX : run.endedAt()))
        || joinedAfter(its, entries)) {
      unwatched.add(node.name());
    }
  }

  /**
   * A new agent reads the kernel's log from the boot on, so it is enough to join during the job.
   */
  private static boolean joinedAfter(List<JobRun> runs, List<HistoryEntry> entries) {
    return entries.stream()
        .limit(1)
        .anyMatch(first ->
            first.type().equals(HistoryEntry.Type.ENROLLED.word())
                && runs.stream()
                    .anyMatch(run -> run.endedAt() != null && run.endedAt().isBefore(first.at())));
  }
}
