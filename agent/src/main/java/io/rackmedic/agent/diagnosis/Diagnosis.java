package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.UnreadException;
import io.rackmedic.agent.sense.Verdict;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.finding.FindingKind;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Runs every check. It is pure, so the agent and {@code rackmedic check} agree. */
public final class Diagnosis {
  private static final int MOST_BLIND_SPOTS = 256;

  private final List<Check> checks;
  private final Rules rules;

  public Diagnosis(Rules rules) {
    this.checks = Catalogue.checks(rules);
    this.rules = rules;
  }

  public Assessment assess(Snapshot snapshot) {
    var findings = new ArrayList<Finding>();
    var blindSpots = new ArrayList<BlindSpot>();
    var uncleared = new ArrayList<BlindSpot>();
    for (Check check : checks) {
      Verdict verdict = run(check, snapshot);
      verdict.findings().forEach(finding -> findings.add(excuse(finding, snapshot)));
      blindSpots.addAll(verdict.blindSpots());
      uncleared.addAll(verdict.uncleared());
    }
    return new Assessment(
        Finding.worstOfEach(findings).stream().limit(FindingChanges.MOST_OPEN).toList(),
        bounded(blindSpots),
        List.copyOf(uncleared));
  }

  private static Verdict run(Check check, Snapshot snapshot) {
    var verdict = new Verdict(check.name());
    try {
      check.examine(snapshot, verdict);
    } catch (UnreadException e) {
      verdict.cannotTell(null, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      // Our own error must never look like the node's.
      verdict = new Verdict(check.name());
      verdict.cannotTell(null, "internal error in the " + check.name() + " check: " + e);
    }
    return verdict;
  }

  private Finding excuse(Finding finding, Snapshot snapshot) {
    if (!finding.isOpenFault()) {
      return finding;
    }
    if (rules.ignore().stream().anyMatch(ignore -> ignore.matches(finding))) {
      return finding.withStatus(FaultStatus.IGNORED, "ignored by the node's settings");
    }
    boolean justBooted = snapshot.sinceBoot().compareTo(rules.grace()) < 0;
    return justBooted && finding.onset() == FindingKind.Onset.LINK
        ? finding.withStatus(FaultStatus.IN_GRACE, "normal so soon after boot")
        : finding;
  }

  /** Too many become one for each check, which hides at least as much. */
  private static List<BlindSpot> bounded(List<BlindSpot> spots) {
    if (spots.size() <= MOST_BLIND_SPOTS) {
      return List.copyOf(spots);
    }
    var byCheck = new TreeMap<String, BlindSpot>();
    spots.forEach(spot ->
        byCheck.putIfAbsent(spot.check(), new BlindSpot(spot.check(), null, spot.reason())));
    return List.copyOf(byCheck.values());
  }
}
