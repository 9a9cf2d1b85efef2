package io.rackmedic.collector.recording;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * The nodes whose heartbeats come on time and tell of an uptime that follows the clock. Those
 * heartbeats are left out of the recording, and a replay assumes the least that they can have said.
 * So it finds a node neither quiet nor up for long enough before the collector itself did.
 */
public final class SteadyNodes {
  private final Duration heartbeat;
  private final Map<String, NodeClocks> lastRecorded = new HashMap<>();

  public SteadyNodes(Duration heartbeat) {
    this.heartbeat = heartbeat;
  }

  /** The policy takes a node for quiet if it was last heard before this. */
  public Instant quietBefore(Instant now) {
    return now.minus(heartbeat.multipliedBy(2));
  }

  public void add(NodeClocks recorded) {
    lastRecorded.put(recorded.node(), recorded);
  }

  public void remove(String node) {
    lastRecorded.remove(node);
  }

  public boolean contains(String node) {
    return lastRecorded.containsKey(node);
  }

  /** Whether the heartbeat that gave the node these clocks can be left out. */
  public boolean isAsExpected(NodeClocks heard) {
    NodeClocks known = lastRecorded.get(heard.node());
    if (known == null) {
      return false;
    }
    // As a double, since a node may claim any uptime.
    double drift = (double) heard.uptimeMillis() - (double) uptimeAt(known, heard.lastHeard());
    return Math.abs(drift) <= heartbeat.toMillis() / 2.0;
  }

  /** The node, with the least that the heartbeats that were left out have told by now. */
  public NodeState assumeHeard(NodeState node, Instant now) {
    NodeClocks known = lastRecorded.get(node.name());
    NodeClocks clocks = NodeSnapshots.clocksOf(node);
    Instant heardAt = quietBefore(now);
    if (known == null || !clocks.lastHeard().isBefore(heardAt)) {
      return node;
    }
    long uptime = Math.max(clocks.uptimeMillis(), uptimeAt(known, heardAt) - heartbeat.toMillis());
    return NodeSnapshots.withClocks(
        node, new NodeClocks(node.name(), heardAt, uptime, clocks.excusedUntil()));
  }

  /** Whether the input tells that the node's agent is alive, as an event does not. */
  public static boolean isSignOfLife(RecordedInput input) {
    return input instanceof RecordedInput.Connected
        || input instanceof RecordedInput.Reported
        || input instanceof RecordedInput.Heard(AgentMessage.Heartbeat _);
  }

  private static long uptimeAt(NodeClocks known, Instant moment) {
    return known.uptimeMillis() + Duration.between(known.lastHeard(), moment).toMillis();
  }
}
