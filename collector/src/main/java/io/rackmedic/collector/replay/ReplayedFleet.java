package io.rackmedic.collector.replay;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.fleet.FleetEngine;
import io.rackmedic.collector.fleet.NodeViews;
import io.rackmedic.collector.fleet.PolicyStep;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Conditions;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.collector.recording.NodeClocks;
import io.rackmedic.collector.recording.NodeSnapshot;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.recording.RecordedInputs;
import io.rackmedic.collector.recording.SteadyNodes;
import io.rackmedic.collector.store.RecordingReader;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.Escalation;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.text.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The engine from one snapshot on, fed with recorded entries. Its effects go nowhere. */
final class ReplayedFleet implements FleetEngine.Host {
  private final FleetEngine engine;
  private final Comparison comparison;
  private final SteadyNodes steady;
  private final AssumedTicks assumedTicks;
  private final RecordedIds ids = new RecordedIds();
  private final Map<String, String> addresses;
  private RecordingReader.Segment segment;
  private Instant now;

  /** The same as {@code now}, but for a step that stands for a heartbeat a little earlier. */
  private Instant stepAt;

  ReplayedFleet(
      FleetConfig rules,
      RecordingReader.Segment segment,
      FleetSnapshot snapshot,
      List<NodeState> nodes,
      Comparison comparison) {
    Duration heartbeat = Duration.ofMillis(snapshot.heartbeatMillis());
    this.segment = segment;
    this.comparison = comparison;
    this.now = snapshot.at();
    this.stepAt = now;
    this.addresses = new HashMap<>(snapshot.addresses());
    this.steady = new SteadyNodes(heartbeat);
    this.engine =
        new FleetEngine(rules, segment.epoch(), heartbeat, now, snapshot.conditions(), this);
    this.assumedTicks = new AssumedTicks(this, engine, steady, rules.incidents().window());
    engine.restore(nodes, snapshot.shared());
    nodes.stream()
        .filter(node -> snapshot.steady().contains(node.name()))
        .map(NodeSnapshots::clocksOf)
        .forEach(steady::add);
    comparison.startFrom(engine, now);
    assumedTicks.restart(now);
  }

  boolean isFollowedBy(RecordingReader.Segment next) {
    return next.epoch() == segment.epoch() && next.number() == segment.number() + 1;
  }

  void enter(RecordingReader.Segment next) {
    segment = next;
  }

  int size() {
    return engine.all().size();
  }

  /** Compares what has been decided at the present moment. */
  void settle() {
    comparison.settle(engine, now);
    ids.clear();
  }

  void moveTo(Instant moment) {
    if (!moment.equals(now)) {
      settle();
      now = moment;
      comparison.timePassed(engine, now);
    }
    setStepTime(now);
  }

  /** What is decided still counts as decided now. */
  void setStepTime(Instant moment) {
    stepAt = moment;
    engine.setTime(moment);
  }

  void take(Entry entry) {
    if (entry.input() instanceof RecordedInput.IdleTicks ticks) {
      assumedTicks.run(ticks, entry.at());
      return;
    }
    moveTo(entry.at());
    entry.before().forEach(this::offer);
    entry.clocks().forEach(this::setClocks);
    entry.ids().forEach(ids::add);
    worthComparing(entry.decisions()).forEach(decision -> comparison.did(engine, decision, now));
    apply(entry);
    entry.after().forEach(this::offer);
  }

  /**
   * A capture repairs nothing. And a node that has been failed for a while counts as in service for
   * the moment between its drain and the scheduler's answer, which wakes nobody.
   */
  private static Stream<Decision> worthComparing(List<Decision> together) {
    Predicate<String> isDrained =
        node ->
            together.stream()
                .anyMatch(other -> other.act() == Decision.Act.DRAIN && other.node().equals(node));
    return together.stream()
        .filter(decision -> !(decision.action() instanceof Action.SaveCapture))
        .filter(decision ->
            !(Escalation.Cause.IN_SERVICE.word().equals(decision.detail())
                && isDrained.test(decision.node())));
  }

