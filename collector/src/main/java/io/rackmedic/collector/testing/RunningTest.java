package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;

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
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One test from its request to its verdict. It keeps the nodes that it is using reserved. */
final class RunningTest {
  final String id;
  private final TestRequest request;
  private final Requester requester;
  private final Nodes fleet;
  private final Instant startedAt;
  private final List<TestRun.Entry> results = new ArrayList<>();
  private final Map<TestOrder, Runnable> openOrders = new LinkedHashMap<>();
  private final Set<String> reserved = new TreeSet<>();
  private final Set<String> subjects;
  private final TestPlan plan;
  private String idsBegin;
  private long orders;
  private boolean begun;
  private boolean ended;

  RunningTest(
      String id,
      TestRequest request,
      Set<String> subjects,
      Requester requester,
      Instant startedAt,
      Nodes fleet,
      Function<BiConsumer<String, TestResult>, TestPlan> plan) {
    this.id = id;
    this.idsBegin = id;
    this.subjects = subjects;
    this.request = request;
    this.requester = requester;
    this.fleet = fleet;
    this.startedAt = startedAt;
    this.plan = plan.apply(this::record);
  }

  private void record(String node, TestResult result) {
    TestResult dated = result.endedAt(fleet.now());
    // An acceptance may run for days, and keeps only the worst of each device.
    if (request.kind() != TestRequest.Kind.ACCEPTANCE) {
      results.add(new TestRun.Entry(node, dated));
    }
    boolean ordered =
        requester.isOperator() && subjects.contains(node) && dated.failure().isPresent();
    fleet.apply(node, new Input.Tested(ordered ? dated.with(TestResult.ORDERED, "yes") : dated));
  }

  Optional<AcceptancePlan> acceptance() {
    return plan instanceof AcceptancePlan acceptance ? Optional.of(acceptance) : Optional.empty();
  }

  /**
   * An agent ignores an order whose id it has seen, so a new collector must not repeat the old
   * one's.
   */
  RunningTest resumedAs(String freshId) {
    idsBegin = id + "." + freshId;
    return this;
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
    acceptance().ifPresent(AcceptancePlan::noteSilence);
    boolean wasWaiting = begun && plan.waitsFor().isPresent();
    openOrders.keySet().forEach(this::advance);
    List<TestOrder> over = openOrders.keySet().stream().filter(TestOrder::isOver).toList();
    if (begun && over.isEmpty() && !wasWaiting) {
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
                        idsBegin + "/" + ++orders,
                        requester.author(),
                        requester.isOperator()
                            && (subjects.contains(node) || node.equals(request.partner()))))));
    free(node -> !engaged.contains(node) && !plan.needs(node));
    fresh.keySet().forEach(this::advance);
    if (openOrders.isEmpty() && plan.waitsFor().isEmpty()) {
      end("no partner was left for it");
    }
    return !wasWaiting || plan.waitsFor().isEmpty();
  }

  private void advance(TestOrder order) {
    order.advance(
        fleet, () -> idsBegin + "." + ++orders, order.description + ", for " + requester.author());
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
    Optional<AcceptancePlan> acceptance = acceptance();
    List<TestRun.Entry> all =
        acceptance.filter(_ -> ended).map(RunningTest::resultsOf).orElse(results);
    List<String> activity =
        Stream.concat(
                plan.waitsFor().stream(),
                openOrders.keySet().stream().map(order -> order.activity(fleet)))
            .toList();
    return new TestRun(
        id,
        request,
        requester.author(),
        startedAt,
        acceptance.isPresent() || ended ? all.size() : Math.max(plan.total(), all.size()),
        acceptance
            .filter(_ -> !activity.isEmpty())
            .map(it -> Stream.concat(Stream.of(it.stage()), activity.stream()).toList())
            .orElse(activity),
        all.stream().skip(skip).toList(),
        ended
            ? acceptance
                .map(AcceptancePlan::verdict)
                .orElseGet(
                    () -> TestVerdict.worstOf(all.stream().map(TestRun.Entry::result).toList()))
            : null);
  }

  private static List<TestRun.Entry> resultsOf(AcceptancePlan acceptance) {
    return acceptance.nodes().stream()
        .flatMap(
            node -> node.results().stream().map(result -> new TestRun.Entry(node.name(), result)))
        .toList();
  }
}
