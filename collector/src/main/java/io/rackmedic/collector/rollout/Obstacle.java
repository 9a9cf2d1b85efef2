package io.rackmedic.collector.rollout;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Why a node cannot begin its upgrade now.
 *
 * @param needsPerson whether it will not pass by itself
 */
record Obstacle(String text, boolean needsPerson) {
  /** Idle nodes, and then those whose jobs must end soonest. */
  static final Comparator<NodeState> SOONEST_FREE =
      Comparator.comparing(Obstacle::freeAt).thenComparing(NodeState::name);

  static Optional<Obstacle> of(NodeState node, List<Action> steps, boolean hasScheduler) {
    return lasting(node, steps)
        .map(text -> new Obstacle(text, true))
        .or(() -> passing(node, hasScheduler).map(text -> new Obstacle(text, false)));
  }

  private static Optional<String> lasting(NodeState node, List<Action> steps) {
    TreatmentState treatment = node.treatment();
    if (treatment != null && node.isIn(Phase.Quarantined.class)) {
      return Optional.of("it is out of service: " + treatment.verdictOr(""));
    }
    if (node.scheduler().lacksNode()) {
      return Optional.of("the scheduler has no node of this name");
    }
    if (node.scheduler().hasClaim(claim -> claim.blocksJobs() || claim.stopsRepairs())) {
      return node.scheduler().status().map(SchedulerStatus::foreign);
    }
    return node.hold()
        .map(hold -> "it is on hold by " + hold.author())
        .or(() ->
            steps.stream()
                .filter(step -> node.isUp() && !node.connection().offers(step.type()))
                .findFirst()
                .map(step ->
                    "its agent is not root, is too old, or has settings that forbid "
                        + step.type().word()));
  }

  private static Optional<String> passing(NodeState node, boolean hasScheduler) {
    if (!node.isUp()) {
      return Optional.of("its agent is not connected");
    }
    if (node.treatment() != null || node.repairs().running() != null) {
      return Optional.of("it is being repaired, or a repair is proposed");
    }
    if (node.testUse().reservation() != null) {
      return Optional.of("it is being tested");
    }
    if (hasScheduler && node.scheduler().status().isEmpty()) {
      return Optional.of("the scheduler has not been asked about it yet");
    }
    if (node.own().hasClone() || node.summary().error() != null) {
      return Optional.of("the collector cannot decide about it; see 'rackmedic explain'");
    }
    return node.openFaults()
        .filter(Finding::isFailure)
        .findFirst()
        .or(node::failureInGrace)
        .map(fault -> "it has " + fault.title())
        .or(() -> node.scheduler().foreignWork());
  }

  private static Instant freeAt(NodeState node) {
    return node.scheduler()
        .status()
        .filter(status -> !status.idle())
        .map(status -> status.lastJobEnds().orElse(Instant.MAX))
        .orElse(Instant.MIN);
  }
}
