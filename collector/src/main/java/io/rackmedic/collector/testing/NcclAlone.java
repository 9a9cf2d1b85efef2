package io.rackmedic.collector.testing;

import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Word;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/** Each node's all-reduces by itself. One that is slow runs again, since one run can be noisy. */
final class NcclAlone implements TestPlan {
  private static final List<NcclPath> PATHS =
      List.of(NcclPath.WITHIN_NODE, NcclPath.THROUGH_ADAPTERS);

  private final NcclOrders orders;
  private final NcclStandard standard;
  private final Set<String> nodes;
  private final BiConsumer<String, TestResult> results;
  private final Map<String, List<TestResult>> latest = new HashMap<>();
  private final Set<String> repeated = new HashSet<>();
  private final Map<String, List<String>> passed = new TreeMap<>();
  private int rounds;

  NcclAlone(
      NcclOrders orders,
      NcclStandard standard,
      Set<String> nodes,
      BiConsumer<String, TestResult> results) {
    this.orders = orders;
    this.standard = standard;
    this.nodes = new TreeSet<>(nodes);
    this.results = results;
  }

  @Override
  public int total() {
    return PATHS.size() * nodes.size();
  }

  @Override
  public Map<TestOrder, Runnable> next(Set<String> engaged) {
    var round = new LinkedHashMap<TestOrder, Runnable>();
    if (!engaged.isEmpty() || ++rounds > 2) {
      return round;
    }
    FleetSpeeds peers = peers();
    for (String node : nodes) {
      if (rounds == 1
          || resultsOf(node).stream()
              .anyMatch(result -> whySlow(node, result, peers).isPresent())) {
        TestOrder order = orders.alone(node);
        orders
            .whyNot(node)
            .ifPresentOrElse(
                why -> take(node, ActionResult.refused(why)),
                () -> round.put(order, () -> take(node, order.answerOf(node))));
      }
    }
    return round;
  }

  private void take(String node, ActionResult answer) {
    List<TestResult> found =
        PATHS.stream()
            .flatMap(path ->
                NcclOrders.resultsIn(answer)
                    .filter(result -> result.device().equals(path.word()))
                    .limit(1))
            .toList();
    if (latest.put(
            node,
            found.isEmpty()
                ? List.of(
                    TestResult.untested(
                        TestKind.NCCL, NcclPath.WITHIN_NODE.word(), answer.reason()))
                : found)
        != null) {
      repeated.add(node);
    }
  }

  private List<TestResult> resultsOf(String node) {
    return latest.getOrDefault(node, List.of());
  }

  private FleetSpeeds peers() {
    return new FleetSpeeds(
        orders.fleet(),
        nodes.stream()
            .flatMap(
                node -> resultsOf(node).stream().map(result -> new TestRun.Entry(node, result)))
            .toList());
  }

  private static NcclPath pathOf(TestResult result) {
    return Word.parse(NcclPath.class, result.device());
  }

  private Optional<String> whySlow(String node, TestResult result, FleetSpeeds peers) {
    return result.verdict() == TestVerdict.PASSED
        ? standard.whySlow(node, pathOf(result), result, peers)
        : Optional.empty();
  }

  @Override
  public boolean needs(String node) {
    return nodes.contains(node);
  }

  @Override
  public void finish(String why) {
    nodes.stream()
        .filter(node -> !latest.containsKey(node))
        .toList()
        .forEach(node -> take(node, ActionResult.refused(why)));
    FleetSpeeds peers = peers();
    for (String node : nodes) {
      List<TestResult> judged =
          resultsOf(node).stream().map(result -> judge(node, result, peers)).toList();
      judged.forEach(result -> results.accept(node, result));
      if (judged.getFirst().verdict() == TestVerdict.PASSED
          && TestVerdict.worstOf(judged) != TestVerdict.FAILED) {
        passed.computeIfAbsent(judged.getFirst().peerGroup(), _ -> new ArrayList<>()).add(node);
      }
    }
  }

  private TestResult judge(String node, TestResult result, FleetSpeeds peers) {
    if (result.verdict() != TestVerdict.PASSED) {
      return result;
    }
    return whySlow(node, result, peers)
        .map(slow ->
            repeated.contains(node)
                ? result
                    .judged(TestVerdict.FAILED, slow + ". It was slow in two runs.")
                    .with(TestResult.SLOW, "yes")
                : result.judged(TestVerdict.DOUBTFUL, slow))
        .orElseGet(() -> standard.ofOneThatPassed(node, pathOf(result), result, peers));
  }

  /** Only nodes with the same GPUs and the same NCCL can be held to one speed. */
  List<List<String>> passedByHardware() {
    return passed.values().stream().map(orders::inSwitchOrder).toList();
  }
}
