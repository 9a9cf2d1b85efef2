package io.rackmedic.collector.policy.node;

import io.rackmedic.core.api.SchedulerStatus;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler showed of a node.
 *
 * @param paused whether the GPU Operator's operands had been told to pause before the look
 * @param problem why the last call for this node failed
 */
public record Observation(
    SchedulerStatus status, Claim claim, boolean paused, @Nullable String problem) {}
