package io.rackmedic.core.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.stream.Stream;

/** The last part of an {@link Explanation}: what must happen for a node to take jobs again. */
final class WayBack {
  private WayBack() {}

  static List<String> of(NodeView node) {
    Treatment treatment = node.careOrNone().treatment();
    if (treatment == null) {
      return node.faults().stream().map(Finding::advice).distinct().limit(5).toList();
    }
    if (treatment.acknowledgedBy() != null && treatment.phase() == Treatment.Phase.QUARANTINED) {
      return List.of(
          (Boolean.TRUE.equals(treatment.drainedByHand()) ? "Run" : "When the part is fitted, run")
              + " 'rackmedic return "
              + node.name()
              + "' to test the node and put it back in service.");
    }
    if (node.careOrNone().isDead() && treatment.phase() != Treatment.Phase.QUARANTINED) {
      return List.of(fromDeath(treatment));
    }
    if (!node.up()
        && treatment.phase() == Treatment.Phase.REPAIRING
        && node.careOrNone().needsPerson() != null) {
      return List.of(
          "Look at the node's console. If its agent reconnects, the treatment goes on by itself.",
          "If it needs a part, run 'rackmedic rma " + node.name() + " --ticket NUMBER'.");
    }
    return switch (treatment.phase()) {
      case PROPOSED -> List.of(fromProposal(node, treatment));
      case DRAINING, REPAIRING, TESTING, PROBATION ->
          List.of(
              treatment.verdict() != null
                  ? "After this treatment the node stays in quarantine, until you run 'rackmedic return %s'."
                      .formatted(node.name())
                  : "The node returns to service by itself once a repair has worked and it has"
                      + " passed its tests and probation. If no repair works, it is"
                      + " quarantined.");
      case RETURNING -> List.of("Rackmedic is returning the node to the scheduler.");
      case QUARANTINED, GIVEN_UP -> withNoStepLeft(node, treatment);
    };
  }

  private static String fromDeath(Treatment treatment) {
    String afterwards =
        "When its agent reconnects, Rackmedic tests the node and puts it back in service.";
    if (treatment.attempt() != null && treatment.attempt().action() instanceof Action.PowerCycle) {
      return "Rackmedic has power-cycled the node. " + afterwards;
    }
    boolean planned =
        treatment.steps().stream()
            .skip(treatment.next())
            .limit(1)
            .anyMatch(Action.PowerCycle.class::isInstance);
    return (planned
            ? "The plan's next step is a power cycle. To work on the node yourself, hold it first. "
            : "Power-cycle the node, or switch it on if it is off. ")
        + (treatment.keepsNodeOut()
            ? afterwards
            : "Approve the drain first, so that the node is tested before it takes jobs.");
  }

  private static String fromProposal(NodeView node, Treatment treatment) {
    Wait wait = node.careOrNone().waitsFor();
    return (isKnownToTakeJobs(node.careOrNone()) ? "The node is still taking jobs. " : "")
        + (treatment.testState() == Treatment.TestState.DUE
            ? "The node has rebooted or died, so the proposal stands until the node has been"
                + " tested."
            : "The proposal is dropped if the fault clears.")
        + " To decline it, run 'rackmedic reject "
        + node.name()
        + (wait == null || wait.plan() == null ? "" : " --plan " + wait.plan())
        + "'.";
  }

  /** A scheduler that has not answered may have drained the node since it was last asked. */
  private static boolean isKnownToTakeJobs(Remediation care) {
    return (care.scheduler() == null || care.scheduler().takesJobs())
        && (care.waitsFor() == null || !care.waitsFor().guard().equals(Wait.SCHEDULER_DOWN));
  }

  private static List<String> withNoStepLeft(NodeView node, Treatment treatment) {
    String verdict = requireNonNullElse(treatment.verdict(), "The node needs a person");
    List<Finding> faults = node.faults().isEmpty() ? treatment.evidence() : node.faults();
    String last =
        (faults.isEmpty() ? "Mend that, and run" : "Then run")
            + " 'rackmedic return "
            + node.name()
            + (treatment.drains()
                ? "' to test the node and put it back in service."
                : "' to let Rackmedic try the repairs again.");
    return Stream.of(
            Stream.of(Explanation.sentence(verdict)),
            faults.stream().map(fault -> Advice.of(fault, treatment)).distinct().limit(3),
            Stream.of(last))
        .flatMap(lines -> lines)
        .toList();
  }
}
