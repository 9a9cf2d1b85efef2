package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Nodes of two GPUs and one port, whose agents answer every test as the fields here say. */
final class FakeRack {
  static final List<String> GPUS = List.of("0000:18:00.0", "0000:28:00.0");
  private static final List<String> ACTIONS =
      Stream.of(ActionType.values()).map(ActionType::word).toList();

  final FleetHarness harness;
  final Map<String, FleetHarness.Node> nodes = new TreeMap<>();

  /** Shares of the usual speeds. */
  final Map<String, Double> network = new HashMap<>();

  final Map<String, Double> nvlink = new HashMap<>();
  final Map<String, Double> compute = new HashMap<>();
  final Map<String, String> switches = new HashMap<>();
  final Set<String> wrongUnderLoad = new HashSet<>();
  final Set<String> withoutNccl = new HashSet<>();
  final Set<String> firewalled = new HashSet<>();
  final Map<String, List<Finding>> findings = new HashMap<>();
  ToDoubleFunction<Set<String>> shareOfGroup = _ -> 1;

  /** The orders that were answered together, each as its node and its action. */
  final List<List<String>> rounds = new ArrayList<>();

  private final Set<String> answered = new HashSet<>();

  FakeRack(FleetHarness harness, String hostlist) {
    this.harness = harness;
    Hostlist.expand(hostlist).forEach(name -> connect(name, "boot"));
  }

  void connect(String name, String bootId) {
    long sequence = nodes.containsKey(name) ? nodes.get(name).sequence : 0;
    nodes.put(name, harness.connect(name, bootId, ACTIONS));
    nodes.get(name).sequence = sequence;
    report(name);
  }

  void reconnect() {
    List.copyOf(nodes.keySet()).forEach(name -> connect(name, "boot"));
  }

  void report(String name) {
    List<Gpu> gpus =
        GPUS.stream()
            .map(pci ->
                new Gpu(pci, "nvidia", "H100", null, name + pci, null, null, null, null, null))
            .toList();
    var traits =
        new Traits(
            Set.copyOf(GPUS),
            true,
            Map.of(GPUS.getFirst(), 18, GPUS.getLast(), 18),
            Set.of(),
            Map.of());
    boolean drained =
        nodes.get(name).told.reversed().stream()
            .flatMap(message ->
                switch (message) {
                  case CollectorMessage.Guidance guidance -> Stream.of(guidance);
                  case CollectorMessage.Welcome welcome -> Stream.of(welcome.guidance());
                  default -> Stream.empty();
                })
            .limit(1)
            .anyMatch(guidance -> guidance.drain() != null);
    nodes
        .get(name)
        .say(
            new AgentMessage.Report(
                harness.uptimeMillis,
                new NodeReport(
                    findings.getOrDefault(name, List.of()),
                    List.of(),
                    new Inventory(
                        gpus, List.of(FakeFabric.port(0, "ACTIVE", 400)), Map.of(), traits),
                    Baseline.EMPTY,
                    List.of(),
                    Map.of(),
                    null,
                    false,
                    drained ? List.of() : null,
                    null)));
  }

  String start(TestRequest request) {
    return harness.fleet.durably(() -> harness.fleet.tests().start(request, "ops")).id();
  }

  TestRun view(String id) {
    return harness.fleet.tests().find(id, 0).orElseThrow();
  }

  void run(int seconds) {
    for (int second = 0; second < seconds; second++) {
      harness.fleet.sweepScheduler();
      harness.settle();
      answerOrders();
      harness.run(1);
      harness.settle();
    }
  }

  TestRun finish(String id) {
    for (int second = 0; second < 1000 && view(id).verdict() == null; second++) {
      run(1);
    }
    assertThat(view(id).verdict()).as("it ended").isNotNull();
    return view(id);
  }

  TestRun test(TestRequest.Kind kind, String hostlist) {
    return finish(start(TestRequest.of(kind, hostlist)));
  }

  static List<String> notPassed(TestRun run) {
    return run.results().stream()
        .filter(
            entry -> entry.result().verdict() != TestVerdict.PASSED && !entry.result().wasLeftOut())
        .map(entry ->
            entry.node() + " " + entry.result().device() + " " + entry.result().verdict().word())
        .toList();
  }

  List<String> actionsOn(String node) {
    return rounds.stream()
        .flatMap(List::stream)
        .filter(order -> order.startsWith(node + " "))
        .map(order -> order.substring(node.length() + 1))
        .toList();
  }

