package io.rackmedic.collector.incident;

import io.rackmedic.collector.policy.node.NodeState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** The fleet's return after a start or a stall of ours, which takes a large one a while. */
final class ReconnectGrace {
  /** What is heard this soon after a stall may be the last words of a connection that is dead. */
  private static final Duration BACKLOG = Duration.ofSeconds(10);

  /** After a longer absence of ours, there is no telling when a node went quiet. */
  private static final int WINDOWS_OF_A_RESTART = 15;

  private final Nodes nodes;
  private final Duration window;
  private Instant watchedSince;
  private Instant lastLookAt;
  private Instant leftAt;
  private Instant backAt;
  private Instant lastReturnAt;
  private long unheard;

  /** The stored nodes must be there, and none may have connected. */
  ReconnectGrace(Nodes nodes, Duration window) {
    this.nodes = nodes;
    this.window = window;
    watchedSince = nodes.watchedSince();
    lastLookAt = watchedSince;
    backAt = watchedSince;
    lastReturnAt = watchedSince;
    leftAt =
        nodes.all().stream()
            .map(NodeState::lastHeard)
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
  }

  /** Call it each second, with at least the nodes that are down. */
  void follow(List<NodeState> concerned) {
    Instant since = nodes.watchedSince();
    if (!since.equals(watchedSince)) {
      watchedSince = since;
      // A stall before the fleet was back from the last one belongs to the same absence.
      if (!lastReturnAt.plus(window).isAfter(lastLookAt) || !wasBrief()) {
        leftAt = lastLookAt;
      }
      backAt = since.plus(BACKLOG);
      lastReturnAt = since;
    }
    lastLookAt = nodes.now();
    long before = unheard;
    unheard = concerned.stream().filter(this::isUnheard).count();
    if (unheard < before) {
      lastReturnAt = lastLookAt;
    }
  }

  Incidents.Reconnects memory() {
    return new Incidents.Reconnects(watchedSince, leftAt, backAt, lastReturnAt, unheard);
  }

  void restore(Incidents.Reconnects memory) {
    watchedSince = memory.watchedSince();
    leftAt = memory.leftAt();
    backAt = memory.backAt();
    lastReturnAt = memory.lastReturnAt();
    unheard = memory.unheard();
  }

  void lookedAt(Instant moment) {
    lastLookAt = moment;
  }

  Instant lastReturnAt() {
    return lastReturnAt;
  }

  boolean isUnheard(NodeState node) {
    return !node.lastHeard().isAfter(backAt);
  }

  /**
   * Whether it went quiet about when we did, and could not be missed until the others were back.
   */
  boolean wentWithUs(NodeState node, Duration patience) {
    return isUnheard(node)
        && wasBrief()
        && node.lastHeard().plus(window).plus(patience).isAfter(leftAt);
  }

  private boolean wasBrief() {
    return leftAt.plus(window.multipliedBy(WINDOWS_OF_A_RESTART)).isAfter(watchedSince);
  }
}
