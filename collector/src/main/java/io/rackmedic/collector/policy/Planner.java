package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.PciAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** From a node's faults to a ladder, and from the ladder to steps for this very node. */
final class Planner {
  /** A fault that is back within this time has not been cured by what was last done. */
  static final Duration RELAPSE_WINDOW = Duration.ofDays(1);

  static final List<TestKind> ALL_TESTS = List.of(TestKind.GPU, TestKind.LINK);

  private static final Comparator<TestKind> TEST_ORDER =
      Comparator.comparingInt(ALL_TESTS::indexOf);
  private static final int MOST_EVIDENCE = 16;

  private Planner() {}

  /** A ladder, and the faults that call for it. */
  record Diagnosis(Ladder ladder, List<Finding> faults) {}

  /** What could be drained for unasked comes first, and what is part of an incident last. */
  static Optional<Diagnosis> diagnose(Draft node) {
    if (node.faults.all().isEmpty()) {
      return Optional.empty();
    }
    List<Finding> due = dueFaults(node).sorted(Finding.WORST_FIRST).toList();
    List<Finding> own = due.stream().filter(fault -> !node.faults.isInIncident(fault)).toList();
    return firstLadder(
            node, own.stream().filter(fault -> !node.faults.predatesLadder(fault)).toList())
        .or(() -> firstLadder(node, own))
        .or(() -> firstLadder(node, due));
  }

  /** What is unconfirmed, was declined or has not lasted long enough calls for nothing. */
  private static Stream<Finding> dueFaults(Draft node) {
    return node.openFaults()
        .filter(fault ->
            fault.isActiveFault()
                && !node.faults.isDeclined(fault)
                && node.practice()
                    .ladderFor(fault)
                    .filter(ladder -> ladder.isDueFor(fault, node.faults, node.now()))
                    .isPresent());
  }

  /** For a node with no treatment: the fault that will start one if it lasts. */
  static @Nullable Wait waitToLast(Draft node) {
    if (node.faults.all().isEmpty()) {
      return null;
    }
    return node.openFaults()
        .filter(fault ->
            fault.isActiveFault()
                && !node.faults.isDeclined(fault)
                && Remedy.actionFor(fault).isEmpty())
        .flatMap(fault ->
            node
                .practice()
                .ladderFor(fault)
                .filter(ladder -> !ladder.isDueFor(fault, node.faults, node.now()))
                .map(ladder ->
                    new Wait(
                        "lasting",
                        fault.title()
                            + " starts the ladder '"
                            + ladder.name()
                            + "' once it has lasted "
                            + Durations.format(ladder.waitFor(fault)),
                        null,
                        false))
                .stream())
        .findFirst()
        .orElse(null);
  }

  private static Optional<Diagnosis> firstLadder(Draft node, List<Finding> faults) {
    return node.practice().ladders().stream()
        .map(ladder ->
            new Diagnosis(
                ladder, faults.stream().filter(fault -> belongsTo(node, fault, ladder)).toList()))
        .filter(found -> !found.faults().isEmpty())
        .findFirst();
  }

  static boolean belongsTo(Draft node, Finding fault, Ladder ladder) {
    return node.practice().ladderFor(fault).filter(ladder::equals).isPresent();
  }

  /** Whether the node has failed by itself, whichever of its faults the chart is for. */
  static boolean hasFailed(Draft node, Chart chart) {
    return Stream.concat(
            dueFaults(node).filter(fault -> !node.faults.isInIncident(fault)),
            chart.evidence.stream().filter(_ -> chart.isTestDue()))
        .anyMatch(fault -> fault.severity() == Severity.FAILED);
  }

  /** Whether a boot has hidden faults that only a person can end. No other ladder replaces that. */
  static boolean isCondemned(Draft node, Chart chart) {
    return chart.isTestDue() && node.practice().ladderOf(chart).filter(Ladder::isFinal).isPresent();
  }

