package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.cable.CableReadings;
import io.rackmedic.agent.nvidia.NvidiaGpus;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.MissingReadingException;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Runs every check. It is pure, so the agent and {@code rackmedic check} agree. */
public final class Diagnosis {
  private static final int MAX_BLIND_SPOTS = 256;

  private final List<Check> checks;
  private final DiagnosisRules rules;

  public Diagnosis(DiagnosisRules rules) {
    this.checks = Catalogue.checks(rules);
    this.rules = rules;
  }

  public Assessment assess(Snapshot snapshot) {
    var findings = new ArrayList<Finding>();
    var blindSpots = new ArrayList<BlindSpot>();
    var uncleared = new ArrayList<BlindSpot>();
    for (Check check : checks) {
      CheckResult result = run(check, snapshot);
      result.findings().stream()
          .map(finding -> CableReadings.nameCable(finding, snapshot))
          .forEach(finding -> findings.add(excuse(locate(finding, snapshot), snapshot)));
      blindSpots.addAll(result.blindSpots());
      uncleared.addAll(result.uncleared());
    }
    return new Assessment(
        Finding.worstOfEach(findings).stream().limit(FindingChanges.MAX_OPEN).toList(),
        bounded(blindSpots),
        List.copyOf(uncleared));
  }

  private static CheckResult run(Check check, Snapshot snapshot) {
    var result = new CheckResult(check.name());
    try {
      check.examine(snapshot, result);
    } catch (MissingReadingException e) {
      result.cannotTell(null, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      // Our own error must never look like the node's.
      result = new CheckResult(check.name());
      result.cannotTell(null, "internal error in the " + check.name() + " check: " + e);
    }
    return result;
  }

  /** A failed GPU may have to be replaced, and may no longer say which one it is. */
  private static Finding locate(Finding finding, Snapshot snapshot) {
    return snapshot
        .baseline()
        .knownGpu(finding.device())
        .filter(_ -> finding.isFailure())
        .map(NvidiaGpus::whereToFind)
        .filter(place -> !place.isEmpty())
        .map(finding::withRemark)
        .orElse(finding);
  }

  private Finding excuse(Finding finding, Snapshot snapshot) {
    if (!finding.isOpenFault()) {
      return finding;
    }
    if (rules.ignore().stream().anyMatch(ignore -> ignore.matches(finding))) {
      return finding.withStatus(FaultStatus.IGNORED, "ignored by the node's settings");
    }
    boolean justBooted = snapshot.sinceBoot().compareTo(rules.grace()) < 0;
    return justBooted && finding.onset().isNormalAfterBoot()
        ? finding.withStatus(FaultStatus.IN_GRACE, "normal so soon after boot")
        : finding;
  }

  /** Too many become one for each check, which hides at least as much. */
  private static List<BlindSpot> bounded(List<BlindSpot> spots) {
    if (spots.size() <= MAX_BLIND_SPOTS) {
      return List.copyOf(spots);
    }
    var byCheck = new TreeMap<String, BlindSpot>();
    spots.forEach(spot ->
        byCheck.putIfAbsent(spot.check(), new BlindSpot(spot.check(), null, spot.reason())));
    return List.copyOf(byCheck.values());
  }
}
