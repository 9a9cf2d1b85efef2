package io.rackmedic.collector.replay;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import java.time.Instant;
import java.util.Set;

/**
 * What a report is about. The whole fleet is replayed in any case, since nodes bear on each other.
 *
 * @param nodes empty for all
 */
public record ReplayScope(TimeRange range, Set<String> nodes) {
  public static final ReplayScope ALL = new ReplayScope(TimeRange.ALL, Set.of());

  public static ReplayScope of(ReplayRequest request, Instant now) {
    Set<String> nodes = request.nodes() == null ? Set.of() : Hostlist.expand(request.nodes());
    if (request.nodes() != null && nodes.isEmpty()) {
      throw new BadInputException("Name at least one node, or leave the nodes out.");
    }
    return new ReplayScope(TimeRange.parse(request.since(), request.until(), now), nodes);
  }

  boolean includes(String node) {
    return nodes.isEmpty() || nodes.contains(node);
  }
}
