package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.Secrets;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the orders of a run's all-reduces, and reads their answers. */
record NcclOrders(String run, Nodes fleet, int tcpPort) {
  /** Only a backstop: the agent has a deadline for each child. */
  private static final Duration DEADLINE = Duration.ofMinutes(15);

  Optional<String> whyNot(String node) {
    return Eligibility.whyNot(fleet.find(node).orElseThrow(), ActionType.TEST_NCCL);
  }

  /** Neighbours on a switch follow each other. */
  List<String> inSwitchOrder(Collection<String> nodes) {
    return nodes.stream()
        .sorted(Comparator.comparing(this::switchOf).thenComparing(node -> node))
        .toList();
  }

  String switchOf(String node) {
    return requireNonNullElse(fleet.site().topology().titleOfLeaf(node), "");
  }

  TestOrder alone(String node) {
    return new TestOrder(
        node + ": all-reduce within the node",
        Map.of(node, new Action.TestNccl(null)),
        DEADLINE,
        fleet.now());
  }

  /**
   * They meet at the first, unless only the collector's own machine could reach it. The address is
   * the one that its agent connects from.
   */
  TestOrder together(List<String> members) {
    List<String> ranked =
        members.stream()
            .sorted(Comparator.comparing(node -> TestOrder.isLoopback(fleet, node)))
            .toList();
    String root = fleet.address(ranked.getFirst()).orElseThrow();
    long key =
        HexFormat.fromHexDigitsToLong(Secrets.hash(run + ranked + fleet.now()).substring(0, 12));
    var orders = new HashMap<String, Action>();
    ranked.forEach(node ->
        orders.put(
            node,
            new Action.TestNccl(
                new NcclGroup(root, tcpPort, key, ranked.indexOf(node), ranked.size()))));
    return new TestOrder(
        "all-reduce on " + Hostlist.compress(members), orders, DEADLINE, fleet.now());
  }

  static Stream<TestResult> resultsIn(ActionResult answer) {
    return answer.tests().stream().filter(result -> result.is(TestKind.NCCL));
  }

  /**
   * The worst that any node tells. One that was stopped for another's failure knows least about it.
   */
  static TestResult worstOf(TestOrder order, NcclPath path) {
    TestResult worst =
        order.nodes().stream()
            .sorted(Comparator.comparing(order::wasCancelled))
            .map(node ->
                resultsIn(order.answerOf(node))
                    .filter(result ->
                        result.verdict() != TestVerdict.PASSED || result.speed().isPresent())
                    .findFirst()
                    .orElseGet(() ->
                        TestResult.untested(
                            TestKind.NCCL,
                            path.word(),
                            node + ": " + order.answerOf(node).reason())))
            .min(
                Comparator.comparing(TestResult::verdict, Comparator.reverseOrder())
                    .thenComparing(result -> result.speed().orElse(0.0)))
            .orElseThrow();
    return new TestResult(
        worst.test(),
        path.word(),
        worst.verdict(),
        worst.summary(),
        worst.figures(),
        worst.facts(),
        null);
  }
}
