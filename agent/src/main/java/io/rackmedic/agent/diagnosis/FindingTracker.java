package io.rackmedic.agent.diagnosis;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows findings over time: debounces new ones, and keeps those that can no longer be seen. */
public final class FindingTracker {
  // Long enough for a source that is read every ten seconds to be read again.
  private static final int SLOW_DEBOUNCES = 4;

  private final Rules rules;
  private List<Finding> open = List.of();
  private Map<Finding.Key, Duration> suspectedSince = Map.of();
  private boolean started;
  private @Nullable Duration repairedAt;

  public FindingTracker(Rules rules) {
    this.rules = rules;
  }

  public List<Finding> open() {
    return open;
  }

  public boolean hasSuspects() {
    return !suspectedSince.isEmpty();
  }

  /**
   * Takes in an assessment. The first is believed at once, like {@code check}: otherwise each
   * restart of the agent would seem to clear the node's faults for a moment.
   *
   * @param afterRepair these readings judge a repair, so what it could have left is believed at
   *     once
   */
  public FindingChanges update(Assessment assessment, Duration now, boolean afterRepair) {
    repairedAt = afterRepair ? now : repairedAt;
    Set<Finding.Key> faults =
        open.stream()
            .filter(finding -> finding.severity().isFault())
            .map(Finding::key)
            .collect(Collectors.toSet());
    var believed = new ArrayList<Finding>();
    var suspects = new HashMap<Finding.Key, Duration>();
    for (Finding finding : assessment.findings()) {
      Duration since = suspectedSince.getOrDefault(finding.key(), now);
      boolean known = open.stream().anyMatch(other -> other.key().equals(finding.key()));
      if (!known && started && now.minus(since).compareTo(patience(finding, afterRepair)) < 0) {
        suspects.put(finding.key(), since);
      } else {
        believed.add(
            !faults.contains(finding.key()) && isInGrace(finding, now)
                ? finding.excused("normal so soon after a repair")
                : finding);
      }
    }
    started = true;
    suspectedSince = suspects;
    FindingChanges changes = FindingChanges.between(open, believed, assessment.blindSpots());
    open = changes.open();
    return changes;
  }

  private Duration patience(Finding finding, boolean afterRepair) {
    return switch (finding.onset()) {
      case AT_ONCE -> Duration.ZERO;
      case DEBOUNCED -> afterRepair ? Duration.ZERO : rules.debounce();
      case SLOW, LINK -> rules.debounce().multipliedBy(SLOW_DEBOUNCES);
    };
  }

  private boolean isInGrace(Finding finding, Duration now) {
    return finding.severity().isFault()
        && finding.onset() == FindingKind.Onset.LINK
        && repairedAt != null
        && now.minus(repairedAt).compareTo(rules.grace()) < 0;
  }
}
