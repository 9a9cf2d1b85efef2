package io.rackmedic.agent.host;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a GPU is used, and by whom.
 *
 * @param pids its compute processes, or null if they could not be listed
 * @param awaitsActivity whether its activity needs a second sample, because this was the first
 */
public record NvmlUsage(
    Map<UsageValue, Double> values, @Nullable List<String> pids, boolean awaitsActivity)
    implements Serializable {
  static final NvmlUsage UNKNOWN = new NvmlUsage(Map.of(), null, false);

  /** With the values of the second sample. */
  NvmlUsage completedBy(NvmlUsage activity) {
    var all = new HashMap<>(values);
    all.putAll(activity.values);
    return new NvmlUsage(Map.copyOf(all), pids, false);
  }
}
