package io.rackmedic.benchmarks.trace;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What a run has come to, judged by the true faults and by what the scheduler was told. */
final class TraceTally {
  /** A drain this soon after a fault has ended is still for that fault. */
  private static final Duration SOUND_AFTER = Duration.ofMinutes(30);

  final List<PlayedFault> faults = new ArrayList<>();
  final List<String> soundNodesDrained = new ArrayList<>();
  final Set<Long> daysAtLimit = new TreeSet<>();
  final Set<String> incidents = new HashSet<>();

  /** Of the nodes that should be back at the end, those that are not. */
  final List<String> neverReturned = new ArrayList<>();

  int partnersBorrowed;
  int repeatOffenders;
  int pages;

  /** The most nodes that at one time counted towards the limit or waited at it. */
  int greatestDemand;

  long internalErrors;
  Duration length;

  /** Summed over the nodes. */
  Duration waitedAtLimit = Duration.ZERO;

  private final Map<String, Seen> seen = new HashMap<>();
  private final Set<String> waitingAtLimit = new HashSet<>();
  private final Set<String> demanding = new HashSet<>();
  private int waitedAtLastLook;
  private Duration lastLookAt;

  /** One node at the last look. */
  private static final class Seen {
    boolean drained;
    String page;
    PlayedFault latest;
    Duration faultyAt;
  }

  void noted(HistoryEntry entry) {
    if (entry.type().equals(HistoryEntry.Type.FINDING_RAISED.word())
        && entry.finding().is(FindingKind.REPEAT_OFFENDER)
        && entry.finding().device().equals("node")) {
      repeatOffenders++;
    }
  }

  void observe(TraceNode node, NodeView view, Duration now) {
    Seen before = seen.computeIfAbsent(node.name, _ -> new Seen());
    Remediation care = view.careOrNone();
    for (PlayedFault fault : node.faults) {
      fault.observe(view, node.takesJobs(), now);
      before.latest = fault;
      before.faultyAt = now;
    }
    boolean drained =
        node.inScheduler.reason != null && node.inScheduler.reason.startsWith(Scheduler.PREFIX);
    if (drained && !before.drained) {
      if (care.treatment() == null && care.testedFor() != null) {
        partnersBorrowed++;
      } else if (before.faultyAt == null || now.minus(before.faultyAt).compareTo(SOUND_AFTER) > 0) {
        soundNodesDrained.add(
            node.name + " on day " + now.toDays() + ", " + node.inScheduler.reason);
      }
    }
    before.drained = drained;
    if (care.page() != null && !care.page().equals(before.page)) {
      pages++;
      Optional.ofNullable(before.latest).ifPresent(fault -> fault.pages++);
    }
    before.page = care.page();
    care.incidents().forEach(incident -> incidents.add(incident.id()));
    if (care.waitsFor() != null
        && care.waitsFor().guard().equals(Guard.OUT_OF_SERVICE_LIMIT.word())) {
      waitingAtLimit.add(node.name);
    } else {
      waitingAtLimit.remove(node.name);
    }
    if (waitingAtLimit.contains(node.name) || (care.isOutOfService() && !care.isAcknowledged())) {
      demanding.add(node.name);
    } else {
      demanding.remove(node.name);
    }
  }

  void observeFleet(Duration now) {
    if (waitedAtLastLook > 0) {
      waitedAtLimit = waitedAtLimit.plus(now.minus(lastLookAt).multipliedBy(waitedAtLastLook));
      for (long day = lastLookAt.toDays(); day <= now.toDays(); day++) {
        daysAtLimit.add(day);
      }
    }
    waitedAtLastLook = waitingAtLimit.size();
    greatestDemand = Math.max(greatestDemand, demanding.size());
    lastLookAt = now;
  }

  void end(FleetView fleet, Duration now) {
    length = now;
    internalErrors = fleet.internalErrors();
    fleet.all().stream()
        .map(FleetView.Entry::view)
        .filter(view -> view.careOrNone().isOutOfService() || !view.faults().isEmpty())
        .forEach(view ->
            neverReturned.add(
                view.name() + " " + view.faults().stream().map(Finding::title).toList()));
  }

  List<PlayedFault> named() {
    return faults.stream().filter(fault -> fault.row.namesACause()).toList();
  }
}
