package io.rackmedic.collector.policy;

import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.Health;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A node as the policy sees it.
 *
 * @param repair the one under way
 */
public record NodeState(
    String name,
    NodeRecord stored,
    Instant lastHeard,
    @Nullable Session session,
    @Nullable Repair repair,
    List<WaitingRepair> waiting) {
  public static NodeState unseen(String name, Instant now) {
    return restored(name, NodeRecord.NEW, now, null);
  }

  public static NodeState restored(
      String name, NodeRecord stored, Instant lastHeard, @Nullable Repair repair) {
    return new NodeState(name, stored, lastHeard, null, repair, List.of());
  }

  public boolean isUp() {
    return session != null && session.report() != null;
  }

  /** Whether the passing of time can change anything. */
  public boolean awaitsTime() {
    return repair != null || stored.hold() != null || !waiting.isEmpty();
  }

  public NodeView view(Map<String, String> labels) {
    return new NodeView(
        name,
        isUp(),
        Health.of(stored.findings(), isUp() && stored.blindSpots().isEmpty()),
        stored.simulated(),
        lastHeard,
        stored.agentVersion(),
        labels,
        stored.findings(),
        stored.blindSpots(),
        stored.limitations(),
        stored.inventory().gpus(),
        stored.inventory().ports(),
        stored.inventory().versions(),
        stored.hold(),
        repair,
        waiting);
  }
}
