package io.rackmedic.collector.fleet;

import io.rackmedic.collector.census.Census;
import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.recording.Conditions;
import io.rackmedic.collector.recording.FleetSnapshot;
import io.rackmedic.collector.recording.NodeClocks;
import io.rackmedic.collector.recording.NodeSnapshots;
import io.rackmedic.collector.testing.Eligibility;
import io.rackmedic.collector.testing.TestRunner;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of the fleet that decides: each node's policy, the limits, incidents, tests and the census.
 * It does no I/O and is told the time, so the collector and a replay run the same code.
 */
public final class FleetEngine {
  /** The collector or the replay that runs the engine. */
  public interface Host {
    /** The IP address from which the node's agent is connected. */
    Optional<String> address(String node);

    /**
     * An id that nothing has had. It may be given again until a step has {@link PolicyStep#usedId
     * used} it.
     */
    String nextId(String node);

    String newTestId(String nodes);

    /** The state from which the node's next step starts. */
    default NodeState beforeStep(NodeState node) {
      return node;
    }

    /** If not, the node starts no test and its repairs count against no limit. */
    default boolean isFollowed(String node) {
      return true;
    }

    /** A node has been loaded or has taken a step. */
    default void kept(NodeState node, NodeView view) {}

    void stepped(PolicyStep step);

    /** Our own code has thrown, for the first time on this node or not. */
    default void failed(String node, RuntimeException cause, boolean isNews) {}
  }

  private final long epoch;
  private final Duration heartbeat;
  private final Host host;

  // Sorted, so that nothing depends on the order in which nodes were loaded.
  private final Map<String, NodeState> nodes = new TreeMap<>();
  private final Map<String, NodeView> views = new HashMap<>();
  private final Access access = new Access();
  private final FleetCounts counts;

  private final TestRunner tests;
  private Policy policy;
  private Incidents.Rules incidentRules;
  private Census census;
  private Incidents incidents;
  private Instant now;
  private Instant lastTickAt;
  private Conditions conditions;
  private boolean censusHasNews = true;

  /** With no node, until {@link #load} or {@link #restore}. */
  public FleetEngine(
      FleetConfig rules,
      long epoch,
      Duration heartbeat,
      Instant now,
      Conditions conditions,
      Host host) {
    this.policy = rules.policy();
    this.incidentRules = rules.incidents();
    this.epoch = epoch;
    this.heartbeat = heartbeat;
    this.host = host;
    this.now = now;
    this.lastTickAt = now;
    this.conditions = conditions;
    this.counts = new FleetCounts(nodes, access::now, this::schedulerLink);
    this.census = new Census(access, policy.site());
    this.tests = new TestRunner(access, rules.tests(), host::newTestId);
    this.incidents = new Incidents(access, policy, incidentRules, epoch);
  }

  /** Starts from what the store remembers. */
  void load(List<NodeState> stored, List<Repair> recentRepairs, AutomationSwitch automation) {
    counts.setAutomation(automation);
    recentRepairs.forEach(counts::count);
    stored.forEach(this::put);
    incidents = new Incidents(access, policy, incidentRules, epoch);
  }

  /** Starts from a snapshot. No test is running in it. */
  public void restore(List<NodeState> recorded, FleetSnapshot.Shared shared) {
    recorded.forEach(this::put);
    counts.setAutomation(shared.automation());
    counts.restore(shared.counts());
    FleetSnapshot.OpenIncidents open = shared.incidents();
    incidents.restore(
        new Incidents.Memory(
            open.open(),
            open.calmSince(),
            open.opened(),
            new Incidents.Reconnects(
                open.watchedSince(),
                open.leftAt(),
                open.backAt(),
                open.lastReturnAt(),
                open.unheard())));
    ticked(shared.lastTickAt());
    census.suspect(shared.suspected());
    tests.restoreLoans(shared.loans());
  }

  FleetSnapshot.Shared shared() {
    Incidents.Memory memory = incidents.memory();
    Incidents.Reconnects back = memory.reconnects();
    return new FleetSnapshot.Shared(
        counts.automation(),
        lastTickAt,
        counts.snapshot(),
        new FleetSnapshot.OpenIncidents(
            memory.open(),
            memory.calmSince(),
            memory.opened(),
            back.watchedSince(),
            back.leftAt(),
            back.backAt(),
            back.lastReturnAt(),
            back.unheard()),
        census.suspected(),
        tests.loans());
  }

