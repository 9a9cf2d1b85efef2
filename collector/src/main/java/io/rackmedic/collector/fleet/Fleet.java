package io.rackmedic.collector.fleet;

import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.collector.clock.Timekeeper;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.recording.Conditions;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.report.SpanTracker;
import io.rackmedic.collector.rollout.Rollouts;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.testing.IdleSchedule;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Feeds the engine with what agents, operators, the scheduler and the clock say, records that, and
 * carries out what it decides. All methods but {@link #sweepScheduler} run on the fleet's thread.
 */
public final class Fleet {
  private static final Logger LOG = Logger.getLogger(Fleet.class.getName());
  private static final Duration CENSUS_EVERY = Duration.ofSeconds(10);
  private static final Duration LAST_HEARD_SAVED_EVERY = Duration.ofMinutes(1);

  private final long epoch;
  private final Clock clock;
  private final Executor thread;
  private final StallDetector stalls;
  private final FleetView fleetView = new FleetView();
  private final SchedulerLink scheduler;
  private final BmcLink bmcs;
  private final FleetEngine engine;
  private final Recorder recorder;
  private final Clones clones;
  private final Committer committer;
  private final AgentChannels agents;
  private final EffectRunner effects;
  private final LastHeardSaver lastHeard;
  private final FleetTests tests;
  private final IdleSchedule idleTests;
  private final Rollouts rollouts;
  private final SpanTracker spans;
  private boolean testsHaveNews;
  private boolean flushQueued;
  private long idsUsed;
  private long testsOpened;
  private Instant now;
  private Instant censusAt;
  private Instant lastHeardSavedAt;
  private Duration summarisedAt;
  private double gpuSecondsOut;

  /** With no way to any BMC. */
  public Fleet(
      FleetConfig rules,
      Journal journal,
      @Nullable Scheduling scheduling,
      Clock clock,
      Executor thread,
      Duration heartbeat,
      Consumer<HistoryEntry> listener) {
    this(rules, journal, scheduling, null, clock, thread, heartbeat, listener);
  }

  /**
   * The fleet as the journal remembers it, with every node down.
   *
   * @param listener hears of each history entry once it is stored
   */
  public Fleet(
      FleetConfig rules,
      Journal journal,
      @Nullable Scheduling scheduling,
      @Nullable PowerControl power,
      Clock clock,
      Executor thread,
      Duration heartbeat,
      Consumer<HistoryEntry> listener) {
    this.epoch = journal.epoch();
    this.clock = clock;
    this.thread = thread;
    this.now = clock.now();
    this.censusAt = now;
    this.lastHeardSavedAt = now;
    this.summarisedAt = clock.monotonic();
    this.stalls = new StallDetector(now);
    this.scheduler =
        new SchedulerLink(
            scheduling,
            clock,
            thread,
            this::isKnown,
            this::hearOf,
            (node, what) -> note(node, HistoryEntry.Type.TREATMENT, what));
    this.bmcs = new BmcLink(power, clock, thread, this::hearOf);
    var host = new Host();
    this.engine = new FleetEngine(rules, epoch, heartbeat, now, conditions(), host);
    this.recorder = new Recorder(engine, host, rules.written(), heartbeat, now, conditions());
    this.committer = new Committer(journal, fleetView, this::beforeCommit, listener);
    this.clones = new Clones(engine::find, heartbeat);
    this.agents =
        new AgentChannels(engine, committer, fleetView, clones, stalls, clock, this::apply);
    this.lastHeard = new LastHeardSaver(engine, committer);
    this.tests = new FleetTests(engine, recorder, this::beginInput);
    this.idleTests = new IdleSchedule(engine.nodes(), rules.tests().idle());
    this.effects =
        new EffectRunner(engine, committer, fleetView, scheduler, bmcs, agents, this::hearOf);
    this.spans = new SpanTracker(journal.openSpans());
    this.rollouts =
        new Rollouts(
            new RolloutHost(this, committer, clock, epoch),
            journal.openOperations(OperationTable.Kind.ROLLOUT));
    engine.load(
        journal.nodes(),
        Timekeeper.repairsWithin(journal, Limits.DISRUPTION_WINDOW, now),
        journal.automation());
    engine.all().forEach(node -> clones.load(node, now));
    recorder.start();
    showSummary();
    engine.all().forEach(scheduler::request);
    journal.openOperations(OperationTable.Kind.ACCEPTANCE).forEach(tests::resume);
    // Before any agent connects, since a window may have closed on a node that still drains.
    rollouts.advance();
  }

  private void beforeCommit(Batch batch) {
    engine.tests().takeUnsaved().forEach(batch::put);
    recorder.writeTo(batch);
  }

  public FleetView view() {
    return fleetView;
  }

  public FleetTests tests() {
    return tests;
  }

  /** The states are immutable, so any thread may then read them. */
  public List<NodeState> nodes() {
    return List.copyOf(engine.all());
  }

  public Optional<NodeState> node(String name) {
    return engine.find(name);
  }

  public Rollouts rollouts() {
    return rollouts;
  }

  FleetEngine engine() {
    return engine;
  }

  public boolean isConnected(String node) {
    return agents.find(node).isPresent();
  }

  private boolean isKnown(String node) {
    return engine.find(node).isPresent();
  }

  public void hear(String node, AgentChannel channel, AgentMessage message) {
    agents.hear(node, channel, message);
  }

  public void closed(String node, AgentChannel channel) {
    agents.closed(node, channel);
  }

  public void disconnect(String node, String reason) {
    agents.disconnect(node, reason);
  }

  /** Applies an operator's input to all of the nodes or to none, and returns once it is stored. */
  public List<NodeView> command(Set<String> names, Input input) {
    beginInput();
    names.forEach(name -> engine.check(known(name), input));
    return durably(() -> {
      names.forEach(name -> apply(name, input));
      return names.stream().flatMap(name -> fleetView.find(name).stream()).toList();
    });
  }

  private NodeState known(String name) {
    return engine
        .find(name)
        .orElseThrow(
            () -> new BadInputException("No node is called '" + name + "'. Nothing was changed."));
  }

  /** Makes an operator's change, and returns once it is stored. */
  public <T> T durably(Supplier<T> change) {
    agents.flush();
    if (!fleetView.storeWorks()) {
      throw new StoreException("nothing was changed", null);
    }
    T answer = change.get();
    committer.flush();
    if (!fleetView.storeWorks()) {
      throw new StoreException("the change is in force, but a restart would lose it", null);
    }
    return answer;
  }

  /** Moves the one switch. Stopping takes effect even if it cannot be stored. */
  public AutomationSwitch setAutomation(boolean stopped, String author, String reason) {
    var state = new AutomationSwitch(stopped, author, reason, clock.now());
    Supplier<AutomationSwitch> change =
        () -> {
          beginInput();
          engine.setAutomation(state);
          recorder.endOfCommand(new RecordedInput.Switched(state));
          committer.batch().put(state);
          note(
              HistoryEntry.FLEET,
              stopped ? HistoryEntry.Type.STOPPED : HistoryEntry.Type.RESUMED,
              "all automation, by " + author + (reason.isEmpty() ? "" : ": " + reason));
          tick();
          return state;
        };
    if (stopped && !fleetView.storeWorks()) {
      var _ = change.get();
      throw new StoreException("automation is stopped, but a restart would lose that", null);
    }
    return durably(change);
  }

  /** From now on it decides by these settings, and the recording says so. */
  public void reconfigure(FleetConfig rules) {
    beginInput();
    engine.reconfigure(rules);
    idleTests.reconfigure(rules.tests().idle());
    recorder.settingsChanged(rules.written());
    showSummary();
  }

  /** Stores how far a receiver of notices has been told. */
  public void told(String receiver, long position) {
    committer.batch().told(receiver, position);
    flushSoon();
  }

  /** Removes nodes that are gone for good. Their history stays. */
  public void forget(Set<String> names, String author) {
    names.forEach(this::requireGone);
    var _ =
        durably(() -> {
          for (String name : names) {
            apply(name, new Input.Forgotten(author));
            fleetView.remove(name);
            committer.batch().remove(name);
            committer.onceStored(() -> scheduler.forget(name));
          }
          return names;
        });
  }

  private void requireGone(String name) {
    NodeState node = known(name);
    if (node.power().mayBeOff()) {
      throw new BadInputException(
          name
              + " is being power-cycled, and may be off. Wait for the end of that, or run"
              + " 'rackmedic acknowledge' if it has failed. Nothing was changed.");
    }
    if (isConnected(name)) {
      throw new BadInputException(
          "The agent of "
              + name
              + " is connected, and would only join again. Stop it first. Nothing was changed.");
    }
    if (node.testUse().reservation() != null) {
      throw new BadInputException(
          name + " is part of a test. Wait for its end. Nothing was changed.");
    }
  }

  /** Applies what a third party says of a node, if there is such a node. */
  public void hearOf(String node, Input input) {
    if (isKnown(node)) {
      apply(node, input);
    }
  }

  public void note(String node, HistoryEntry.Type type, String summary) {
    committer.batch().add(HistoryEntry.note(node, clock.now(), type, summary));
    flushSoon();
  }

  /** Call it each second. */
  public void tick() {
    clones.review(agents::addressOf, clock.now()).forEach(this::apply);
    beginInput();
    boolean moved = engine.reviewIncidents();
    engine.tickNodes(engine.all().stream());
    boolean censusIsDue = hasPassed(censusAt, CENSUS_EVERY);
    censusAt = censusIsDue ? now : censusAt;
    boolean censusMoved = censusIsDue && engine.takeCensus();
    moved |= engine.advanceTests();
    recorder.endOfTick(moved, censusIsDue, censusMoved);
    if (censusIsDue) {
      reviewIdleTests();
    }
    rollouts.advance();
    spans.look(
        engine::find,
        engine.counts().scheduler() != StepContext.Link.NONE,
        now,
        committer.batch()::put);
    if (hasPassed(lastHeardSavedAt, LAST_HEARD_SAVED_EVERY)) {
      lastHeardSavedAt = now;
      retryFrozen();
      lastHeard.beginRound(agents.nodes());
    }
    lastHeard.saveSome();
    showSummary();
    agents.flush();
  }

  /** They take only the places that treatments leave free, and keep no treatment from its drain. */
  private void reviewIdleTests() {
    int room = fleetView.storeWorks() ? engine.mostOut() - engine.counts().outOfService() : 0;
    scheduler.watchQueue(idleTests.review(tests.forIdleNodes(), scheduler::mayBeAwaited, room));
  }

  private boolean hasPassed(Instant since, Duration period) {
    return Duration.between(since, now).abs().compareTo(period) >= 0;
  }

  /** Blocks, so call it from a thread of its own. */
  public void sweepScheduler() {
    scheduler.sweep();
  }

  /** In place of once a day. */
  public void snapshotEvery(Duration period) {
    recorder.setSnapshotEvery(period);
  }

  /** Stores the last minute of the recording, in which nothing was decided. */
  public void saveRecording() {
    recorder.hurry();
    agents.flush();
  }

  /** Stores what is left, before the collector stops. */
  public void stop() {
    bmcs.cancelAll();
    agents.nodes().forEach(lastHeard::save);
    recorder.finish();
    committer.flush();
  }

  private void showSummary() {
    FleetCounts counts = engine.counts();
    Duration since = summarisedAt;
    summarisedAt = clock.monotonic();
    gpuSecondsOut += counts.gpusOutOfService() * (summarisedAt.minus(since).toMillis() / 1000.0);
    fleetView.show(
        new FleetView.Summary(
            counts.automation(),
            counts.scheduler(),
            engine.policy().site(),
            engine.mostOut(),
            engine.mostOut() - counts.outOfService(),
            counts.allOutOfService(),
            gpuSecondsOut,
            scheduler.withoutAgent(),
            rollouts.halted()));
  }

  /** Only what changes is sent, so the agent and the scheduler must be made to say it all again. */
  private void retryFrozen() {
    for (NodeState node :
        engine.all().stream().filter(each -> each.summary().error() != null).toList()) {
      scheduler.retell(node.name());
      disconnect(node.name(), "the collector failed on this node, and tries again");
    }
  }

  /** The clock is read once for each input, so that a replay can give the engine the same time. */
  private void beginInput() {
    now = clock.now();
    Conditions conditions = conditions();
    recorder.begin(now, conditions);
    engine.setTime(now);
    engine.setConditions(conditions);
  }

  private Conditions conditions() {
    return new Conditions(
        stalls.unbrokenSince(now), fleetView.storeWorks(), scheduler.stateAt(now));
  }

  private void apply(String name, Input input) {
    beginInput();
    NodeState before = engine.find(name).orElseGet(() -> NodeState.unseen(name, now));
    engine.apply(name, input);
    recorder.endOfNode(before, input);
  }

  /** At the back of the queue, so that all that is waiting shares one commit. */
  private void flushSoon() {
    if (!flushQueued && fleetView.storeWorks() && (testsHaveNews || committer.hasWork())) {
      flushQueued = true;
      thread.execute(() -> {
        flushQueued = false;
        if (testsHaveNews) {
          testsHaveNews = false;
          beginInput();
          recorder.endOfTests(engine.advanceTests());
        }
        agents.flush();
      });
    }
  }

  private final class Host implements FleetEngine.Host {
    @Override
    public Optional<String> address(String node) {
      return agents.addressOf(node);
    }

    @Override
    public String nextId(String node) {
      return epoch + "-" + (idsUsed + 1);
    }

    @Override
    public String newTestId(String nodes) {
      String id = epoch + "-t" + ++testsOpened;
      recorder.testOpened(nodes, id);
      return id;
    }

    @Override
    public void kept(NodeState node, NodeView view) {
      Map<String, String> labels = view.labels();
      fleetView.show(
          view,
          node.inventory(),
          agents.find(node.name()).orElse(null),
          labels.containsKey("rack")
              ? "rack " + labels.get("rack")
              : engine.policy().site().topology().titleOfLeaf(node.name()));
    }

    @Override
    public void stepped(PolicyStep step) {
      idsUsed += step.usedId() == null ? 0 : 1;
      recorder.stepped(step);
      spans.stepped(step.node(), step.input());
      effects.run(step, now);
      testsHaveNews |= step.concernsTests();
      flushSoon();
    }

    @Override
    public void failed(String node, RuntimeException cause, boolean isNews) {
      fleetView.countInternalError();
      if (isNews) {
        LOG.log(
            Level.SEVERE,
            "Internal error"
                + (node.equals(HistoryEntry.FLEET) ? "" : " on " + node)
                + "; the collector carries on with the rest",
            cause);
      }
    }
  }
}
