package io.rackmedic.collector.policy.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What may be done to the jobs on a broken node.
 *
 * @param drainDeadline absent if a drain waits for as long as they run
 */
public record JobRules(boolean notes, boolean requeueOnLostGpu, @Nullable Duration drainDeadline) {
  public static final JobRules DEFAULT = new JobRules(true, false, null);
}
