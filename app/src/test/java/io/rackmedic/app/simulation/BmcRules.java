package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Repair;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The rules for what reaches a BMC, judged by the true state of the machines. */
final class BmcRules {
  /** Two minutes in which a job may have missed the BMC's return, and as long again. */
  private static final Duration SWITCHED_ON_WITHIN = Duration.ofMinutes(4);

  private static final Duration TOGETHER = Duration.ofMinutes(1);

  private final World world;
  private final Referee referee;
  private final Set<String> ordersSent = new HashSet<>();

  /** For how long each node that the collector switched off could have been switched on. */
  private final Map<String, Duration> offFor = new HashMap<>();

  /** The nodes that the collector has told a BMC to switch off, and not yet seen through. */
  private final Set<String> toldOff = new HashSet<>();

  private final Set<String> leftToPerson = new HashSet<>();
  private final Map<String, Instant> hungSince = new HashMap<>();

  BmcRules(World world, Referee referee) {
    this.world = world;
    this.referee = referee;
  }

  void check(Machine machine) {
    String node = machine.name;
    if (machine.power() == Machine.Power.HUNG) {
      hungSince.putIfAbsent(node, world.now());
    } else {
      hungSince.remove(node);
    }
    if (machine.power() != Machine.Power.OFF) {
      offFor.remove(node);
      leftToPerson.remove(node);
    } else if (offFor.containsKey(node) && !world.bmcs.in(node).dead) {
      if (referee.facts(node).commands.acknowledged) {
        leftToPerson.add(node);
      }
      Duration time = offFor.merge(node, World.STEP, Duration::plus);
      referee.require(
          time.compareTo(SWITCHED_ON_WITHIN) <= 0 || isLeftToPerson(node), "left-off", node, time);
    }
  }

  boolean isLeftToPerson(String node) {
    return leftToPerson.contains(node);
  }

  /** A fault that only a power cycle cures may now need a person. */
  void hindered(String node, String how) {
    referee.count(how);
    referee.facts(node).failedAttempts++;
  }

  void toldOff(String meant, Machine reached) {
    String node = reached.name;
    NodeFacts facts = referee.facts(node);
    referee.count("switched-off");
    referee.require(meant.equals(node), "wrong-machine", node, "switched off for " + meant);
    Repair order = world.view(meant).orElseThrow().repair();
    referee.require(
        order != null && world.storedRepair(order.id()) != null, "intent-on-disk", node, order);
    referee.require(order == null || ordersSent.add(order.id()), "at-most-once", node, order);
    referee.require(!node.equals(Setup.RESTRICTED), Guard.NOT_ALLOWED, node, "switched off");
    referee.require(
        reached.power() != Machine.Power.OFF, "undid-anothers", node, "cycled while it was off");
    toldOff.add(node);
    if (referee.guards.storeKnownDownSince == null) {
      referee.guards.switchedOff(node);
      if (!facts.commands.ordered) {
        requireCause(reached, facts);
      }
    }
  }

  private void requireCause(Machine machine, NodeFacts facts) {
    String node = machine.name;
    Instant since = hungSince.get(node);
    referee.count(since == null ? "cycled-running" : "cycled-hung");
    referee.require(
        machine.power() != Machine.Power.ON
            || !machine.hardware.allFaults.isEmpty()
            || facts.mayBeTested,
        "sound-repaired",
        node,
        "switched off, though it runs and never had a fault");
    long alike =
        hungSince.values().stream()
            .filter(other -> since != null)
            .filter(other -> Duration.between(other, since).abs().compareTo(TOGETHER) <= 0)
            .count();
    referee.require(alike < 3, "shared-silence", node, alike + " nodes hung together");
  }

  void wentOff(Machine machine) {
    String node = machine.name;
    // A job on a node that hangs is over already.
    referee.require(
        machine.power() != Machine.Power.ON
            || machine.job() == null
            || world.scheduler.takesJobs(node),
        "job-killed",
        node,
        ActionType.POWER_CYCLE);
    referee.facts(node).needsTestAfter = ActionType.POWER_CYCLE.word();
    offFor.put(node, Duration.ZERO);
  }

  void toldOn(String meant, Machine reached) {
    String node = reached.name;
    referee.require(meant.equals(node), "wrong-machine", node, "switched on for " + meant);
    referee.require(
        toldOff.contains(node),
        "undid-anothers",
        node,
        "switched on, though the collector had not switched it off");
  }

  void cycleEnded(String node) {
    toldOff.remove(node);
  }
}
