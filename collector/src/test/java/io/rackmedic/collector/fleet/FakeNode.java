package io.rackmedic.collector.fleet;

import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Cure;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import io.rackmedic.core.wire.Feature;
import io.rackmedic.core.wire.MachineIdentity;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** A node with one GPU and three ports, whose agent does at once what it is told. */
final class FakeNode {
  static final String GPU = "0000:18:00.0";
  static final String PORT = "mlx5_0/1";
  static final Finding XID =
      new Finding(
              "gpu-xid", Severity.FAILED, GPU, 119, "GSP timed out", "Reset the GPU.", "kernel-log")
          .needing(Cure.RESET);
  static final Finding LOST =
      new Finding("gpu-xid", Severity.FAILED, GPU, 79, "fell off the bus", "Reboot.", "kernel-log")
          .needing(Cure.REBOOT);
  static final Finding MISMATCH =
      new Finding(
          "driver-mismatch", Severity.FAILED, "nvidia", null, "versions differ", "Reload.", "nvml");

  final String name;
  final Set<ActionType> allowed = EnumSet.allOf(ActionType.class);
  final Map<ActionType, ActionResult> answers = new EnumMap<>(ActionType.class);
  final Map<ActionType, Runnable> effects = new EnumMap<>(ActionType.class);
  final Map<String, String> versions = new HashMap<>();
  final Map<String, String> cables = new HashMap<>();
  final List<Action> ordered = new ArrayList<>();
  final List<Finding> findings = new ArrayList<>();
  final List<BlindSpot> blindSpots = new ArrayList<>();
  Baseline baseline = Baseline.EMPTY.afterFirstLook(Set.of());
  Map<String, List<String>> jobsOnFailedGpus;
  boolean olderAgent;
  boolean hangsInReboot;
  Integer scriptExitCode = 0;

  /** It crashes when it gets such an order, and never answers it. */
  ActionType diesAt;

  String gpuUuid;
  String gpuSerial;
  String machine;
  String serial;
  Hold localHold;
  boolean disabled;
  long firstGuid;
  TestVerdict testVerdict = TestVerdict.PASSED;

  private final FleetHarness harness;
  private FleetHarness.Node link;
  private NodeReport reported;
  private int heard;
  private long sequence;
  private int boots;
  boolean drained;

  FakeNode(FleetHarness harness, int number) {
    this.harness = harness;
    name = "n" + number;
    gpuUuid = "GPU-" + number;
    firstGuid = guid(number, 0);
  }

  static long guid(int node, int adapter) {
    return node * 16L + adapter;
  }

  static Finding down(int adapter) {
    return new Finding(
        "port-down",
        Severity.FAILED,
        "mlx5_" + adapter + "/1",
        null,
        "DOWN",
        "Check the cable.",
        "port-state");
  }

  static Finding fault(String kind, Severity severity, String device) {
    return new Finding(kind, severity, device, null, "evidence", "advice", "check");
  }

  static Finding hung(String device) {
    return new Finding("driver-hung", Severity.DEGRADED, device, null, "stuck", "Reboot.", "hangs");
  }

  static Finding noManager(int adapter) {
    return new Finding(
        "port-no-sm",
        Severity.FAILED,
        "mlx5_" + adapter + "/1",
        null,
        "INIT",
        "Start opensm.",
        "port-state");
  }

  FakeNode has(Finding... faults) {
    findings.addAll(List.of(faults));
    report();
    return this;
  }

  void recover() {
    findings.clear();
    report();
  }

  FakeNode curedBy(ActionType repair) {
    effects.put(repair, findings::clear);
    return this;
  }

  void flap(int times) {
    tell(new Event.Flapped(PORT, times));
    report();
  }

  void connect() {
    List<String> actions = allowed.stream().map(ActionType::word).toList();
    List<String> features = olderAgent ? null : List.of(Feature.FAULT_STATUS.word());
    link =
        harness.connect(
            name,
            new AgentMessage.Hello(
                1, "test", bootId(), "spool", actions, false, features, machine));
    heard = 0;
    reported = null;
    step();
  }

  String bootId() {
    return "boot" + boots;
  }

  /** Another machine with this one's name and data folder. It is not connected yet. */
  FakeNode copyOn(String otherMachine) {
    var copy = new FakeNode(harness, Integer.parseInt(name.substring(1)));
    copy.machine = otherMachine;
    copy.boots = boots + 100;
    return copy;
  }

  boolean wasTurnedAway() {
    return link.closedFor != null;
  }

  void crash() {
    link.hangUp();
    link = null;
    boots++;
  }

  void restartAgent() {
    tell(new Event.Leaving());
    link.hangUp();
    connect();
  }

  void shutDown() {
    tell(new Event.Leaving());
    crash();
  }

  List<CollectorMessage> told() {
    return link.told;
  }

  boolean wasCutOff() {
    return !harness.fleet.isConnected(name);
  }

  boolean isConnected() {
    return link != null;
  }

  void step() {
    while (link != null && heard < link.told.size()) {
      switch (link.told.get(heard++)) {
        case CollectorMessage.Welcome welcome -> drained = welcome.guidance().drain() != null;
        case CollectorMessage.Guidance guidance -> {
          drained = guidance.drain() != null;
          reported = null;
          baseline = guidance.baseline().merge(baseline);
          findings.removeIf(finding ->
              guidance.accepted() != null
                  && guidance.accepted().contains(finding.key())
                  && finding.check().equals("kernel-log"));
        }
        case CollectorMessage.Order order -> carryOut(order);
        default -> {}
      }
    }
    if (link != null) {
      report();
    }
  }

