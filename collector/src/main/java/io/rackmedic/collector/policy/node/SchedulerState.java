package io.rackmedic.collector.policy.node;

import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How the scheduler has the node, and how it should have it.
 *
 * @param lostSince since when both its agent and the scheduler have lost the node
 * @param shortSince since when Kubernetes has offered too few of its GPUs
 */
public record SchedulerState(
    @Nullable Observation observation,
    DesiredSchedulerState desired,
    @Nullable Instant lostSince,
    @Nullable Instant shortSince)
    implements NodeState.Part {

  public SchedulerState with(Observation latest) {
    return new SchedulerState(latest, desired, lostSince, shortSince);
  }

  public SchedulerState with(DesiredSchedulerState other) {
    return new SchedulerState(observation, other, lostSince, shortSince);
  }

  public SchedulerState withLostSince(@Nullable Instant moment) {
    return new SchedulerState(observation, desired, moment, shortSince);
  }

  public SchedulerState withShortSince(@Nullable Instant moment) {
    return new SchedulerState(observation, desired, lostSince, moment);
  }

  public Optional<SchedulerStatus> status() {
    return Optional.ofNullable(observation).map(Observation::status);
  }

  /** False while the scheduler has not been asked. */
  public boolean shows(Predicate<SchedulerStatus> condition) {
    return observation != null && condition.test(observation.status());
  }

  public boolean hasClaim(Predicate<ForeignClaim> sort) {
    return shows(status -> status.hasClaim(sort));
  }

  public boolean lacksNode() {
    return shows(status -> !status.known());
  }

  /** It has taken the node out by itself, and would only do so again if that were lifted. */
  public boolean hasLostNode() {
    return hasClaim(ForeignClaim::isLiftable) && shows(SchedulerStatus::isUnresponsive);
  }

  public boolean wasSeenUnder(Claim claim) {
    return observation != null && observation.claim().equals(claim);
  }

  public SchedulerStatus.Power power() {
    return observation == null ? SchedulerStatus.Power.ON : observation.status().power();
  }

  /** The node's jobs in words, unless it is idle. */
  public Optional<String> jobs() {
    return status().filter(status -> !status.idle()).map(SchedulerStatus::describeJobs);
  }

  /** What the scheduler, or someone through it, is doing to the node, if that stops repairs. */
  public Optional<String> foreignWork() {
    return hasClaim(ForeignClaim::stopsRepairs)
        ? status().map(SchedulerStatus::foreign)
        : Optional.of("the scheduler is powering it down or booting it")
            .filter(_ -> power() != SchedulerStatus.Power.ON);
  }
}
