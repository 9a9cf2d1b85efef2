package io.rackmedic.collector.policy.node;

import io.rackmedic.core.api.Ticket;
import io.rackmedic.core.node.Part;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The planned work on a node.
 *
 * @param swaps the parts that were replaced since it was last in service
 */
public record Maintenance(@Nullable Upgrade upgrade, @Nullable Ticket ticket, List<Part.Swap> swaps)
    implements NodeState.Part {
  public static final Maintenance NONE = new Maintenance(null, null, List.of());

  public boolean isIn(String rollout) {
    return upgrade != null && upgrade.rollout().equals(rollout);
  }

  public Optional<String> failedRollout() {
    return Optional.ofNullable(upgrade)
        .filter(it -> it.stage() == Upgrade.Stage.FAILED)
        .map(Upgrade::rollout);
  }

  public Maintenance withUpgrade(@Nullable Upgrade other) {
    return new Maintenance(other, ticket, swaps);
  }

  public Maintenance withParts(@Nullable Ticket otherTicket, List<Part.Swap> otherSwaps) {
    return new Maintenance(upgrade, otherTicket, otherSwaps);
  }
}
