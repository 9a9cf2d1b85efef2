package io.rackmedic.collector.replay;

import io.rackmedic.collector.fleet.FleetEngine;
import io.rackmedic.collector.fleet.PolicyStep;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.recording.SteadyNodes;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.SchedulerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs some of the ticks and heartbeats that changed nothing when they were recorded, since under
 * other settings a wait may end in one of them. Running all of a month's would take hours, so a
 * node is looked at less often the longer nothing has happened to it.
 */
final class AssumedTicks {
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(5);

  /**
   * Well below the half hour after which a treatment that has not been excused again is overdue.
   */
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /**
   * Divided by the number of nodes, it is how long the pauses stay the shortest. A small fleet can
   * afford that.
   */
  private static final Duration WATCHED_CLOSELY = Duration.ofMinutes(90);

  /** So a wait of any length is seen to end at most a tenth late. */
  private static final int PAUSES_IN_A_WAIT = 10;

  private static final int WINDOWS_TO_OPEN_AN_INCIDENT = 3;
  private static final Duration CENSUS_PAUSE_FOR_EACH_NODE = Duration.ofSeconds(5);

  /** When a node, or the fleet's incidents, are looked at next. */
  private record Due(Instant at, String node) {}

  private final ReplayedFleet fleet;
  private final FleetEngine engine;
  private final SteadyNodes steady;
  private final Duration window;
  private final NavigableSet<Due> queue =
      new TreeSet<>(Comparator.comparing(Due::at).thenComparing(Due::node));
  private final Map<String, Due> dues = new HashMap<>();
  private final Map<String, Instant> newsAt = new HashMap<>();
  private final Map<String, Instant> steppedAt = new HashMap<>();
  private Instant conditionsChangedAt = Instant.EPOCH;
  private Instant censusDueAt = Instant.EPOCH;
  private Instant latest = Instant.EPOCH;

  /** The window is that of incidents. */
  AssumedTicks(ReplayedFleet fleet, FleetEngine engine, SteadyNodes steady, Duration window) {
    this.fleet = fleet;
    this.engine = engine;
    this.steady = steady;
    this.window = window;
  }

  void restart(Instant now) {
    conditionsChangedAt = now;
    censusDueAt = now;
    latest = now;
    engine.all().forEach(node -> wake(node.name(), now));
  }

  /** After a clock was set back, all that is due lies too far ahead. */
  void timeMayHaveJumped(Instant now) {
    if (now.isBefore(latest)) {
      restart(now);
    }
  }

  void conditionsChanged(Instant now) {
    conditionsChangedAt = now;
  }

  void stepped(PolicyStep step, Instant now) {
    steppedAt.put(step.node(), now);
    if (step.viewBefore() == null || isNews(step.viewBefore(), step.view())) {
      wake(step.node(), now);
    } else if (!dues.containsKey(step.node())) {
      schedule(step.node(), now);
    }
  }

  private static boolean isNews(NodeView before, NodeView after) {
    return before.up() != after.up()
        || !before.findings().equals(after.findings())
        || !Objects.equals(before.repair(), after.repair())
        || !before.holds().equals(after.holds())
        || !Objects.equals(before.careOrNone().treatment(), after.careOrNone().treatment());
  }

  /** Something has happened to the node, so that waits may have begun. */
  void wake(String node, Instant now) {
    steppedAt.put(node, now);
    newsAt.put(node, now);
    schedule(node, now);
    newsAt.put(HistoryEntry.FLEET, now);
    Due incidents = dues.get(HistoryEntry.FLEET);
    if (incidents == null || incidents.at().isAfter(now.plus(window.dividedBy(4)))) {
      scheduleIncidents(now);
    }
  }

  /** Runs what is due among ticks that end at that moment. */
  void run(RecordedInput.IdleTicks ticks, Instant last) {
    while (!queue.isEmpty() && !queue.first().at().isAfter(last)) {
      Instant now = firstTickFrom(queue.first().at(), ticks, last);
      fleet.moveTo(now);
      List<Due> due =
          queue.stream()
              .takeWhile(each -> !each.at().isAfter(now))
              .sorted(Comparator.comparing(Due::node))
              .toList();
      due.forEach(each -> look(each.node(), now));
      engine.advanceTests();
    }
    if (ticks.census() && !censusDueAt.isAfter(last)) {
      fleet.moveTo(last);
      // What is new must be there two rounds running.
      engine.takeCensus();
      engine.takeCensus();
      censusDueAt = last.plus(CENSUS_PAUSE_FOR_EACH_NODE.multipliedBy(engine.all().size()));
    }
    engine.ticked(last);
    latest = last;
  }

