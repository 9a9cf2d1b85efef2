package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.trial.TestResult;
import io.rackmedic.core.wire.AgentMessage;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that happens to a node. */
public sealed interface Input {
  /** Its agent said something. A hello starts a new connection. */
  record Heard(AgentMessage message) implements Input {}

  /** Its connection ended. */
  record Disconnected() implements Input {}

  /** Time passed. */
  record Tick() implements Input {}

  /** An operator put it on hold. */
  record Held(Hold hold) implements Input {}

  /** An operator ended its hold, and gave it its attempts back. */
  record Released(String author) implements Input {}

  /** An operator approved the plan that waits for it; if they named one, only that. */
  record Approved(String author, @Nullable String plan) implements Input {}

  /** A look across the fleet found this, in place of what the same checks found before. */
  record Judged(Set<String> checks, List<Finding> findings, List<BlindSpot> blindSpots)
      implements Input {}

  /** A test has claimed it, or with null has let it go. */
  record Reserved(@Nullable Reservation reservation) implements Input {}

  /** A test has an order for it. */
  record Examined(String orderId, Action action, String why) implements Input {}

  /** A test no longer wants the result of an order. */
  record Excused(String orderId) implements Input {}

  /** A test has come to a result for one of its devices. */
  record Tested(TestResult result) implements Input {}

  /** An operator accepted its present hardware as normal. */
  record Accepted(String author) implements Input {}
}