  /**
   * Readings alone will no longer do. The tests are those for any fault that the node has, or else
   * all.
   */
  static void requireTests(Draft node, Chart chart) {
    chart.testState = Treatment.TestState.DUE;
    chart.testsPassed = 0;
    if (!isCondemned(node, chart)) {
      List<TestKind> wanted =
          Stream.concat(
                  chart.tests.stream(),
                  node.openFaults()
                      .flatMap(fault -> node.practice().ladderFor(fault).stream())
                      .flatMap(ladder -> ladder.tests().stream()))
              .distinct()
              .sorted(TEST_ORDER)
              .toList();
      chart.tests = testsFor(node, wanted.isEmpty() ? ALL_TESTS : wanted);
    }
  }

  /** Whether it asks for anything that the chart does not cover. */
  static boolean isNews(Chart chart, Diagnosis diagnosis) {
    return !diagnosis.ladder().name().equals(chart.ladder)
        || (chart.evidence.size() < MOST_EVIDENCE
            && diagnosis.faults().stream().anyMatch(fault -> !fault.isAmong(chart.evidence)));
  }

  /**
   * Starts the chart at the foot of the ladder. Within one ladder evidence is only added to, as a
   * port goes down and up.
   */
  static void plan(Draft node, Chart chart, Diagnosis diagnosis) {
    Ladder ladder = diagnosis.ladder();
    Stream<Finding> earlier =
        ladder.name().equals(chart.ladder)
            ? chart.evidence.stream().filter(fault -> !node.faults.isInIncident(fault))
            : Stream.empty();
    chart.evidence =
        Finding.worstOfEach(Stream.concat(earlier, diagnosis.faults().stream()).toList()).stream()
            .limit(MOST_EVIDENCE)
            .toList();
    chart.ladder = ladder.name();
    // A test that is due stays so, whichever ladder comes next.
    chart.tests =
        testsFor(
            node,
            Stream.concat(
                    ladder.tests().stream(), chart.tests.stream().filter(_ -> chart.isTestDue()))
                .distinct()
                .toList());
    chart.testState =
        chart.isTestDue() || chart.evidence.stream().anyMatch(DeadNodes::isVerdict)
            ? Treatment.TestState.DUE
            : Treatment.TestState.NOT_DUE;
    chart.next = 0;
    chart.testsPassed = 0;
    chart.unproven = false;
    chart.orderedBy = null;
    Site site = node.policy.site();
    boolean onlyShown = site.automationFor(node.name, ladder.steps()) == Automation.OBSERVE;
    chart.steps =
        isDisabledOnPurpose(node, chart.evidence)
            ? List.of()
            : ladder.steps().stream()
                .skip(
                    relapse(node, chart)
                        .map(cured -> ladder.steps().indexOf(cured.step()) + 1)
                        .orElse(0))
                .filter(
                    step -> onlyShown || site.automationFor(node.name, step) != Automation.OBSERVE)
                .flatMap(step -> actions(node, step, chart.evidence))
                .toList();
  }

  static Optional<HealingRecord.Cured> relapse(Draft node, Chart chart) {
    return node.cures.reversed().stream()
        .filter(cured ->
            cured.ladder().equals(chart.ladder)
                && cured.at().plus(RELAPSE_WINDOW).isAfter(node.now())
                && chart.evidence.stream()
                    .anyMatch(fault -> cured.parts().contains(node.identityOf(fault.device()))))
        .findFirst();
  }

  /**
   * Only a person, or the adapter in self-defence, disables an InfiniBand port, and a repair would
   * undo that. A RoCE port is also Disabled for lack of a carrier, which an older agent cannot tell
   * apart.
   */
  static boolean isDisabledOnPurpose(Draft node, List<Finding> evidence) {
    return evidence.stream()
        .filter(fault -> fault.is(FindingKind.PORT_DOWN) || fault.is(FindingKind.PORT_FLAPPING))
        .anyMatch(fault ->
            ports(node, List.of(fault)).stream()
                .anyMatch(port ->
                    "Disabled".equals(port.physicalState())
                        && (port.interfaceUp() != null
                            ? !port.interfaceUp()
                            : fault.is(FindingKind.PORT_DOWN)
                                || !"Ethernet".equals(port.linkLayer()))));
  }

