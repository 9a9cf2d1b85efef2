package io.rackmedic.collector.policy;

import java.time.Duration;
import java.time.Instant;

/**
 * What the policy needs to know of the world beyond one node.
 *
 * @param startedAt when this collector started: no node is blamed for the time before
 * @param recentOrders to the whole fleet, within {@link Limits#FLEET_WINDOW}
 * @param storeWorks whether the last write succeeded
 * @param nextId an id that no repair has had
 */
public record Circumstances(
    Instant now,
    Instant startedAt,
    long epoch,
    Duration heartbeat,
    int recentOrders,
    boolean storeWorks,
    String nextId) {}
