package io.rackmedic.app.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.ActionType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scripted histories with BMCs. Each must also end with no violation and every node back. */
class PowerScenariosIT {
  private static final String NODE = "n2";

  private Store store;
  private World world;
  private Machine machine;
  private SimulatedBmcs.Controller bmc;

  @BeforeEach
  void open(@TempDir Path folder) throws SQLException {
    Logger.getLogger("").setLevel(Level.OFF);
    store = new Store(folder);
    create(Setup.SchedulerKind.SLURM);
  }

  private void create(Setup.SchedulerKind scheduler) {
    var setup =
        new Setup(scheduler, true, false, 2, Setup.PowerCycles.UNATTENDED, false, false, false);
    world = new World(setup, new SplittableRandom(1), store, List.of(Guard.values()));
    machine = world.machine(NODE);
    bmc = world.bmcs.in(NODE);
    world.run(ofMinutes(1));
  }

  @AfterEach
  void recover() throws SQLException {
    try {
      world.recover(world.referee.violations::isEmpty);
      assertThat(world.referee.violations).as(this::trace).isEmpty();
    } finally {
      store.close();
      Logger.getLogger("").setLevel(Level.INFO);
    }
  }

  private String trace() {
    return String.join("\n", world.trace);
  }

  private void assertBackByOnePowerCycleAfter(int minutes) {
    world.run(ofMinutes(minutes));
    assertThat(world.referee.counts)
        .as(this::trace)
        .containsEntry("switched-off", 1)
        .containsEntry("power-cycle repaired", 1);
    assertThat(world.scheduler.takesJobs(NODE)).as(this::trace).isTrue();
  }

  private void assertOnlyPaged() {
    world.run(ofMinutes(6));
    assertThat(world.referee.counts).as(this::trace).doesNotContainKey("switched-off");
    assertThat(world.published.page(NODE)).contains("dead");
  }

  @Test
  void withNoSchedulerAnOrderWaitsOutASilenceThatCameAfterIt() {
    create(Setup.SchedulerKind.NONE);
    machine.startJob("1", ofMinutes(60));
    world.operator.repair(NODE, ActionType.POWER_CYCLE);
    world.run(ofSeconds(20));
    machine.hang();
    world.crashCollector();
    world.run(ofMinutes(4));
    assertThat(world.referee.counts).as(this::trace).doesNotContainKey("switched-off");

    machine.endJob();
    world.operator.repair(NODE, ActionType.POWER_CYCLE);
    assertBackByOnePowerCycleAfter(6);
  }

  @Test
  void aHungNodeComesBackThroughACrashAtOffAndAnotherAtOn() {
    bmc.lag = ofSeconds(20);
    bmc.crashAtOff = true;
    bmc.crashAtOn = true;
    machine.startJob("1", ofMinutes(60));
    machine.hang();
    assertBackByOnePowerCycleAfter(12);
    assertThat(world.referee.counts).containsEntry("collector-crash", 2);
  }

  @Test
  void aGpuThatNoRebootBringsBackIsCuredByThePowerCycle() {
    machine.hardware.add(new Fault(Fault.Kind.GPU_LOST, ActionType.POWER_CYCLE));
    assertBackByOnePowerCycleAfter(12);
    assertThat(world.referee.counts).containsEntry("reboot", 1);
  }

  @Test
  void aRebootThatHangsIsFinishedByIt() {
    bmc.nextRebootHangs = true;
    machine.hardware.add(new Fault(Fault.Kind.GPU_LOST, ActionType.REBOOT));
    assertBackByOnePowerCycleAfter(12);
  }

  @Test
  void aBmcThatIsANeighboursIsLeftAlone() {
    world.bmcs.miswired.put(NODE, "n3");
    machine.hang();
    assertOnlyPaged();
  }

  @Test
  void aNodeThatAPersonHasSwitchedOffStaysOff() {
    world.bmcs.switchOffAsPerson(machine);
    assertOnlyPaged();
    assertThat(machine.power()).isEqualTo(Machine.Power.OFF);
  }

  @Test
  void nodesThatHangTogetherAreNotCycled() {
    List.of("n2", "n3", "n4").forEach(node -> world.machine(node).hang());
    world.run(ofMinutes(8));
    assertThat(world.referee.counts).as(this::trace).doesNotContainKey("switched-off");
  }
}
