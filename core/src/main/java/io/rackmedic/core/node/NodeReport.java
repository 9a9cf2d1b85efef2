package io.rackmedic.core.node;

import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything about a node but its readings, as of now.
 *
 * @param limitations what this agent can never do, such as repairs without root
 * @param refusals why it would now refuse an action, by the action's title
 * @param busyWith the id of a command that is running, or after which readings are not yet fresh
 * @param working whether the readings suggest a job; only the agent's refusal is proof
 * @param users the jobs' processes on the GPUs and adapters; present only while the node knows that
 *     it is drained
 * @param localHold one that was set on the node itself
 */
public record NodeReport(
    List<Finding> findings,
    List<BlindSpot> blindSpots,
    Inventory inventory,
    Baseline baseline,
    List<String> limitations,
    Map<String, String> refusals,
    @Nullable String busyWith,
    @Nullable Boolean working,
    @Nullable List<String> users,
    @Nullable Hold localHold) {
  public static final NodeReport EMPTY =
      new NodeReport(
          List.of(),
          List.of(),
          Inventory.EMPTY,
          Baseline.EMPTY,
          List.of(),
          Map.of(),
          null,
          null,
          null,
          null);
}
