package io.rackmedic.app.simulation;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.clock.Timekeeper;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.fleet.Scheduling;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.collector.store.ClockRecord;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** One run of real agents and the real fleet, policy, reconciler and journal, on a fake clock. */
final class World implements Clock {
  static final Duration STEP = Duration.ofSeconds(5);

  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration SNAPSHOT_EVERY = Duration.ofMinutes(3);
  private static final int STEPS_BETWEEN_POLLS = 2;
  private static final Duration WARM_UP = Duration.ofSeconds(20);
  private static final Duration FAULT_PERIOD = Duration.ofMinutes(10);
  private static final Duration MAX_RECOVERY = Duration.ofHours(4);

  final Setup setup;
  final RandomGenerator random;
  final Referee referee = new Referee(this);
  final PublishedState published = new PublishedState(this);
  final Operator operator = new Operator(this);
  final SimulatedScheduler scheduler;
  final SimulatedBmcs bmcs;
  final LoadTests loadTests = new LoadTests(this);
  final SimulatedRollouts rollouts = new SimulatedRollouts(this);

  /** The collector's. */
  final WallClock systemClock = new WallClock(this, HistoryEntry.FLEET);

  /** What happened, true events and the collector's history alike. */
  final List<String> trace = new ArrayList<>();

  Fleet fleet;
  boolean diskFull;
  boolean schedulerReachable = true;

  private final Store store;
  private final FleetConfig rules;
  private final Map<String, Machine> machines = new LinkedHashMap<>();
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private Duration elapsed = Duration.ZERO;
  private Instant now = START;
  private boolean injectingFaults;
  private boolean committed;
  private long steps;
  private Timekeeper timekeeper;
  private int collectorBoots;

  /** As {@code kill -9} of the collector. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1;

    Crash() {
      super(null, null, false, false);
    }
  }

  World(Setup setup, RandomGenerator random, Store store, List<Guard> guards) {
    this(setup, random, new SplittableRandom(0), store, guards);
  }

  private World(
      Setup setup,
      RandomGenerator random,
      RandomGenerator ofPower,
      Store store,
      List<Guard> guards) {
    this.setup = setup;
    this.random = random;
    this.store = store;
    bmcs = new SimulatedBmcs(this, ofPower);
    store.clear();
    rules = store.rules(setup, guards);
    scheduler =
        switch (setup.scheduler()) {
          case NONE -> new SimulatedScheduler.None(this);
          case SLURM -> new Slurmctld(this);
          case KUBERNETES -> new SimulatedKubernetes(this);
        };
    Setup.NODES.forEach(name -> machines.put(name, new Machine(this, name)));
    startCollector();
  }

  static World ofSeed(long seed, Store store, List<Guard> guards) {
    var random = new SplittableRandom(seed);
    var ofPower = new SplittableRandom(~seed);
    return new World(
        Setup.random(random, ofPower, new SplittableRandom(seed << 32)),
        random,
        ofPower,
        store,
        guards);
  }

  Collection<Machine> machines() {
    return machines.values();
  }

  Machine machine(String node) {
    return machines.get(node);
  }

  Optional<NodeView> view(String node) {
    return fleet.view().find(node);
  }

  Instant collectorTime() {
    return timekeeper.clock().now();
  }

  /** The true time of a moment that the collector has dated. */
  Instant trueTime(Instant byCollector) {
    return byCollector.minus(Duration.between(now, collectorTime()));
  }

  Optional<String> openRollout() {
    return store.direct().openOperations(OperationTable.Kind.ROLLOUT).stream()
        .map(open -> open.summary().id())
        .findFirst();
  }

  Repair storedRepair(String id) {
    return store.repair(id);
  }

  void log(String node, String what) {
    trace.add(clockTime() + " " + node + " " + what);
  }

  String clockTime() {
    return elapsed.toMinutes()
        + (elapsed.toSecondsPart() < 10 ? ":0" : ":")
        + elapsed.toSecondsPart();
  }

  boolean byChance(double chance) {
    return injectingFaults && chance > 0 && random.nextDouble() < chance;
  }

  private void mayCrash() {
    crashIf(byChance(0.002));
  }

  void crashIf(boolean due) {
    if (due) {
      throw new Crash();
    }
  }

  void queue(Runnable task) {
    tasks.add(task);
  }

  void reachScheduler() throws IOException {
    if (!schedulerReachable) {
      throw new IOException("connection refused");
    }
  }

  /** The collector may die before it hears the answer, or the answer may be lost. */
  void schedulerChanged() throws IOException {
    mayCrash();
    if (byChance(0.05)) {
      throw new IOException("timed out");
    }
  }

  void runQueuedTasks() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  private void startCollector() {
    tasks.clear();
    referee.guards.schedulerKnownDown = true;
    referee.guards.storeKnownDownSince = null;
    machines().forEach(machine -> machine.network.collectorDied());
    Scheduler adapter = scheduler.adapter();
    Journal journal = store.open(systemClock.now(), this::commit);
    // A crash just after a commit keeps the referee from hearing how a repair ended.
    journal.repairsSince(Instant.EPOCH).forEach(referee.guards::mayHaveEnded);
    // Its machine may have rebooted too, and then no uptime tells how much time has passed.
    collectorBoots += byChance(0.3) ? 1 : 0;
    var uptime = new ClockRecord.Uptime("boot-" + collectorBoots, elapsed.toMillis());
    timekeeper = new Timekeeper(store.direct(), systemClock, Optional.of(uptime));
    fleet =
        new Fleet(
            rules,
            journal,
            adapter == null
                ? null
                : new Scheduling(adapter, tasks::add, STEP.multipliedBy(STEPS_BETWEEN_POLLS)),
            bmcs.control(),
            timekeeper.clock(),
            tasks::add,
            Setup.HEARTBEAT,
            entry -> {
              log(entry.node(), "[" + entry.type() + "] " + entry.summary());
              referee.recorded(entry);
            });
    fleet.snapshotEvery(SNAPSHOT_EVERY);
  }

