package io.rackmedic.collector.testing;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** One order to each node, all at once: the GPU self-test, or a probe. */
final class NodePlan implements TestPlan {
  /** Only a backstop: the agent has a deadline for every program. */
  private static final Duration DEADLINE = Duration.ofHours(8);

  private final Action action;
  private final TestKind kind;
  private final Nodes fleet;
  private final BiConsumer<String, TestResult> results;
  private final Set<String> unanswered;
  private int total;

  NodePlan(Set<String> nodes, Action action, Nodes fleet, BiConsumer<String, TestResult> results) {
    this.action = action;
    this.kind = action instanceof Action.RunProbe ? TestKind.PROBE : TestKind.GPU;
    this.fleet = fleet;
    this.results = results;
    this.unanswered = new TreeSet<>(nodes);
    this.total = nodes.size();
  }

  @Override
  public int total() {
    return total;
  }

  @Override
  public Map<TestOrder, Runnable> next(Set<String> engaged) {
    var openOrders = new LinkedHashMap<TestOrder, Runnable>();
    for (String node : List.copyOf(unanswered)) {
      if (!engaged.contains(node)) {
        Optional<String> unfit = Eligibility.whyNot(fleet.find(node).orElseThrow(), action.type());
        var order =
            new TestOrder(
                node + ": " + action.title(), Map.of(node, action), DEADLINE, fleet.now());
        unfit.ifPresentOrElse(
            why -> take(node, ActionResult.refused(why)),
            () -> openOrders.put(order, () -> take(node, order.answerOf(node))));
      }
    }
    return openOrders;
  }

  private void take(String node, ActionResult answer) {
    unanswered.remove(node);
    List<TestResult> found =
        answer.tests().stream().filter(result -> !result.is(TestKind.LINK)).toList();
    if (found.isEmpty()) {
      results.accept(
          node,
          TestResult.of(
              kind,
              kind == TestKind.PROBE ? action.target() : "",
              TestVerdict.UNKNOWN,
              "not tested: " + answer.reason()));
    } else {
      total += found.size() - 1;
      found.forEach(result -> results.accept(node, result));
    }
  }

  @Override
  public boolean needs(String node) {
    return unanswered.contains(node);
  }

  @Override
  public void finish(String why) {
    List.copyOf(unanswered).forEach(node -> take(node, ActionResult.refused(why)));
  }
}
