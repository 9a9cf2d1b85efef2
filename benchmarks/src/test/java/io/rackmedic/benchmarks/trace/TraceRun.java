package io.rackmedic.benchmarks.trace;

import io.rackmedic.app.simulation.FakeScheduler;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.fleet.Scheduling;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * Plays a trace on real agents and the real policy, on a fake clock. The clock jumps over the times
 * in which nothing happens to any node.
 */
final class TraceRun implements Clock, Executor {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration CLOSE_STEP = Duration.ofSeconds(1);
  private static final Duration STEP = Duration.ofSeconds(15);
  private static final Duration POLL = Duration.ofSeconds(10);

  /** The collector takes a jump for a stall, and acts only once it has heard the fleet again. */
  private static final Duration BEFORE_EACH_EVENT = Duration.ofSeconds(90);

  private static final Duration TIME_TO_RECOVER = Duration.ofHours(2);
  private static final Duration HEARTBEAT = Duration.ofSeconds(30);

  final RandomGenerator random = new SplittableRandom(1);
  final Set<TraceNode> awake = new LinkedHashSet<>();
  final Fleet fleet;

  private final FakeScheduler scheduler = new FakeScheduler();
  private final Map<String, TraceNode> nodes = new LinkedHashMap<>();
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final NavigableMap<Duration, List<Runnable>> agenda = new TreeMap<>();
  private final TraceOperator operator;
  private final TraceTally tally = new TraceTally();
  private Duration elapsed = Duration.ofHours(-1);
  private Duration polledAt = elapsed.minus(POLL);

  /**
   * A healthy fleet, an hour before the trace begins.
   *
   * @param acknowledgesAfter how long a node waits for a part before the operator says so
   */
  TraceRun(
      FleetConfig rules, int size, Duration acknowledgesAfter, Consumer<HistoryEntry> history) {
    operator = new TraceOperator(this, acknowledgesAfter);
    fleet =
        new Fleet(
            rules,
            new DiscardingJournal(),
            new Scheduling(scheduler, this, STEP),
            this,
            this,
            HEARTBEAT,
            history.andThen(this::noted));
    for (int index = 0; index < size; index++) {
      var node = new TraceNode(this, nameOf(index));
      nodes.put(node.name, node);
      scheduler.nodes.put(node.name, node.inScheduler);
    }
  }

  private static String nameOf(int index) {
    return "n" + (index + 1);
  }

  private void noted(HistoryEntry entry) {
    TraceNode node = nodes.get(entry.node());
    if (node != null) {
      tally.noted(entry);
      boolean isTreated =
          fleet
              .view()
              .find(node.name)
              .filter(view -> view.careOrNone().treatment() != null)
              .isPresent();
      if (isTreated || !node.faults.isEmpty()) {
        node.wake();
      }
    }
  }

  TraceTally play(FaultTrace trace, SymptomTable table) {
    for (FaultTrace.TracedFault traced : trace.faults()) {
      var fault = new PlayedFault(traced, table.rowOf(traced.label()));
      TraceNode node = nodes.get(nameOf(trace.nodes().indexOf(traced.node())));
      tally.faults.add(fault);
      if (fault.row.isOnTheHost()) {
        at(traced.start().minus(BEFORE_EACH_EVENT), node::wakeBriefly);
      }
      at(traced.start(), () -> operator.begins(node, fault));
      at(fault.mendedAt(), () -> operator.ends(node, fault));
    }
    Duration end = (agenda.isEmpty() ? elapsed : agenda.lastKey()).plus(TIME_TO_RECOVER);
    while (!agenda.isEmpty() || (!awake.isEmpty() && elapsed.compareTo(end) < 0)) {
      if (awake.isEmpty()) {
        skipToNextEvent();
      }
      step();
    }
    tally.end(fleet.view(), elapsed);
    return tally;
  }

  void at(Duration moment, Runnable event) {
    agenda.computeIfAbsent(moment, _ -> new ArrayList<>()).add(event);
  }

  private void skipToNextEvent() {
    Duration resume = agenda.firstKey().minus(BEFORE_EACH_EVENT);
    if (resume.compareTo(elapsed) > 0) {
      elapsed = resume;
      step();
      step();
      nodes.values().forEach(TraceNode::sendHeartbeat);
    }
  }

  private void step() {
    Duration next =
        elapsed.plus(awake.stream().anyMatch(TraceNode::isTimedClosely) ? CLOSE_STEP : STEP);
    elapsed = agenda.isEmpty() ? next : Collections.min(List.of(next, agenda.firstKey()));
    while (!agenda.isEmpty() && agenda.firstKey().compareTo(elapsed) <= 0) {
      // What lasted through a jump must be seen before it ends.
      nodes.values().forEach(this::observe);
      agenda.pollFirstEntry().getValue().forEach(Runnable::run);
    }
    boolean polls = elapsed.minus(polledAt).compareTo(POLL) >= 0;
    for (TraceNode node : List.copyOf(awake)) {
      node.tick();
      runQueuedTasks();
    }
    if (polls) {
      polledAt = elapsed;
      nodes.values().stream()
          .filter(node -> node.isAwake() || !node.faults.isEmpty())
          .forEach(TraceNode::sendHeartbeat);
      fleet.sweepScheduler();
      runQueuedTasks();
      fleet.tick();
    }
    runQueuedTasks();
    for (TraceNode node : List.copyOf(awake)) {
      observe(node);
      fleet.view().find(node.name).ifPresent(view -> operator.attend(node, view));
    }
    tally.observeFleet(elapsed);
    awake.removeIf(node -> !node.isAwake());
  }

  private void observe(TraceNode node) {
    fleet.view().find(node.name).ifPresent(view -> tally.observe(node, view, elapsed));
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  void runQueuedTasks() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  @Override
  public Instant now() {
    return START.plus(elapsed);
  }

  @Override
  public Duration monotonic() {
    return elapsed;
  }
}