  private void apply(Entry entry) {
    switch (entry.input()) {
      case RecordedInput.OfNode input -> applyTo(requireNonNull(entry.node()), input);
      case RecordedInput.Tick(boolean census) -> {
        engine.reviewIncidents();
        engine.tickNodes(
            entry.clocks().stream().flatMap(clocks -> engine.find(clocks.node()).stream()));
        if (census) {
          engine.takeCensus();
        }
        engine.advanceTests();
      }
      case RecordedInput.TestsAdvanced() -> engine.advanceTests();
      case RecordedInput.FellQuiet() -> {
        entry.clocks().forEach(clocks -> steady.remove(clocks.node()));
        assumedTicks.timeMayHaveJumped(now);
      }
      case Conditions conditions -> {
        engine.setConditions(conditions);
        assumedTicks.conditionsChanged(now);
      }
      case RecordedInput.Switched(AutomationSwitch state) -> {
        engine.setAutomation(state);
        assumedTicks.conditionsChanged(now);
      }
      case RecordedInput.TestStarted(TestRequest request, String author) ->
          isAccepted(() -> engine.tests().start(request, author));
      case RecordedInput.IdleTestStarted(TestRequest request) ->
          isAccepted(() -> engine.tests().startOnIdleNode(request));
      case RecordedInput.AcceptanceResumed(AcceptanceReport report) ->
          engine.tests().resume(report);
      case RecordedInput.TestCancelled(String id, String author) ->
          engine.tests().cancel(id, author);
      case RecordedInput.Omitted() -> {
        steady.remove(requireNonNull(entry.node()));
        comparison.leaveOut(engine, entry.node(), now, "the node changed too often to be recorded");
      }
      case RecordedInput.IdleTicks _ -> throw new IllegalArgumentException();
    }
  }

  private void applyTo(String name, RecordedInput.OfNode recorded) {
    if (recorded instanceof RecordedInput.Connected connected) {
      addresses.put(name, connected.address());
    } else if (recorded instanceof RecordedInput.Disconnected
        || recorded instanceof RecordedInput.Forgotten) {
      addresses.remove(name);
      steady.remove(name);
    }
    NodeState before = engine.find(name).orElseGet(() -> NodeState.unseen(name, now));
    Input input = RecordedInputs.toInput(recorded, before);
    switch (recorded) {
      // Whoever answered one plan is taken to give the same answer to the plan of the replay.
      case RecordedInput.Approved(String author, _) -> {
        if (!order(before, input)) {
          order(before, new Input.Approved(author, null));
        }
      }
      case RecordedInput.Rejected(String author, _) -> {
        if (!order(before, input)) {
          order(before, new Input.Rejected(author));
        }
      }
      case RecordedInput.Held _,
          RecordedInput.Released _,
          RecordedInput.Acknowledged _,
          RecordedInput.Ordered _,
          RecordedInput.Returned _,
          RecordedInput.Drained _,
          RecordedInput.Ticketed _,
          RecordedInput.RolledOut _,
          RecordedInput.Accepted _ ->
          order(before, input);
      default -> engine.apply(name, input);
    }
    if (SteadyNodes.isSignOfLife(recorded)) {
      engine
          .find(name)
          .filter(after -> after.lastHeard().equals(now))
          .map(NodeSnapshots::clocksOf)
          .ifPresent(steady::add);
    }
  }

  /** Under other settings an operator's command may make no sense, and is then refused. */
  private boolean order(NodeState node, Input command) {
    boolean accepted = isAccepted(() -> engine.check(node, command));
    if (accepted) {
      engine.apply(node.name(), command);
    }
    return accepted;
  }

  private static boolean isAccepted(Runnable command) {
    try {
      command.run();
      return true;
    } catch (BadInputException e) {
      return false;
    }
  }

  /** The replay may have had a later excuse than the collector had. */
  private void setClocks(NodeClocks recorded) {
    Instant excusedUntil =
        Stream.concat(
                Stream.ofNullable(recorded.excusedUntil()),
                engine.find(recorded.node()).stream()
                    .flatMap(
                        node -> Stream.ofNullable(NodeSnapshots.clocksOf(node).excusedUntil())))
            .max(Comparator.naturalOrder())
            .orElse(null);
    engine.setClocks(
        new NodeClocks(
            recorded.node(), recorded.lastHeard(), recorded.uptimeMillis(), excusedUntil));
  }

  /** Takes the node up again as it really was, if its decisions had differed. */
  private void offer(NodeSnapshot snapshot) {
    String name = snapshot.node();
    comparison.settle(engine, name, now);
    if (comparison.isFollowed(name)) {
      return;
    }
    NodeState real = Recording.restore(snapshot);
    if (comparison.isOver(NodeViews.of(real, Map.of()))) {
      engine.tests().abandon(name);
      engine.put(real);
      ids.clear(name);
      comparison.followAgain(engine, name, now);
      assumedTicks.wake(name, now);
    }
  }

  @Override
  public Optional<String> address(String node) {
    return Optional.ofNullable(addresses.get(node));
  }

  @Override
  public String nextId(String node) {
    return ids.next(node);
  }

  @Override
  public String newTestId(String nodes) {
    return ids.takeForTest(nodes);
  }

  @Override
  public NodeState beforeStep(NodeState node) {
    return steady.assumeHeard(node, stepAt);
  }

  @Override
  public boolean isFollowed(String node) {
    return comparison.isFollowed(node);
  }

  @Override
  public void stepped(PolicyStep step) {
    if (step.usedId() != null) {
      ids.use(step.node());
    }
    worthComparing(step.decisions()).forEach(comparison::would);
    assumedTicks.stepped(step, now);
  }
}
