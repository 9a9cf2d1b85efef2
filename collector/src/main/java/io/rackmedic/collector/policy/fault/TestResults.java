package io.rackmedic.collector.policy.fault;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.testing.Trend;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Takes in the result of a test: what it finds or clears, and whether the device is getting slower.
 */
public final class TestResults {
  private static final String TRENDS = "trends";

  private TestResults() {}

  public static void take(Transaction tx, TestResult result) {
    NodeState node = tx.node();
    String test = (result.test() + " " + result.device()).strip();
    String summary = test + " " + result.verdict().word() + ": " + result.summary();
    tx.remember(tx.entry(tx.now(), HistoryEntry.Type.TEST_ENDED, summary).about(result));
    Optional<TestResult> earlier =
        node.own().tests().stream().filter(result::isOfTheSameDeviceAs).findFirst();
    Findings.setOwn(tx, node.own().after(result.with(trend(node, result, earlier))));
    boolean ordered = result.facts().containsKey(TestResult.ORDERED);
    Findings.setOwn(
        tx,
        TRENDS,
        tx.node().own().tests().stream().flatMap(latest -> decline(latest).stream()).toList());
    if (earlier.isEmpty()
        && !ordered
        && !node.isKeptOut()
        && (result.is(TestKind.BURN) || result.is(TestKind.COPIES))) {
      // A test's first look at a device drains nothing that nobody asked for.
      result
          .failure()
          .ifPresent(fault ->
              tx.set(tx.node().faults().changing(fault.key()::equals, Fault::predatingItsLadder)));
    }
  }

  /** Wrong arithmetic counts even if its test was cancelled, or this collector never knew of it. */
  public static void takeAbandoned(Transaction tx, List<TestResult> results) {
    results.stream()
        .filter(result -> result.is(TestKind.BURN) && result.verdict() == TestVerdict.FAILED)
        .forEach(result -> take(tx, result.endedAt(tx.now())));
  }

  private static Trend trend(NodeState node, TestResult result, Optional<TestResult> earlier) {
    Optional<Trend> before = earlier.map(TestResult::trend);
    var fresh =
        new Trend(
            Stream.of(
                    node.inventory().identities().get(result.device()),
                    result.peerGroup(),
                    result.facts().get("memory"))
                .filter(Objects::nonNull)
                .collect(joining(", ")),
            List.of());
    return result
        .speed()
        .map(speed ->
            before.filter(trend -> trend.of().equals(fresh.of())).orElse(fresh).with(speed))
        .orElse(before.orElse(fresh));
  }

  private static Optional<Finding> decline(TestResult latest) {
    return Optional.ofNullable(latest.trend())
        .flatMap(Trend::decline)
        .flatMap(decline ->
            latest
                .kind()
                .flatMap(TestKind::speed)
                .map(figure ->
                    new Finding(
                        FindingKind.GETTING_SLOWER.word(),
                        Severity.INFO,
                        latest.device(),
                        null,
                        "it reached %s in its first %s tests, and %s in its latest"
                            .formatted(
                                figure.format(decline.first()),
                                latest.test(),
                                figure.format(decline.latest())),
                        "Look at its cooling or its cable before it fails a test.",
                        TRENDS)));
  }
}
