package io.rackmedic.collector.testing;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.MachineIdentity;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** What an acceptance has learned of one node. */
final class AcceptedNode {
  private static final Set<String> FACTS_KEPT =
      Set.of(
          TestResult.MODEL,
          TestResult.KERNEL,
          TestResult.SETUP,
          TestResult.PATH,
          TestResult.PARTNER,
          TestResult.NOTE,
          TestResult.LEFT_OUT,
          TestResult.SWITCH,
          TestResult.SWITCH_GUID,
          TestResult.SWITCH_PORT,
          "toEachGBps",
          "variables");
  private static final int MAX_RESULTS = 256;
  private static final Comparator<TestResult> WORSE =
      Comparator.comparing((TestResult result) -> !result.wasLeftOut())
          .thenComparing(TestResult::verdict)
          .thenComparing(result -> result.speed().orElse(0.0), Comparator.reverseOrder());

  private final AcceptanceReport.Node start;
  private final Map<String, TestResult> results = new LinkedHashMap<>();
  private @Nullable String dropped;

  AcceptedNode(AcceptanceReport.Node stored) {
    start = stored;
    dropped = stored.dropped();
    stored.results().forEach(this::add);
  }

  static AcceptanceReport.Node describe(NodeState node) {
    Inventory has = node.inventory();
    return new AcceptanceReport.Node(
        node.name(),
        node.agent().simulated(),
        NodeFacts.of(has).traits().get(Traits.PRODUCT),
        MachineIdentity.of(has).serial(),
        has.gpus(),
        has.ports(),
        has.versions(),
        node.bootId(),
        node.hold().isPresent(),
        Eligibility.whyNot(node, ActionType.TEST_BURN).orElse(null),
        List.of(),
        TestVerdict.UNKNOWN);
  }

  String name() {
    return start.name();
  }

  boolean takesPart() {
    return dropped == null;
  }

  void drop(String why) {
    dropped = requireNonNullElse(dropped, why);
  }

  boolean isNewlyHeld(NodeState now) {
    return now.hold().isPresent() && !start.wasHeld();
  }

  boolean hasBooted(NodeState now) {
    return !now.bootId().equals(start.bootId());
  }

  boolean hasFailed() {
    return TestVerdict.worstOf(results.values()) == TestVerdict.FAILED;
  }

  /** Of a device's results in one test, the worst stays. */
  void add(TestResult result) {
    var facts = new HashMap<>(result.facts());
    facts.keySet().retainAll(FACTS_KEPT);
    if (results.size() < MAX_RESULTS || result.verdict() == TestVerdict.FAILED) {
      results.merge(
          result.test() + " " + result.device(),
          new TestResult(
              result.test(),
              result.device(),
              result.verdict(),
              result.summary(),
              result.figures(),
              facts,
              result.at()),
          BinaryOperator.maxBy(WORSE));
    }
  }

  Map<String, Cabling.End> cables() {
    var ends = new HashMap<String, Cabling.End>();
    results.values().stream()
        .filter(result -> result.is(TestKind.LINK))
        .forEach(link -> Cabling.End.in(link).ifPresent(end -> ends.put(link.device(), end)));
    return ends;
  }

  /** A node has not passed before it has been through every stage. */
  AcceptanceReport.Node report(boolean complete) {
    TestVerdict worst = TestVerdict.worstOf(results.values());
    return new AcceptanceReport.Node(
        start.name(),
        start.simulated(),
        start.product(),
        start.serial(),
        start.gpus(),
        start.ports(),
        start.versions(),
        start.bootId(),
        start.wasHeld(),
        dropped,
        List.copyOf(results.values()),
        worst == TestVerdict.PASSED && !(complete && takesPart()) ? TestVerdict.UNKNOWN : worst);
  }
}
