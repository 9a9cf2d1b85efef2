package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.Guard;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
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
 * orders and commands that were given, and by the {@link Signals}. It reads no finding and no
 * treatment's phase. {@link HardwareRules} and {@link GuardRules} have the rules.
 */
final class Referee {
  /** The first foul under each rule. A rule that a guard keeps has that guard's name. */
  final Map<String, String> fouls = new LinkedHashMap<>();

  final Map<String, Integer> tally = new TreeMap<>();
  final GuardRules guards;

  private final World world;
  private final HardwareRules hardware;
  private final Map<String, NodeLedger> ledgers = new HashMap<>();

  Referee(World world) {
    this.world = world;
    guards = new GuardRules(world, this);
    hardware = new HardwareRules(world, this);
    Setup.NODES.forEach(node -> ledgers.put(node, new NodeLedger()));
  }

  NodeLedger ledger(String node) {
    return ledgers.get(node);
  }

  void count(String what) {
    tally.merge(what, 1, Integer::sum);
  }

  void require(boolean kept, String rule, String node, Object what) {
    if (!kept && !fouls.containsKey(rule)) {
      fouls.put(rule, node + " at " + world.clockTime() + ": " + what);
      world.tell(node, "FOUL " + rule + ": " + what);
    }
  }

  void require(boolean kept, Guard guard, String node, Object what) {
    require(kept, guard.word(), node, what);
  }

  /** Call it once after each step. */
  void step() {
    world.machines().forEach(hardware::watch);
  }

  /** The collector sends an order, having last heard this from the agent. */
  void ordered(
      String node, CollectorMessage.Order order, AgentMessage.Hello hello, NodeReport report) {
    ActionType type = order.action().type();
    count(type.word());
    Instant decidedAt = guards.ordered(node, order, hello, report);
    if (order.orderedBy() == null && !type.isTest() && type != ActionType.SAVE_CAPTURE) {
      hardware.repairOrdered(node, order, decidedAt);
    }
  }

  /** The history says when a node is marked out of service and back, and how an order ended. */
  void recorded(HistoryEntry entry) {
    String node = entry.node();
    count(entry.type());
    if (entry.repair() != null && entry.repair().outcome() != null) {
      guards.ended(entry.repair().id(), entry.repair().outcome(), entry.at());
      hardware.repairEnded(node, entry.repair().id(), entry.repair().outcome());
    }
    switch (Word.parse(HistoryEntry.Type.class, entry.type())) {
      case DRAINING -> {
        guards.drained(node, entry.summary());
        hardware.drained(node, entry.at());
        ledger(node).treated = true;
        ledger(node).drains++;
      }
      case RETURNED -> returned(node);
      default -> {}
    }
  }

  private void returned(String node) {
    if (world.setup.scheduler() == Setup.SchedulerKind.NONE && guards.storeKnownDownSince == null) {
      hardware.givenBack(node);
    }
    NodeLedger ledger = ledger(node);
    ledger.treated = false;
    ledger.mayBeTested = false;
    ledger.owesTest = null;
    ledger.commands.approved = false;
    ledger.commands.ordered = false;
    ledger.commands.waived = false;
    ledger.commands.acknowledged = false;
  }

  void schedulerDrained(String node) {
    // A wish that was stored stands while the next one cannot be.
    require(
        world.signals.isMarkedOut(node)
            || world.signals.isLent(node)
            || guards.storeKnownDownSince != null,
        "sound-drained",
        node,
        "drained in the scheduler, though neither out of service nor in a test");
  }

  void schedulerStateCovered(String node) {
    ledger(node).coversSchedulerState = true;
  }

  /** The collector lifts a drain, and with it perhaps a state that the scheduler set by itself. */
  void schedulerReleased(String node, boolean schedulersOwn) {
    NodeLedger ledger = ledger(node);
    if (schedulersOwn || ledger.coversSchedulerState) {
      count("scheduler-state-lifted");
      require(
          ledger.testedSinceSchedulerActed || ledger.commands.waived,
          "lifted-untested",
          node,
          world.scheduler.describe(node));
    }
    ledger.coversSchedulerState = false;
    if (ledger.treated) {
      hardware.givenBack(node);
    }
  }

  void requireNotUndone(String node, boolean undone, String what) {
    require(!undone, "undid-anothers", node, what);
  }

  void schedulerActed(String node) {
    count("scheduler-acted");
    ledger(node).testedSinceSchedulerActed = false;
  }

  void tested(String node, TestKind kind, boolean passed) {
    NodeLedger ledger = ledger(node);
    if (passed) {
      ledger.failedTests.remove(kind);
      ledger.owesTest = null;
      ledger.crashUnheard = false;
      ledger.repairInterrupted = false;
      ledger.testedSinceSchedulerActed = true;
    } else {
      ledger.failedTests.add(kind);
    }
    ledger.unsoundAt = passed ? ledger.unsoundAt : world.now();
  }

  /** A disruptive repair has reached the hardware. */
  void disrupted(String node, ActionType action) {
    require(world.machine(node).job() == null, "job-killed", node, action);
    ledger(node).owesTest = action.word();
    ledger(node).vetoed = false;
  }

  void vetoed(String node) {
    count("vetoed");
    ledger(node).vetoed = true;
    ledger(node).setbacks++;
  }

  /** The word of a veto may be lost with it. */
  void agentStopped(String node, boolean duringRepair) {
    ledger(node).repairInterrupted |= duringRepair;
    ledger(node).vetoed = false;
  }

  void crashed(String node) {
    count("node-crash");
    ledger(node).crashes++;
    ledger(node).crashUnheard = true;
  }

  void booted(String node) {
    NodeLedger ledger = ledger(node);
    ledger.testedSinceSchedulerActed = false;
    ledger.deathDeclined = false;
    hardware.booted(node);
  }
}
