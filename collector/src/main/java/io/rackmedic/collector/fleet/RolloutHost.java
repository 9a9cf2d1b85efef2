package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.rollout.Rollouts;
import io.rackmedic.collector.rollout.Room;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives rollouts the fleet. Their orders are inputs like an operator's, and are recorded so. */
final class RolloutHost implements Rollouts.Host {
  private final Fleet fleet;
  private final Committer committer;
  private final Clock clock;
  private final long epoch;
  private long opened;

  RolloutHost(Fleet fleet, Committer committer, Clock clock, long epoch) {
    this.fleet = fleet;
    this.committer = committer;
    this.clock = clock;
    this.epoch = epoch;
  }

  @Override
  public Optional<NodeState> find(String node) {
    return fleet.engine().find(node);
  }

  @Override
  public Room room() {
    FleetCounts counts = fleet.engine().counts();
    return new Room(
        fleet.engine().mostOut(),
        counts.outOfService(),
        counts.isAnyDrainKeptWaiting(),
        counts.scheduler() != StepContext.Link.NONE,
        pause(counts));
  }

  private @Nullable String pause(FleetCounts counts) {
    if (counts.isStopped()) {
      return "all automation is stopped";
    }
    if (!fleet.view().storeWorks()) {
      return "the collector cannot write to its database";
    }
    return counts.scheduler() == StepContext.Link.NONE || counts.scheduler() == StepContext.Link.UP
        ? null
        : "the scheduler does not answer";
  }

  @Override
  public Instant now() {
    return clock.now();
  }

  @Override
  public String newId() {
    return epoch + "-r" + ++opened;
  }

  @Override
  public void order(String node, RolloutOrder order) {
    fleet.hearOf(node, new Input.RolledOut(order));
  }

  @Override
  public void save(Rollout rollout) {
    committer.batch().put(rollout);
  }

  @Override
  public void note(String summary) {
    fleet.note(HistoryEntry.FLEET, HistoryEntry.Type.ROLLOUT, summary);
  }
}
