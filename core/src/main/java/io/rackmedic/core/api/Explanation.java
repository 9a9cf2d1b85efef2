package io.rackmedic.core.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's state in plain words, under headings. */
public record Explanation(String node, List<Part> parts) {
  /** A heading and its sentences. */
  public record Part(String heading, List<String> lines) {}

  public static Explanation of(NodeView node, Instant now) {
    Remediation care = node.careOrNone();
    Treatment treatment = care.treatment();
    var parts = new ArrayList<Part>();
    parts.add(new Part("Now", state(node, care, now)));
    parts.add(new Part("Evidence", evidence(node, treatment)));
    if (treatment != null) {
      parts.add(new Part("Rule", List.of(rule(treatment))));
      parts.add(
          new Part(
              "Tried", treatment.tried().isEmpty() ? List.of("Nothing yet.") : treatment.tried()));
    }
    parts.add(
        new Part(
            "Waits for",
            Stream.concat(
                    Optional.ofNullable(care.waitsFor())
                        .filter(wait -> !wait.guard().equals(Wait.QUARANTINE))
                        .map(wait -> sentence(wait.reason()) + " (guard: " + wait.guard() + ")")
                        .stream(),
                    node.waiting().stream()
                        .map(waiting ->
                            waiting.action().title()
                                + ": "
                                + sentence(waiting.reason())
                                + " (guard: "
                                + waiting.guard()
                                + ")"))
                .toList()));
    parts.add(new Part("Way back", wayBack(node, treatment)));
    parts.removeIf(part -> part.lines().isEmpty());
    return new Explanation(node.name(), List.copyOf(parts));
  }

  private static List<String> state(NodeView node, Remediation care, Instant now) {
    var lines = new ArrayList<String>();
    Treatment treatment = care.treatment();
    lines.add(
        node.name()
            + " is "
            + node.health().word()
            + (care.isOutOfService()
                ? " and out of service"
                : care.scheduler() != null && !care.scheduler().takesJobs()
                    ? " and takes no jobs, although Rackmedic has not drained it"
                    : " and in service")
            + "."
            + (treatment == null
                ? ""
                : " Its treatment has been in the phase '"
                    + treatment.phase().word()
                    + "' for "
                    + Durations.format(Duration.between(treatment.since(), now))
                    + "."));
    if (!node.up()) {
      lines.add(
          "Its agent has been silent for "
              + Durations.format(Duration.between(node.lastReport(), now))
              + (care.away() == null ? "." : ". That is expected: " + care.away() + "."));
    }
    if (node.hold() != null) {
      lines.add(
          node.hold().author()
              + " has put the node on hold for another "
              + Durations.format(Duration.between(now, node.hold().until()))
              + ": "
              + sentence(node.hold().reason()));
    }
    if (care.scheduler() != null && care.scheduler().claim() != null) {
      lines.add(describe(node, care.scheduler().claim()));
    }
    if (care.isUnscheduled()) {
      lines.add("The scheduler has no node of this name, so Rackmedic cannot drain it.");
    }
    if (treatment != null && treatment.acknowledgedBy() != null) {
      lines.add(
          treatment.acknowledgedBy()
              + " has marked the node as waiting for a part, so it does not count towards the limit"
              + " on nodes out of service.");
    }
    care.incidents()
        .forEach(incident ->
            lines.add(
                "The node is part of incident "
                    + incident.id()
                    + ": "
                    + sentence(incident.describe())));
    if (!care.declined().isEmpty()) {
      lines.add(
          "An operator has declined the repair of "
              + String.join(", ", care.declined())
              + ". Run 'rackmedic release "
              + node.name()
              + "' to have it proposed again.");
    }
    if (node.repair() != null) {
      lines.add(node.repair().action().title() + " is running.");
    }
    return lines;
  }

  private static String describe(NodeView node, ForeignClaim claim) {
    String owner =
        switch (claim.owner()) {
          case PERSON -> "A person";
          case SCHEDULER -> "The scheduler itself";
          case TOOL -> "One of the site's tools";
          case GPU_OPERATOR -> "The GPU Operator";
        };
    return "The scheduler reports: "
        + sentence(claim.reason())
        + " "
        + owner
        + " did that. "
        + (claim.stopsRepairs()
            ? "Rackmedic treats it as a hold, and repairs nothing unless you order it."
            : node.isLeftOut() && node.careOrNone().treatment() == null
                ? "Run 'rackmedic return "
                    + node.name()
                    + "' to test the node and put it back in service."
                : claim.isLiftable()
                    ? "Rackmedic lifts it once the node has passed its tests."
                    : "It does not stop repairs.");
  }

