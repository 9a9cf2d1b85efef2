package io.rackmedic.app.simulation;

import io.rackmedic.app.simulation.Fault.Kind;
import io.rackmedic.collector.bmc.Bmc;
import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.core.action.ActionType;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;

/**
 * The nodes' BMCs behind the real jobs, and what goes wrong with them. Its random choices are a
 * stream of their own, so that a history with no power control does not depend on it.
 */
final class SimulatedBmcs {
  private static final List<Kind> CURED_BY_POWER =
      List.of(Kind.GPU_LOST, Kind.XID_79, Kind.XID_119, Kind.PCIE_NARROW);

  /** The one that sits in a node. */
  static final class Controller {
    boolean dead;
    boolean ignoresOff;
    boolean nextRebootHangs;

    /** How long the power takes to follow a command. */
    Duration lag = World.STEP;

    /** The collector crashes just as this BMC takes its next "off", or its next "on". */
    boolean crashAtOff;

    boolean crashAtOn;
  }

  private record Timed(Instant due, Runnable work) {}

  /** The node whose BMC answers at another's address. */
  final Map<String, String> miswired = new HashMap<>();

  private final World world;
  private final RandomGenerator random;
  private final Map<String, Controller> controllers = new LinkedHashMap<>();
  private final Set<String> switchedOffByPerson = new HashSet<>();

  /** What BMCs have taken and not yet done, which outlasts the collector. */
  private final List<Timed> pending = new ArrayList<>();

  private final List<Timed> jobs = new ArrayList<>();

  SimulatedBmcs(World world, RandomGenerator random) {
    this.world = world;
    this.random = random;
    Setup.NODES.forEach(node -> controllers.put(node, new Controller()));
  }

  static String uuidOf(String node) {
    return "4c4c4544-0042-3510-8052-b4c04f56443" + node.substring(1);
  }

  Controller in(String node) {
    return controllers.get(node);
  }

  /** For a collector that has just started. */
  PowerControl control() {
    jobs.clear();
    PowerControl.Timer timer =
        (delay, work) -> {
          if (delay.isZero()) {
            world.queue(work);
          } else {
            jobs.add(new Timed(world.now().plus(delay), work));
          }
        };
    return new PowerControl(Connection::new, () -> PowerControl.Standing.LEADS, timer, timer);
  }

  void step() {
    for (List<Timed> queue : List.of(pending, jobs)) {
      for (Timed each : queue.stream().filter(it -> !it.due.isAfter(world.now())).toList()) {
        queue.remove(each);
        each.work.run();
        world.runQueuedTasks();
      }
    }
  }

  void prepare() {
    if (!world.setup.hasBmcs()) {
      return;
    }
    controllers.forEach((node, bmc) -> {
      bmc.lag = Duration.ofSeconds(random.nextInt(25));
      bmc.dead = random.nextInt(10) == 0;
      bmc.ignoresOff = random.nextInt(20) == 0;
      bmc.nextRebootHangs = random.nextInt(4) == 0;
      bmc.crashAtOff = random.nextInt(4) == 0;
      bmc.crashAtOn = random.nextInt(6) == 0;
      if (random.nextInt(10) == 0) {
        miswired.put(node, Setup.NODES.get(random.nextInt(Setup.NODES.size())));
      }
    });
  }

  void injectFaults() {
    if (!world.setup.hasBmcs()) {
      return;
    }
    for (Machine machine : world.machines()) {
      Controller bmc = in(machine.name);
      boolean isOff = machine.power() == Machine.Power.OFF;
      bmc.dead ^= byChance(bmc.dead ? 0.02 : isOff ? 0.05 : 0.001);
      if (byChance(machine.power() == Machine.Power.ON ? 0.0004 : 0.004)) {
        world.operator.repair(machine.name, ActionType.POWER_CYCLE);
      }
      if (machine.power() == Machine.Power.ON) {
        breakNode(machine);
      }
    }
  }

