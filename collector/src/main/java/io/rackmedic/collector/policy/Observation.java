package io.rackmedic.collector.policy;

import io.rackmedic.core.api.SchedulerStatus;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler showed of a node.
 *
 * @param claim of the wish that had been acted on before the look, so that an older look secures
 *     nothing
 * @param paused whether that wish had the GPU Operator's operands paused
 * @param problem why the last call for this node failed
 */
public record Observation(
    SchedulerStatus standing, String claim, boolean paused, @Nullable String problem) {}
