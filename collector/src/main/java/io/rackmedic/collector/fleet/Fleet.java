package io.rackmedic.collector.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.census.Census;
import io.rackmedic.collector.incident.Incidents;
import io.rackmedic.collector.policy.Effect;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.policy.Limits;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.collector.policy.Nodes;
import io.rackmedic.collector.policy.Observation;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.StepContext;
import io.rackmedic.collector.scheduler.Reconciler;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.testing.TestRunner;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the policy for every node, and carries out what it decides. All methods but {@link
 * #sweepScheduler} run on the fleet's thread.
 */
public final class Fleet {
  private static final Logger LOG = Logger.getLogger(Fleet.class.getName());
  private static final Duration LAST_HEARD_SAVED_EVERY = Duration.ofMinutes(1);

  private static final int LAST_HEARD_SAVED_AT_ONCE = 500;

  private final Policy policy;
  private final long epoch;
  private final Clock clock;
  private final Executor thread;
  private final Duration heartbeat;
  private final StallDetector attention;
  private final FleetView board = new FleetView();
  private final Map<String, NodeState> nodes = new HashMap<>();
  private final Map<String, AgentChannel> channels = new HashMap<>();
  private final Set<String> behind = new HashSet<>();
  private final Deque<String> lastHeardUnsaved = new ArrayDeque<>();
  private final HistoryQuota ration = new HistoryQuota();
  private final Committer committer;
  private final FleetCounts tally;
  private final Census census;
  private final Incidents incidents;
  private final TestRunner testRunner;
  private final Optional<Reconciler> reconciler;
  private Set<String> withoutAgent = Set.of();
  private boolean testsHaveNews;
  private boolean flushQueued;
  private long steps;
  private Instant lastHeardSavedAt;

  /**
   * The fleet as the journal remembers it, with every node down.
   *
   * @param listener hears of each history entry once it is stored
   */
  public Fleet(
      FleetConfig rules,
      Journal journal,
      @Nullable Scheduling scheduling,
      Clock clock,
      Executor thread,
      Duration heartbeat,
      Consumer<HistoryEntry> listener) {
    this.policy = rules.policy();
    this.epoch = journal.epoch();
    this.clock = clock;
    this.thread = thread;
    this.heartbeat = heartbeat;
    Instant startedAt = clock.now();
    this.attention = new StallDetector(startedAt);
    this.lastHeardSavedAt = startedAt;
    this.committer = new Committer(journal, board, listener);
    this.tally =
        new FleetCounts(
            nodes,
            journal.automation(),
            scheduling == null ? null : scheduling.staleAfter(),
            clock);
    this.reconciler =
        Optional.ofNullable(scheduling)
            .map(given -> new Reconciler(given.scheduler(), given.lane(), new SchedulerNews()));
    var access = new Access();
    this.census = new Census(access, policy.site());
    this.testRunner = new TestRunner(access, rules.tests(), epoch);
    journal.repairsSince(startedAt.minus(Limits.DISRUPTION_WINDOW)).forEach(tally::count);
    journal.nodes().forEach(node -> isolate(node.name(), () -> keep(node)));
    this.incidents = new Incidents(access, policy, rules.incidents(), epoch);
    showTally();
    nodes
        .values()
        .forEach(
            node -> reconciler.ifPresent(each -> each.wish(node.name(), node.passing().wish())));
  }

  public FleetView board() {
    return board;
  }

  public TestRunner testRunner() {
    return testRunner;
  }

  public boolean isConnected(String node) {
    return channels.containsKey(node);
  }

  public void hear(String node, AgentChannel channel, AgentMessage message) {
    if (message instanceof AgentMessage.Hello) {
      AgentChannel earlier = channels.put(node, channel);
      if (earlier != null) {
        earlier.close("a newer connection speaks for this node");
      }
    }
    if (!channel.equals(channels.get(node))) {
      return;
    }
    if (committer.isFull() && board.storeWorks()) {
      flush();
    }
    if (message instanceof AgentMessage.Heartbeat
        || !(committer.isFull() || behind.contains(node))) {
      apply(node, new Input.Heard(message));
    } else if (message instanceof AgentMessage.Hello) {
      disconnect(node, "the collector cannot write to its database");
    } else {
      // Its readings go on. What is not acknowledged stays in its spool.
      if (behind.add(node)) {
        apply(node, new Input.MessageDropped());
      }
    }
  }

  /** Before anything is decided on what they said last, they start afresh and say it all again. */
  private void flush() {
    committer.flush();
    if (board.storeWorks()) {
      List.copyOf(behind).forEach(node -> disconnect(node, "the collector has its database again"));
    }
  }

  public void closed(String node, AgentChannel channel) {
    if (channels.remove(node, channel) && nodes.containsKey(node)) {
      behind.remove(node);
      apply(node, new Input.Disconnected());
      committer.batch().heard(node, requireNonNull(nodes.get(node)).lastHeard());
    }
  }

  public void disconnect(String node, String reason) {
    AgentChannel channel = channels.get(node);
    if (channel != null) {
      closed(node, channel);
      channel.close(reason);
    }
  }

  /** Applies an operator's input to all of the nodes or to none, and returns once it is stored. */
  public List<NodeView> command(Set<String> names, Input input) {
    // The policy is pure, so a step that is thrown away shows whether it would be refused.
    names.forEach(name -> policy.step(known(name), input, circumstances()));
    return durably(() -> {
      names.forEach(name -> apply(name, input));
      return names.stream().flatMap(name -> board.find(name).stream()).toList();
    });
  }

  private NodeState known(String name) {
    return Optional.ofNullable(nodes.get(name))
        .orElseThrow(
            () -> new BadInputException("No node is called '" + name + "'. Nothing was changed."));
  }

  /** Makes an operator's change, and returns once it is stored. */
  public <T> T durably(Supplier<T> change) {
    flush();
    if (!board.storeWorks()) {
      throw new StoreException("nothing was changed", null);
    }
    T answer = change.get();
    committer.flush();
    if (!board.storeWorks()) {
      throw new StoreException("the change is in force, but a restart would lose it", null);
    }
    return answer;
  }

  /** Moves the one switch. Stopping takes effect even if it cannot be stored. */
  public AutomationSwitch setAutomation(boolean stopped, String author, String reason) {
    var state = new AutomationSwitch(stopped, author, reason, clock.now());
    Supplier<AutomationSwitch> change =
        () -> {
          tally.setAutomation(state);
          committer.batch().put(state);
          note(
              HistoryEntry.FLEET,
              stopped ? HistoryEntry.Type.STOPPED : HistoryEntry.Type.RESUMED,
              "all automation, by " + author + (reason.isEmpty() ? "" : ": " + reason));
          tick();
          return state;
        };
    if (stopped && !board.storeWorks()) {
      var _ = change.get();
      throw new StoreException("automation is stopped, but a restart would lose that", null);
    }
    return durably(change);
  }

  /** Removes nodes that are gone for good. Their history stays. */
  public void forget(Set<String> names, String author) {
    names.stream()
        .filter(name -> isConnected(known(name).name()) || known(name).reservation() != null)
        .findFirst()
        .ifPresent(name -> {
          throw new BadInputException(
              (isConnected(name)
                      ? "The agent of "
                          + name
                          + " is connected, and would only join again. Stop it first."
                      : name + " is part of a test. Wait for its end.")
                  + " Nothing was changed.");
        });
    var _ =
        durably(() -> {
          for (String name : names) {
            apply(name, new Input.Forgotten(author));
            nodes.remove(name);
            tally.remove(name);
            board.remove(name);
            committer.batch().remove(name);
            committer.onceStored(() -> reconciler.ifPresent(each -> each.forget(name)));
          }
          return names;
        });
  }

  /** Applies what a third party says of a node, if there is such a node. */
  public void hearOf(String node, Input input) {
    if (nodes.containsKey(node)) {
      apply(node, input);
    }
  }

  public void note(String node, HistoryEntry.Type type, String summary) {
    committer.batch().add(HistoryEntry.note(node, clock.now(), type, summary));
    flushSoon();
  }

  /** Call it each second. */
  public void tick() {
    isolate(HistoryEntry.FLEET, incidents::tick);
    nodes.values().stream()
        .filter(NodeState::awaitsTime)
        .map(NodeState::name)
        .sorted()
        .toList()
        .forEach(name -> apply(name, new Input.Tick()));
    isolate(HistoryEntry.FLEET, census::tick);
    isolate(HistoryEntry.FLEET, testRunner::advance);
    if (Duration.between(lastHeardSavedAt, clock.now()).abs().compareTo(LAST_HEARD_SAVED_EVERY)
        >= 0) {
      lastHeardSavedAt = clock.now();
      retryFrozen();
      if (lastHeardUnsaved.isEmpty()) {
        lastHeardUnsaved.addAll(channels.keySet());
      }
    }
    for (int saved = 0; saved < LAST_HEARD_SAVED_AT_ONCE && !lastHeardUnsaved.isEmpty(); saved++) {
      saveLastHeard(lastHeardUnsaved.remove());
    }
    showTally();
    flush();
  }

  /** Blocks, so call it from a thread of its own. */
  public void sweepScheduler() {
    reconciler.ifPresent(Reconciler::sweep);
  }

  /** Stores what is left, before the collector stops. */
  public void stop() {
    channels.keySet().forEach(this::saveLastHeard);
    committer.flush();
  }

  private void saveLastHeard(String name) {
    Optional.ofNullable(nodes.get(name))
        .filter(NodeState::isUp)
        .ifPresent(node -> committer.batch().heard(name, node.lastHeard()));
  }

  private void showTally() {
    board.show(
        new FleetView.Summary(
            tally.automation(),
            tally.scheduler(),
            policy.practice().budget().mostOutOf(nodes.size()),
            tally.allOutOfService(),
            tally.tallyGpuSecondsOut(),
            withoutAgent));
  }

  private StepContext circumstances() {
    Instant now = clock.now();
    return new StepContext(
        now,
        attention.unbrokenSince(now),
        epoch,
        heartbeat,
        board.storeWorks(),
        epoch + "-" + ++steps,
        tally);
  }

  /** An error of ours costs one node, which stays as it was and calls for a person. */
  private void isolate(String name, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      board.countInternalError();
      NodeState node = nodes.get(name);
      if (node == null || node.error() == null) {
        LOG.log(
            Level.SEVERE,
            "Internal error"
                + (name.equals(HistoryEntry.FLEET) ? "" : " on " + name)
                + "; the collector carries on with the rest",
            e);
      }
      if (node != null) {
        freeze(node, e);
      }
    }
  }

  /** Only what changes is sent, so the agent and the scheduler must be made to say it all again. */
  private void retryFrozen() {
    for (NodeState node : nodes.values().stream().filter(each -> each.error() != null).toList()) {
      reconciler.ifPresent(each -> each.retell(node.name()));
      disconnect(node.name(), "the collector failed on this node, and tries again");
    }
  }

  private void freeze(NodeState node, RuntimeException cause) {
    try {
      keep(node.frozen(Texts.clip(cause.toString(), 200), channels.containsKey(node.name())));
    } catch (RuntimeException e) {
      // It cannot even be shown. The counter has told of it.
    }
  }

  private void apply(String name, Input input) {
    isolate(name, () -> step(name, input));
  }

  private void step(String name, Input input) {
    NodeState before = requireNonNullElse(nodes.get(name), NodeState.unseen(name, clock.now()));
    Policy.Decision decision = policy.step(before, input, circumstances());
    NodeState after = decision.state();
    NodeView view = viewOf(after);
    // From here on the step has happened. Until here, an error leaves no trace of it.
    keep(after, view);
    if (!after.stored().equals(before.stored())) {
      committer.batch().put(after);
    }
    if (reconciler.isPresent()
        && (!after.passing().wish().equals(before.passing().wish())
            || input instanceof Input.Heard(AgentMessage.Hello _))) {
      // The wish as it then stands: one that was overtaken while the store was down is never acted
      // on.
      committer.onceStored(() ->
          Optional.ofNullable(nodes.get(name))
              .ifPresent(node -> reconciler.get().wish(name, node.passing().wish())));
    }
    decision
        .effects()
        .forEach(effect ->
            carryOut(name, effect, input instanceof Input.Heard || input instanceof Input.Alerted));
    testsHaveNews |=
        before.reservation() != null
            && (input instanceof Input.Heard
                || input instanceof Input.Disconnected
                || input instanceof Input.Observed);
    flushSoon();
  }

  private NodeView viewOf(NodeState node) {
    return node.view(
        board
            .find(node.name())
            .map(NodeView::labels)
            .orElseGet(() -> policy.site().labelsOf(node.name())));
  }

  private void keep(NodeState node) {
    nodes.put(node.name(), node);
    keep(node, viewOf(node));
  }

  private void keep(NodeState node, NodeView view) {
    nodes.put(node.name(), node);
    tally.count(node);
    Map<String, String> labels = view.labels();
    board.show(
        view,
        node.stored().inventory(),
        channels.get(node.name()),
        labels.containsKey("rack")
            ? "rack " + labels.get("rack")
            : policy.site().topology().leaves().get(node.name()));
  }

  private void carryOut(String node, Effect effect, boolean onItsWord) {
    switch (effect) {
      case Effect.Remember(HistoryEntry entry) when onItsWord ->
          ration.admit(entry, clock.now()).ifPresent(committer.batch()::add);
      case Effect.Remember(HistoryEntry entry) -> committer.batch().add(entry);
      case Effect.Store(Repair repair) -> {
        committer.batch().put(repair);
        tally.count(repair);
      }
      case Effect.Keep(Instant takenAt, AgentMessage.CapturePart part) ->
          committer.batch().add(node, takenAt, part);
      case Effect.Answer(String orderId, ActionResult result) ->
          testRunner.take(node, orderId, result);
      case Effect.StartTest(TestRequest request, String orderedBy) -> {
        testRunner.startForTreatment(request, orderedBy);
        testsHaveNews = true;
      }
      case Effect.StopTest() -> {
        testRunner.stopForTreatment(node);
        testsHaveNews = true;
      }
      case Effect.RestartDevicePlugin(String id) ->
          orderOnceStored(node, id, () -> restartDevicePlugin(node, id));
      case Effect.Warn(String text) -> LOG.warning(text);
      case Effect.Send(CollectorMessage message) -> send(node, message);
    }
  }

  /** Unlike an agent's order it has no expiry, and an outage may have outlasted its repair. */
  private void restartDevicePlugin(String node, String id) {
    if (board.find(node).map(NodeView::repair).filter(open -> open.id().equals(id)).isPresent()) {
      reconciler.ifPresentOrElse(
          each -> each.restartDevicePlugin(node, id),
          () -> new SchedulerNews().did(node, id, ActionResult.refused("no scheduler is set")));
    }
  }

  /** A welcome and a cancel promise nothing, and must get through even while the store is down. */
  private void send(String node, CollectorMessage message) {
    AgentChannel channel = requireNonNull(channels.get(node));
    Runnable send = () -> channel.send(message);
    switch (message) {
      case CollectorMessage.Welcome _ -> send.run();
      case CollectorMessage.Order order -> orderOnceStored(node, order.id(), send);
      case CollectorMessage.Cancel _ when !board.storeWorks() -> {
        send.run();
        // Its order may itself be waiting for the store.
        committer.onceStored(send);
      }
      default -> committer.onceStored(send);
    }
  }

  /** A stop that comes while the order waits for the store also stops the order. */
  private void orderOnceStored(String node, String id, Runnable order) {
    AutomationSwitch then = tally.automation();
    committer.onceStored(() -> {
      if (tally.automation().stopped() && !tally.automation().equals(then)) {
        hearOf(node, new Input.Withdrawn(id, "automation was stopped before the order had left"));
      } else {
        order.run();
      }
    });
  }

  /** At the back of the queue, so that all that is waiting shares one commit. */
  private void flushSoon() {
    if (!flushQueued && board.storeWorks() && (testsHaveNews || committer.hasWork())) {
      flushQueued = true;
      thread.execute(() -> {
        flushQueued = false;
        if (testsHaveNews) {
          testsHaveNews = false;
          isolate(HistoryEntry.FLEET, testRunner::advance);
        }
        flush();
      });
    }
  }

  private final class Access implements Nodes {
    @Override
    public Optional<NodeState> find(String name) {
      return Optional.ofNullable(nodes.get(name));
    }

    @Override
    public Collection<NodeState> all() {
      return nodes.values();
    }

    @Override
    public Optional<String> address(String name) {
      return Optional.ofNullable(channels.get(name)).map(AgentChannel::address);
    }

    @Override
    public boolean canLend(NodeState node) {
      return node.isSpare()
          && node.whyNotTestable(ActionType.TEST_LINK).isEmpty()
          && policy.site().automationFor(node.name(), ActionType.TEST_LINK) != Automation.OBSERVE;
    }

    @Override
    public void apply(String name, Input input) {
      hearOf(name, input);
    }

    @Override
    public void isolate(String name, Runnable work) {
      Fleet.this.isolate(name, work);
    }

    @Override
    public Instant now() {
      return clock.now();
    }

    @Override
    public Instant watchedSince() {
      return attention.unbrokenSince(clock.now());
    }
  }

  private final class SchedulerNews implements Reconciler.Listener {
    @Override
    public void observed(Map<String, Observation> changed) {
      if (!changed.isEmpty()) {
        thread.execute(() ->
            changed.forEach((name, observation) -> hearOf(name, new Input.Observed(observation))));
      }
    }

    @Override
    public void swept(boolean answered) {
      thread.execute(() -> tally.schedulerAnswered(answered));
    }

    @Override
    public void withoutAgent(SortedSet<String> names) {
      thread.execute(() -> {
        Set<String> unknown =
            names.stream()
                .filter(name -> !nodes.containsKey(name))
                .collect(Collectors.toUnmodifiableSet());
        if (!withoutAgent.containsAll(unknown)) {
          LOG.warning(
              "The scheduler has nodes with no agent, which are not watched: "
                  + Texts.clip(Hostlist.compress(unknown), 400)
                  + ". Install it there, or list them under nodesWithoutAgent.");
        }
        withoutAgent = unknown;
      });
    }

    @Override
    public void did(String node, String repairId, ActionResult result) {
      thread.execute(() -> hearOf(node, new Input.SchedulerDid(repairId, result)));
    }
  }
}
