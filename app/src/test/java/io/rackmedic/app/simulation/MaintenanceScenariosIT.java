package io.rackmedic.app.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.FleetReport;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A rollout and a report in the simulation's world, held against what truly happened. */
class MaintenanceScenariosIT {
  private static final double STEP_HOURS = World.STEP.toSeconds() / 3600.0;
  private static final int GPUS = 2;

  private Store store;
  private World world;

  @BeforeEach
  void open(@TempDir Path folder) throws SQLException {
    Logger.getLogger("").setLevel(Level.OFF);
    store = new Store(folder);
    world =
        new World(
            new Setup(Setup.SchedulerKind.SLURM, true, false, 2),
            new SplittableRandom(1),
            store,
            List.of(Guard.values()));
    world.run(Duration.ofMinutes(2));
  }

  @AfterEach
  void close() throws SQLException {
    store.close();
    Logger.getLogger("").setLevel(Level.INFO);
    assertThat(world.referee.violations).as(this::trace).isEmpty();
  }

  private String trace() {
    return String.join("\n", world.trace);
  }

  @Test
  void aRolloutWithAJobAFailingScriptAndCrashesEndsRightly() {
    world.machine("n2").startJob("1", Duration.ofMinutes(15));
    world.rollouts.failing.add("n4");
    world.run(Duration.ofSeconds(20));
    world.rollouts.start("n[1-7]", true, 1);
    for (int step = 1; step < 400 && world.openRollout().isPresent(); step++) {
      world.step(() -> {});
      if (step % 31 == 0) {
        world.crashCollector();
      }
      assertThat(Setup.SCHEDULED.stream().filter(world.published::isMarkedOut))
          .as(this::trace)
          .hasSizeLessThan(Setup.MAX_OUT);
    }

    assertThat(world.openRollout()).as(this::trace).isEmpty();
    assertThat(world.rollouts.runs).hasSize(7).allSatisfy((_, runs) -> assertThat(runs).isOne());
    world.run(Duration.ofMinutes(1));
    assertThat(Setup.SCHEDULED.stream().filter(node -> !world.scheduler.takesJobs(node)))
        .containsExactly("n4");
    assertThat(world.referee.facts("n4").boots).isZero();
    assertThat(world.referee.facts("n2").boots).isOne();
  }

  /** The truth is what the hardware and the simulated Slurm say at each step. */
  @Test
  void theReportHasTheTrueFigures() {
    var slurm = (Slurmctld) world.scheduler;
    Map<Integer, Runnable> atMinute =
        Map.of(
            0, () -> world.machine("n2").startJob("41", Duration.ofMinutes(20)),
            2,
                () ->
                    world
                        .machine("n2")
                        .hardware
                        .add(new Fault(Fault.Kind.XID_119, ActionType.RESET_GPU)),
            5,
                () ->
                    world
                        .machine("n2")
                        .hardware
                        .add(new Fault(Fault.Kind.PORT_DOWN, ActionType.RESET_PORT)),
            10, () -> slurm.drainAsPerson("n4"),
            30, () -> world.machine("n3").hang(),
            35, () -> slurm.undoChanges("n4"),
            40,
                () ->
                    world
                        .machine(Setup.CONTAINED)
                        .hardware
                        .add(new Fault(Fault.Kind.REMAP_FAILED, null)),
            50, () -> world.operator.acknowledge(Setup.CONTAINED),
            60, () -> world.machine("n3").crash(),
            70, () -> world.crashCollector());
    Instant start = world.collectorTime();
    var lost = new TreeMap<String, Double>();
    double behindJobs = 0;
    int stepsAMinute = (int) Duration.ofMinutes(1).dividedBy(World.STEP);
    for (int step = 0; step < 90 * stepsAMinute; step++) {
      world.step(
          step % stepsAMinute == 0
              ? atMinute.getOrDefault(step / stepsAMinute, () -> {})
              : () -> {});
      for (String node : Setup.SCHEDULED) {
        Machine machine = world.machine(node);
        boolean onlyLent =
            world.published.isTestPartner(node) && !world.published.isMarkedOut(node);
        if (machine.power() != Machine.Power.ON
            || !machine.hardware.faults().isEmpty()
            || (!slurm.takesJobs(node) && !onlyLent)) {
          lost.merge(node, STEP_HOURS, Double::sum);
          behindJobs += machine.job() == null ? 0 : STEP_HOURS;
        }
      }
    }
    FleetReport report = store.report(start, world.collectorTime());

    // A fault is seen, and Slurm is asked, only every few steps.
    Offset<Double> late = Offset.offset(12 * STEP_HOURS);
    Map<String, Double> phases =
        report.phases().stream()
            .collect(Collectors.toMap(FleetReport.Loss::name, FleetReport.Loss::nodeHours));
    double allLost = lost.values().stream().mapToDouble(hours -> hours).sum();
    assertThat(report.gpuHours()).isEqualTo(1.5 * GPUS * Setup.NODES.size());
    assertThat(report.lostNodeHours())
        .as(this::trace)
        .isCloseTo(allLost, Offset.offset(2 * late.value));
    assertThat(report.worstNodes())
        .hasSize(3)
        .allSatisfy(node -> {
          assertThat(node.nodeHours()).as(node.name()).isCloseTo(lost.get(node.name()), late);
          assertThat(node.failures()).isOne();
        });
    assertThat(report.causes())
        .filteredOn(cause -> cause.name().equals("drained-by-person"))
        .singleElement()
        .satisfies(cause -> assertThat(cause.nodeHours()).isCloseTo(lost.get("n4"), late));
    assertThat(phases.get("job")).isCloseTo(behindJobs, late);
    assertThat(phases.get("part")).isCloseTo(40 / 60.0, Offset.offset(STEP_HOURS));
    assertThat(report.failures())
        .extracting(
            FleetReport.Failures::began,
            FleetReport.Failures::ended,
            FleetReport.Failures::healedAlone)
        .containsExactly(3, 2, 2);
    assertThat(report.latestJobs()).extracting(FleetReport.HitJob::job).containsExactly("41");
  }
}
