package io.rackmedic.core.finding;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The step from one set of open findings to the next.
 *
 * @param open what is open afterwards, worst first
 * @param raised those that are new, or have a new severity
 */
public record FindingChanges(List<Finding> open, List<Finding> raised, List<Finding> cleared) {
  /** The most findings that a node can have open. The worst are kept. */
  public static final int MAX_OPEN = 256;

  /**
   * A finding that is no longer seen clears only if its check could have seen it. An open fault is
   * unconfirmed while its check cannot see, and while a grace covers it.
   */
  public static FindingChanges between(
      List<Finding> before, List<Finding> seen, List<BlindSpot> blindSpots) {
    var after = new HashMap<Finding.Key, Finding>();
    var earlier = new HashMap<Finding.Key, Finding>();
    before.forEach(finding -> earlier.put(finding.key(), finding));
    before.stream()
        .filter(finding -> BlindSpot.hides(blindSpots, finding))
        .forEach(finding -> after.put(finding.key(), finding));
    Set<Finding.Key> hidden =
        after.values().stream()
            .filter(Finding::isOpenFault)
            .map(Finding::key)
            .collect(Collectors.toSet());
    // That one check finds a fault over says nothing for another, which found it and cannot see
    // now.
    seen.stream()
        .filter(finding ->
            finding.isOpenFault()
                || !hidden.contains(finding.key())
                || finding.check().equals(requireNonNull(earlier.get(finding.key())).check()))
        .forEach(finding -> after.put(finding.key(), finding));
    after.replaceAll((key, finding) -> carriedOn(earlier.get(key), finding, blindSpots));
    List<Finding> open =
        after.values().stream().sorted(Finding.WORST_FIRST).limit(MAX_OPEN).toList();

    return new FindingChanges(
        open,
        open.stream().filter(finding -> isNews(earlier.get(finding.key()), finding)).toList(),
        before.stream().filter(finding -> !after.containsKey(finding.key())).toList());
  }

  private static Finding carriedOn(
      @Nullable Finding before, Finding now, List<BlindSpot> blindSpots) {
    if (before != null && before.isOpenFault() && now.status() == FaultStatus.IN_GRACE) {
      return before.withStatus(FaultStatus.UNCONFIRMED);
    }
    return now.isActiveFault() && BlindSpot.hides(blindSpots, now)
        ? now.withStatus(FaultStatus.UNCONFIRMED)
        : now;
  }

  private static boolean isNews(@Nullable Finding before, Finding now) {
    return before == null || before.shownSeverity() != now.shownSeverity();
  }
}
