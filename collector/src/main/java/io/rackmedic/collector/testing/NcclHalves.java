package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.Medians;
import io.rackmedic.core.testing.NcclGroup;
import io.rackmedic.core.testing.NcclPath;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * An all-reduce on all nodes that are sound in pairs. A group that does badly is halved along its
 * switches until the trouble is placed. That is more likely the fabric's than a node's, so none
 * fails.
 */
final class NcclHalves implements TestPlan {
  private static final NcclPath PATH = NcclPath.ALL_NODES;

  /** Of a pair's speed. More ranks and more switches cost a sound fabric some of it. */
  private static final double LEAST_SHARE = 0.5;

  private final NcclOrders orders;
  private final NcclStandard standard;
  private final ToDoubleFunction<String> inPairs;
  private final BiConsumer<String, TestResult> results;
  private final List<List<String>> wholes = new ArrayList<>();
  private final Map<List<String>, TestResult> tested = new HashMap<>();
  private final List<List<String>> due = new ArrayList<>();

  NcclHalves(
      NcclOrders orders,
      NcclStandard standard,
      List<List<String>> groups,
      ToDoubleFunction<String> inPairs,
      BiConsumer<String, TestResult> results) {
    this.orders = orders;
    this.standard = standard;
    this.inPairs = inPairs;
    this.results = results;
    for (List<String> group : groups.stream().filter(some -> some.size() > 2).toList()) {
      int parts = Math.ceilDiv(group.size(), NcclGroup.MAX_NODES);
      IntStream.range(0, parts)
          .forEach(part ->
              wholes.add(
                  group.subList(part * group.size() / parts, (part + 1) * group.size() / parts)));
    }
    due.addAll(wholes);
  }

  @Override
  public int total() {
    return wholes.stream().mapToInt(List::size).sum();
  }

  @Override
  public Map<TestOrder, Runnable> next(Set<String> engaged) {
    var round = new LinkedHashMap<TestOrder, Runnable>();
    if (!engaged.isEmpty()) {
      return round;
    }
    for (List<String> group : due) {
      Optional<String> unfit =
          group.stream()
              .flatMap(node -> orders.whyNot(node).map(why -> node + ": " + why).stream())
              .findFirst();
      if (unfit.isPresent()) {
        tested.put(group, TestResult.untested(TestKind.NCCL, PATH.word(), unfit.get()));
      } else {
        TestOrder order = orders.together(group);
        round.put(order, () -> take(group, order));
      }
    }
    due.clear();
    return round;
  }

  private void take(List<String> group, TestOrder order) {
    TestResult result =
        NcclOrders.worstOf(order, PATH).with(TestResult.PARTNER, Hostlist.compress(group));
    Optional<String> trouble =
        order.refusing().isEmpty() ? whyBad(group, result) : Optional.empty();
    tested.put(group, trouble.map(why -> result.judged(TestVerdict.DOUBTFUL, why)).orElse(result));
    if (trouble.isPresent()) {
      due.addAll(halves(group));
    }
  }

  private Optional<String> whyBad(List<String> group, TestResult result) {
    if (result.verdict() != TestVerdict.PASSED) {
      return Optional.of(result.summary());
    }
    double speed = result.speed().orElseThrow();
    double least =
        standard
            .floor(group.getFirst(), PATH)
            .orElseGet(() ->
                LEAST_SHARE
                    * Medians.of(group.stream().map(inPairs::applyAsDouble).toList())
                        .orElseThrow());
    return speed >= least
        ? Optional.empty()
        : Optional.of(
            "together they reached %s, and %s is needed"
                .formatted(Figure.BUS_BANDWIDTH.format(speed), Figure.BUS_BANDWIDTH.format(least)));
  }

  /** At the change of switch that is nearest to the middle. Each half needs two nodes. */
  private List<List<String>> halves(List<String> group) {
    return IntStream.rangeClosed(2, group.size() - 2)
        .boxed()
        .min(
            Comparator.comparing((Integer cut) ->
                    orders.switchOf(group.get(cut - 1)).equals(orders.switchOf(group.get(cut))))
                .thenComparingInt(cut -> Math.abs(2 * cut - group.size())))
        .map(cut -> List.of(group.subList(0, cut), group.subList(cut, group.size())))
        .orElse(List.of());
  }

  @Override
  public boolean needs(String node) {
    return true;
  }

  @Override
  public void finish(String why) {
    wholes.forEach(whole ->
        conclude(
            whole,
            tested.getOrDefault(whole, TestResult.untested(TestKind.NCCL, PATH.word(), why))));
  }

  private void conclude(List<String> group, TestResult result) {
    List<List<String>> halves = halves(group).stream().filter(tested::containsKey).toList();
    List<TestVerdict> verdicts =
        halves.stream().map(half -> requireNonNull(tested.get(half)).verdict()).toList();
    if (halves.size() == 2 && verdicts.contains(TestVerdict.DOUBTFUL)) {
      halves.forEach(half -> conclude(half, requireNonNull(tested.get(half))));
      return;
    }
    String place =
        verdicts.equals(List.of(TestVerdict.PASSED, TestVerdict.PASSED))
            ? ". %s and %s each do well alone, so suspect the links between them."
                .formatted(
                    Hostlist.compress(halves.getFirst()), Hostlist.compress(halves.getLast()))
            : ". Each of them does well in a pair.";
    TestResult told =
        result.verdict() == TestVerdict.DOUBTFUL
            ? result.judged(TestVerdict.DOUBTFUL, result.summary() + place)
            : result;
    group.forEach(node -> results.accept(node, told));
  }
}
