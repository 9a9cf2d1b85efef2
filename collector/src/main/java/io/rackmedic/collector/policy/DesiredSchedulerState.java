package io.rackmedic.collector.policy;

import io.rackmedic.core.finding.Health;
import org.jspecify.annotations.Nullable;

/**
 * How the scheduler should have a node. It is made so, and made so again, for as long as this
 * stands.
 *
 * @param claim names the treatment or the test that wants it out
 * @param evict whether its pods may be asked to leave
 * @param health to publish; null while we have not heard from it
 */
public record DesiredSchedulerState(
    Want want,
    String claim,
    String reason,
    boolean evict,
    boolean pauseOperands,
    @Nullable Health health,
    String summary) {
  public static final DesiredSchedulerState UNDECIDED =
      new DesiredSchedulerState(Want.AS_IT_IS, "", "", false, false, null, "");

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