  private void carryOut(CollectorMessage.Order order) {
    ActionType type = order.action().type();
    ordered.add(order.action());
    if (type == diesAt) {
      crash();
      return;
    }
    if (answers.containsKey(type)) {
      tell(new Event.Result(order.id(), answers.get(type)));
      return;
    }
    effects.getOrDefault(type, () -> {}).run();
    if (type == ActionType.SAVE_CAPTURE) {
      link.say(new AgentMessage.CapturePart(order.id(), 0, 2, "UEsD"));
      link.say(new AgentMessage.CapturePart(order.id(), 1, 2, "BBQA"));
    }
    tell(
        new Event.Result(
            order.id(),
            new ActionResult(
                ActionResult.Status.RAN,
                "",
                List.of(
                    order.action() instanceof Action.RunScript script
                        ? new Step(script.path(), scriptExitCode, "its last words")
                        : new Step("true", 0, "")),
                results(order.action()),
                null)));
    if (type == ActionType.REBOOT) {
      shutDown();
      if (!hangsInReboot) {
        connect();
      }
    }
  }

  private List<TestResult> results(Action action) {
    return switch (action) {
      case Action.TestGpus _ -> List.of(TestResult.of(TestKind.GPU, GPU, testVerdict, ""));
      case Action.TestLink test -> test.ends().stream().map(this::result).toList();
      default -> List.of();
    };
  }

  private TestResult result(LinkEnd end) {
    TestResult sound =
        TestResult.of(TestKind.LINK, end.name(), TestVerdict.PASSED, "")
            .with(Figure.WRITE_GBPS, 390)
            .with(Figure.READ_GBPS, 390);
    return testVerdict == TestVerdict.FAILED && end.name().equals(PORT)
        ? sound.judged(TestVerdict.FAILED, "link_downed rose").with(TestResult.OWN_FAULT, "yes")
        : sound;
  }

  void tell(Event event) {
    link.say(new AgentMessage.Numbered(++sequence, harness.now(), event));
    reported = null;
  }

  private void report() {
    boolean emptySlot = gpuUuid == null && gpuSerial == null;
    var inventory =
        new Inventory(
            emptySlot
                ? List.of()
                : List.of(
                    new Gpu(
                        GPU, "nvidia", "H100", "sm_90", gpuUuid, gpuSerial, null, 0, null,
                        "nvidia")),
            IntStream.range(0, 3).mapToObj(this::port).toList(),
            Map.copyOf(versions),
            new Traits(emptySlot ? Set.of() : Set.of(GPU), true, Map.of(), Set.of(), identity()));
    var report =
        new NodeReport(
            List.copyOf(findings),
            List.copyOf(blindSpots),
            inventory,
            baseline,
            List.of(),
            Map.of(),
            null,
            false,
            drained ? List.of() : null,
            localHold,
            jobsOnFailedGpus);
    if (!report.equals(reported)) {
      reported = report;
      link.say(new AgentMessage.Report(harness.uptimeMillis, report));
    }
  }

  private Map<String, String> identity() {
    var values = new HashMap<String, String>();
    Optional.ofNullable(machine).ifPresent(id -> values.put(Traits.MACHINE, id));
    Optional.ofNullable(serial).ifPresent(id -> values.put(MachineIdentity.SERIAL_TRAIT, id));
    values.putAll(cables);
    return values;
  }

  private Port port(int adapter) {
    String state =
        down(adapter).isAmong(findings)
            ? "DOWN"
            : findings.contains(noManager(adapter)) ? "INIT" : "ACTIVE";
    long guid = firstGuid + adapter;
    return new Port(
        "mlx5_" + adapter,
        1,
        state,
        state.equals("DOWN") && disabled ? "Disabled" : null,
        BigDecimal.valueOf(400),
        "InfiniBand",
        (int) guid,
        1,
        null,
        null,
        "0000:0000:0000:%04x".formatted(guid),
        null);
  }

  /** The repairs that it was told to make, without the tests. */
  List<String> repairs() {
    return ordered.stream()
        .map(Action::type)
        .filter(type -> !type.isTest())
        .map(ActionType::word)
        .toList();
  }

  /** The tests that it was told to run. */
  List<String> tests() {
    return ordered.stream()
        .map(Action::type)
        .filter(ActionType::isTest)
        .map(ActionType::word)
        .distinct()
        .toList();
  }

  NodeView view() {
    return harness.view(name);
  }

  Remediation care() {
    return view().careOrNone();
  }

  List<String> kinds() {
    return view().findings().stream().map(Finding::kind).toList();
  }

  /** Null if it has no treatment. */
  Treatment.Phase phase() {
    return care().treatment() == null ? null : care().treatment().phase();
  }

  /** Null if it waits for nothing. */
  String guard() {
    return care().waitsFor() == null ? null : care().waitsFor().guard();
  }

  /** The summaries of its history's entries of one type, oldest first. */
  List<String> history(HistoryEntry.Type type) {
    try (var archive = new HistoryReader(harness.database)) {
      return archive.history(name, Long.MAX_VALUE, 1000).history().reversed().stream()
          .filter(entry -> entry.type().equals(type.word()))
          .map(HistoryEntry::summary)
          .toList();
    }
  }
}
