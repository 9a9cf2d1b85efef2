package io.rackmedic.collector.policy;

import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.util.List;

/** The wait before a fault is taken for the node's own, in which other nodes may fail alike. */
final class Gathering {
  /** For others to fail alike, or for an agent to read its GPUs again. */
  private static final Duration SECOND_LOOK = Duration.ofSeconds(30);

  private Gathering() {}

  /** Says so, if it is too early to take the fault for the node's own. */
  static boolean holdsBack(Draft node, Chart chart) {
    if (chart.isApproved() || SharedCauses.covering(node).isPresent()) {
      return false;
    }
    Duration gather = node.practice().ladderOf(chart).map(Ladder::gather).orElse(Duration.ZERO);
    List<Finding> open = Verification.stillOpen(node, chart).toList();
    // What failed its test or its probation may have been the start of a shared failure.
    boolean early =
        (chart.phase != Phase.DRAINING && chart.since.plus(gather).isAfter(node.now()))
            || (!open.isEmpty() && open.stream().allMatch(fault -> isTooNew(node, fault, gather)));
    if (early) {
      Treatments.waits(node, "gathering", "other nodes may be about to fail alike", false);
      return true;
    }
    if (chart.phase == Phase.PROPOSED
        && node.hasOlderAgent()
        && chart.since.isAfter(chart.openedAt)
        && chart.since.plus(SECOND_LOOK).isAfter(node.now())
        && chart.evidence.stream().allMatch(OlderAgents::isFromLog)) {
      Treatments.waits(
          node,
          "gathering",
          "its agent is old, and must read the GPUs again after the hold",
          false);
      return true;
    }
    return false;
  }

  /** Nodes that share one failure are likely to share the next, and an incident may take it in. */
  private static boolean isTooNew(Draft node, Finding fault, Duration gather) {
    return !node.faults.hasLasted(fault, gather, node.now())
        || (!node.faults.hasLasted(fault, SECOND_LOOK, node.now())
            && (!node.faults.incidents().isEmpty()
                || node.around.fleet().hasIncident(Symptoms.of(fault))));
  }
}