  static List<TestKind> testsFor(Draft node, List<TestKind> wanted) {
    return wanted.stream()
        .filter(test ->
            test == TestKind.GPU
                ? node.inventory.gpus().stream().anyMatch(Gpu::isNvidia)
                : !node.inventory.ports().isEmpty() || !node.baseline.ports().isEmpty())
        .toList();
  }

  /**
   * The ports that the faults are about, by themselves or by their adapter, and that are in use.
   */
  static List<Port> ports(Draft node, List<Finding> faults) {
    return node.inventory.ports().stream()
        .filter(port -> !isSpare(node, port))
        .filter(port ->
            faults.stream()
                .anyMatch(fault ->
                    fault.device().equals(port.name())
                        || ((fault.device().equals(port.pci())
                                || fault.device().equals(port.device()))
                            && (port.isActive()
                                || node.baseline
                                    .ports()
                                    .containsKey(fault.device() + "/" + port.port())))))
        .toList();
  }

  /** Down, and accepted or ignored as that. */
  static boolean isSpare(Draft node, Port port) {
    Optional<Finding> down =
        node.findings.stream()
            .filter(finding ->
                finding.is(FindingKind.PORT_DOWN) && finding.device().equals(port.name()))
            .findFirst();
    return port.state().equals("DOWN")
        && down.map(finding -> finding.status() == FaultStatus.IGNORED)
            .orElseGet(() ->
                node.baseline.generation() > 0
                    && node.baseline.ports().values().stream()
                        .noneMatch(known -> known.name().equals(port.name())));
  }

  /** None if the step does not apply to these faults. */
  static Stream<Action> actions(Draft node, ActionType step, List<Finding> faults) {
    List<String> devices = faults.stream().map(Finding::device).distinct().toList();
    return switch (step) {
      case RESET_PORT ->
          Stream.of(devices.stream().filter(Action.ResetPort::isPort).toList())
              .filter(ports -> !ports.isEmpty())
              .map(Action.ResetPort::new);
      // A fault of an NVSwitch, a link between GPUs or the driver is every GPU's.
      case RESET_GPU ->
          Stream.of(
              new Action.ResetGpu(
                  faults.stream()
                              .noneMatch(fault ->
                                  fault.is(FindingKind.NVLINK_DOWN)
                                      || fault.is(FindingKind.FABRIC_NOT_READY))
                          && devices.stream()
                              .allMatch(device ->
                                  PciAddress.isValid(device)
                                      && node.inventory.gpus().stream()
                                          .anyMatch(gpu -> gpu.pci().equals(device)))
                      ? devices
                      : List.of()));
      case RESTART_OPENIBD -> Stream.of(new Action.RestartOpenibd());
      case RELOAD_GPU_DRIVER -> Stream.of(new Action.ReloadGpuDriver());
      case REBOOT -> Stream.of(new Action.SaveCapture(), new Action.Reboot());
      case RESTART_DEVICE_PLUGIN -> Stream.of(new Action.RestartDevicePlugin());
      case RESTART_KUBELET -> Stream.of(new Action.RestartKubelet());
      case RESTART_OPENSM -> Stream.of(new Action.RestartOpensm());
      case SAVE_CAPTURE -> Stream.of(new Action.SaveCapture());
      case MAKE_DEVICE_NODES ->
          Stream.of(DeviceFamily.NVIDIA, DeviceFamily.NVIDIA_UVM).map(Action.MakeDeviceNodes::new);
      case LOAD_MODULE, BRING_UP_INTERFACE, START_SERVICE, TEST_LINK, TEST_GPUS, RUN_PROBE ->
          Stream.empty();
    };
  }
}
