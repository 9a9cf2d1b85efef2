package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * Finds the node that both its agent and its scheduler have lost, while the others are well. That
 * is evidence, where silence alone is not.
 */
final class DeadNodes {
  static final String CHECK = "liveness";
  static final Finding.Key FAULT =
      new Finding.Key(FindingKind.NODE_DEAD.word(), HealingRecord.NODE, null);

  private DeadNodes() {}

  static boolean isVerdict(Finding finding) {
    return finding.check().equals(CHECK) && finding.is(FindingKind.NODE_DEAD);
  }

  /** The finding outlasts the node's return: only a test, or an operator, ends it. */
  static void review(Draft node) {
    boolean lost =
        !node.isUp() && node.standing().filter(SchedulerStatus::isUnresponsive).isPresent();
    node.lostSince = lost ? requireNonNullElse(node.lostSince, node.now()) : null;
    Optional<Finding> open =
        node.judged.findings().stream().filter(DeadNodes::isVerdict).findFirst();
    if (!node.isDead() && node.lostSince != null && hasDied(node, node.lostSince)) {
      // It may have come back, and died again before it was tested.
      clear(node);
      Bookkeeping.judge(node, CHECK, List.of(finding(node)));
    } else if (node.isUp() && open.filter(node.faults::isDeclined).isPresent()) {
      clear(node);
    }
  }

  static void clear(Draft node) {
    Bookkeeping.judge(node, CHECK, List.of());
  }

  private static boolean hasDied(Draft node, Instant lostSince) {
    StepContext.Others fleet = node.around.fleet();
    return node.hasPassed(lostSince, node.practice().deadAfter())
        && fleet.scheduler() == StepContext.Link.UP
        && Absence.excuse(node) == null
        && !node.isInPersonsHands()
        && !node.faults.isSilenceShared()
        && fleet.areMostOthersHeard(node.name);
  }

  private static Finding finding(Draft node) {
    return new Finding(
        FindingKind.NODE_DEAD.word(),
        Severity.FAILED,
        HealingRecord.NODE,
        null,
        "its agent fell silent at "
            + node.lastHeard.truncatedTo(ChronoUnit.SECONDS)
            + ", and the scheduler lost the node too",
        "Read its console and its BMC's log, then power-cycle it; Rackmedic cannot. Once it is"
            + " drained and back, it is tested and returned. If it is not drained, run 'rackmedic"
            + " return'.",
        CHECK);
  }
}
