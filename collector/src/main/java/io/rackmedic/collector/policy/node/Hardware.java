package io.rackmedic.collector.policy.node;

import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the node has, and the best that it has had.
 *
 * @param parts the identity of each device that has one, which stays with it in another node
 */
public record Hardware(Inventory inventory, Baseline baseline, Map<String, String> parts)
    implements NodeState.Part {
  public Hardware with(Baseline other) {
    return new Hardware(inventory, other, parts);
  }

  public Scores.Subject subjectOf(String device) {
    return new Scores.Subject(parts.getOrDefault(device, device), parts.containsKey(device));
  }

  /** Empty for a part that is no longer in this node. */
  public Optional<String> deviceOf(Scores.Subject subject) {
    Stream<String> places = parts.keySet().stream().filter(it -> subjectOf(it).equals(subject));
    return subject.isPart() ? places.sorted().findFirst() : Optional.of(subject.name());
  }

  public boolean hasEverHad(Port port) {
    return baseline.ports().values().stream().anyMatch(known -> known.name().equals(port.name()));
  }
}
