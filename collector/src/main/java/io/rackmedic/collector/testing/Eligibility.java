package io.rackmedic.collector.testing;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.NodeReport;
import java.util.Optional;

/**
 * Which nodes a test may ask for. Whether one that it has reserved is ready is the policy's say.
 */
public final class Eligibility {
  static final String NOT_CONNECTED = "its agent is not connected";

  private Eligibility() {}

  /** Why the node cannot take part in a test at all. */
  public static Optional<String> whyNot(NodeState node, ActionType test) {
    if (!node.isUp()) {
      return Optional.of(NOT_CONNECTED);
    }
    if (node.own().hasClone()) {
      return Optional.of("two machines claim its name");
    }
    return node.connection().offers(test)
        ? node.scheduler().jobs().map("it has "::concat)
        : Optional.of(
            "its agent is not root, is too old, or has settings that forbid " + test.word());
  }

  /** Whether it can be borrowed: nothing is wrong with it, and nobody seems to be using it. */
  public static boolean isSpare(NodeState node) {
    NodeReport report = node.connection().report();
    return report != null
        && !Boolean.TRUE.equals(report.working())
        && node.health() == Health.HEALTHY
        && !node.isBeingWorkedOn()
        && !node.scheduler().hasClaim(_ -> true)
        && !node.scheduler().lacksNode()
        && node.repairs().running() == null
        && node.treatment() == null;
  }
}
