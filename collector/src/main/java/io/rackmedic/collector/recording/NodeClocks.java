package io.rackmedic.collector.recording;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a node's state that follow the time, so that a change in them alone is not recorded.
 *
 * @param excusedUntil when its treatment last had a good reason to stand still
 */
public record NodeClocks(
    String node, Instant lastHeard, long uptimeMillis, @Nullable Instant excusedUntil) {}
