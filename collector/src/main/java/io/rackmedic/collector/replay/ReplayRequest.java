package io.rackmedic.collector.replay;

import io.rackmedic.collector.recording.PolicySettings;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a replay.
 *
 * @param since a duration before now such as {@code 30d}, a date or a moment, like {@code until}
 * @param nodes a hostlist of those to report on; absent for all
 * @param with absent for the collector's own settings
 */
public record ReplayRequest(
    String since, @Nullable String until, @Nullable String nodes, @Nullable PolicySettings with) {}
