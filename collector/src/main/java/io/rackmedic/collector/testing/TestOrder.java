package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.incident.Nodes;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Orders that go out together to some nodes, and their answers. */
final class TestOrder {
  /** For the nodes to report, and for the scheduler to let go of them. */
  private static final Duration GETTING_READY = Duration.ofMinutes(2);

  final String description;
  private final Map<String, Action> orders;
  private final Duration deadline;
  private final Map<String, String> orderIds = new HashMap<>();
  private final Map<String, ActionResult> answers = new HashMap<>();
  private final Set<String> cancelled = new HashSet<>();
  private Instant since;

  TestOrder(String description, Map<String, Action> orders, Duration deadline, Instant now) {
    this.description = description;
    this.orders = new TreeMap<>(orders);
    this.deadline = deadline;
    this.since = now;
  }

  Set<String> nodes() {
    return orders.keySet();
  }

  String activity(Nodes fleet) {
    return description
        + nodes().stream()
            .filter(_ -> orderIds.isEmpty())
            .flatMap(name ->
                Optional.ofNullable(fleet.find(name).orElseThrow().summary().notReady())
                    .map(why -> " (waiting for " + name + ": " + why + ")")
                    .stream())
            .findFirst()
            .orElse("");
  }

  /** It rises with each order, answer and cancellation. */
  int progress() {
    return orderIds.size() + answers.size() + cancelled.size();
  }

  boolean isOver() {
    return answers.size() == orders.size();
  }

  /** The nodes that did not run it at all. */
  List<String> refusing() {
    return nodes().stream()
        .filter(node -> answerOf(node).status() != ActionResult.Status.RAN)
        .toList();
  }

  boolean wasCancelled(String node) {
    return cancelled.contains(node);
  }

  /**
   * Whether the node is the collector's own machine, whose address means another to every other
   * node.
   */
  static boolean isLoopback(Nodes fleet, String node) {
    return fleet.address(node).orElse("").matches("127\\..*|[0:]*:1");
  }

  ActionResult answerOf(String node) {
    return requireNonNull(answers.get(node));
  }

  void advance(Nodes fleet, Supplier<String> nextId, String why) {
    boolean begun = !orderIds.isEmpty();
    Instant from = Collections.max(List.of(since, fleet.watchedSince()));
    boolean late =
        Duration.between(from, fleet.now()).compareTo(begun ? deadline : GETTING_READY) > 0;
    for (String name : nodes()) {
      NodeState node = fleet.find(name).orElseThrow();
      Optional<String> unready =
          begun
              ? Optional.of("it gave no result within " + Durations.format(deadline))
              : Optional.ofNullable(node.summary().notReady());
      if (!answers.containsKey(name) && (!node.isUp() || (late && unready.isPresent()))) {
        answers.put(
            name,
            ActionResult.refused(node.isUp() ? unready.orElseThrow() : Eligibility.NOT_CONNECTED));
        cancel(fleet, name);
      }
    }
    if (answers.values().stream().anyMatch(TestOrder::endsIt)) {
      stopTheRest(fleet, begun);
    } else if (!begun
        && nodes().stream()
            .allMatch(name -> fleet.find(name).orElseThrow().summary().notReady() == null)) {
      since = fleet.now();
      orders.forEach((node, action) -> {
        orderIds.put(node, nextId.get());
        fleet.apply(node, new Input.TestOrdered(requireNonNull(orderIds.get(node)), action, why));
      });
    }
  }

  /** One end that has given up leaves the other waiting for nothing. */
  private static boolean endsIt(ActionResult answer) {
    return answer.tests().isEmpty()
        || answer.tests().stream().anyMatch(result -> result.verdict() != TestVerdict.PASSED);
  }

  private void stopTheRest(Nodes fleet, boolean begun) {
    for (String node : nodes()) {
      if (!begun) {
        answers.putIfAbsent(node, ActionResult.ran(List.of()));
      } else if (!answers.containsKey(node)) {
        cancel(fleet, node);
      }
    }
  }

  void cancel(Nodes fleet, String node) {
    String id = orderIds.get(node);
    if (id != null && cancelled.add(node)) {
      fleet.apply(node, new Input.TestCancelled(id));
    }
  }

  void take(String node, String orderId, ActionResult result) {
    if (orderId.equals(orderIds.get(node))) {
      answers.putIfAbsent(node, result);
    }
  }
}
