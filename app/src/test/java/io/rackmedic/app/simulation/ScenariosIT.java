package io.rackmedic.app.simulation;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import io.rackmedic.app.simulation.Fault.Kind;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.ActionType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Scripted histories in the simulation's world. No rule may be violated on the way, and one that
 * ends with {@code recover()} must also bring every node back.
 */
class ScenariosIT {
  private static final String NODE = "n2";
  private static final List<String> FOUR = List.of("n2", "n3", "n4", "n5");

  private Store store;
  private World world;
  private Machine machine;

  @BeforeEach
  void openStore(@TempDir Path folder) throws SQLException {
    Logger.getLogger("").setLevel(Level.OFF);
    store = new Store(folder);
    create(Setup.SchedulerKind.SLURM);
  }

  @AfterEach
  void closeStore() throws SQLException {
    store.close();
    Logger.getLogger("").setLevel(Level.INFO);
  }

  /** With reboots switched on, and a Slurm that takes back by itself any node that registers. */
  private void create(Setup.SchedulerKind scheduler) {
    world =
        new World(
            new Setup(scheduler, true, false, 2),
            new SplittableRandom(1),
            store,
            List.of(Guard.values()));
    machine = world.machine(NODE);
  }

  private void run(Duration duration) {
    world.run(duration);
    assertThat(world.referee.violations).as(this::trace).isEmpty();
  }

  private void recover() {
    world.recover(world.referee.violations::isEmpty);
    assertThat(world.referee.violations).as(this::trace).isEmpty();
  }

  private String trace() {
    return String.join("\n", world.trace);
  }

  private Slurmctld slurm() {
    return (Slurmctld) world.scheduler;
  }

  private void assertOut(String node) {
    assertThat(world.scheduler.isDrainedByCollector(node)).as(this::trace).isTrue();
  }

  private void assertNothingDisrupted() {
    assertThat(world.referee.counts)
        .as(this::trace)
        .doesNotContainKeys("reset-port", "restart-openibd", "reset-gpu", "reboot");
  }

