package io.rackmedic.core.api;

import io.rackmedic.core.action.ActionType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies of the requests that change something. */
public final class Requests {
  private Requests() {}

  /** Names nodes by a hostlist. */
  public record Nodes(String nodes) {}

  /** Puts nodes on hold for a duration such as {@code 2h}. */
  public record NewHold(String nodes, String reason, String duration) {}

  /**
   * Approves what waits for it on a node or a hostlist; with a plan's id, only if that is still the
   * plan.
   */
  public record Approval(String node, @Nullable String plan) {}

  /**
   * Accepts faults by their kinds, devices or titles. With none, all that the nodes have now is
   * normal.
   */
  public record Acceptance(String nodes, List<String> faults) {}

  /** Says that nodes wait for a part. */
  public record Acknowledgement(String nodes, String reason) {}

  /** Orders one repair. Without targets, they are what is at fault. */
  public record NewRepair(String nodes, ActionType action, List<String> targets) {}

  /** Brings nodes back into service. */
  public record Return(String nodes, @Nullable Boolean untested) {}

  /** Stops or resumes all automation. */
  public record Switching(boolean stopped, @Nullable String reason) {}

  /** Asks for a token. */
  public record NewToken(String name, Role role) {}
}
