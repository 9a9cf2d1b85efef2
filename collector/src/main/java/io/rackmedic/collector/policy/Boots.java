package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.Severity;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A boot empties the kernel log and starts a grace, and so is no evidence that a fault is over.
 * After one that we did not order, a node in treatment must pass its tests.
 */
final class Boots {
  private Boots() {}

  static void booted(Draft node) {
    Chart chart = node.chart;
    if (chart == null
        || !chart.drains
        || (chart.phase == Phase.QUARANTINED && !Quarantines.endsByItself(node, chart))
        || chart.testState == Treatment.TestState.WAIVED) {
      return;
    }
    boolean ours =
        Stream.of(Optional.ofNullable(node.repair), Optional.ofNullable(chart.attempt))
            .flatMap(Optional::stream)
            .anyMatch(repair ->
                repair.action() instanceof Action.Reboot && repair.bootId().equals(node.bootId));
    if (!ours && (chart.keepsNodeOut() || losesItsEvidence(node, chart))) {
      Proving.stopTest(node);
      Planner.requireTests(node, chart);
      Treatments.tell(
          node, chart, "the node booted, so it must pass its tests before it is trusted");
    }
  }

  /** Under a hold, a person's drain or an incident, the boot is a person's own repair. */
  private static boolean losesItsEvidence(Draft node, Chart chart) {
    return !node.isInPersonsHands()
        && SharedCauses.covering(node).isEmpty()
        && chart.evidence.stream()
            .anyMatch(
                fault -> fault.severity() == Severity.FAILED && Acceptance.isRemembered(fault));
  }
}
