package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;

/** The fleet, as those who coordinate several nodes see it. */
public interface Nodes {
  Optional<NodeState> find(String name);

  Collection<NodeState> all();

  /** The IP address from which the node's agent is connected. No node can choose its own. */
  Optional<String> address(String name);

  /** Whether a node that nobody named may be a test's partner. */
  boolean canLend(NodeState node);

  /** Takes one step of the policy. Its effects follow once it is stored. */
  void apply(String name, Input input);

  /** Does some work about one node. If that throws, only this node is frozen. */
  void isolate(String name, Runnable work);

  Site site();

  /** Whether all automation is stopped. */
  boolean isStopped();

  Instant now();

  /** When this collector started, or came out of a long stall. */
  Instant watchedSince();
}