  /** Goes on under other settings, with all that is under way. */
  void reconfigure(FleetConfig rules) {
    policy = rules.policy();
    incidentRules = rules.incidents();
    tests.reconfigure(rules.tests());
    Map<String, Set<Finding.Key>> suspected = census.suspected();
    census = new Census(access, policy.site());
    census.suspect(suspected);
    Incidents.Memory memory = incidents.memory();
    incidents = new Incidents(access, policy, incidentRules, epoch);
    incidents.restore(memory);
    incidents.lookedAt(lastTickAt);
    // Their labels may have changed.
    views.clear();
    List.copyOf(nodes.values()).forEach(this::put);
  }

  Policy policy() {
    return policy;
  }

  /** How many nodes may be out of service. */
  int mostOut() {
    return policy.healing().budget().mostOutOf(counts.size());
  }

  /** All that follows happens at this moment. */
  public void setTime(Instant moment) {
    now = moment;
  }

  public void setConditions(Conditions latest) {
    conditions = latest;
  }

  public void setAutomation(AutomationSwitch state) {
    counts.setAutomation(state);
  }

  public Optional<NodeState> find(String name) {
    return Optional.ofNullable(nodes.get(name));
  }

  public Optional<NodeView> view(String name) {
    return Optional.ofNullable(views.get(name));
  }

  /** In the order of their names. */
  public Collection<NodeState> all() {
    return Collections.unmodifiableCollection(nodes.values());
  }

  public TestRunner tests() {
    return tests;
  }

  Nodes nodes() {
    return access;
  }

  FleetCounts counts() {
    return counts;
  }

  public boolean hasOpenIncident() {
    return !incidents.memory().open().isEmpty();
  }

  /** Has the limit count the node as out or as in, whatever its state. Null ends that. */
  public void assumeOutOfService(String name, @Nullable Boolean out) {
    counts.assume(name, out);
  }

  /** Throws what the policy would refuse an operator with. It is pure, so nothing changes. */
  public void check(NodeState node, Input input) {
    var _ = policy.step(host.beforeStep(node), input, context(node.name()));
  }

  /** A node that is not known yet is added, and one that an operator has removed is dropped. */
  public void apply(String name, Input input) {
    isolate(name, () -> step(name, input));
    if (input instanceof Input.Forgotten) {
      nodes.remove(name);
      views.remove(name);
      counts.remove(name);
      censusHasNews = true;
    }
  }

  /** Puts this state in place of the node's, with no step. */
  public void put(NodeState node) {
    nodes.put(node.name(), node);
    censusHasNews = true;
    isolate(node.name(), () -> keep(node, viewOf(node)));
  }

  /** Sets what the heartbeats and ticks that were not recorded had done to a node. */
  public void setClocks(NodeClocks clocks) {
    nodes.computeIfPresent(clocks.node(), (_, node) -> NodeSnapshots.withClocks(node, clocks));
  }

  /** The first part of a tick. Returns whether it has changed anything that is no node's. */
  public boolean reviewIncidents() {
    Incidents.Memory before = incidents.memory();
    isolate(HistoryEntry.FLEET, incidents::tick);
    lastTickAt = now;
    return !before.equals(incidents.memory());
  }

  /** Stands for a tick at that moment in which incidents had nothing to do. */
  public void ticked(Instant moment) {
    lastTickAt = moment;
    incidents.lookedAt(moment);
  }

  /** The second part of a tick, for those of these nodes that time can change. */
  public void tickNodes(Stream<NodeState> candidates) {
    candidates
        .filter(NodeState::awaitsTime)
        .map(NodeState::name)
        .toList()
        .forEach(name -> apply(name, new Input.Tick()));
  }

  /** The third part of a tick, now and then. Returns whether it has changed anything. */
  public boolean takeCensus() {
    if (censusHasNews) {
      censusHasNews = false;
      Map<String, Set<Finding.Key>> before = census.suspected();
      isolate(HistoryEntry.FLEET, census::take);
      censusHasNews |= !before.equals(census.suspected());
    }
    return censusHasNews;
  }