  private void answerOrders() {
    var open = new TreeMap<String, CollectorMessage.Order>();
    nodes.forEach((name, node) ->
        node.orders().stream()
            .filter(order -> answered.add(order.id()))
            .forEach(order -> open.put(name, order)));
    if (!open.isEmpty()) {
      rounds.add(
          open.entrySet().stream()
              .map(order -> order.getKey() + " " + order.getValue().action().type().word())
              .toList());
    }
    open.forEach((name, order) ->
        nodes
            .get(name)
            .event(
                new Event.Result(
                    order.id(),
                    new ActionResult(
                        ActionResult.Status.RAN,
                        "",
                        List.of(),
                        results(name, order.action(), open),
                        null))));
    nodes.keySet().stream()
        .filter(
            name -> open.containsKey(name) || harness.view(name).careOrNone().treatment() != null)
        .forEach(this::report);
  }

  private List<TestResult> results(
      String node, Action action, Map<String, CollectorMessage.Order> open) {
    return switch (action) {
      case Action.TestGpus _ -> ofGpus(TestKind.GPU, 3000).toList();
      case Action.TestCopies _ ->
          ofGpus(TestKind.COPIES, 396 * nvlink.getOrDefault(node, 1.0)).toList();
      case Action.TestBurn _ ->
          ofGpus(TestKind.BURN, 820 * compute.getOrDefault(node, 1.0))
              .map(result ->
                  wrongUnderLoad.contains(node) && result.device().equals(GPUS.getFirst())
                      ? result.judged(TestVerdict.FAILED, "1 wrong result")
                      : result)
              .toList();
      case Action.TestLink test -> test.ends().stream().map(_ -> link(node)).toList();
      case Action.TestNccl(NcclGroup group) ->
          group == null ? alone(node) : List.of(inGroup(group, open));
      default -> List.of();
    };
  }

  private static TestResult passed(TestKind kind, String device, double speed) {
    return TestResult.of(kind, device, TestVerdict.PASSED, "")
        .with(TestResult.MODEL, "H100")
        .with(kind.speed().orElseThrow(), speed);
  }

  private static Stream<TestResult> ofGpus(TestKind kind, double speed) {
    return GPUS.stream().map(pci -> passed(kind, pci, speed));
  }

  private TestResult link(String node) {
    double gbps = 390 * network.getOrDefault(node, 1.0);
    String leaf = switches.getOrDefault(node, "a");
    return TestResult.of(TestKind.LINK, "mlx5_0/1", TestVerdict.PASSED, "")
        .with(Figure.WRITE_GBPS, gbps)
        .with(Figure.READ_GBPS, gbps)
        .with(TestResult.SWITCH, "leaf-" + leaf)
        .with(TestResult.SWITCH_GUID, "0x00" + leaf)
        .with(TestResult.SWITCH_PORT, "1");
  }

  private List<TestResult> alone(String node) {
    return List.of(
        withoutNccl.contains(node)
            ? TestResult.untested(TestKind.NCCL, "within-node", "no library")
            : passed(TestKind.NCCL, "within-node", 470 * nvlink.getOrDefault(node, 1.0)));
  }

  /** Every member sees the speed of the slowest, and no more than that. */
  private TestResult inGroup(NcclGroup group, Map<String, CollectorMessage.Order> open) {
    var members = new TreeMap<Integer, String>();
    open.forEach((node, order) -> {
      if (order.action() instanceof Action.TestNccl(NcclGroup other)
          && other != null
          && other.key() == group.key()) {
        members.put(other.index(), node);
      }
    });
    assertThat(members).hasSize(group.nodes());
    assertThat(group.root())
        .as("they meet where the first connects from")
        .isEqualTo(nodes.get(members.get(0)).address());
    Set<String> all = Set.copyOf(members.values());
    String path = all.size() == 2 ? "across-nodes" : "all-nodes";
    double noise = new SplittableRandom(group.key()).nextDouble(0.95, 1.05);
    return all.stream().anyMatch(firewalled::contains)
        ? TestResult.untested(TestKind.NCCL, path, "killed after 4m")
        : passed(
            TestKind.NCCL,
            path,
            370
                * noise
                * shareOfGroup.applyAsDouble(all)
                * all.stream()
                    .mapToDouble(node -> network.getOrDefault(node, 1.0))
                    .min()
                    .orElseThrow());
  }
}
