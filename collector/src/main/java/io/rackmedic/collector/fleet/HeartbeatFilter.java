package io.rackmedic.collector.fleet;

import io.rackmedic.collector.recording.NodeClocks;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.recording.SteadyNodes;
import io.rackmedic.core.api.Remediation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;

/** Tells which heartbeats a replay can do without, and when a node's heartbeats have stopped. */
final class HeartbeatFilter {
  /** After a start or a stall, incidents go by exactly when each faulty node was heard again. */
  private static final Duration RECONNECTING = Duration.ofMinutes(1);

  private final SteadyNodes steady;

  /** Of the steady nodes, with the longest ago first. */
  private final SequencedMap<String, Instant> lastHeard = new LinkedHashMap<>();

  HeartbeatFilter(Duration heartbeat) {
    this.steady = new SteadyNodes(heartbeat);
  }

  /** Takes note of a heartbeat's step, and returns whether it can be left out. */
  boolean passesOver(PolicyStep step, Instant watchedSince) {
    NodeClocks heard = NodeSnapshots.clocksOf(step.after());
    Remediation care = step.view().careOrNone();
    boolean isWell = step.view().up() && care.faults().isEmpty() && care.incidents().isEmpty();
    boolean isRoutine =
        steady.isAsExpected(heard)
            && !step.crossedBootTime()
            && (isWell || step.before().lastHeard().isAfter(watchedSince.plus(RECONNECTING)))
            && !step.changedAnything();
    if (isRoutine) {
      lastHeard.putLast(step.node(), heard.lastHeard());
    }
    return isRoutine;
  }

  /** A sign of life has been recorded. */
  void recorded(NodeClocks heard) {
    steady.add(heard);
    lastHeard.putLast(heard.node(), heard.lastHeard());
  }

  void remove(String node) {
    steady.remove(node);
    lastHeard.remove(node);
  }

  Set<String> steadyNodes() {
    return Set.copyOf(lastHeard.keySet());
  }

  /** Removes and returns the steady nodes that have fallen quiet; after a jump in time, all. */
  List<String> takeQuiet(Instant now, boolean timeHasJumped) {
    var quiet = new ArrayList<String>();
    Instant limit = steady.quietBefore(now);
    while (!lastHeard.isEmpty()
        && (timeHasJumped || lastHeard.firstEntry().getValue().isBefore(limit))) {
      quiet.add(lastHeard.firstEntry().getKey());
      remove(quiet.getLast());
    }
    return quiet;
  }
}
