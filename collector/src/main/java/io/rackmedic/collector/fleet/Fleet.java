package io.rackmedic.collector.fleet;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.oversight.Census;
import io.rackmedic.collector.oversight.Nodes;
import io.rackmedic.collector.policy.Circumstances;
import io.rackmedic.collector.policy.Effect;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.policy.Limits;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.trial.TestRules;
import io.rackmedic.collector.trial.Trials;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Logger;

/**
 * Runs the policy for every node, and keeps its promise: nothing is acknowledged or ordered until
 * it is on disk. All methods run on the fleet's thread.
 */
public final class Fleet {
  private static final Logger LOG = Logger.getLogger(Fleet.class.getName());
  private static final Duration LAST_HEARD_SAVED_EVERY = Duration.ofMinutes(1);
  private static final int MOST_UNSAVED_ENTRIES = 20_000;

  private record Letter(AgentChannel channel, CollectorMessage message) {}

  private final Policy policy;
  private final Journal journal;
  private final Clock clock;
  private final Executor thread;
  private final Duration heartbeat;
  private final Consumer<HistoryEntry> listener;
  private final Instant startedAt;
  private final FleetBoard board = new FleetBoard();
  private final Map<String, NodeState> nodes = new HashMap<>();
  private final Map<String, AgentChannel> channels = new HashMap<>();
  private final Deque<Instant> recentOrders;
  private final List<Letter> outbox = new ArrayList<>();

  private final Census census;
  private final Trials trials;
  private boolean testsHaveNews;
  private Batch batch = new Batch();
  private boolean flushQueued;
  private long ordersMade;
  private Instant lastHeardSavedAt;

  /**
   * The fleet as the journal remembers it, with every node down.
   *
   * @param listener hears of each history entry once it is stored
   */
  public Fleet(
      Policy policy,
      TestRules tests,
      Journal journal,
      Clock clock,
      Executor thread,
      Duration heartbeat,
      Consumer<HistoryEntry> listener) {
    this.policy = policy;
    this.journal = journal;
    this.clock = clock;
    this.thread = thread;
    this.heartbeat = heartbeat;
    this.listener = listener;
    this.startedAt = clock.now();
    this.lastHeardSavedAt = startedAt;
    this.recentOrders = new ArrayDeque<>(journal.ordersSince(startedAt.minus(Limits.FLEET_WINDOW)));
    journal.nodes().forEach(this::keep);
    var access = new Access();
    this.census = new Census(access, policy.site());
    this.trials = new Trials(access, tests, journal.epoch());
  }

  public FleetBoard board() {
    return board;
  }

  public Trials trials() {
    return trials;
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
    if (batch.history().size() + outbox.size() >= MOST_UNSAVED_ENTRIES
        && !(message instanceof AgentMessage.Heartbeat)) {
      // What is not acknowledged stays in the agent's spool.
      disconnect(node, "the collector cannot write to its database");
    } else {
      apply(node, new Input.Heard(message));
    }
  }

