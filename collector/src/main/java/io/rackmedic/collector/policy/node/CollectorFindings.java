package io.rackmedic.collector.policy.node;

import io.rackmedic.collector.peers.Attribute;
import io.rackmedic.collector.peers.Peers;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    List<OutsideAlert> alerts)
    implements NodeState.Part {
  private static final int MAX_TESTS = 128;

  public List<Finding> of(String check) {
    return findings.stream().filter(finding -> finding.check().equals(check)).toList();
  }

  /** Whether two machines claim its name, so that a report may be of either. */
  public boolean hasClone() {
    return findings.stream().anyMatch(finding -> finding.is(FindingKind.NODE_CLONED));
  }

  /** Replaces what these checks found before. */
  public CollectorFindings replacing(
      Set<String> checks, List<Finding> found, List<BlindSpot> unread) {
    var seen =
        Stream.concat(
            without(old -> checks.contains(old.check())).findings.stream(), found.stream());
    var spots = blindSpots.stream().filter(spot -> !checks.contains(spot.check()));
    List<Finding> open = FindingChanges.between(findings, seen.toList(), unread).open();
    return new CollectorFindings(
        open, Stream.concat(spots, unread.stream()).toList(), tests, accepted, alerts);
  }

  /** A test that could not run leaves the last real result in place. */
  public CollectorFindings after(TestResult result) {
    if (result.verdict() == TestVerdict.UNKNOWN) {
      return this;
    }
    var earlier = tests.stream().filter(old -> !old.isOfTheSameDeviceAs(result));
    List<TestResult> latest = Stream.concat(Stream.of(result), earlier).limit(MAX_TESTS).toList();
    var open = new ArrayList<>(findings);
    if (result.judgesDevice()) {
      open.removeIf(old ->
          old.isFromTest()
              && old.device().equals(result.device())
              && result.kind().flatMap(TestKind::finding).filter(old::is).isPresent());
      result.failure().ifPresent(open::add);
    }
    return new CollectorFindings(Finding.worstOfEach(open), blindSpots, latest, accepted, alerts);
  }

  public CollectorFindings withAlerts(List<OutsideAlert> latest) {
    return new CollectorFindings(findings, blindSpots, tests, accepted, latest);
  }

  public CollectorFindings without(Predicate<Finding> dropped) {
    List<Finding> kept = findings.stream().filter(dropped.negate()).toList();
    return new CollectorFindings(kept, blindSpots, tests, accepted, alerts);
  }

  public static boolean isAcceptable(Finding finding) {
    return List.of(Peers.CHECK, TestResult.CHECK, OutsideAlert.CHECK).contains(finding.check());
  }

  /** Puts the chosen failed tests and alerts aside, and makes each chosen oddity normal. */
  public CollectorFindings accepting(NodeFacts facts, Predicate<Finding> chosen) {
    var normal = new TreeMap<>(accepted);
    List<String> odd = of(Peers.CHECK).stream().filter(chosen).map(Finding::device).toList();
    for (Attribute attribute : Attribute.values()) {
      if (odd.contains(attribute.key())) {
        attribute.of(facts).ifPresent(reading -> normal.put(attribute.key(), reading.text()));
      }
    }
    var otherAlerts = alerts.stream().filter(alert -> !chosen.test(alert.finding())).toList();
    var spots =
        blindSpots.stream()
            .filter(spot -> !otherAlerts.isEmpty() || !spot.check().equals(OutsideAlert.CHECK));
    List<Finding> kept = without(chosen.and(CollectorFindings::isAcceptable)).findings;
    return new CollectorFindings(kept, spots.toList(), tests, normal, otherAlerts);
  }
}
