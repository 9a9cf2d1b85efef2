package io.rackmedic.app.simulation;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.Rulebook;
import io.rackmedic.collector.fleet.Scheduling;
import io.rackmedic.collector.oversight.Incidents;
import io.rackmedic.collector.policy.Guard;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.collector.trial.TestRules;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Standing;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One seeded run of the real fleet, policy, guards, reconciler and journal, on a fake clock. */
final class World implements Clock {
  static final int NODES = 12;
  static final String LIAR = "n7";
  static final String SOUND = "n8";
  static final String OBSERVED = "n9";
  static final String RESTRICTED = "n10";
  static final String UNSCHEDULED = "n11";
  static final Set<String> ASSISTED = Set.of("n1", "n12");

  private static final Duration STEP = Duration.ofSeconds(5);
  private static final Duration TROUBLE = Duration.ofMinutes(15);
  private static final Duration RECOVERY = Duration.ofHours(4);

  final RandomGenerator random;
  final Referee referee = new Referee(this);
  final Map<String, ModelAgent> agents = new TreeMap<>();
  final FakeScheduler scheduler;
  final Policy policy;
  final boolean rebootsAllowed;
  final List<HistoryEntry> story = new ArrayList<>();
  Fleet fleet;
  boolean diskFull;

  private final Store store;
  private final Incidents.Rules incidents;
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private boolean troubled;
  private boolean committed;

  /** As {@code kill -9} of the collector. */
  private static final class Crash extends Error {
    private static final long serialVersionUID = 1;

    Crash() {
      super(null, null, false, false);
    }
  }

  World(long seed, Store store, List<Guard> guards) {
    this.random = new SplittableRandom(seed);
    this.store = store;
    store.clear();
    rebootsAllowed = random.nextBoolean();
    Rulebook rules = store.rules(rebootsAllowed, random.nextInt(8) == 0);
    policy =
        new Policy(
            rules.policy().site(), rules.policy().limits(), rules.policy().practice(), guards);
    incidents = rules.incidents();
    scheduler = random.nextInt(4) == 0 ? null : new FakeScheduler();
    boolean operands = random.nextBoolean();
    for (int number = 1; number <= NODES; number++) {
      String name = "n" + number;
      agents.put(
          name,
          new ModelAgent(
              this,
              number,
              Stream.of(ActionType.values())
                  .filter(action ->
                      !name.equals(RESTRICTED)
                          || (action != ActionType.RESET_PORT && action != ActionType.REBOOT))
                  .map(ActionType::word)
                  .toList()));
      if (scheduler != null && !name.equals(UNSCHEDULED)) {
        scheduler.nodes.put(name, new FakeScheduler.Entry());
        scheduler.nodes.get(name).operands =
            operands ? Standing.Operands.RUNNING : Standing.Operands.NONE;
      }
    }
    agents.get(LIAR).lies = random.nextBoolean();
    referee.everFaulty.add(LIAR);
    if (scheduler != null) {
      scheduler.onRelease = referee::released;
      scheduler.afterChange =
          () -> {
            mayCrash();
            if (mishap(0.05)) {
              throw new IOException("timed out");
            }
            return null;
          };
    }
  }

  static boolean isOnFirstSwitch(String node) {
    return Integer.parseInt(node.substring(1)) <= 6;
  }

  boolean isOutOfReach(String node) {
    return node.equals(OBSERVED) || (node.equals(UNSCHEDULED) && scheduler != null);
  }

  boolean mishap(double chance) {
    return troubled && random.nextDouble() < chance;
  }

  private void mayCrash() {
    if (mishap(0.004)) {
      throw new Crash();
    }
  }

  FakeScheduler.Entry entryOf(String node) {
    return scheduler == null ? null : scheduler.nodes.get(node);
  }

  Optional<NodeView> view(String node) {
    return fleet.board().find(node);
  }

  Repair storedRepair(String id) {
    return store.repair(id);
  }

  /** Whether the collector took it. */
  boolean command(String node, Input input) {
    try {
      fleet.command(Set.of(node), input);
      settle();
      return true;
    } catch (BadInputException | StoreException e) {
      return false;
    }
  }

  void settle() {
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
  }

  private void startCollector() {
    tasks.clear();
    referee.schedulerKnownDown = true;
    referee.storeKnownDownSince = null;
    agents.values().forEach(agent -> agent.hangUp(false));
    Journal journal =
        store.open(
            now,
            commit -> {
              mayCrash();
              // What the commit that ends an outage sends was decided during the outage.
              if (committed) {
                referee.storeKnownDownSince = null;
              }
              committed = !diskFull;
              if (diskFull) {
                referee.storeKnownDownSince = requireNonNullElse(referee.storeKnownDownSince, now);
                throw new StoreException("disk full", null);
              }
              commit.run();
              mayCrash();
            });
    fleet =
        new Fleet(
            new Rulebook(policy, TestRules.DEFAULT, incidents),
            journal,
            scheduler == null ? null : new Scheduling(scheduler, tasks::add, STEP),
            this,
            tasks::add,
            Duration.ofSeconds(10),
            entry -> {
              story.add(entry);
              referee.recorded(entry);
            });
  }

  void run() {
    var troublemaker = new Troublemaker(this);
    startCollector();
    IntStream.range(0, 5).forEach(_ -> step(() -> {}));
    troubled = true;
    for (Instant end = now.plus(TROUBLE); now.isBefore(end); ) {
      step(troublemaker::makeTrouble);
    }
    troubled = false;
    List<String> unwell = List.of("any");
    for (Instant end = now.plus(RECOVERY); !unwell.isEmpty() && now.isBefore(end); ) {
      unwell = troublemaker.tidyUp();
      now = now.plus(STEP);
      step(() -> {});
    }
    for (String node : unwell) {
      referee.require(
          false,
          "never-returned",
          node,
          view(node).map(view -> view.findings() + " " + view.care())
              + " "
              + agents.get(node).hardware.faults);
    }
  }

  private void step(Runnable trouble) {
    now = now.plus(STEP);
    try {
      trouble.run();
      settle();
      sweep();
      agents.values().forEach(ModelAgent::step);
      fleet.tick();
      settle();
      referee.storeKnownDownSince = fleet.board().storeWorks() ? null : referee.storeKnownDownSince;
      agents.values().forEach(ModelAgent::exchange);
    } catch (Crash e) {
      referee.tally.merge("collector-crash", 1, Integer::sum);
      startCollector();
    }
  }

  private void sweep() {
    if (scheduler == null) {
      return;
    }

    referee.knownForeign.removeIf(node -> !entryOf(node).isForeign());
    referee.knownUnsafe.removeIf(node -> entryOf(node).jobs.isEmpty());
    if (!mishap(0.3)) {
      referee.schedulerKnownDown = false;
      referee.knownUnsafe.clear();
      fleet.sweepScheduler();
      settle();
      referee.schedulerKnownDown = !scheduler.reachable;
      if (scheduler.reachable) {
        scheduler.nodes.keySet().stream()
            .filter(node -> entryOf(node).isForeign())
            .forEach(referee.knownForeign::add);
        scheduler.nodes.keySet().stream()
            .filter(node -> !entryOf(node).jobs.isEmpty())
            .forEach(referee.knownUnsafe::add);
      }
    }
  }

  @Override
  public Instant now() {
    return now;
  }

  @Override
  public Duration monotonic() {
    return Duration.between(Instant.EPOCH, now);
  }
}
