package io.rackmedic.collector.policy.node;

import io.rackmedic.core.node.NodeReport;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's present connection. After a restart there is none, so nothing is done to a node until it
 * has reported again.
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
  public Session reported(NodeReport latest, long uptime) {
    return new Session(actions, givesStatuses, latest, true, uptime, resumedAt);
  }

  public Session beat(long uptime) {
    return new Session(actions, givesStatuses, report, current, uptime, resumedAt);
  }

  Session overtaken() {
    return new Session(actions, givesStatuses, report, false, uptimeMillis, resumedAt);
  }

  public Session withResumedAt(@Nullable Instant moment) {
    return new Session(actions, givesStatuses, report, current, uptimeMillis, moment);
  }
}
