package io.rackmedic.collector.testing;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** One order to each node, all at once: a test of its GPUs, or a probe. */
final class NodePlan implements TestPlan {
  /** Only a backstop: the agent has a deadline for every program. */
  private static final Duration DEADLINE = Duration.ofHours(8);

  private final Action action;
  private final TestKind kind;
  private final Nodes fleet;
  private final BiConsumer<String, TestResult> results;
  private final Set<String> unanswered;
  private final List<TestRun.Entry> toCompare = new ArrayList<>();
  private int total;

  NodePlan(
      Set<String> nodes,
      TestKind kind,
      Action action,
      Nodes fleet,
      BiConsumer<String, TestResult> results) {
    this.action = action;
    this.kind = kind;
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
                node + ": " + action.title(),
                Map.of(node, action),
                DEADLINE.plusSeconds(action instanceof Action.TestBurn burn ? burn.seconds() : 0),
                fleet.now());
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
        answer.tests().stream()
            .filter(result -> result.is(kind) || result.is(TestKind.PROBE))
            .toList();
    if (found.isEmpty()) {
      results.accept(
          node,
          TestResult.untested(
              kind, kind == TestKind.PROBE ? action.target() : "", answer.reason()));
    } else {
      total += found.size() - 1;
      for (TestResult result : found) {
        if (FleetSpeeds.judges(result)) {
          toCompare.add(new TestRun.Entry(node, result));
        } else {
          results.accept(node, result);
        }
      }
    }
  }

  @Override
  public boolean needs(String node) {
    return unanswered.contains(node);
  }

  @Override
  public void finish(String why) {
    List.copyOf(unanswered).forEach(node -> take(node, ActionResult.refused(why)));
    // Only now are all the peers known.
    var speeds = new FleetSpeeds(fleet, toCompare);
    toCompare.forEach(entry -> results.accept(entry.node(), speeds.judge(entry.result())));
    toCompare.clear();
  }
}