  /** The referee relies on this, although idle agents are seldom ticked. */
  @ParameterizedTest
  @EnumSource(
      mode = EXCLUDE,
      names = {
        "PORT_FLAPPING",
        "DRIVER_HUNG",
        "GPU_HUNG",
        "MEMORY_ERROR",
        "ROOT_READ_ONLY",
        "DRIVE_LOST",
        "MOUNT_HUNG",
        "WRONG_UNDER_LOAD",
        "SLOW_UNDER_LOAD"
      })
  void agentsReportAChangeWithinAMinuteAtWhicheverTickItComes(Kind kind) {
    world.operator.setAutomation(true);
    run(ofMinutes(1));
    changeOneNodeAtEachTick(hardware -> hardware.add(new Fault(kind, null)), this::showsFault);
    // A line in the kernel log outlasts its fault.
    if (kind.source != Fault.Source.LOG && kind != Kind.XID_79) {
      changeOneNodeAtEachTick(hardware -> hardware.remove(_ -> true), node -> !showsFault(node));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DRIVER_HUNG", "GPU_HUNG"})
  void agentsReportAHangWithinTwoMinutesAndItsEndWithinOne(Kind kind) {
    world.operator.setAutomation(true);
    run(ofMinutes(1));
    changeOneNodeAtEachTick(
        hardware -> hardware.add(new Fault(kind, null)),
        HardwareRules.TIME_TO_DETECT_HANG,
        this::showsFault);
    changeOneNodeAtEachTick(hardware -> hardware.remove(_ -> true), node -> !showsFault(node));
  }

  @ParameterizedTest
  @EnumSource(names = {"MEMORY_ERROR", "ROOT_READ_ONLY", "DRIVE_LOST", "MOUNT_HUNG"})
  void agentsReportAFaultOfTheHostWithinTwoMinutes(Kind kind) {
    world.operator.setAutomation(true);
    run(ofMinutes(1));
    changeOneNodeAtEachTick(
        hardware -> hardware.add(new Fault(kind, null)),
        HardwareRules.TIME_TO_DETECT_ON_HOST,
        this::showsFault);
  }

  @Test
  void agentsReportALostGpuWithinAMinuteWithoutNvml() {
    world.operator.setAutomation(true);
    world.machines().forEach(each -> each.hardware.failNvml(ofMinutes(10)));
    run(ofMinutes(1));
    changeOneNodeAtEachTick(
        hardware -> hardware.add(new Fault(Kind.GPU_LOST, null)), this::showsFault);
  }

  private boolean showsFault(String node) {
    return !world.view(node).orElseThrow().faults().isEmpty();
  }

  private void changeOneNodeAtEachTick(Consumer<Hardware> change, Predicate<String> aMinuteLater) {
    changeOneNodeAtEachTick(change, ofMinutes(1), aMinuteLater);
  }

  /** A harmless log line keeps each agent ticking until its turn. */
  private void changeOneNodeAtEachTick(
      Consumer<Hardware> change, Duration wait, Predicate<String> afterwards) {
    List<Machine> machines = List.copyOf(world.machines());
    int stepsToWait = (int) wait.dividedBy(World.STEP);
    for (int step = 0; step < machines.size() + stepsToWait; step++) {
      List<Machine> waiting = machines.stream().skip(step).toList();
      world.step(() -> {
        waiting.stream().findFirst().ifPresent(next -> change.accept(next.hardware));
        waiting.stream()
            .skip(1)
            .forEach(later -> later.hardware.log(Hardware.HARMLESS_XID, Duration.ZERO));
      });
      if (step >= stepsToWait) {
        assertThat(machines.get(step - stepsToWait).name).as(this::trace).matches(afterwards);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOldLineInTheLogStaysOverThroughAHold(boolean xid) {
    machine.hardware.log(xid ? Hardware.XID_119 : Hardware.CONTAINER_MISMATCH, Duration.ofDays(3));
    run(ofMinutes(4));
    world.operator.hold(NODE);
    run(ofMinutes(2));
    world.operator.release(NODE);
    run(ofMinutes(5));
    assertThat(world.referee.counts).doesNotContainKeys("proposed", "draining");
  }

  @Test
  void anOldLineInTheLogStaysOverThroughAnNvmlErrorAndARestart() {
    machine.hardware.log(Hardware.CONTAINER_MISMATCH, Duration.ofDays(3));
    run(ofMinutes(4));
    machine.hardware.failNvml(ofMinutes(3));
    run(ofMinutes(1));
    machine.killAgent(ofSeconds(10));
    run(ofMinutes(5));
    assertThat(world.referee.counts).doesNotContainKeys("proposed", "draining");
  }

  @ParameterizedTest
  @EnumSource(names = {"PORT_DOWN", "XID_48"})
  void aDrainingNodeThatCrashesIsNotGivenBackBroken(Kind kind) {
    run(ofMinutes(1));
    machine.startJob("1", Duration.ofHours(9));
    machine.hardware.add(new Fault(kind, null));
    run(ofMinutes(3));
    assertOut(NODE);
    machine.crash();
    run(ofMinutes(15));
    assertOut(NODE);
    recover();
  }

  @ParameterizedTest
  @EnumSource(names = {"PCIE_FATAL", "NVLINK_DOWN", "FABRIC_NOT_READY"})
  void everyFailedNodeIsDrained(Kind kind) {
    run(ofMinutes(1));
    machine.hardware.add(new Fault(kind, null));
    run(ofMinutes(6));
    assertOut(NODE);
    recover();
  }

  @ParameterizedTest
  @EnumSource(names = {"SLURM", "KUBERNETES"})
  void aDeadNodeIsDrainedAndTestedBeforeItIsBack(Setup.SchedulerKind scheduler) {
    create(scheduler);
    run(ofMinutes(1));
    machine.hang();
    run(ofMinutes(12));
    assertThat(world.published.isMarkedOut(NODE)).as(this::trace).isTrue();
    assertThat(world.published.page(NODE)).as(this::trace).contains("dead");
    machine.crash();
    while (!world.referee.counts.containsKey("test-gpus") && world.monotonic().toMinutes() < 30) {
      assertThat(world.scheduler.takesJobs(NODE)).as(this::trace).isFalse();
      run(World.STEP);
    }
    assertThat(world.referee.counts).as(this::trace).containsKey("test-gpus");
    run(ofMinutes(10));
    assertThat(world.scheduler.takesJobs(NODE)).as(this::trace).isTrue();
  }

  @Test
  void aCaptureLeavesAProposalWhoseTestsAreDue() {
    Machine assisted = world.machine(Setup.ASSISTED);
    run(ofMinutes(1));
    assisted.hardware.add(new Fault(Kind.XID_79, ActionType.REBOOT));
    run(ofMinutes(2));
    // The boot hides the fault, so that only the proposal remembers it.
    assisted.crash();
    run(ofMinutes(10));
    assertThat(world.published.page(Setup.ASSISTED)).as(this::trace).isPresent();

    assertThat(world.operator.saveCapture(Setup.ASSISTED)).as(this::trace).isTrue();
    run(ofMinutes(3));

    assertThat(world.published.page(Setup.ASSISTED)).as(this::trace).isPresent();
    assertThat(world.referee.counts).doesNotContainKey("test-gpus");
    recover();
    assertThat(world.referee.counts).as(this::trace).containsKey("test-gpus");
  }

  @Test
  void containDrainsAtOnceAndAsksBeforeItRepairs() {
    run(ofMinutes(1));
    world.machine(Setup.CONTAINED).hardware.add(new Fault(Kind.XID_79, ActionType.REBOOT));
    run(ofSeconds(15));
    assertOut(Setup.CONTAINED);
    run(ofMinutes(10));
    assertNothingDisrupted();
    assertThat(world.published.page(Setup.CONTAINED)).contains("approval");
    recover();
  }

  @Test
  void thePrologTurnsJobsAwayFromALostGpuWithNoCollector() {
    run(ofMinutes(1));
    machine.network.cut(true);
    machine.network.blockFor(ofMinutes(5));
    run(ofMinutes(1));
    assertThat(machine.verdict()).startsWith("ok ");
    machine.hardware.add(new Fault(Kind.GPU_LOST, ActionType.REBOOT));
    run(ofMinutes(1));
    assertThat(machine.verdict()).startsWith("failed ");
    recover();
  }

  @Test
  void nodesThatWaitForPartsDoNotUseUpTheLimit() {
    for (String node : FOUR) {
      run(ofMinutes(3));
      world.machine(node).hardware.add(new Fault(Kind.REMAP_FAILED, null));
    }
    run(ofMinutes(3));
    world.machine(Setup.CONTAINED).hardware.add(new Fault(Kind.GPU_LOST, null));
    run(ofMinutes(3));
    assertThat(world.scheduler.takesJobs(Setup.CONTAINED)).as(this::trace).isTrue();
    assertThat(world.published.page(Setup.CONTAINED)).isPresent();
    world.operator.acknowledge(NODE);
    run(ofSeconds(15));
    assertOut(Setup.CONTAINED);
    assertOut(NODE);
    assertThat(world.published.page(NODE)).isEmpty();
    recover();
  }

  @Test
  void aGpuThatIsSwappedUnderAHoldIsTestedAndReturned() {
    run(ofMinutes(1));
    machine.hardware.add(new Fault(Kind.GPU_LOST, null));
    run(ofMinutes(10));
    assertThat(world.published.page(NODE)).as(this::trace).contains("quarantine");
    world.operator.hold(NODE);
    machine.shutDown(Machine.Power.BOOTING);
    machine.hardware.remove(fault -> true);
    run(ofMinutes(4));
    assertThat(world.operator.returnTested(NODE)).as(this::trace).isTrue();
    run(ofMinutes(5));
    assertThat(world.scheduler.takesJobs(NODE)).as(this::trace).isTrue();
  }

  @Test
  void aTreatmentGoesOnBeneathKillTaskFailed() {
    run(ofMinutes(1));
    machine.startJob("1", ofMinutes(3));
    machine.hardware.add(new Fault(Kind.XID_119, ActionType.RESET_GPU));
    run(ofMinutes(2));
    slurm().drain(NODE, "Kill task failed");
    run(ofMinutes(10));
    assertThat(machine.hardware.faults()).as(this::trace).isEmpty();
    assertThat(world.scheduler.takesJobs(NODE)).as(this::trace).isTrue();
  }

  @Test
  void aPersonsDrainStaysWhenSlurmReplacesItsReason() {
    slurm().drainAsPerson(NODE);
    run(ofMinutes(1));
    slurm().drain(NODE, "Kill task failed");
    machine.hardware.add(new Fault(Kind.XID_119, ActionType.RESET_GPU));
    run(ofMinutes(10));
    assertNothingDisrupted();
    assertThat(world.scheduler.isDrainedByPerson(NODE)).as(this::trace).isTrue();
    recover();
  }

  @Test
  void aToolsDrainWhoseReasonSlurmReplacedHidesNoDeadNode() {
    slurm().drainAsTool(NODE);
    run(ofMinutes(1));
    slurm().drain(NODE, "Kill task failed");
    machine.hang();
    run(ofMinutes(12));
    assertThat(world.published.page(NODE)).as(this::trace).contains("dead");
    recover();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNodeThatIsResumedJoinsTheIncidentOfItsSwitch(boolean collectorRestarts) {
    slurm().drainAsPerson(NODE);
    run(ofMinutes(1));
    FOUR.forEach(node -> world.machine(node).hardware.add(Fault.shared(Kind.SWITCH_DOWN)));
    run(ofMinutes(5));
    slurm().undoChanges(NODE);
    if (collectorRestarts) {
      world.crashCollector();
    }
    run(ofMinutes(10));
    assertNothingDisrupted();
    assertThat(world.published.isInIncident(NODE, Kind.SWITCH_DOWN::matchesSymptom))
        .as(this::trace)
        .isTrue();
    recover();
  }

  @Test
  void aNodeThatWaitsForADriverUpgradeIsStillDrained() {
    create(Setup.SchedulerKind.KUBERNETES);
    ((SimulatedKubernetes) world.scheduler).requireUpgrade(NODE);
    run(ofMinutes(1));
    machine.hardware.add(new Fault(Kind.GPU_LOST, null));
    run(ofMinutes(6));
    assertOut(NODE);
  }

  @Test
  void aVetoStopsTheLadder() {
    machine.programs.setVeto(true);
    run(ofMinutes(1));
    machine.hardware.add(new Fault(Kind.XID_119, ActionType.RESET_GPU));
    run(ofMinutes(10));
    assertThat(world.referee.counts).containsKey("vetoed").doesNotContainKey("reboot");
    assertThat(world.published.page(NODE)).as(this::trace).isPresent();
    recover();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeadSwitchAndASharedXidAreTwoIncidents(boolean switchFirst) {
    run(ofMinutes(1));
    FOUR.forEach(node -> world.machine(node).startJob(node.substring(1), ofMinutes(7)));
    List<Kind> kinds = List.of(Kind.SWITCH_DOWN, Kind.XID_79);
    for (Kind kind : switchFirst ? kinds : kinds.reversed()) {
      FOUR.forEach(node -> world.machine(node).hardware.add(Fault.shared(kind)));
      run(ofMinutes(5));
    }
    run(ofMinutes(10));
    assertNothingDisrupted();
    for (Kind kind : kinds) {
      assertThat(FOUR)
          .as(this::trace)
          .allMatch(node -> world.published.isInIncident(node, kind::matchesSymptom));
    }
    recover();
  }

  @Test
  void aSwitchThatDiesSlowlyIsAnIncident() {
    run(ofMinutes(1));
    for (String node : FOUR) {
      world.machine(node).startJob(node.substring(1), ofMinutes(12));
      world.machine(node).hardware.add(Fault.shared(Kind.SWITCH_DOWN));
      run(ofMinutes(3));
    }
    run(ofMinutes(15));
    assertNothingDisrupted();
    assertThat(FOUR)
        .as(this::trace)
        .allMatch(node -> world.published.isInIncident(node, Kind.SWITCH_DOWN::matchesSymptom));
    recover();
  }
}