  public void closed(String node, AgentChannel channel) {
    if (channels.remove(node, channel) && nodes.containsKey(node)) {
      apply(node, new Input.Disconnected());
      batch.heard(node, requireNonNull(nodes.get(node)).lastHeard());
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
    names.stream()
        .filter(name -> !nodes.containsKey(name))
        .findFirst()
        .ifPresent(name -> {
          throw new BadInputException("No node is called '" + name + "'. Nothing was changed.");
        });
    return durably(() -> {
      names.forEach(name -> apply(name, input));
      return names.stream().flatMap(name -> board.find(name).stream()).toList();
    });
  }

  /** Makes an operator's change, and returns once it is stored. */
  public <T> T durably(Supplier<T> change) {
    flush();
    if (!board.storeWorks()) {
      throw new StoreException("nothing was changed", null);
    }
    T answer = change.get();
    flush();
    if (!board.storeWorks()) {
      throw new StoreException("the change is in force, but a restart would lose it", null);
    }
    return answer;
  }

  public void note(String node, HistoryEntry.Type type, String summary) {
    batch.add(HistoryEntry.note(node, clock.now(), type, summary));
    flushSoon();
  }

  /** Call it each second. */
  public void tick() {
    nodes.values().stream()
        .filter(NodeState::awaitsTime)
        .map(NodeState::name)
        .sorted()
        .toList()
        .forEach(name -> apply(name, new Input.Tick()));
    census.tick();
    trials.advance();
    if (Duration.between(lastHeardSavedAt, clock.now()).abs().compareTo(LAST_HEARD_SAVED_EVERY)
        >= 0) {
      saveLastHeard();
    }
    flush();
  }

  /** Stores what is left, before the collector stops. */
  public void stop() {
    saveLastHeard();
    flush();
  }

  private void saveLastHeard() {
    lastHeardSavedAt = clock.now();
    nodes.values().stream()
        .filter(NodeState::isUp)
        .forEach(node -> batch.heard(node.name(), node.lastHeard()));
  }

  private void apply(String name, Input input) {
    Instant now = clock.now();
    while (!recentOrders.isEmpty()
        && !recentOrders.getFirst().plus(Limits.FLEET_WINDOW).isAfter(now)) {
      recentOrders.removeFirst();
    }
    NodeState before = nodes.getOrDefault(name, NodeState.unseen(name, now));
    Policy.Decision decision =
        policy.step(
            before,
            input,
            new Circumstances(
                now,
                startedAt,
                journal.epoch(),
                heartbeat,
                recentOrders.size(),
                board.storeWorks(),
                journal.epoch() + "-" + (ordersMade + 1)));
    keep(decision.state());
    if (!decision.state().stored().equals(before.stored())) {
      batch.put(decision.state());
    }
    decision.effects().forEach(effect -> gather(name, effect, now));
    testsHaveNews |=
        before.reservation() != null
            && (input instanceof Input.Heard || input instanceof Input.Disconnected);
    flushSoon();
  }

  private void keep(NodeState node) {
    nodes.put(node.name(), node);
    board.show(
        node.view(policy.site().labelsOf(node.name())),
        node.stored().inventory(),
        channels.get(node.name()));
  }

  private void gather(String node, Effect effect, Instant now) {
    switch (effect) {
      case Effect.Remember(HistoryEntry entry) -> batch.add(entry);
      case Effect.Store(Repair repair) -> batch.put(repair);
      case Effect.Answer(String orderId, ActionResult result) -> trials.take(node, orderId, result);
      case Effect.Send(CollectorMessage message) -> {
        AgentChannel channel = requireNonNull(channels.get(node));
        if (message instanceof CollectorMessage.Order order && !order.action().type().isTest()) {
          ordersMade++;
          recentOrders.add(now);
        }
        if (message instanceof CollectorMessage.Welcome) {
          // It promises nothing, and readings must flow even while the store is down.
          channel.send(message);
        } else {
          outbox.add(new Letter(channel, message));
        }
      }
    }
  }

  /** At the back of the queue, so that all that is waiting shares one commit. */
  private void flushSoon() {
    if (!flushQueued
        && board.storeWorks()
        && (testsHaveNews || !batch.isEmpty() || !outbox.isEmpty())) {
      flushQueued = true;
      thread.execute(() -> {
        try {
          if (testsHaveNews) {
            testsHaveNews = false;
            trials.advance();
          }
        } finally {
          flushQueued = false;
        }
        flush();
      });
    }
  }

  private void flush() {
    try {
      if (!batch.isEmpty()) {
        journal.commit(batch);
      }
    } catch (StoreException e) {
      if (board.storeWorks()) {
        LOG.severe("Cannot write to the database, so repairs have stopped: " + e.getMessage());
      }
      board.setStoreWorks(false);
      return;
    }
    if (!board.storeWorks()) {
      LOG.info("The database works again");
    }
    board.setStoreWorks(true);
    List<HistoryEntry> stored = batch.history();
    List<Letter> letters = List.copyOf(outbox);
    batch = new Batch();
    outbox.clear();
    letters.forEach(letter -> letter.channel().send(letter.message()));
    stored.forEach(listener);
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
    public void apply(String name, Input input) {
      Fleet.this.apply(name, input);
    }

    @Override
    public Instant now() {
      return clock.now();
    }
  }
}
