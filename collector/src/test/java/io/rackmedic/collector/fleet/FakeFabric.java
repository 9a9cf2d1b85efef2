package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Nodes with ports, whose agents answer link tests as a fabric with some slow ports would. */
final class FakeFabric {
  final FleetHarness harness;
  final Map<String, FleetHarness.Node> nodes = new TreeMap<>();
  final Map<String, Double> gbps = new HashMap<>();
  final Map<String, String> ownFaults = new HashMap<>();
  final Map<String, String> refusals = new HashMap<>();
  final Set<String> working = new HashSet<>();
  final List<String> meetings = new ArrayList<>();
  int mostAtOnce;
  private final Map<String, List<Port>> ports = new HashMap<>();
  private final Set<String> answered = new HashSet<>();

  FakeFabric(FleetHarness harness) {
    this.harness = harness;
  }

  static Port port(int index, String state, int rate) {
    return new Port(
        "mlx5_" + index,
        1,
        state,
        null,
        BigDecimal.valueOf(rate),
        "InfiniBand",
        10 + index,
        1,
        null,
        "28.39",
        null,
        null);
  }

  FakeFabric add(String hostlist, int portCount) {
    Hostlist.expand(hostlist)
        .forEach(name ->
            add(
                name,
                IntStream.range(0, portCount)
                    .mapToObj(index -> port(index, "ACTIVE", 400))
                    .toList()));
    return this;
  }

  FakeFabric add(String name, List<Port> own) {
    ports.put(name, own);
    nodes.put(name, harness.connect(name, "boot", List.of("test-link", "test-gpus")));
    report(name);
    return this;
  }

  private void report(String name) {
    nodes
        .get(name)
        .say(
            new AgentMessage.Report(
                5000,
                new NodeReport(
                    List.of(),
                    List.of(),
                    new Inventory(List.of(), ports.get(name), Map.of(), null),
                    Baseline.EMPTY,
                    List.of(),
                    Map.of(),
                    null,
                    working.contains(name),
                    null,
                    null)));
  }

  String start(
      TestRequest.Kind kind, String hostlist, String partner, String soak, String... devices) {
    return harness
        .fleet
        .durably(() ->
            harness
                .fleet
                .tests()
                .start(
                    new TestRequest(
                        kind, hostlist, partner, List.of(devices), soak, null, null, null),
                    "ops"))
        .id();
  }

  TestRun view(String id) {
    return harness.fleet.tests().find(id, 0).orElseThrow();
  }

  TestRun finish(String id) {
    for (int round = 0; round < 200 && view(id).verdict() == null; round++) {
      answerOrders();
      harness.run(1);
    }
    assertThat(view(id).verdict()).as("it ended").isNotNull();
    return view(id);
  }

  /** Each port's verdict, as in {@code a mlx5_0/1 passed}. */
  List<String> test(TestRequest.Kind kind, String hostlist, String partner, String... devices) {
    return finish(start(kind, hostlist, partner, null, devices)).results().stream()
        .map(entry ->
            entry.node() + " " + entry.result().device() + " " + entry.result().verdict().word())
        .toList();
  }

  private record End(String node, LinkEnd end) {
    String key() {
      return node + " " + end.name();
    }
  }

  void answerOrders() {
    var open = new TreeMap<String, CollectorMessage.Order>();
    nodes.forEach((name, node) ->
        node.orders().stream()
            .filter(order -> answered.add(order.id()))
            .forEach(
                order -> assertThat(open.put(name, order)).as("one order at a time").isNull()));
    mostAtOnce = Math.max(mostAtOnce, open.size());
    List<End> ends =
        open.entrySet().stream()
            .flatMap(order ->
                ((Action.TestLink) order.getValue().action())
                    .ends().stream().map(end -> new End(order.getKey(), end)))
            .toList();
    var results = new HashMap<String, List<TestResult>>();
    for (End client : ends.stream().filter(end -> end.end().server() != null).toList()) {
      End server =
          ends.stream()
              .filter(end ->
                  end.end().server() == null
                      && ((client.end().server().equals("127.0.0.1") && !harness.onLoopback)
                          ? end.node().equals(client.node())
                          : nodes.get(end.node()).address().equals(client.end().server())))
              .findFirst()
              .orElseThrow();
      meetings.add(client.key() + " > " + server.key());
      double speed =
          Math.min(gbps.getOrDefault(client.key(), 390.0), gbps.getOrDefault(server.key(), 390.0));
      for (End end : List.of(server, client)) {
        results
            .computeIfAbsent(end.node(), _ -> new ArrayList<>())
            .add(
                result(
                    end,
                    speed,
                    refusals.containsKey(server.node()) || refusals.containsKey(client.node())));
      }
    }
    open.forEach((name, order) ->
        nodes
            .get(name)
            .event(
                new Event.Result(
                    order.id(),
                    refusals.containsKey(name)
                        ? ActionResult.refused(refusals.get(name))
                        : new ActionResult(
                            ActionResult.Status.RAN, "", List.of(), results.get(name), null))));
    open.keySet().forEach(this::report);
  }

  private TestResult result(End end, double speed, boolean alone) {
    TestResult result = TestResult.of(TestKind.LINK, end.end().name(), TestVerdict.PASSED, "");
    if (alone || speed == 0) {
      return alone
          ? result.judged(TestVerdict.UNKNOWN, "ib_write_bw: stopped")
          : result.judged(TestVerdict.FAILED, "ib_write_bw: Completion with error at client");
    }
    result = result.with(Figure.WRITE_GBPS, speed).with(Figure.READ_GBPS, speed);
    return ownFaults.containsKey(end.key())
        ? result
            .judged(TestVerdict.FAILED, ownFaults.get(end.key()))
            .with(TestResult.OWN_FAULT, "yes")
        : result;
  }
}
