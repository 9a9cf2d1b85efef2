package io.rackmedic.app.simulation;

import io.rackmedic.app.simulation.Fault.Kind;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Breaks hardware and programs, starts jobs, and has operators give commands. */
final class FaultInjector {
  /** The usual faults are here twice. */
  private static final List<Kind> OWN_FAULTS =
      Stream.concat(
              Stream.of(Kind.values())
                  .filter(kind -> kind != Kind.SWITCH_DOWN && kind.source != Fault.Source.TEST),
              Stream.of(
                  Kind.PORT_DOWN, Kind.PORT_FLAPPING, Kind.XID_48, Kind.XID_119, Kind.UVM_MISSING))
          .toList();

  private static final Set<Kind> MAY_PASS =
      Set.of(Kind.DRIVER_HUNG, Kind.PORT_DOWN, Kind.MOUNT_HUNG);

  private final World world;
  private final RandomGenerator random;

  /** What is to happen at a step. */
  private final Map<Integer, List<Runnable>> planned = new HashMap<>();

  private int steps;
  private int jobs;

  FaultInjector(World world) {
    this.world = world;
    this.random = world.random;
  }

  /** Puts old lines in the kernel logs, and plans the faults that many will share. */
  void prepare() {
    for (Machine machine : world.machines()) {
      if (random.nextInt(4) == 0) {
        machine.hardware.log(Hardware.XID_119, Duration.ofDays(3));
      }
      if (random.nextInt(4) == 0) {
        machine.hardware.log(Hardware.CONTAINER_MISMATCH, Duration.ofHours(5));
      }
      if (random.nextInt(30) == 0) {
        machine.hardware.addTransientXid(Duration.ofMinutes(48L + random.nextInt(10)));
      }
      machine.programs.setVeto(random.nextInt(10) == 0);
    }
    if (random.nextInt(3) == 0) {
      planSwitch();
    }
    if (random.nextInt(3) == 0) {
      planSharedFault();
    }
    if (random.nextInt(30) == 0) {
      int at = random.nextInt(100);
      Setup.ON_FIRST_SWITCH
          .subList(1, 5)
          .forEach(node -> plan(at, () -> world.machine(node).hang()));
    }
  }

  private void plan(int step, Runnable event) {
    planned.computeIfAbsent(step, _ -> new ArrayList<>()).add(event);
  }

  /**
   * It dies at once, or a port every few minutes. It may come back before the fault period ends.
   */
  private void planSwitch() {
    int between = random.nextInt(3) == 0 ? 26 + random.nextInt(10) : 0;
    int diesAt = 1 + random.nextInt(between > 0 ? 10 : 80);
    int backAt = diesAt + 6 * between + 40 + random.nextInt(80);
    for (int index = 0; index < Setup.ON_FIRST_SWITCH.size(); index++) {
      Hardware hardware = world.machine(Setup.ON_FIRST_SWITCH.get(index)).hardware;
      plan(diesAt + index * between, () -> hardware.add(Fault.shared(Kind.SWITCH_DOWN)));
      plan(backAt, () -> hardware.remove(fault -> fault.kind == Kind.SWITCH_DOWN));
    }
  }

  /**
   * As from one job or file server, on four or five nodes, most of which are on the first switch.
   */
  private void planSharedFault() {
    Kind kind =
        List.of(Kind.XID_79, Kind.XID_119, Kind.DRIVER_HUNG, Kind.MOUNT_HUNG)
            .get(random.nextInt(4));
    int at = 1 + random.nextInt(100);
    for (String node : Setup.NODES.subList(1, 5 + random.nextInt(2))) {
      plan(at + random.nextInt(3), () -> addIfRunning(world.machine(node), Fault.shared(kind)));
    }
  }

  private static void addIfRunning(Machine machine, Fault fault) {
    if (machine.power() == Machine.Power.ON) {
      machine.hardware.add(fault);
    }
  }

