package io.rackmedic.collector.store;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which entries of the history are wanted. What is empty or absent lets all through.
 *
 * @param kinds as {@link HistoryEntry#kinds} gives them
 */
public record HistoryFilter(
    Set<String> nodes,
    @Nullable String job,
    @Nullable Instant since,
    @Nullable Instant until,
    Set<String> kinds) {
  public static HistoryFilter of(Set<String> nodes) {
    return new HistoryFilter(nodes, null, null, null, Set.of());
  }
}
