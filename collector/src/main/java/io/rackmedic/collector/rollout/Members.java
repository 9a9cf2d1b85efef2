package io.rackmedic.collector.rollout;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.escalation.Escalations;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Upgrade;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A rollout's nodes as they are now. Each node's own state says how far it has come. */
record Members(List<NodeState> all, RolloutRules rules, boolean hasScheduler, Instant resumedAt) {

  /** Out of service for the rollout, and on their way back by themselves. */
  List<NodeState> underWay() {
    return those(Members::isUnderWay);
  }

  static boolean isUnderWay(NodeState node) {
    return node.isOutForRollout() && requireNonNull(node.treatment()).isOrdered();
  }

  /** Those that could still be given back unchanged. */
  List<NodeState> draining() {
    return those(node -> node.upgradeUnderWay().isPresent() && !node.isMidUpgrade());
  }

  /** Earliest first. */
  List<NodeState> done() {
    return all.stream()
        .filter(node -> isAt(node, Upgrade.Stage.PASSED) && !isUnderWay(node))
        .sorted(Comparator.comparing(Members::since))
        .toList();
  }

  /** Since it was last resumed. */
  List<NodeState> failed() {
    return those(node -> isAt(node, Upgrade.Stage.FAILED) && since(node).isAfter(resumedAt));
  }

  /** As when one does not come back from its reboot. */
  List<NodeState> stuck() {
    return those(
        node -> isUnderWay(node) && node.isMidUpgrade() && Escalations.of(node).isPresent());
  }

  List<NodeState> left() {
    return those(node ->
        !isUnderWay(node)
            && (isAt(node, Upgrade.Stage.WAITING)
                || (isAt(node, Upgrade.Stage.FAILED) && !since(node).isAfter(resumedAt))));
  }

  /** In the order in which they are taken. */
  List<NodeState> ready() {
    return left().stream()
        .filter(node -> obstacle(node).isEmpty())
        .sorted(Obstacle.SOONEST_FREE)
        .toList();
  }

  Optional<Obstacle> obstacle(NodeState node) {
    return Obstacle.of(node, rules.steps(), hasScheduler);
  }

  private List<NodeState> those(Predicate<NodeState> sort) {
    return all.stream().filter(sort).toList();
  }

  private static boolean isAt(NodeState node, Upgrade.Stage stage) {
    Upgrade upgrade = node.maintenance().upgrade();
    return (upgrade == null ? Upgrade.Stage.WAITING : upgrade.stage()) == stage;
  }

  static Instant since(NodeState node) {
    return requireNonNull(node.maintenance().upgrade()).since();
  }

  static String failureOf(NodeState node) {
    return requireNonNull(node.maintenance().upgrade()).detail();
  }

  static String names(List<NodeState> nodes) {
    return Texts.clip(Hostlist.compress(nodes.stream().map(NodeState::name).toList()), 200);
  }

  static Rollout.Status statusOf(NodeState node, boolean ended) {
    if (isAt(node, Upgrade.Stage.FAILED)) {
      return Rollout.Status.FAILED;
    }
    if (isUnderWay(node)) {
      return node.isMidUpgrade() ? Rollout.Status.UPGRADING : Rollout.Status.DRAINING;
    }
    Rollout.Status untouched = ended ? Rollout.Status.LEFT_OUT : Rollout.Status.WAITING;
    return isAt(node, Upgrade.Stage.PASSED) ? Rollout.Status.DONE : untouched;
  }

  Rollout.Member show(NodeState node, boolean ended) {
    Rollout.Status status = statusOf(node, ended);
    String detail =
        switch (status) {
          case DONE -> "";
          case FAILED -> failureOf(node);
          case DRAINING, UPGRADING -> activityOf(node);
          case WAITING, LEFT_OUT ->
              obstacle(node)
                  .map(Obstacle::text)
                  .or(() -> node.scheduler().jobs().filter(_ -> !ended))
                  .orElse("");
        };
    return new Rollout.Member(node.name(), status, detail);
  }

  private static String activityOf(NodeState node) {
    Repair running = node.repairs().running();
    Blocker blocker = node.waits().treatment();
    return running != null
        ? running.action().title() + " is running"
        : blocker == null ? "" : blocker.text();
  }
}