  private void commit(Runnable write) {
    GuardRules guards = referee.guards;
    mayCrash();
    // What the commit that ends an outage sends was decided during the outage.
    if (committed) {
      guards.storeKnownDownSince = null;
    }
    committed = !diskFull;
    if (diskFull) {
      guards.storeKnownDownSince = requireNonNullElse(guards.storeKnownDownSince, now);
      throw new StoreException("disk full", null);
    }
    write.run();
    mayCrash();
  }

  /** Injects random faults and then lets the fleet recover, unless a violation stops the run. */
  void play(Predicate<String> stopsAt) {
    BooleanSupplier keepGoing = () -> referee.violations.keySet().stream().noneMatch(stopsAt);
    var injector = new FaultInjector(this);
    injector.prepare();
    bmcs.prepare();
    run(WARM_UP);
    injectingFaults = true;
    for (Instant end = now.plus(FAULT_PERIOD); now.isBefore(end) && keepGoing.getAsBoolean(); ) {
      step(() -> {
        injector.injectFaults();
        bmcs.injectFaults();
        loadTests.injectFaults();
        rollouts.injectFaults();
      });
    }
    injectingFaults = false;
    loadTests.endTrouble();
    recover(keepGoing);
  }

  /** Lets time pass with no new faults, and with nobody on call. */
  void run(Duration duration) {
    for (Instant end = now.plus(duration); now.isBefore(end); ) {
      step(() -> {});
    }
  }

  /** An operator does what is asked of a person, until every node is sound and in service. */
  void recover(BooleanSupplier keepGoing) {
    log(HistoryEntry.FLEET, "the trouble is over");
    diskFull = false;
    schedulerReachable = true;
    Instant start = now;
    while (keepGoing.getAsBoolean() && !machines().stream().allMatch(this::hasRecovered)) {
      step(() -> {
        rollouts.cancel();
        operator.respondToAlerts(Duration.between(start, now));
      });
      if (now.isAfter(start.plus(MAX_RECOVERY))) {
        machines()
            .forEach(machine ->
                referee.require(
                    hasRecovered(machine),
                    "never-returned",
                    machine.name,
                    machine.hardware.faults()
                        + " "
                        + scheduler.describe(machine.name)
                        + " "
                        + view(machine.name).map(view -> view.faults() + " " + view.care())));
        break;
      }
    }
    referee.counts.merge("minutes", (int) elapsed.toMinutes(), Integer::sum);
  }

  private boolean hasRecovered(Machine machine) {
    String node = machine.name;
    return machine.hardware.faults().isEmpty()
        && machine.isReporting()
        && scheduler.takesJobs(node)
        && !published.isMarkedOut(node)
        && published.page(node).isEmpty()
        && !published.isInIncident(node, _ -> true)
        && scheduler.operands(node) != SchedulerStatus.Operands.PAUSING
        && scheduler.operands(node) != SchedulerStatus.Operands.PAUSED;
  }

  void step(Runnable events) {
    elapsed = elapsed.plus(STEP);
    now = START.plus(elapsed);
    try {
      events.run();
      runQueuedTasks();
      bmcs.step();
      machines().forEach(Machine::step);
      scheduler.step();
      pollScheduler();
      deliver();
      fleet.tick();
      runQueuedTasks();
      if (fleet.view().storeWorks()) {
        referee.guards.storeKnownDownSince = null;
      }
      deliver();
      keepTime();
    } catch (Crash e) {
      crashCollector();
    }
    rollouts.check();
    referee.step();
  }

  private void keepTime() {
    if (diskFull) {
      return;
    }
    timekeeper.tick();
    if (timekeeper.shouldFollowStep()) {
      log(HistoryEntry.FLEET, "the collector starts again, by its system clock");
      referee.count("clock-followed");
      fleet.stop();
      startCollector();
    }
  }

  void crashCollector() {
    referee.count("collector-crash");
    log(HistoryEntry.FLEET, "the collector crashes");
    // The crash may have cut the step short, and so cost the agents a tick.
    machines().forEach(Machine::keepTicking);
    startCollector();
  }

  private void deliver() {
    machines().forEach(machine -> machine.network.deliver());
  }

  private void pollScheduler() {
    if (setup.scheduler() == Setup.SchedulerKind.NONE) {
      return;
    }
    for (Machine machine : machines()) {
      NodeFacts facts = referee.facts(machine.name);
      facts.knownBusy &= machine.job() != null;
      facts.knownToTakeJobs &= scheduler.takesJobs(machine.name);
    }
    if (steps++ % STEPS_BETWEEN_POLLS != 0 || byChance(0.2)) {
      return;
    }
    referee.guards.schedulerKnownDown = false;
    machines().forEach(machine -> referee.facts(machine.name).knownBusy = false);
    fleet.sweepScheduler();
    runQueuedTasks();
    referee.guards.schedulerKnownDown = !schedulerReachable;
    if (schedulerReachable) {
      for (Machine machine : machines()) {
        NodeFacts facts = referee.facts(machine.name);
        facts.knownClaimed = scheduler.isClaimed(machine.name);
        facts.knownBusy = machine.job() != null && scheduler.knows(machine.name);
        facts.knownToTakeJobs = scheduler.takesJobs(machine.name) && scheduler.knows(machine.name);
      }
    }
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public Duration monotonic() {
    return elapsed;
  }
}
