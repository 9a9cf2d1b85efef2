package io.rackmedic.cli.output;

import static java.util.stream.Collectors.joining;

import io.rackmedic.core.api.FaultHeadline;
import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The NOTES column of the fleet's table: what is wrong with a node, and what is being done. */
final class NodeNotes {
  private static final int LONGEST_REASON = 50;
  private static final int LONGEST_PART = 120;

  private NodeNotes() {}

  /** Each part is cut by itself, so that a long one hides no other. */
  static String of(NodeView node) {
    Remediation care = node.careOrNone();
    return (care.needsPerson() == null ? "" : "NEEDS YOU: ")
        + Stream.of(
                holds(node.allHolds()),
                problem(node),
                Optional.of("UNKNOWN TO THE SCHEDULER").filter(_ -> care.isUnscheduled()),
                activity(node, care),
                Optional.ofNullable(care.scheduler()).map(SchedulerStatus::foreign))
            .flatMap(Optional::stream)
            .map(part -> Texts.clip(part, LONGEST_PART))
            .collect(joining("; "));
  }

  private static Optional<String> holds(List<HoldView> holds) {
    return holds.stream()
        .max(Comparator.comparing(HoldView::until))
        .map(hold ->
            "on hold: " + Texts.clip(hold.reason(), LONGEST_REASON) + andMore(holds, "more hold"));
  }

  private static Optional<String> problem(NodeView node) {
    List<Finding> faults = node.faults();
    if (!faults.isEmpty()) {
      return Optional.of(
          FaultHeadline.of(faults.getFirst(), node.gpus()) + andMore(faults, "more fault"));
    }
    if (node.up() && !node.blindSpots().isEmpty()) {
      return Optional.of(node.blindSpots().getFirst().reason());
    }
    return node.findings().stream()
        .filter(finding -> finding.is(FindingKind.JOBS_FAILING))
        .findFirst()
        .map(finding -> FaultHeadline.of(finding, node.gpus()));
  }

  private static String andMore(List<?> all, String noun) {
    return all.size() > 1 ? ", and " + Texts.count(all.size() - 1, noun) : "";
  }

  private static Optional<String> activity(NodeView node, Remediation care) {
    if (care.treatment() != null && Boolean.TRUE.equals(care.treatment().drainedByHand())) {
      return Optional.ofNullable(care.treatment().verdict());
    }
    if (care.isAcknowledged()) {
      return Optional.of(
          "waiting for a part"
              + (care.ticket() == null ? "" : ", ticket " + care.ticket().number()));
    }
    if (care.incident() != null
        && (care.treatment() == null
            || !care.isOutOfService()
            || is(care.waitsFor(), WaitKind.INCIDENT))) {
      return Optional.of(
          (care.isOutOfService() ? "drained; " : "")
              + "in an incident on nodes that share "
              + care.incident().shared()
              + andMore(care.incidents(), "more incident"));
    }
    if (care.treatment() != null) {
      return Optional.of(treatment(node, care, care.treatment()));
    }
    if (care.testedFor() != null) {
      return Optional.of("being tested for " + care.testedFor());
    }
    if (node.repair() != null) {
      return Optional.of("running " + node.repair().action().title());
    }
    return node.waiting().stream()
        .findFirst()
        .filter(_ -> node.hold() == null)
        .map(NodeNotes::waiting);
  }

  private static String waiting(WaitingRepair repair) {
    return repair.action().type().word()
        + ": "
        + describe(repair.guard(), repair.reason(), repair.plan());
  }

  private static String describe(String guard, String reason, @Nullable String plan) {
    boolean alsoUnapproved =
        plan != null && WaitKind.of(guard).filter(WaitKind::pausesFleet).isPresent();
    return WaitKind.describe(guard, reason) + (alsoUnapproved ? ", and it needs approval" : "");
  }

  private static String treatment(NodeView node, Remediation care, Treatment treatment) {
    String phase =
        switch (treatment.phase()) {
          case PROPOSED -> "repair proposed";
          case PROBATION -> "on probation";
          case RETURNING -> "returning to service";
          case GIVEN_UP -> "repairs have failed";
          case REPAIRING ->
              treatment.ladder().equals(Treatment.ROLLOUT)
                  ? "upgrading"
                  : node.repair() == null && treatment.attempt() == null
                      ? "repair pending"
                      : "repairing";
          case DRAINING, TESTING, QUARANTINED -> treatment.phase().word();
        };
    Wait wait = care.waitsFor();
    if (node.repair() != null) {
      return phase + ": running " + node.repair().action().type().word();
    }
    if (wait == null || is(wait, WaitKind.QUARANTINE)) {
      return phase;
    }
    return phase
        + ": "
        + describe(wait.guard(), wait.reason(), wait.plan())
        + Optional.ofNullable(care.scheduler())
            .flatMap(SchedulerStatus::lastJobEnds)
            .filter(_ -> is(wait, WaitKind.JOBS))
            .map(end -> ", by " + FleetText.time(end))
            .orElse("");
  }

  private static boolean is(@Nullable Wait wait, WaitKind kind) {
    return wait != null && WaitKind.of(wait.guard()).equals(Optional.of(kind));
  }
}
