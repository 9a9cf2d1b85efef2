package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Judges the collector and the agents by the true hardware, by what the scheduler was told, by the
 * orders and commands that were given, and by the {@link PublishedState}. It reads no finding and
 * no treatment's phase. The rules are in {@link HardwareRules}, {@link GuardRules}, {@link
 * BmcRules}, {@link LoadTests} and {@link SimulatedRollouts}.
 */
final class Referee {
  /** The first violation of each rule. A rule that a guard enforces has that guard's name. */
  final Map<String, String> violations = new LinkedHashMap<>();

  final Map<String, Integer> counts = new TreeMap<>();
  final GuardRules guards;
  final BmcRules power;

  private final World world;
  private final HardwareRules hardware;
  private final Map<String, NodeFacts> factsByNode = new HashMap<>();

  Referee(World world) {
    this.world = world;
    guards = new GuardRules(world, this);
    power = new BmcRules(world, this);
    hardware = new HardwareRules(world, this);
    Setup.NODES.forEach(node -> factsByNode.put(node, new NodeFacts()));
  }

  NodeFacts facts(String node) {
    return factsByNode.get(node);
  }

  void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }

  void require(boolean kept, String rule, String node, Object what) {
    if (!kept && !violations.containsKey(rule)) {
      violations.put(rule, node + " at " + world.clockTime() + ": " + what);
      world.log(node, "VIOLATION " + rule + ": " + what);
    }
  }

  void require(boolean kept, Guard guard, String node, Object what) {
    require(kept, guard.word(), node, what);
  }

  /** Call it once after each step. */
  void step() {
    world.machines().forEach(hardware::check);
    world.machines().forEach(power::check);
  }

  /** The collector sends an order, having last heard this from the agent. */
  void ordered(
      String node, CollectorMessage.Order order, AgentMessage.Hello hello, NodeReport report) {
    ActionType type = order.action().type();
    if (type == ActionType.POWER_CYCLE) {
      // This only asks the agent. The order was judged when it was recorded.
      return;
    }
    count(type.word());
    world.rollouts.noteBegun();
    facts(node).soaking = order.action() instanceof Action.TestLink test && test.soakSeconds() > 0;
    if (type.isTest() && guards.storeKnownDownSince == null) {
      world.loadTests.ordered(node, order);
    }
    Instant decidedAt = guards.ordered(node, order, hello, report);
    if (order.orderedBy() == null && !type.isTest() && type != ActionType.SAVE_CAPTURE) {
      hardware.repairOrdered(node, order.id(), type, decidedAt);
    }
  }

  /** The history says when a node is marked out of service and back, and how an order ended. */
  void recorded(HistoryEntry entry) {
    String node = entry.node();
    count(entry.type());
    world.rollouts.noteBegun();
    if (entry.test() != null) {
      world.loadTests.recorded(node, entry.test());
    }
    if (entry.repair() != null && entry.repair().action() instanceof Action.PowerCycle) {
      powerCycleRecorded(node, entry.repair());
    }
    if (entry.repair() != null && entry.repair().outcome() != null) {
      guards.ended(entry.repair().id(), entry.repair().outcome(), world.trueTime(entry.at()));
      hardware.repairEnded(node, entry.repair().id(), entry.repair().outcome());
    }
    switch (Word.parse(HistoryEntry.Type.class, entry.type())) {
      case DRAINING -> {
        guards.drained(node, entry.summary());
        hardware.drained(node, world.trueTime(entry.at()));
        facts(node).takenOut = true;
        facts(node).drains++;
      }
      case RETURNED -> returned(node);
      default -> {}
    }
  }

  private void powerCycleRecorded(String node, Repair repair) {
    if (repair.outcome() != null) {
      count("power-cycle " + repair.outcome().word());
      power.cycleEnded(node);
      return;
    }
    Instant decidedAt = world.trueTime(repair.orderedAt());
    guards.powerCycleOrdered(node, repair, decidedAt);
    if (!facts(node).commands.ordered && world.machine(node).isReporting()) {
      hardware.repairOrdered(node, repair.id(), ActionType.POWER_CYCLE, decidedAt);
    }
  }

  private void returned(String node) {
    if (world.setup.scheduler() == Setup.SchedulerKind.NONE && guards.storeKnownDownSince == null) {
      hardware.returnedToService(node);
    }
    NodeFacts facts = facts(node);
    world.rollouts.returned(node);
    facts.takenOut = false;
    facts.flappedWhileOut = false;
    facts.mayBeTested = false;
    facts.needsTestAfter = null;
    facts.commands.approved = false;
    facts.commands.ordered = false;
    facts.commands.returnsUntested = false;
    facts.commands.acknowledged = false;
  }

  void schedulerDrained(String node) {
    // While the store is down, the last stored decision to drain stays in force.
    require(
        world.published.isMarkedOut(node)
            || world.published.isTestPartner(node)
            || guards.storeKnownDownSince != null,
        "sound-drained",
        node,
        "drained in the scheduler, though neither out of service nor in a test");
  }

  void schedulersReasonReplaced(String node) {
    facts(node).replacedSchedulersReason = true;
  }

  /** The collector lifts a drain, and with it perhaps a state that the scheduler set by itself. */
  void schedulerReleased(String node, boolean schedulersOwn) {
    NodeFacts facts = facts(node);
    if (schedulersOwn || facts.replacedSchedulersReason) {
      count("scheduler-state-lifted");
      require(
          facts.testedSinceSchedulerActed || facts.commands.returnsUntested,
          "lifted-untested",
          node,
          world.scheduler.describe(node));
    }
    facts.replacedSchedulersReason = false;
    if (facts.takenOut) {
      hardware.returnedToService(node);
    }
  }

  void requireNotUndone(String node, boolean undone, String what) {
    require(!undone, "undid-anothers", node, what);
  }

  void schedulerActed(String node) {
    count("scheduler-acted");
    facts(node).testedSinceSchedulerActed = false;
  }

  void tested(String node, TestKind kind, boolean passed) {
    NodeFacts facts = facts(node);
    if (passed) {
      facts.failedTests.remove(kind);
      // The sound end of a link passes while the other still flaps.
      boolean flaps = world.machine(node).hardware.has(Fault.Kind.PORT_FLAPPING);
      facts.flappedWhileOut &= !facts.soaking || flaps;
      facts.needsTestAfter = null;
      facts.crashUnreported = false;
      facts.repairInterrupted = false;
      facts.testedSinceSchedulerActed = true;
    } else {
      facts.failedTests.add(kind);
    }
    facts.unsoundAt = passed ? facts.unsoundAt : world.now();
  }

  /** A disruptive repair has reached the hardware. */
  void disrupted(String node, ActionType action) {
    require(world.machine(node).job() == null, "job-killed", node, action);
    facts(node).needsTestAfter = action.word();
    facts(node).vetoed = false;
  }

  /** The collector has had the node's job requeued or cancelled. */
  void jobEnded(String node, boolean requeued) {
    count(requeued ? "job-requeued" : "job-cancelled");
    world.log(node, "its job is " + (requeued ? "requeued" : "cancelled"));
    NodeFacts facts = facts(node);
    facts.knownBusy = false;
    boolean overdue = facts.markedOutFor.plus(World.STEP).compareTo(Setup.DRAIN_DEADLINE) >= 0;
    boolean onLostGpu = requeued && world.machine(node).hasJobOnLostGpu();
    require(
        world.setup.endsJobs() && (overdue || onLostGpu),
        "job-ended",
        node,
        "out for " + facts.markedOutFor);
    guards.endedJob(node);
  }

  void vetoed(String node) {
    count("vetoed");
    facts(node).vetoed = true;
    facts(node).failedAttempts++;
  }

  /** The report of a veto may be lost when the agent stops. */
  void agentStopped(String node, boolean duringRepair) {
    facts(node).repairInterrupted |= duringRepair;
    facts(node).vetoed = false;
  }

  void crashed(String node) {
    count("node-crash");
    facts(node).crashes++;
    facts(node).crashUnreported = true;
  }

  void booted(String node) {
    NodeFacts facts = facts(node);
    facts.testedSinceSchedulerActed = false;
    facts.deathDeclined = false;
    facts.boots++;
    hardware.booted(node);
  }
}