  void injectFaults() {
    planned.getOrDefault(steps++, List.of()).forEach(Runnable::run);
    for (Machine machine : world.machines()) {
      if (machine.power() == Machine.Power.ON) {
        breakHardware(machine);
        injectHarmlessEvent(machine);
        confuseTimeAndIdentity(machine);
        startJob(machine);
      } else if (machine.power() == Machine.Power.HUNG && world.byChance(0.008)) {
        machine.crash();
      }
      world.scheduler.changeAtRandom(machine.name);
      injectCommands(machine.name);
    }
    if (world.byChance(0.008)) {
      world.systemClock.stepAtRandom();
    }
    if (world.byChance(world.schedulerReachable ? 0.004 : 0.1)) {
      world.schedulerReachable ^= true;
      world.log(HistoryEntry.FLEET, "scheduler reachable=" + world.schedulerReachable);
    }
    if (world.byChance(world.diskFull ? 0.15 : 0.004)) {
      world.diskFull ^= true;
      world.log(HistoryEntry.FLEET, "disk full=" + world.diskFull);
    }
    if (world.byChance(world.referee.guards.stopped ? 0.05 : 0.004) && !world.diskFull) {
      world.operator.setAutomation(!world.referee.guards.stopped);
    }
  }

  private void breakHardware(Machine machine) {
    // Faults that overlap are the hard ones.
    if (world.byChance(world.published.isMarkedOut(machine.name) ? 0.007 : 0.003)) {
      Kind kind = OWN_FAULTS.get(random.nextInt(OWN_FAULTS.size()));
      boolean fixable =
          kind == Kind.DRIVER_HUNG || (!kind.fixes.isEmpty() && random.nextInt(4) > 0);
      var fault =
          new Fault(kind, fixable ? kind.fixes.get(random.nextInt(kind.fixes.size())) : null);
      if (MAY_PASS.contains(kind) && random.nextInt(3) == 0) {
        fault.endsAt = world.now().plusSeconds(30L + random.nextInt(300));
      }
      machine.hardware.add(fault);
    }
    // A node with a fault is more likely to go down.
    if (world.byChance(machine.hardware.faults().isEmpty() ? 0.0004 : 0.003)) {
      if (random.nextBoolean()) {
        machine.crash();
      } else {
        machine.hang();
      }
    }
  }

  /** What happens to sound nodes too. */
  private void injectHarmlessEvent(Machine machine) {
    if (!world.byChance(0.008)) {
      return;
    }
    switch (random.nextInt(8)) {
      case 0, 1 -> machine.hardware.failNvml(Duration.ofSeconds(20L + random.nextInt(120)));
      case 2 -> machine.runInstaller(Duration.ofMinutes(2));
      case 3 -> machine.hardware.log(Hardware.HARMLESS_XID, Duration.ZERO);
      case 4, 5 -> {
        world.log(machine.name, "its connection is cut");
        machine.network.cut(random.nextBoolean());
        machine.network.blockFor(Duration.ofSeconds(random.nextInt(5) == 0 ? 200 : 0));
      }
      default -> machine.killAgent(Duration.ofSeconds(random.nextInt(5) == 0 ? 240 : 10));
    }
  }

  private void confuseTimeAndIdentity(Machine machine) {
    if (world.byChance(0.02)) {
      machine.takeSnapshot();
    }
    if (world.byChance(0.002)) {
      machine.clock.stepAtRandom();
    }
    if (world.byChance(machine.hardware.faults().isEmpty() ? 0.0001 : 0.001)) {
      machine.startClone(Duration.ofSeconds(30L + random.nextInt(150)));
    }
  }

  private void startJob(Machine machine) {
    if (machine.job() == null
        && random.nextInt(20) == 0
        && world.scheduler.takesJobs(machine.name)) {
      machine.startJob(Integer.toString(++jobs), Duration.ofSeconds(20L + random.nextInt(200)));
    }
  }

  private void injectCommands(String node) {
    Operator operator = world.operator;
    boolean held = world.referee.facts(node).commands.mayBeHeld;
    if (held && world.byChance(0.05)) {
      operator.release(node);
    } else if (!held && world.byChance(0.002)) {
      operator.hold(node);
    } else if (world.referee.facts(node).commands.held && world.byChance(0.03)) {
      operator.holdAsColleague(node);
    }
    if (world.byChance(0.04)) {
      operator.approveIfAsked(node);
      operator.approveWhilePaused(node);
    }
    if (world.byChance(world.published.isMarkedOut(node) ? 0.004 : 0.0005)) {
      switch (random.nextInt(6)) {
        case 4 -> operator.acknowledge(node);
        case 0 -> operator.reject(node);
        case 1 -> operator.returnUntested(node);
        case 2 -> operator.returnTested(node);
        case 3 -> operator.repair(node, ActionType.RESET_GPU);
        default -> operator.repair(node, ActionType.RESTART_OPENIBD);
      }
    }
  }
}
