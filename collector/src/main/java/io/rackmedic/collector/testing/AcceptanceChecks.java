package io.rackmedic.collector.testing;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.profile.Profile;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The parts of an acceptance that load nothing. */
final class AcceptanceChecks {
  static final String BOOT = "boot";

  private AcceptanceChecks() {}

  /** Where two profiles have a key, the worse result counts. */
  static List<TestResult> profile(NodeState node, List<Profile> profiles) {
    NodeFacts facts = NodeFacts.of(node.inventory());
    var byKey = new LinkedHashMap<String, TestResult>();
    profiles.stream()
        .flatMap(profile -> profile.evaluate(facts).stream())
        .forEach(line -> {
          TestVerdict verdict =
              switch (line.status()) {
                case MET -> TestVerdict.PASSED;
                case UNMET -> TestVerdict.FAILED;
                case UNKNOWN -> TestVerdict.UNKNOWN;
              };
          byKey.merge(
              line.key(),
              TestResult.of(
                  TestKind.PROFILE,
                  line.key(),
                  verdict,
                  line.key() + " needs " + line.needed() + ", and it has " + line.found()),
              BinaryOperator.maxBy(Comparator.comparing(TestResult::verdict)));
        });
    return byKey.isEmpty()
        ? List.of(
            TestResult.leftOut(
                TestKind.PROFILE, "", "no profile asks anything of its hardware or software"))
        : List.copyOf(byKey.values());
  }

  /**
   * The faults that no test of this acceptance stands for. They have their findings already.
   *
   * @param hasFailed if not, any failed test that is open is an earlier one, which was not repeated
   */
  static List<TestResult> faults(NodeState node, boolean hasFailed) {
    Stream<TestResult> faults =
        node.openFaults()
            .filter(
                fault -> !(hasFailed && fault.isFromTest()) && !fault.is(FindingKind.PROFILE_UNMET))
            .map(fault ->
                TestResult.of(
                    TestKind.HEALTH,
                    fault.title(),
                    fault.isFailure() || fault.isFromTest()
                        ? TestVerdict.FAILED
                        : TestVerdict.DOUBTFUL,
                    fault.evidence()));
    Stream<TestResult> unseen =
        node.reported().blindSpots().stream()
            .map(spot -> TestResult.untested(TestKind.HEALTH, spot.check(), spot.reason()));
    return Stream.concat(faults, unseen).toList();
  }
}
