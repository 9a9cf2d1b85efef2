package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.finding.Finding;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One trouble of one device, or a node's silence. Its faults enter and leave an incident together.
 *
 * @param groups those that could explain it, narrowest first
 * @param isLive false if all that is left of it is a score or a failed test from a while ago
 * @param ofPort whether a switch could be its cause
 */
record Symptom(
    NodeState node,
    String name,
    Set<Finding.Key> faults,
    Instant onset,
    List<Group> groups,
    boolean isLive,
    boolean ofPort) {
  /** The group of that name, if it is one of those that could explain it. */
  Optional<Group> group(String name) {
    return groups.stream().filter(group -> group.name().equals(name)).findFirst();
  }
}
