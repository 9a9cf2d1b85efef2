package io.rackmedic.collector.policy;

import io.rackmedic.core.node.NodeReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's present connection. It is never stored, so after a restart nothing is done to a node
 * until it has reported again.
 *
 * @param actions the names of those that its agent can and may run
 * @param givesStatuses whether its agent says where each fault stands
 * @param report the latest on this connection
 * @param current whether no event has come since that report
 * @param uptimeMillis the node's time since boot when it was last heard
 * @param resumedAt when it was heard again after falling quiet, until it has caught up
 */
public record Session(
    List<String> actions,
    boolean givesStatuses,
    @Nullable NodeReport report,
    boolean current,
    long uptimeMillis,
    @Nullable Instant resumedAt) {
  Session reported(NodeReport latest, long uptime) {
    return new Session(actions, givesStatuses, latest, true, uptime, resumedAt);
  }

  Session beat(long uptime) {
    return new Session(actions, givesStatuses, report, current, uptime, resumedAt);
  }

  Session overtaken() {
    return new Session(actions, givesStatuses, report, false, uptimeMillis, resumedAt);
  }

  Session resumed(Instant at) {
    return new Session(actions, givesStatuses, report, current, uptimeMillis, at);
  }

  Session asOf(Instant now, Duration timeToCatchUp) {
    return resumedAt != null && Duration.between(resumedAt, now).abs().compareTo(timeToCatchUp) >= 0
        ? new Session(actions, givesStatuses, report, current, uptimeMillis, null)
        : this;
  }

  boolean isCatchingUp() {
    return resumedAt != null;
  }

  /** The report, if it describes the node as it is now, with no action running. */
  Optional<NodeReport> freshReport() {
    return Optional.ofNullable(report).filter(latest -> current && latest.busyWith() == null);
  }
}