  private void breakNode(Machine machine) {
    if (byChance(world.published.isMarkedOut(machine.name) ? 0.004 : 0.001)) {
      machine.hang();
    } else if (byChance(0.001)) {
      Kind kind = CURED_BY_POWER.get(random.nextInt(CURED_BY_POWER.size()));
      machine.hardware.add(new Fault(kind, ActionType.POWER_CYCLE));
    } else if (byChance(0.0003)) {
      switchOffAsPerson(machine);
    }
  }

  /** A person uses the power button, and tells neither the collector nor the scheduler. */
  void switchOffAsPerson(Machine machine) {
    switchedOffByPerson.add(machine.name);
    machine.losePower();
    world.referee.crashed(machine.name);
  }

  /** People mend the BMCs, and in the end switch on what is still off. */
  void undoChanges(Machine machine, boolean ticketsRead) {
    in(machine.name).dead = false;
    if (ticketsRead
        && machine.power() == Machine.Power.OFF
        && (switchedOffByPerson.remove(machine.name)
            || world.referee.power.isLeftToPerson(machine.name))) {
      machine.powerOn();
    }
  }

  /** Whether the reboot that begins now never ends. */
  boolean hangsInReboot(String node) {
    boolean hangs = in(node).nextRebootHangs;
    in(node).nextRebootHangs = false;
    return hangs;
  }

  private boolean byChance(double chance) {
    return random.nextDouble() < chance;
  }

  /** To the address that the settings give for a node. */
  private final class Connection implements Bmc {
    private final String meant;
    private final Machine machine;
    private final Controller bmc;

    Connection(String meant) {
      this.meant = meant;
      machine = world.machine(miswired.getOrDefault(meant, meant));
      bmc = in(machine.name);
    }

    @Override
    public String address() {
      return meant + "-bmc";
    }

    /** Every other BMC gives the UUID's bytes as SMBIOS stores them. */
    @Override
    public List<ManagedSystem> systems() throws IOException {
      if (!meant.equals(machine.name)) {
        world.referee.power.hindered(meant, "wrong-bmc");
      }
      String uuid = uuidOf(machine.name);
      String shown =
          Setup.NODES.indexOf(machine.name) % 2 == 0
              ? uuid
              : uuid.replace("4c4c4544-0042-3510", "44454c4c-4200-1035");
      return List.of(
          new ManagedSystem("gpu-board", "", "", Power.ON, null),
          new ManagedSystem("host", shown, "", reach(), "reset"));
    }

    @Override
    public Power power(ManagedSystem system) throws IOException {
      return reach();
    }

    private Power reach() throws IOException {
      if (bmc.dead) {
        world.referee.power.hindered(meant, "dead-bmc");
        throw new IOException("no answer");
      }
      return machine.power() == Machine.Power.OFF ? Power.OFF : Power.ON;
    }

    @Override
    public void switchPower(ManagedSystem system, boolean on) throws IOException {
      var _ = reach();
      world.log(machine.name, "its BMC is told to switch it " + (on ? "on" : "off"));
      if (on) {
        world.referee.power.toldOn(meant, machine);
      } else {
        world.referee.power.toldOff(meant, machine);
      }
      if (!on && bmc.ignoresOff) {
        world.referee.power.hindered(meant, "off-ignored");
      } else {
        pending.add(new Timed(world.now().plus(bmc.lag), () -> follow(on)));
      }
      boolean crashes = on ? bmc.crashAtOn : bmc.crashAtOff;
      if (crashes) {
        bmc.crashAtOff &= on;
        bmc.crashAtOn &= !on;
        world.referee.count(on ? "crash-at-on" : "crash-between-off-and-on");
      }
      world.crashIf(crashes);
    }

    private void follow(boolean on) {
      if (on && machine.power() == Machine.Power.OFF) {
        machine.powerOn();
      } else if (!on && machine.power() != Machine.Power.OFF) {
        world.referee.power.wentOff(machine);
        machine.losePower();
        machine.hardware.remove(fault -> fault.fix == ActionType.POWER_CYCLE);
      }
    }
  }
}
