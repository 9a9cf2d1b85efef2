package io.rackmedic.core.api;

import io.rackmedic.core.action.ActionType;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bodies of the requests that change something. One that gives a node's {@link
 * NodeView#stateId} is refused if the node has changed since.
 */
public final class Requests {
  private Requests() {}

  /** Names nodes by a hostlist. */
  public record Nodes(String nodes) {}

  /** Puts nodes on hold for a duration such as {@code 2h}. */
  public record NewHold(String nodes, String reason, String duration) {}

  /**
   * Ends the caller's latest hold, unless it says which.
   *
   * @param hold the id of the hold to end, whoever set it
   * @param all whether to end everyone's holds
   */
  public record Release(
      String nodes, @Nullable String hold, @Nullable Boolean all, @Nullable String stateId) {}

  /**
   * Approves what waits for it on a node or a hostlist; with a plan's id, only if that is still the
   * plan.
   */
  public record Approval(String node, @Nullable String plan, @Nullable String stateId) {}

  /** Declines what is proposed; with a plan's id, only if that plan is still unanswered. */
  public record Rejection(String nodes, @Nullable String plan, @Nullable String stateId) {}

  /**
   * Accepts faults by their kinds, devices or titles. With none, all that the nodes have now is
   * normal.
   */
  public record Acceptance(String nodes, List<String> faults, @Nullable String stateId) {}

  /** Says that nodes wait for a part. */
  public record Acknowledgement(String nodes, String reason, @Nullable String stateId) {}

  /** Takes nodes out of service until an operator returns them. */
  public record Drain(String nodes, String reason, @Nullable String stateId) {}

  /** Records a vendor's ticket for a node. Without devices, it is for those that are at fault. */
  public record NewTicket(
      String node, String number, List<String> devices, @Nullable String stateId) {}

  /** Orders one repair. Without targets, they are what is at fault. */
  public record NewRepair(
      String nodes, ActionType action, List<String> targets, @Nullable String stateId) {}

  /** Brings nodes back into service. */
  public record Return(String nodes, @Nullable Boolean untested, @Nullable String stateId) {}

  /**
   * Stops or resumes all automation.
   *
   * @param since resumes only the stop that began at this moment
   */
  public record Switching(boolean stopped, @Nullable String reason, @Nullable Instant since) {}

  /** Asks for a token. */
  public record NewToken(String name, Role role) {}
}
