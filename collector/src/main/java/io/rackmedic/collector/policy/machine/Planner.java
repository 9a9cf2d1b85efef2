package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.fault.DeadNodes;
import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Mandate;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment.TestState;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.PciAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a ladder into the steps and tests for this very node. */
public final class Planner {
  public static final int MAX_EVIDENCE = 16;
  public static final List<TestKind> ALL_TESTS = List.of(TestKind.GPU, TestKind.LINK);

  /** A fault that is back within this time has not been cured by what was last done. */
  private static final Duration RELAPSE_WINDOW = Duration.ofDays(1);

  private Planner() {}

  static void propose(Transaction tx, Diagnosis diagnosis) {
    tx.open(diagnosis.ladder().drains(), Mandate.AUTOMATIC, new Phase.Proposed());
    plan(tx, diagnosis, "for ");
  }

  static void replan(Transaction tx, Diagnosis diagnosis) {
    plan(tx, diagnosis, "now for ");
  }

  /**
   * Starts at the first step. Within one ladder evidence is only added to, as a port goes down and
   * up.
   */
  private static void plan(Transaction tx, Diagnosis diagnosis, String lead) {
    NodeState node = tx.node();
    TreatmentState before = tx.treatment();
    Ladder ladder = diagnosis.ladder();
    Stream<Finding> earlier =
        before.evidence().stream()
            .filter(fault ->
                ladder.name().equals(before.plan().ladder()) && !node.faults().isInIncident(fault));
    List<Finding> evidence =
        Finding.worstOfEach(Stream.concat(earlier, diagnosis.faults().stream()).toList()).stream()
            .limit(MAX_EVIDENCE)
            .toList();
    // Tests that are due stay so, whichever ladder comes next.
    boolean due = before.tests().areDue();
    Stream<TestKind> wanted =
        Stream.concat(
            ladder.tests().stream(), due ? before.tests().kinds().stream() : Stream.empty());
    due |= evidence.stream().anyMatch(DeadNodes::isDeath);
    var tests = new Tests(testsFor(node, wanted), 0, due ? TestState.DUE : TestState.NOT_DUE);
    Plan plan = Plan.of(before.id(), ladder.name(), evidence, steps(tx, ladder, evidence));
    TreatmentState planned = before.with(plan).with(tests).with(before.mandate().withoutOrder());
    tx.setTreatment(planned);
    tx.note(HistoryEntry.Type.PROPOSED, lead + planned.reason() + ": " + planned.view().plan());
    relapse(tx, ladder.name(), evidence).ifPresent(cure -> logRelapse(tx, cure));
  }

  /** The step belongs to an earlier treatment, but counts as tried for whoever reads this one. */
  private static void logRelapse(Transaction tx, Repairs.Cure cure) {
    if (!tx.treatment().log().repairsRun().contains(cure.step())) {
      tx.set(tx.treatment().log().adding(cure.step()));
      String ago = Durations.format(Duration.between(cure.at(), tx.now()));
      tx.log(
          "the fault is back, %s after %s had seemed to cure it"
              .formatted(ago, cure.step().word()));
    }
  }

  private static List<Action> steps(Transaction tx, Ladder ladder, List<Finding> evidence) {
    NodeState node = tx.node();
    if (Ports.isDisabledOnPurpose(node, evidence)) {
      return List.of();
    }
    List<ActionType> all = withPowerCycle(tx, ladder, evidence);
    int first =
        relapse(tx, ladder.name(), evidence).map(cure -> all.indexOf(cure.step()) + 1).orElse(0);
    boolean onlyShown = tx.site().onlyObserves(node.name(), ladder.steps());
    Predicate<ActionType> allowed =
        step -> onlyShown || !tx.site().onlyObserves(node.name(), List.of(step));
    Stream<ActionType> steps = all.stream().skip(first).filter(allowed);
    return steps.flatMap(step -> actions(node, step, evidence)).toList();
  }

  /** No ladder lists it. A node with a BMC gets it after a reboot, or first if it is dead. */
  private static List<ActionType> withPowerCycle(
      Transaction tx, Ladder ladder, List<Finding> evidence) {
    NodeState node = tx.node();
    var steps = new ArrayList<>(ladder.steps());
    if (tx.site().plansPowerCycles(node.name()) && ladder.drains() && !ladder.isFinal()) {
      if (node.isDead() && evidence.stream().anyMatch(DeadNodes::isDeath)) {
        steps.addFirst(ActionType.POWER_CYCLE);
      } else if (steps.contains(ActionType.REBOOT)) {
        steps.add(steps.indexOf(ActionType.REBOOT) + 1, ActionType.POWER_CYCLE);
      }
    }
    return steps;
  }

  /** Whether it asks for anything that the plan does not cover. */
  static boolean isNews(Plan plan, Diagnosis diagnosis) {
    return !diagnosis.ladder().name().equals(plan.ladder())
        || (plan.evidence().size() < MAX_EVIDENCE
            && diagnosis.faults().stream().anyMatch(fault -> !fault.isAmong(plan.evidence())));
  }