  /** The last part of a tick. Returns whether any test has moved on. */
  public boolean advanceTests() {
    long before = tests.progress();
    isolate(HistoryEntry.FLEET, tests::advance);
    return tests.progress() != before;
  }

  private StepContext context(String name) {
    return new StepContext(
        now,
        conditions.watchedSince(),
        epoch,
        heartbeat,
        conditions.storeWorks(),
        host.nextId(name),
        counts);
  }

  private StepContext.Link schedulerLink() {
    return SchedulerLink.forPolicy(conditions.scheduler());
  }

  private void step(String name, Input input) {
    NodeState known = nodes.get(name);
    NodeState before = known == null ? NodeState.unseen(name, now) : host.beforeStep(known);
    StepContext context = context(name);
    Policy.Decision decision = policy.step(before, input, context);
    NodeState after = decision.state();
    var step =
        PolicyStep.of(
            input,
            before,
            views.get(name),
            after,
            viewOf(after),
            decision.effects(),
            context.nextId());
    // From here on the step has happened. Until here, an error leaves no trace of it.
    keep(after, step.view());
    censusHasNews |=
        step.changedStored()
            || step.crossedBootTime()
            || before.isUp() != after.isUp()
            || !Objects.equals(before.repairs().running(), after.repairs().running());
    decision.effects().forEach(effect -> takeOwnPart(name, effect));
    host.stepped(step);
  }

  /** The effects that stay within the engine. The host carries out the rest. */
  private void takeOwnPart(String name, Effect effect) {
    switch (effect) {
      case Effect.Store(Repair repair) when host.isFollowed(name) -> counts.count(repair);
      case Effect.StartTest(TestRequest request, var orderedBy) when host.isFollowed(name) ->
          tests.startForTreatment(request, orderedBy);
      case Effect.StopTest() -> tests.stopForTreatment(name);
      case Effect.Answer(String orderId, ActionResult result) -> tests.take(name, orderId, result);
      default -> {}
    }
  }

  private NodeView viewOf(NodeState node) {
    NodeView earlier = views.get(node.name());
    return NodeViews.of(
        node, earlier == null ? policy.site().labelsOf(node.name()) : earlier.labels());
  }

  private void keep(NodeState node, NodeView view) {
    nodes.put(node.name(), node);
    views.put(node.name(), view);
    counts.count(node);
    host.kept(node, view);
  }

  /** An error of ours costs one node, which stays as it was and calls for a person. */
  private void isolate(String name, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      NodeState node = nodes.get(name);
      host.failed(name, e, node == null || node.summary().error() == null);
      if (node != null) {
        freeze(node, e);
      }
    }
  }

  private void freeze(NodeState node, RuntimeException cause) {
    try {
      NodeState frozen =
          node.frozen(Texts.clip(cause.toString(), 200), host.address(node.name()).isPresent());
      nodes.put(node.name(), frozen);
      var step =
          PolicyStep.of(
              new Input.Tick(),
              node,
              views.get(node.name()),
              frozen,
              viewOf(frozen),
              List.of(),
              "");
      keep(frozen, step.view());
      host.stepped(step);
    } catch (RuntimeException e) {
      // It cannot even be shown. The host has been told of the first error.
    }
  }

  private final class Access implements Nodes {
    @Override
    public Optional<NodeState> find(String name) {
      return FleetEngine.this.find(name);
    }

    @Override
    public Collection<NodeState> all() {
      return nodes.values();
    }

    @Override
    public Optional<String> address(String name) {
      return host.address(name);
    }

    @Override
    public boolean canLend(NodeState node) {
      return Eligibility.isSpare(node)
          && Eligibility.whyNot(node, ActionType.TEST_LINK).isEmpty()
          && policy.site().automationFor(node.name(), ActionType.TEST_LINK) != Automation.OBSERVE;
    }

    @Override
    public void apply(String name, Input input) {
      if (nodes.containsKey(name)) {
        FleetEngine.this.apply(name, input);
      }
    }

    @Override
    public void isolate(String name, Runnable work) {
      FleetEngine.this.isolate(name, work);
    }

    @Override
    public Site site() {
      return policy.site();
    }

    @Override
    public boolean isStopped() {
      return counts.isStopped();
    }

    @Override
    public Instant now() {
      return now;
    }

    @Override
    public Instant watchedSince() {
      return conditions.watchedSince();
    }
  }
}
