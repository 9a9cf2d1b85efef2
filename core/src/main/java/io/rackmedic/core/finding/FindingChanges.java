package io.rackmedic.core.finding;

import java.util.HashMap;
import java.util.List;

/**
 * The step from one set of open findings to the next.
 *
 * @param open what is open afterwards, worst first
 * @param raised those that are new, or have a new severity
 */
public record FindingChanges(List<Finding> open, List<Finding> raised, List<Finding> cleared) {
  /** The most findings that a node can have open. The worst are kept. */
  public static final int MOST_OPEN = 256;

  /** A finding that is no longer seen clears only if its check could have seen it. */
  public static FindingChanges between(
      List<Finding> before, List<Finding> seen, List<BlindSpot> blindSpots) {
    var after = new HashMap<Finding.Key, Finding>();
    before.stream()
        .filter(finding -> BlindSpot.hides(blindSpots, finding))
        .forEach(finding -> after.put(finding.key(), finding));
    seen.forEach(finding -> after.put(finding.key(), finding));
    List<Finding> open =
        after.values().stream().sorted(Finding.WORST_FIRST).limit(MOST_OPEN).toList();

    var earlier = new HashMap<Finding.Key, Severity>();
    before.forEach(finding -> earlier.put(finding.key(), finding.severity()));
    return new FindingChanges(
        open,
        open.stream().filter(finding -> earlier.get(finding.key()) != finding.severity()).toList(),
        before.stream().filter(finding -> !after.containsKey(finding.key())).toList());
  }
}
