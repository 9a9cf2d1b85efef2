package io.rackmedic.core.api;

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
                        .map(wait -> withGuard(wait.reason(), wait.guard()))
                        .stream(),
                    node.waiting().stream()
                        .map(waiting ->
                            waiting.action().title()
                                + ": "
                                + withGuard(waiting.reason(), waiting.guard())))
                .toList()));
    parts.add(new Part("Way back", WayBack.of(node)));
    parts.removeIf(part -> part.lines().isEmpty());
    return new Explanation(node.name(), List.copyOf(parts));
  }

  private static String withGuard(String reason, String guard) {
    return sentence(reason) + " (guard: " + guard + ")";
  }

  private static List<String> state(NodeView node, Remediation care, Instant now) {
    var lines = new ArrayList<String>();
    Treatment treatment = care.treatment();
    lines.add(
        node.name() + " is " + node.health().word() + service(care) + "." + progress(care, now));
    if (!node.up()) {
      lines.add(
          "Its agent has been silent for "
              + Durations.format(Duration.between(node.lastReport(), now))
              + (care.away() == null ? "." : ". That is expected: " + care.away() + "."));
    }
    node.allHolds().forEach(hold -> lines.add(describe(node, hold, now)));
    if (care.scheduler() != null && care.scheduler().claim() != null) {
      lines.add(describe(node, care.scheduler().claim()));
    }
    if (care.isUnscheduled()) {
      lines.add("The scheduler has no node of this name, so Rackmedic cannot drain it.");
    }
    if (treatment != null && treatment.acknowledgedBy() != null) {
      lines.add(
          treatment.acknowledgement()
              + ", so it does not count towards the limit on nodes out of service.");
    }
    if (care.ticket() != null) {
      lines.add("The vendor's ticket is " + sentence(care.ticket().number()));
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

  /** The scheduler has the last word on whether the node takes jobs. */
  private static String service(Remediation care) {
    SchedulerStatus scheduler = care.scheduler();
    if (care.isOutOfService()) {
      boolean unconfirmed =
          scheduler != null
              && scheduler.known()
              && scheduler.takesJobs()
              && care.treatment() != null
              && care.treatment().phase() != Treatment.Phase.RETURNING;
      return unconfirmed
          ? " and should be out of service, but the scheduler may still give it jobs"
          : " and out of service";
    }
    if (scheduler == null || scheduler.takesJobs()) {
      return " and in service";
    }
    return scheduler.drainedByUs()
        ? " and drained by Rackmedic" + (care.testedFor() == null ? "" : " for a test")
        : " and takes no jobs, although Rackmedic has not drained it";
  }

  private static String progress(Remediation care, Instant now) {
    Treatment treatment = care.treatment();
    if (treatment == null) {
      return "";
    }
    return care.waitsForJobs() && treatment.phase() == Treatment.Phase.REPAIRING
        ? " Its next repair waits until the node is idle."
        : " Its treatment has been in the phase '%s' for %s."
            .formatted(
                treatment.phase().word(),
                Durations.format(Duration.between(treatment.since(), now)));
  }

  private static String describe(NodeView node, HoldView hold, Instant now) {
    String left = Durations.format(Duration.between(now, hold.until()));
    String ending =
        hold.onNode()
            ? " To end it, run 'rackmedic release --here' on the node."
            : node.allHolds().size() == 1
                ? ""
                : " To end it, run 'rackmedic release %s --hold %s'."
                    .formatted(node.name(), hold.id());
    return "%s has put the node on hold for another %s: %s%s"
        .formatted(hold.author(), left, sentence(hold.reason()), ending);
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
                : treatment.ladder().equals(Treatment.ROLLOUT)
                    ? "A rollout took the node out of service."
                    : "This fault is repaired by the ladder '" + treatment.ladder() + "'.";
    return treatment.phase().compareTo(Treatment.Phase.REPAIRING) <= 0
            && treatment.attempt() == null
            && !treatment.plan().isEmpty()
        ? cause + " Next steps: " + sentence(treatment.plan())
        : cause;
  }

  static String sentence(String text) {
    return text.endsWith(".") ? text : text + ".";
  }
}
