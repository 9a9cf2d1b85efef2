package io.rackmedic.core.api;

import io.rackmedic.core.node.Hold;
import java.time.Instant;

/**
 * One of a node's holds.
 *
 * @param id the same on every node that one command has put on hold
 * @param onNode whether it was set on the node itself, and so can be ended only there
 */
public record HoldView(String id, String author, String reason, Instant until, boolean onNode) {
  public static HoldView of(String id, Hold hold, boolean onNode) {
    return new HoldView(id, hold.author(), hold.reason(), hold.until(), onNode);
  }
}
