package io.rackmedic.collector.policy.node;

import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.node.NodeReport;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How the node's agent is heard.
 *
 * @param leftAt when the node said or was told that it would go down
 * @param bootUnexplained whether it has booted, and has not yet had the chance to say why
 */
public record Connection(
    Instant lastHeard, @Nullable Session session, @Nullable Instant leftAt, boolean bootUnexplained)
    implements NodeState.Part {

  public Connection with(@Nullable Session other) {
    return new Connection(lastHeard, other, leftAt, bootUnexplained);
  }

  public Connection heardAt(Instant now) {
    return new Connection(now, session, leftAt, bootUnexplained);
  }

  public Connection withLeftAt(@Nullable Instant moment) {
    return new Connection(lastHeard, session, moment, bootUnexplained);
  }

  public Connection withBootUnexplained(boolean unexplained) {
    return new Connection(lastHeard, session, leftAt, unexplained);
  }

  /** Nothing more is decided until the next report. */
  public Connection overtaken() {
    return session == null ? this : with(session.overtaken());
  }

  /** A node that was heard again after a gap has caught up once that much time has passed. */
  public Connection asOf(Instant now, Duration timeToCatchUp) {
    return session != null
            && session.resumedAt() != null
            && Duration.between(session.resumedAt(), now).abs().compareTo(timeToCatchUp) >= 0
        ? with(session.withResumedAt(null))
        : this;
  }

  public @Nullable NodeReport report() {
    return session == null ? null : session.report();
  }

  public boolean isCatchingUp() {
    return session != null && session.resumedAt() != null;
  }

  public boolean hasOlderAgent() {
    return session != null && !session.givesStatuses();
  }

  /** Whether the agent can and may run it. */
  public boolean offers(ActionType type) {
    return session != null && session.actions().contains(type.word());
  }
}