  /** Empty for an operator's order, and for a ladder that has left the settings. */
  static Optional<Ladder> ladder(Transaction tx) {
    String name = tx.treatment().plan().ladder();
    return tx.healing().ladders().stream().filter(ladder -> ladder.name().equals(name)).findFirst();
  }

  /** Whether a boot has hidden faults that only a person can end. No other ladder replaces that. */
  static boolean isBeyondRepair(Transaction tx) {
    return tx.treatment().tests().areDue() && ladder(tx).filter(Ladder::isFinal).isPresent();
  }

  /**
   * Readings alone will no longer do. The tests are those for any fault that the node has, or else
   * all.
   */
  static void requireTests(Transaction tx) {
    List<TestKind> kinds = tx.treatment().tests().kinds();
    if (ladder(tx).filter(Ladder::isFinal).isEmpty()) {
      List<TestKind> wanted =
          Stream.concat(kinds.stream(), tx.healing().testsFor(tx.node().openFaults())).toList();
      kinds =
          testsFor(
              tx.node(),
              ALL_TESTS.stream().filter(test -> wanted.isEmpty() || wanted.contains(test)));
    }
    tx.set(new Tests(kinds, 0, TestState.DUE));
  }

  /** Those that the node has the hardware for. */
  public static List<TestKind> testsFor(NodeState node, Stream<TestKind> wanted) {
    boolean hasGpus = node.inventory().gpus().stream().anyMatch(Gpu::isNvidia);
    boolean hasPorts =
        !node.inventory().ports().isEmpty() || !node.hardware().baseline().ports().isEmpty();
    return wanted.distinct().filter(test -> test == TestKind.GPU ? hasGpus : hasPorts).toList();
  }

  static void rememberCure(Transaction tx, ActionType step) {
    Plan plan = tx.treatment().plan();
    var cure = new Repairs.Cure(plan.ladder(), partsOf(tx.node(), plan.evidence()), step, tx.now());
    tx.set(tx.node().repairs().withCures(Stream.concat(recentCures(tx), Stream.of(cure)).toList()));
  }

  /** The step that last seemed to cure these faults. */
  static Optional<Repairs.Cure> relapse(Transaction tx, String ladder, List<Finding> faults) {
    Set<String> parts = partsOf(tx.node(), faults);
    return recentCures(tx)
        .filter(cure -> cure.ladder().equals(ladder) && !Collections.disjoint(cure.parts(), parts))
        .reduce((_, later) -> later);
  }

  private static Stream<Repairs.Cure> recentCures(Transaction tx) {
    return tx.node().repairs().cures().stream()
        .filter(cure -> cure.at().plus(RELAPSE_WINDOW).isAfter(tx.now()));
  }

  private static Set<String> partsOf(NodeState node, List<Finding> faults) {
    return faults.stream()
        .map(fault -> node.hardware().subjectOf(fault.device()).name())
        .collect(Collectors.toUnmodifiableSet());
  }

  /** None if the step does not apply to these faults. */
  public static Stream<Action> actions(NodeState node, ActionType step, List<Finding> faults) {
    List<String> devices = faults.stream().map(Finding::device).distinct().toList();
    List<String> ports = devices.stream().filter(Action.ResetPort::isPort).toList();
    boolean ofSingleGpus = faults.stream().allMatch(fault -> isOfOneGpu(node, fault));
    return switch (step) {
      case RESET_PORT -> ports.isEmpty() ? Stream.empty() : Stream.of(new Action.ResetPort(ports));
      case RESET_GPU -> Stream.of(new Action.ResetGpu(ofSingleGpus ? devices : List.of()));
      case RESTART_OPENIBD -> Stream.of(new Action.RestartOpenibd());
      case RELOAD_GPU_DRIVER -> Stream.of(new Action.ReloadGpuDriver());
      case REBOOT -> Stream.of(new Action.SaveCapture(), new Action.Reboot());
      case POWER_CYCLE -> Stream.of(new Action.PowerCycle());
      case RESTART_DEVICE_PLUGIN -> Stream.of(new Action.RestartDevicePlugin());
      case RESTART_KUBELET -> Stream.of(new Action.RestartKubelet());
      case RESTART_OPENSM -> Stream.of(new Action.RestartOpensm());
      case SAVE_CAPTURE -> Stream.of(new Action.SaveCapture());
      case MAKE_DEVICE_NODES ->
          Stream.of(DeviceFamily.NVIDIA, DeviceFamily.NVIDIA_UVM).map(Action.MakeDeviceNodes::new);
      case LOAD_MODULE,
          BRING_UP_INTERFACE,
          START_SERVICE,
          TEST_LINK,
          TEST_GPUS,
          TEST_BURN,
          TEST_COPIES,
          TEST_NCCL,
          RUN_SCRIPT,
          RUN_PROBE ->
          Stream.empty();
    };
  }

  /** A fault of an NVSwitch, a link between GPUs or the driver is every GPU's. */
  private static boolean isOfOneGpu(NodeState node, Finding fault) {
    return !fault.is(FindingKind.NVLINK_DOWN)
        && !fault.is(FindingKind.FABRIC_NOT_READY)
        && !fault.is(FindingKind.COPY_TEST_FAILED)
        && PciAddress.isValid(fault.device())
        && node.inventory().gpuAddresses().contains(fault.device());
  }
}
