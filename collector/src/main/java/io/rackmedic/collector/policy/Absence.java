package io.rackmedic.collector.policy;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SchedulerStatus;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells a silence that was announced from one that was not. */
final class Absence {
  private Absence() {}

  /** Why the node's silence is expected, until it is overdue. One that is powered down never is. */
  static @Nullable String excuse(Draft node) {
    if (node.isUp()) {
      return null;
    }
    SchedulerStatus.Power power = power(node);
    if (power == SchedulerStatus.Power.OFF) {
      return "the scheduler has powered it down";
    }
    return node.leftAt == null || isOverdue(node)
        ? null
        : power == SchedulerStatus.Power.BOOTING
            ? "the scheduler is booting it"
            : "it was shut down cleanly or is rebooting";
  }

  static void observe(Draft node, Observation latest) {
    SchedulerStatus.Power before = power(node);
    SchedulerStatus.Power now = latest.standing().power();
    if (now != before && (now != SchedulerStatus.Power.ON || !node.isUp())) {
      node.leftAt = node.now();
    }
    boolean wasKnown = node.standing().map(SchedulerStatus::known).orElse(true);
    if (wasKnown && !latest.standing().known()) {
      node.effects.add(
          new Effect.Warn(
              "The scheduler has no node called "
                  + node.name
                  + ", so it cannot be drained. Give its agent the scheduler's name for it, with"
                  + " --node."));
    }
    if (node.observation != null
        && latest
            .standing()
            .hasClaim(claim -> claim.isLiftable() && !node.hasClaim(claim::equals))) {
      Proving.schedulerTookItOut(node);
    }
    node.observation = latest;
  }

  /** A reboot that was refused or called off must not excuse a later crash, nor date it. */
  static void stayed(Draft node) {
    if (node.isUp() && power(node) == SchedulerStatus.Power.ON && isOverdue(node)) {
      node.leftAt = null;
    }
  }

  static void leave(Draft node, Instant at) {
    node.leftAt = at;
    node.remember(
        HistoryEntry.note(node.name, at, HistoryEntry.Type.AWAY, "its agent was stopped cleanly"));
  }

  /**
   * An older agent never says goodbye, and what happened while we were not running was not seen.
   */
  static void rebooted(Draft node) {
    node.note(HistoryEntry.Type.REBOOTED, "the node has booted again");
    node.bootUnexplained =
        node.inventory.traits() != null
            && !node.lastHeard.isBefore(node.around.watchedSince())
            && node.chart == null
            && !node.isInOtherHands()
            && !node.faults.isSilenceShared();
    Boots.booted(node);
  }

  /** The first report comes after all that the spool held, a late goodbye included. */
  static void back(Draft node) {
    if (node.bootUnexplained && node.leftAt == null) {
      Scores.offend(node, List.of(), 1);
    }
    node.bootUnexplained = false;
    node.leftAt = null;
  }

  private static SchedulerStatus.Power power(Draft node) {
    return node.standing().map(SchedulerStatus::power).orElse(SchedulerStatus.Power.ON);
  }

  private static boolean isOverdue(Draft node) {
    return node.leftAt != null && !node.leftAt.plus(node.practice().away()).isAfter(node.now());
  }
}
