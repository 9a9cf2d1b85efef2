package io.rackmedic.collector.policy;

import io.rackmedic.collector.census.Attribute;
import io.rackmedic.collector.census.Peers;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the collector itself has found out about a node, which no report can clear.
 *
 * @param tests the latest result for each device and probe
 * @param accepted the ways in which it may differ from its peers
 * @param alerts those that fire, and those that have just been resolved
 */
public record CollectorFindings(
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    List<TestResult> tests,
    Map<String, String> accepted,
    List<OutsideAlert> alerts) {
  static final CollectorFindings NONE =
      new CollectorFindings(List.of(), List.of(), List.of(), Map.of(), List.of());
  static final String TESTS_CHECK = "tests";
  private static final int MOST_TESTS = 128;

  /** The input's findings replace those of the same checks. */
  public CollectorFindings after(Input.Judged input) {
    List<Finding> seen =
        Stream.concat(
                findings.stream().filter(finding -> !input.checks().contains(finding.check())),
                input.findings().stream())
            .toList();
    return new CollectorFindings(
        FindingChanges.between(findings, seen, input.blindSpots()).open(),
        Stream.concat(
                blindSpots.stream().filter(spot -> !input.checks().contains(spot.check())),
                input.blindSpots().stream())
            .toList(),
        tests,
        accepted,
        alerts);
  }

  /** A test that could not run leaves the last real result in place. */
  CollectorFindings after(TestResult result) {
    if (result.verdict() == TestVerdict.UNKNOWN) {
      return this;
    }
    List<TestResult> latest =
        Stream.concat(
                Stream.of(result),
                tests.stream()
                    .filter(earlier ->
                        !earlier.test().equals(result.test())
                            || !earlier.device().equals(result.device())))
            .limit(MOST_TESTS)
            .toList();
    // A port that was down all along has a finding of its own, which clears when it is up.
    boolean settles =
        !result.is(TestKind.PROBE)
            && !TestResult.NO_PATH.equals(result.facts().get(TestResult.PATH))
            && (result.verdict() == TestVerdict.FAILED
                || (result.verdict() == TestVerdict.PASSED
                    && !TestResult.LOOPBACK.equals(result.facts().get(TestResult.PATH))));
    Stream<Finding> others =
        findings.stream()
            .filter(finding ->
                !settles
                    || !finding.check().equals(TESTS_CHECK)
                    || !finding.device().equals(result.device()));
    return new CollectorFindings(
        Finding.worstOfEach(
            Stream.concat(
                    others,
                    settles && result.verdict() == TestVerdict.FAILED
                        ? Stream.of(findingFor(result))
                        : Stream.empty())
                .toList()),
        blindSpots,
        latest,
        accepted,
        alerts);
  }

  /** What a blind spot hides is unconfirmed. */
  CollectorFindings withStatuses() {
    return new CollectorFindings(
        FindingChanges.between(findings, findings, blindSpots).open(),
        blindSpots,
        tests,
        accepted,
        alerts);
  }

  CollectorFindings withAlerts(List<OutsideAlert> latest) {
    return new CollectorFindings(findings, blindSpots, tests, accepted, latest);
  }

  CollectorFindings without(Predicate<Finding> dropped) {
    return new CollectorFindings(
        findings.stream().filter(dropped.negate()).toList(), blindSpots, tests, accepted, alerts);
  }

  private static Finding findingFor(TestResult failed) {
    return failed.is(TestKind.LINK)
        ? new Finding(
            FindingKind.LINK_TEST_FAILED.word(),
            failed.figure(Figure.SHARE_OF_RATE).isPresent() ? Severity.DEGRADED : Severity.FAILED,
            failed.device(),
            null,
            failed.summary(),
            "Check the cable, the switch port and the adapter's PCIe link, then run 'rackmedic test"
                + " link' again.",
            TESTS_CHECK)
        : new Finding(
            FindingKind.GPU_TEST_FAILED.word(),
            Severity.FAILED,
            failed.device(),
            null,
            failed.summary(),
            "Keep jobs off this GPU. Reset it and run 'rackmedic test gpu' again; if it still"
                + " fails, replace it.",
            TESTS_CHECK);
  }

  static boolean isAcceptable(Finding finding) {
    return List.of(Peers.CHECK, TESTS_CHECK, OutsideAlert.CHECK).contains(finding.check());
  }

  /**
   * Of the chosen findings, failed tests and alerts are put aside, and each oddity becomes normal.
   */
  CollectorFindings accepting(NodeFacts facts, Predicate<Finding> chosen) {
    var normal = new TreeMap<>(accepted);
    Stream.of(Attribute.values())
        .filter(attribute ->
            findings.stream()
                .filter(chosen)
                .anyMatch(finding ->
                    finding.check().equals(Peers.CHECK)
                        && finding.device().equals(attribute.key())))
        .forEach(attribute ->
            attribute.of(facts).ifPresent(reading -> normal.put(attribute.key(), reading.text())));
    List<OutsideAlert> otherAlerts =
        alerts.stream().filter(alert -> !chosen.test(alert.finding())).toList();
    return new CollectorFindings(
        findings.stream()
            .filter(finding -> !isAcceptable(finding) || !chosen.test(finding))
            .toList(),
        blindSpots.stream()
            .filter(spot -> !otherAlerts.isEmpty() || !spot.check().equals(OutsideAlert.CHECK))
            .toList(),
        tests,
        normal,
        otherAlerts);
  }
}