  /** The ticks are taken to be evenly spaced. */
  private static Instant firstTickFrom(Instant due, RecordedInput.IdleTicks ticks, Instant last) {
    if (!due.isAfter(ticks.first())) {
      return ticks.first();
    }
    long period =
        Math.max(
            1, Duration.between(ticks.first(), last).toMillis() / Math.max(1, ticks.count() - 1));
    long periods = Math.ceilDiv(Duration.between(ticks.first(), due).toMillis(), period);
    Instant tick = ticks.first().plusMillis(periods * period);
    return tick.isAfter(last) || tick.isBefore(due) ? last : tick;
  }

  private void look(String name, Instant now) {
    if (name.equals(HistoryEntry.FLEET)) {
      engine.reviewIncidents();
      scheduleIncidents(now);
      return;
    }
    Optional<NodeState> node = engine.find(name).filter(_ -> fleet.isFollowed(name));
    if (node.filter(NodeState::awaitsTime).isPresent()) {
      engine.apply(name, new Input.Tick());
    } else if (node.isPresent() && steady.contains(name)) {
      standInForHeartbeat(name, now);
    }
    schedule(name, now);
  }

  /**
   * Such a node took steps only on its heartbeats. One has surely come since this earlier moment,
   * so a step at that moment decides nothing before the collector could have.
   */
  private void standInForHeartbeat(String name, Instant now) {
    Instant moment = steady.quietBefore(now);
    Instant lastStepAt = steppedAt.getOrDefault(name, now);
    if (moment.isAfter(lastStepAt) && moment.isAfter(conditionsChangedAt)) {
      fleet.setStepTime(moment);
      engine.apply(name, new Input.Tick());
      fleet.setStepTime(now);
    }
  }

  private void schedule(String node, Instant now) {
    Duration age = Duration.between(newsAt.getOrDefault(node, now), now);
    Duration closely = WATCHED_CLOSELY.dividedBy(Math.max(1, engine.all().size()));
    setDue(node, mayBeWaiting(node) ? now.plus(pause(age.minus(closely), SHORTEST_PAUSE)) : null);
  }

  private void scheduleIncidents(Instant now) {
    Duration age = Duration.between(newsAt.getOrDefault(HistoryEntry.FLEET, now), now);
    boolean mayChange =
        age.compareTo(window.multipliedBy(WINDOWS_TO_OPEN_AN_INCIDENT)) < 0
            || engine.hasOpenIncident();
    setDue(HistoryEntry.FLEET, mayChange ? now.plus(pause(age, window.dividedBy(4))) : null);
  }

  private static Duration pause(Duration age, Duration shortest) {
    return Duration.ofMillis(
        Math.min(
            LONGEST_PAUSE.toMillis(),
            Math.max(shortest.toMillis(), age.toMillis() / PAUSES_IN_A_WAIT)));
  }

  private boolean mayBeWaiting(String name) {
    return fleet.isFollowed(name)
        && (engine.find(name).filter(NodeState::awaitsTime).isPresent()
            || engine
                .view(name)
                .filter(node ->
                    node.up() && (!node.careOrNone().faults().isEmpty() || offersTooFewGpus(node)))
                .isPresent());
  }

  private static boolean offersTooFewGpus(NodeView node) {
    SchedulerStatus status = node.careOrNone().scheduler();
    return status != null
        && status.gpusOffered() != null
        && status.gpusOffered() < node.gpus().size();
  }

  private void setDue(String node, @Nullable Instant at) {
    Due earlier = dues.remove(node);
    if (earlier != null) {
      queue.remove(earlier);
    }
    if (at != null) {
      var due = new Due(at, node);
      dues.put(node, due);
      queue.add(due);
    }
  }
}
