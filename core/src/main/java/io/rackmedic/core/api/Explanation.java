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
    Care care = node.careOrNone();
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

  private static List<String> state(NodeView node, Care care, Instant now) {
    var lines = new ArrayList<String>();
    Treatment treatment = care.treatment();
    lines.add(
        node.name()
            + " is "
            + node.health().word()
            + (care.isOutOfService()
                ? " and out of service"
                : ", and Rackmedic has not taken it out of service")
            + "."
            + (treatment == null
                ? ""
                : " Its treatment has been "
                    + treatment.phase().word().replace("probation", "on probation")
                    + " for "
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
    if (care.scheduler() != null && care.scheduler().foreign() != null) {
      lines.add(
          "The scheduler shows someone else's hand, which counts as a hold: "
              + sentence(care.scheduler().foreign()));
    }
    if (care.incident() != null) {
      lines.add(
          "It is part of incident "
              + care.incident().id()
              + ": "
              + sentence(care.incident().describe()));
    }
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

  private static List<String> evidence(NodeView node, @Nullable Treatment treatment) {
    List<Finding> open = node.faults();
    Stream<String> past =
        (treatment == null ? List.<Finding>of() : treatment.evidence())
            .stream()
                .filter(finding -> !finding.isAmong(open))
                .map(finding ->
                    finding.title() + " (no longer seen): " + sentence(finding.evidence()));
    return Stream.of(
            open.stream().map(finding -> finding.title() + ": " + sentence(finding.evidence())),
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
    return switch (treatment.phase()) {
      case PROPOSED ->
          List.of(
              "It is still taking jobs. The proposal lapses if the fault clears; 'rackmedic reject "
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
