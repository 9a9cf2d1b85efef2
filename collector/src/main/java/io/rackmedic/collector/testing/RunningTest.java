package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One test from its request to its verdict. It keeps the nodes that it is using reserved. */
final class RunningTest {
  final String id;
  private final TestRequest request;
  private final String author;
  private final boolean ordered;
  private final Nodes fleet;
  private final Instant startedAt;
  private final List<TestRun.Entry> results = new ArrayList<>();
  private final Map<TestOrder, Runnable> openOrders = new LinkedHashMap<>();
  private final Set<String> reserved = new TreeSet<>();
  private final Set<String> subjects;
  private final TestPlan plan;
  private long orders;
  private boolean begun;
  private boolean ended;

  RunningTest(
      String id,
      TestRequest request,
      Set<String> subjects,
      @Nullable String orderedBy,
      Nodes fleet,
      Function<BiConsumer<String, TestResult>, TestPlan> plan) {
    this.id = id;
    this.subjects = subjects;
    this.request = request;
    this.author = requireNonNullElse(orderedBy, "the treatment of " + request.nodes());
    this.ordered = orderedBy != null;
    this.fleet = fleet;
    this.startedAt = fleet.now();
    this.plan = plan.apply(this::record);
  }

  private void record(String node, TestResult result) {
    TestResult dated = result.endedAt(fleet.now());
    results.add(new TestRun.Entry(node, dated));
    fleet.apply(node, new Input.Tested(dated));
  }

  boolean hasEnded() {
    return ended;
  }

  void take(String node, String orderId, ActionResult result) {
    openOrders.keySet().forEach(order -> order.take(node, orderId, result));
  }

  boolean uses(String node) {
    return reserved.contains(node) || subjects.contains(node);
  }

  private int progress() {
    return openOrders.keySet().stream().mapToInt(TestOrder::progress).sum();
  }

  /** Returns whether anything has changed. */
  boolean advance() {
    int before = progress();
    openOrders.keySet().forEach(this::advance);
    List<TestOrder> over = openOrders.keySet().stream().filter(TestOrder::isOver).toList();
    if (begun && over.isEmpty()) {
      return progress() != before;
    }
    begun = true;
    over.forEach(order -> requireNonNull(openOrders.remove(order)).run());
    Map<TestOrder, Runnable> fresh = plan.next(engaged());
    openOrders.putAll(fresh);
    Set<String> engaged = engaged();
    Stream.concat(engaged.stream(), subjects.stream().filter(plan::needs))
        .filter(reserved::add)
        .forEach(node ->
            fleet.apply(
                node,
                new Input.Reserved(
                    new Reservation(
                        id,
                        id + "/" + ++orders,
                        author,
                        ordered && (subjects.contains(node) || node.equals(request.partner()))))));
    free(node -> !engaged.contains(node) && !plan.needs(node));
    fresh.keySet().forEach(this::advance);
    if (openOrders.isEmpty()) {
      end("no partner was left for it");
    }
    return true;
  }

  private void advance(TestOrder order) {
    order.advance(fleet, () -> id + "." + ++orders, order.description + ", for " + author);
  }

  private Set<String> engaged() {
    return openOrders.keySet().stream()
        .flatMap(order -> order.nodes().stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private void free(Predicate<String> done) {
    List<String> nodes = reserved.stream().filter(done).toList();
    nodes.forEach(reserved::remove);
    nodes.forEach(node -> fleet.apply(node, new Input.Reserved(null)));
  }

  void end(String why) {
    if (!ended) {
      openOrders
          .keySet()
          .forEach(order -> order.nodes().forEach(node -> order.cancel(fleet, node)));
      openOrders.clear();
      ended = true;
      try {
        plan.finish(why);
      } finally {
        free(_ -> true);
      }
    }
  }

  TestRun view(int skip) {
    return new TestRun(
        id,
        request,
        author,
        startedAt,
        Math.max(plan.total(), results.size()),
        openOrders.keySet().stream().map(order -> order.activity(fleet)).toList(),
        results.stream().skip(skip).toList(),
        ended ? TestVerdict.worstOf(results.stream().map(TestRun.Entry::result).toList()) : null);
  }
}
