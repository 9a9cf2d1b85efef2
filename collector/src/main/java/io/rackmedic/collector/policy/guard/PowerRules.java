package io.rackmedic.collector.policy.guard;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.wire.MachineIdentity;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** What a power cycle needs beyond the guards of any other disruptive step. */
public final class PowerRules {
  /** Nodes that fall silent within this time of each other may have one cause. */
  private static final Duration TOGETHER = Duration.ofMinutes(5);

  /** With the node itself, as many as make an incident. */
  private static final int OTHERS_THAT_SHARE = 2;

  private PowerRules() {}

  /** Not even an operator's order gets past these. */
  public static Optional<String> whyImpossible(Transaction tx) {
    NodeState node = tx.node();
    if (!tx.site().withBmc().contains(node.name())) {
      return Optional.of("the collector's setting 'bmcs' has no BMC for it");
    }
    if (!node.power().allowed()) {
      return Optional.of("the agent is not root, is too old, or has settings that forbid it");
    }
    if (MachineIdentity.of(node.inventory()).isEmpty()) {
      return Optional.of("it has reported no UUID or serial number by which to confirm its BMC");
    }
    return identityOf(tx).isEmpty()
        ? Optional.of(
            "other nodes report the same UUID and serial number, so its BMC cannot be confirmed")
        : Optional.empty();
  }

  /** What another node reports too, rightly or not, would let this one claim that node's BMC. */
  public static MachineIdentity identityOf(Transaction tx) {
    MachineIdentity identity = MachineIdentity.of(tx.node().inventory());
    for (NodeState other : tx.fleet().allBut(tx.node().name()).toList()) {
      identity = identity.apartFrom(MachineIdentity.asReported(other.inventory()));
    }
    return identity;
  }

  /** A harsher step is no way around a reboot that was skipped. */
  static Optional<String> whyTooEarly(Transaction tx) {
    return tx.node().isUp() && !tx.treatment().log().repairsRun().contains(ActionType.REBOOT)
        ? Optional.of("the node is running, and no reboot has been tried")
        : Optional.empty();
  }

  /**
   * A node stays dead until it is heard again, but the reasons for calling it that must still hold
   * when its power is cut. No approval overrides this.
   */
  public static Optional<Blocker> doubtAboutDeath(Transaction tx) {
    NodeState node = tx.node();
    Instant lostSince = node.scheduler().lostSince();
    Optional<String> trouble = Idleness.schedulerTrouble(tx);
    if (trouble.isPresent()) {
      return trouble.map(text -> new Blocker(Guard.SCHEDULER_DOWN, text, null));
    }
    if (node.faults().isSilenceShared()
        || !tx.fleet().areMostOthersHeard(node.name())
        || silentWith(tx) >= OTHERS_THAT_SHARE) {
      return silent("other nodes are silent too, so a power cycle may not be the cure");
    }
    if (node.connection().leftAt() != null && !wasLostInOurReboot(node)) {
      return silent("someone else shut it down or rebooted it, and may be working on it");
    }
    if (!node.isDead() || node.connection().session() != null) {
      return silent("its agent has been heard again");
    }
    if (lostSince == null) {
      return silent("its agent is silent, but the scheduler has not lost the node");
    }
    return tx.hasPassed(lostSince, tx.healing().deadAfter())
        ? Optional.empty()
        : Optional.of(new Blocker(Pending.GATHERING, "waiting to see that it stays dead", null));
  }

  /**
   * With no scheduler only the agent can say that the node is idle. So an order goes ahead without
   * it only if the operator knew of its silence, and that is more than a lost connection.
   */
  public static Optional<Blocker> doubtAboutOrder(Transaction tx) {
    NodeState node = tx.node();
    if (tx.fleet().scheduler() != StepContext.Link.NONE) {
      return Optional.empty();
    }
    if (!node.power().silentAtOrder()) {
      return silent(
          "its agent fell silent after the order, and a job may still run. To cut the power all the"
              + " same, order it again");
    }
    return tx.hasPassed(node.lastHeard(), tx.healing().deadAfter())
        ? Optional.empty()
        : Optional.of(new Blocker(Pending.GATHERING, "waiting to see that it stays silent", null));
  }

  /** An incident needs a share of some group, which a few nodes of a large fleet are not. */
  private static long silentWith(Transaction tx) {
    NodeState node = tx.node();
    // One that is still expected back from a reboot counts too, since it may have hung as well.
    return tx.fleet()
        .allBut(node.name())
        .filter(other -> !other.isUp() && other.scheduler().power() == SchedulerStatus.Power.ON)
        .map(other -> Duration.between(other.lastHeard(), node.lastHeard()).abs())
        .filter(apart -> apart.compareTo(TOGETHER) <= 0)
        .count();
  }

  private static boolean wasLostInOurReboot(NodeState node) {
    return node.repairs()
        .attemptsAt(new Action.Reboot())
        .filter(reboot -> reboot.endedAt().isAfter(node.lastHeard()))
        .map(Repairs.Attempt::outcome)
        .anyMatch(outcome -> outcome == Outcome.FAILED || outcome == Outcome.INTERRUPTED);
  }

  private static Optional<Blocker> silent(String why) {
    return Optional.of(new Blocker(Pending.SILENT, why, null));
  }
}
