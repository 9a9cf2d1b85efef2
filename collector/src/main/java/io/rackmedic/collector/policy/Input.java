package io.rackmedic.collector.policy;

import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.AgentMessage;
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

  /** An operator accepted its present hardware as normal. */
  record Accepted(String author) implements Input {}
}
