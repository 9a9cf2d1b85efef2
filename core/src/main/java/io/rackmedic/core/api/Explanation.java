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

/** A node's story in plain words, under headings. */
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
                    ? " and takes no jobs, though Rackmedic has not drained it"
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
              + (care.away() == null ? "." : ", as expected: " + care.away() + "."));
    }
    if (node.hold() != null) {
      lines.add(
          node.hold().author()
              + " has it on hold for another "
              + Durations.format(Duration.between(now, node.hold().until()))
              + ": "
              + sentence(node.hold().reason()));
    }
    if (care.scheduler() != null && care.scheduler().claim() != null) {
      lines.add(describe(node, care.scheduler().claim()));
    }
    if (care.isUnscheduled()) {
      lines.add("The scheduler has no node of this name, so it cannot be drained.");
    }
    if (treatment != null && treatment.acknowledgedBy() != null) {
      lines.add(
          treatment.acknowledgedBy()
              + " has said that it waits for a part, so it does not count towards the limit.");
    }
    care.incidents()
        .forEach(incident ->
            lines.add(
                "It is part of incident " + incident.id() + ": " + sentence(incident.describe())));
    if (!care.declined().isEmpty()) {
      lines.add(
          "An operator has declined to have anything done about "
              + String.join(", ", care.declined())
              + ". 'rackmedic release "
              + node.name()
              + "' takes that back.");
    }
    if (node.repair() != null) {
      lines.add(node.repair().action().title() + " is running.");
    }
    return lines;
  }

  private static String describe(NodeView node, ForeignClaim claim) {
    String whose =
        switch (claim.owner()) {
          case PERSON -> "a person's doing";
          case SCHEDULER -> "the scheduler's own doing";
          case TOOL -> "the doing of one of the site's tools";
          case GPU_OPERATOR -> "the GPU Operator's doing";
        };
    return "The scheduler shows: "
        + sentence(claim.reason())
        + " That is "
        + whose
        + (claim.stopsRepairs()
            ? ", and counts as a hold."
            : node.isLeftOut() && node.careOrNone().treatment() == null
                ? ". 'rackmedic return " + node.name() + "' tests the node and lifts it."
                : claim.isLiftable()
                    ? ", and is lifted once the node has passed its tests."
                    : ", and stops no repair.");
  }

  private static List<String> evidence(NodeView node, @Nullable Treatment treatment) {
    List<Finding> open = node.faults();
    Stream<String> past =
        (treatment == null ? List.<Finding>of() : treatment.evidence())
            .stream()
                .filter(finding -> !finding.isAmong(open))
                .map(finding ->
                    finding.title() + " (no longer seen): " + sentence(finding.evidence()));
    return Stream.of(
            open.stream()
                .map(finding ->
                    finding.title()
                        + (finding.isActiveFault() ? "" : " (unconfirmed now)")
                        + ": "
                        + sentence(finding.evidence())),
            past,
            node.blindSpots().stream()
                .map(spot -> "Unknown: " + sentence(spot.reason()))
                .distinct())
        .flatMap(lines -> lines)
        .limit(20)
        .toList();
  }

  private static String rule(Treatment treatment) {
    String cause =
        treatment.orderedBy() != null
            ? treatment.orderedBy() + " ordered this."
            : treatment.ladder().equals("operator")
                ? "An operator ordered a repair or a return."
                : "That calls for the ladder '" + treatment.ladder() + "'.";
    return treatment.phase().compareTo(Treatment.Phase.REPAIRING) <= 0
            && treatment.attempt() == null
        ? cause + " Still to come: " + sentence(treatment.plan())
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
              + "', which tests the node and gives it back.");
    }
    if (node.careOrNone().isDead() && treatment.phase() != Treatment.Phase.QUARANTINED) {
      return List.of(
          "Power-cycle it; Rackmedic cannot. "
              + (treatment.keepsNodeOut()
                  ? "When its agent is back, it is tested and returned."
                  : "Approve its drain first, so that it is tested before it takes jobs."));
    }
    return switch (treatment.phase()) {
      case PROPOSED ->
          List.of(
              (node.careOrNone().scheduler() == null || node.careOrNone().scheduler().takesJobs()
                      ? "It is still taking jobs. "
                      : "")
                  + (treatment.testState() == Treatment.TestState.DUE
                      ? "It has booted or died, so the proposal stands until it has been tested"
                      : "The proposal lapses if the fault clears")
                  + "; 'rackmedic reject "
                  + node.name()
                  + "' declines it.");
      case DRAINING, REPAIRING, TESTING, PROBATION ->
          List.of(
              "It returns by itself once a repair has passed its test and its probation. If no step"
                  + " cures it, it is quarantined.");
      case RETURNING -> List.of("It is being given back to the scheduler.");
      case QUARANTINED, GIVEN_UP ->
          Stream.of(
                  Stream.of(sentence(requireNonNullElse(treatment.verdict(), "It needs a person"))),
                  (node.faults().isEmpty() ? treatment.evidence() : node.faults())
                      .stream().map(Finding::advice).distinct().limit(3),
                  Stream.of(
                      "Then run 'rackmedic return "
                          + node.name()
                          + (treatment.drains()
                              ? "', which tests it and gives it back."
                              : "' to start afresh.")))
              .flatMap(lines -> lines)
              .toList();
    };
  }

  private static String sentence(String text) {
    return text.endsWith(".") ? text : text + ".";
  }
}
