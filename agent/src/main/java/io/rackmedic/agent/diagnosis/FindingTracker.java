package io.rackmedic.agent.diagnosis;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.log.KernelLogCheck;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingChanges;
import io.rackmedic.core.finding.FindingKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows findings over time: debounces new ones, and keeps those that can no longer be seen. */
public final class FindingTracker {
  // Long enough for a source that is read every ten seconds to be read again.
  private static final int SLOW_DEBOUNCES = 4;
  private static final int LASTING_DEBOUNCES = 20;
  // The node's own boot scripts get this long to load modules and make device nodes.
  private static final Duration BOOT_SCRIPTS = Duration.ofMinutes(1);

  private final DiagnosisRules rules;
  private List<Finding> open = List.of();
  private List<BlindSpot> lastBlindSpots = List.of();
  private Map<Finding.Key, Duration> pendingSince = Map.of();
  private List<BlindSpot> blindSpots = List.of();
  private final Set<Finding.Key> accepted = new HashSet<>();
  private boolean skipDebounce = true;
  private volatile @Nullable Duration linksDisturbedAt;

  public FindingTracker(DiagnosisRules rules) {
    this.rules = rules;
  }

  public List<Finding> open() {
    return open;
  }

  /** There is one for every unconfirmed finding, since older collectors know no other sign. */
  public List<BlindSpot> blindSpots() {
    return blindSpots;
  }

  /** Lets these clear at the next update unless they are seen, even where a check is blind. */
  public void accept(Collection<Finding.Key> faults) {
    accepted.addAll(faults);
  }

  public boolean isDebouncing() {
    return !pendingSince.isEmpty();
  }

  /** For news that is no passing state, such as the node's past arriving from the collector. */
  public void skipDebounceOnce() {
    skipDebounce = true;
  }

  /** Starts the grace after a repair that makes links train again. */
  public void linksDisturbed(Duration sinceBoot) {
    linksDisturbedAt = sinceBoot;
  }

  /** Whether links may still be training. Any thread may ask. */
  public boolean isSettling(Duration sinceBoot) {
    return sinceBoot
            .minus(requireNonNullElse(linksDisturbedAt, Duration.ZERO))
            .compareTo(rules.grace())
        < 0;
  }

  /**
   * Takes in an assessment. What could not be seen before is believed at once, as {@code check}
   * would: otherwise each restart of the agent would seem to clear the node's faults for a moment.
   *
   * @param afterRepair these readings judge a repair, so what it could have left is believed at
   *     once
   */
  public FindingChanges update(Assessment assessment, Duration sinceBoot, boolean afterRepair) {
    var earlier = new HashMap<Finding.Key, Finding>();
    open.forEach(finding -> earlier.put(finding.key(), finding));
    var confirmed = new ArrayList<Finding>();
    var pending = new HashMap<Finding.Key, Duration>();
    boolean linkInDoubt = false;
    for (Finding finding : assessment.findings()) {
      Finding before = earlier.remove(finding.key());
      Duration since = pendingSince.getOrDefault(finding.key(), sinceBoot);
      boolean isNews = before == null && !skipDebounce && !BlindSpot.hides(lastBlindSpots, finding);
      if (isNews && sinceBoot.minus(since).abs().compareTo(debounceFor(finding, afterRepair)) < 0) {
        pending.put(finding.key(), since);
        linkInDoubt |= isLinkFault(finding);
      } else {
        confirmed.add(
            before != null && before.isOpenFault() ? finding : withGrace(finding, sinceBoot));
      }
    }
    if (linkInDoubt) {
      // A port that was down and whose adapter now vanishes has not been healthy in between.
      earlier.values().stream()
          .filter(finding -> isLinkFault(finding) && Remedy.actionFor(finding).isEmpty())
          .forEach(confirmed::add);
    }
    skipDebounce = false;
    pendingSince = pending;
    lastBlindSpots = assessment.blindSpots();
    return moveTo(confirmed, assessment);
  }

  private FindingChanges moveTo(List<Finding> confirmed, Assessment assessment) {
    confirmed.forEach(finding -> accepted.remove(finding.key()));
    List<Finding> dropped = open.stream().filter(each -> accepted.contains(each.key())).toList();
    List<Finding> before = open.stream().filter(each -> !accepted.contains(each.key())).toList();
    accepted.clear();

    var spots = new ArrayList<>(assessment.blindSpots());
    for (BlindSpot spot : assessment.uncleared()) {
      if (before.stream()
          .anyMatch(fault -> fault.isOpenFault() && BlindSpot.hides(List.of(spot), fault))) {
        spots.add(spot);
      }
    }
    FindingChanges changes = FindingChanges.between(before, confirmed, spots);
    open = changes.open();
    for (Finding finding : open) {
      if (finding.status() == FaultStatus.UNCONFIRMED && !BlindSpot.hides(spots, finding)) {
        spots.add(
            new BlindSpot(
                finding.check(),
                finding.device(),
                "cannot tell yet whether " + finding.title() + " has cleared"));
      }
    }
    blindSpots = List.copyOf(spots);
    return new FindingChanges(
        open,
        changes.raised(),
        Stream.concat(dropped.stream(), changes.cleared().stream()).toList());
  }

  private static boolean isLinkFault(Finding finding) {
    return finding.isOpenFault() && finding.onset() == FindingKind.Onset.LINK;
  }

  private Duration debounceFor(Finding finding, boolean afterRepair) {
    if (finding.check().equals(KernelLogCheck.NAME)) {
      return Duration.ZERO;
    }
    return switch (finding.onset()) {
      case AT_ONCE -> Duration.ZERO;
      case DEBOUNCED -> afterRepair ? Duration.ZERO : rules.debounce();
      case SLOW, LINK -> rules.debounce().multipliedBy(SLOW_DEBOUNCES);
      case LASTING -> rules.debounce().multipliedBy(LASTING_DEBOUNCES);
    };
  }

  private Finding withGrace(Finding finding, Duration sinceBoot) {
    if (isLinkFault(finding) && isSettling(sinceBoot)) {
      return finding.withStatus(FaultStatus.IN_GRACE, "normal so soon after a repair");
    }
    boolean booting =
        sinceBoot.compareTo(BOOT_SCRIPTS) < 0 && sinceBoot.compareTo(rules.grace()) < 0;
    boolean driverState =
        finding.onset() != FindingKind.Onset.AT_ONCE && !finding.is(FindingKind.GPU_LOST);
    return booting && driverState && finding.isOpenFault()
        ? finding.withStatus(FaultStatus.IN_GRACE, "the node is still booting")
        : finding;
  }
}