  private static List<String> evidence(NodeView node, @Nullable Treatment treatment) {
    List<Finding> open = node.faults();
    Stream<String> past =
        (treatment == null ? List.<Finding>of() : treatment.evidence())
            .stream()
                .filter(finding -> !finding.isAmong(open))
                .map(finding -> describe(node, finding, ", but that is no longer seen"));
    return Stream.of(
            open.stream()
                .map(finding ->
                    describe(
                        node,
                        finding,
                        finding.isActiveFault() ? "" : ", but that cannot be checked now")),
            past,
            node.blindSpots().stream()
                .map(spot -> "Not checked: " + sentence(spot.reason()))
                .distinct())
        .flatMap(lines -> lines)
        .limit(20)
        .toList();
  }

  /** The kind is given too, since 'rackmedic accept' and the docs go by it. */
  private static String describe(NodeView node, Finding finding, String status) {
    return FaultHeadline.of(finding, node.gpus())
        + status
        + ". Finding "
        + finding.kind()
        + ": "
        + sentence(finding.evidence());
  }

  private static String rule(Treatment treatment) {
    String cause =
        treatment.orderedBy() != null
            ? treatment.orderedBy() + " ordered this treatment."
            : treatment.ladder().equals("operator")
                ? "An operator ordered a repair or a return."
                : "This fault is repaired by the ladder '" + treatment.ladder() + "'.";
    return treatment.phase().compareTo(Treatment.Phase.REPAIRING) <= 0
            && treatment.attempt() == null
        ? cause + " Next steps: " + sentence(treatment.plan())
        : cause;
  }

  private static List<String> wayBack(NodeView node, @Nullable Treatment treatment) {
    if (treatment == null) {
      return node.faults().stream().map(Finding::advice).distinct().limit(5).toList();
    }
    if (treatment.acknowledgedBy() != null && treatment.phase() == Treatment.Phase.QUARANTINED) {
      return List.of(
          "When the part is fitted, run 'rackmedic return "
              + node.name()
              + "' to test the node and put it back in service.");
    }
    if (node.careOrNone().isDead() && treatment.phase() != Treatment.Phase.QUARANTINED) {
      return List.of(
          "Power-cycle the node. Rackmedic cannot do that. "
              + (treatment.keepsNodeOut()
                  ? "When its agent reconnects, Rackmedic tests the node and puts it back in"
                      + " service."
                  : "Approve the drain first, so that the node is tested before it takes jobs."));
    }
    return switch (treatment.phase()) {
      case PROPOSED ->
          List.of(
              (node.careOrNone().scheduler() == null || node.careOrNone().scheduler().takesJobs()
                      ? "The node is still taking jobs. "
                      : "")
                  + (treatment.testState() == Treatment.TestState.DUE
                      ? "The node has rebooted or died, so the proposal stands until the node has"
                          + " been tested."
                      : "The proposal is dropped if the fault clears.")
                  + " To decline it, run 'rackmedic reject "
                  + node.name()
                  + "'.");
      case DRAINING, REPAIRING, TESTING, PROBATION ->
          List.of(
              "The node returns to service by itself once a repair has worked and it has passed its"
                  + " tests and probation. If no repair works, it is quarantined.");
      case RETURNING -> List.of("Rackmedic is returning the node to the scheduler.");
      case QUARANTINED, GIVEN_UP ->
          Stream.of(
                  Stream.of(
                      sentence(requireNonNullElse(treatment.verdict(), "The node needs a person"))),
                  (node.faults().isEmpty() ? treatment.evidence() : node.faults())
                      .stream().map(Finding::advice).distinct().limit(3),
                  Stream.of(
                      "Then run 'rackmedic return "
                          + node.name()
                          + (treatment.drains()
                              ? "' to test the node and put it back in service."
                              : "' to let Rackmedic try the repairs again.")))
              .flatMap(lines -> lines)
              .toList();
    };
  }

  private static String sentence(String text) {
    return text.endsWith(".") ? text : text + ".";
  }
}
