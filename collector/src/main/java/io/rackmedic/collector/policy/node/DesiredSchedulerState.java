package io.rackmedic.collector.policy.node;

import io.rackmedic.core.finding.Health;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the scheduler should have a node. It is made so, and made so again, for as long as this
 * stands.
 *
 * @param evict whether its pods may be asked to leave
 * @param health to publish; null while we have not heard from it
 */
public record DesiredSchedulerState(
    Want want,
    Claim claim,
    String reason,
    boolean evict,
    boolean pauseOperands,
    @Nullable Health health,
    String summary,
    List<JobOrder> jobs) {
  public static final DesiredSchedulerState UNDECIDED =
      new DesiredSchedulerState(Want.AS_IT_IS, Claim.NONE, "", false, false, null, "");

  public DesiredSchedulerState(
      Want want,
      Claim claim,
      String reason,
      boolean evict,
      boolean pauseOperands,
      @Nullable Health health,
      String summary) {
    this(want, claim, reason, evict, pauseOperands, health, summary, List.of());
  }

  public DesiredSchedulerState with(List<JobOrder> orders) {
    return new DesiredSchedulerState(
        want, claim, reason, evict, pauseOperands, health, summary, orders);
  }

  /** Whether this run of the collector has wanted anything of the node. */
  public boolean isDecided() {
    return want != Want.AS_IT_IS || !claim.equals(Claim.NONE);
  }

  /** In or out of service. */
  public enum Want {
    OUT,
    /** Our own drain is taken back, and nothing else. */
    IN,
    /** The node has passed its tests, so what the scheduler set by itself is lifted too. */
    IN_TESTED,
    AS_IT_IS
  }
}
