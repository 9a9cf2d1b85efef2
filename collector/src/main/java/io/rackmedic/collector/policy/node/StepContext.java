package io.rackmedic.collector.policy.node;

import io.rackmedic.collector.policy.config.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the policy needs to know of the world beyond one node.
 *
 * @param watchedSince when this collector started, or came out of a long stall: no node is blamed
 *     or trusted for the time before
 * @param storeWorks whether the last write succeeded
 * @param nextId an id that no repair or treatment has had
 */
public record StepContext(
    Instant now,
    Instant watchedSince,
    long epoch,
    Duration heartbeat,
    boolean storeWorks,
    String nextId,
    Others fleet) {
  /** Whether there is a scheduler, and whether it has lately answered. */
  public enum Link {
    NONE,
    UP,
    DOWN
  }

  /** The rest of the fleet. It does not change during a step. */
  public interface Others {
    boolean isStopped();

    /** When the switch was last moved. */
    Instant switchedAt();

    Link scheduler();

    int size();

    /** Those that count towards the limit. */
    int outOfService();

    /** Of the nodes that ought to be heard, this one aside. */
    boolean areMostOthersHeard(String node);

    /** Every node but this one. It is not cheap. */
    Stream<NodeState> allBut(String node);

    /** Whether any node is in an incident with this symptom. */
    boolean hasIncident(String symptom);

    /** Within {@link Limits#FLEET_WINDOW}. */
    int recentOrders();

    /** Within {@link Limits#DISRUPTION_WINDOW}. */
    int recentDisruptions();

    /** The node that has a score for this part. */
    Optional<NodeState> formerHome(Scores.Subject part);
  }
}
