package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Automation;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Moves a node's treatment as far as it can go now. Each phase's method says whether there may be
 * more to do.
 */
final class Treatments {
  /** A wait that should end by itself needs a person after this long. */
  private static final Duration OVERDUE = Duration.ofMinutes(30);

  private static final int MOST_MOVES = 24;

  private Treatments() {}

  static void follow(Draft node) {
    if (node.chart == null && (node.freshReport().isPresent() || node.isDead())) {
      Planner.diagnose(node).ifPresent(diagnosis -> propose(node, diagnosis));
    }
    boolean more = true;
    for (int moves = 0; more && moves < MOST_MOVES && node.chart != null; moves++) {
      more = advance(node, node.chart);
    }
    // Time spent waiting for a job or a person is not held against what comes after.
    if (node.chart != null
        && (node.isInPersonsHands()
            || Absence.excuse(node) != null
            || SharedCauses.covering(node).isPresent()
            || node.around.fleet().isStopped()
            || node.standing().filter(standing -> !standing.idle()).isPresent()
            || (node.waitsFor != null && node.waitsFor.plan() != null))) {
      node.excusedUntil = node.now();
    }
  }

  private static void propose(Draft node, Planner.Diagnosis diagnosis) {
    var chart =
        new Chart(
            node.around.nextId(),
            diagnosis.ladder().drains(),
            Phase.PROPOSED,
            node.now(),
            List.of());
    Planner.plan(node, chart, diagnosis);
    node.chart = chart;
    node.waitsFor = null;
    node.note(
        HistoryEntry.Type.PROPOSED, "for " + chart.reason() + ": " + chart.treatment().plan());
  }

  private static boolean advance(Draft node, Chart chart) {
    if (chart.phase == Phase.QUARANTINED) {
      return Quarantines.advance(node, chart);
    }
    if (node.isDead() && !chart.keepsNodeOut()) {
      // Its drain is the one thing that is decided without a report.
      return yieldsToOther(node, chart)
          || (chart.phase == Phase.PROPOSED ? proposed(node, chart) : silent(node));
    }
    if (chart.phase == Phase.TESTING && node.test != null && node.test.verdict() == null) {
      return Proving.watchTest(node, chart);
    }
    if (node.repair != null) {
      if (!node.isUp()) {
        return silent(node);
      }
      return chart.id.equals(node.repair.treatment())
          ? clear(node)
          : waits(node, "repair", node.repair.action().title() + " is running", false);
    }
    if (Returning.isUnseen(node)) {
      return Returning.advance(node, chart);
    }
    if (node.freshReport().isEmpty()) {
      return !node.isUp() && silent(node);
    }
    if (yieldsToOther(node, chart)) {
      return true;
    }
    if (chart.isTestDue() && (chart.phase == Phase.PROBATION || chart.phase == Phase.RETURNING)) {
      return Proving.beginTests(node, chart);
    }
    return switch (chart.phase) {
      case PROPOSED -> proposed(node, chart);
      case DRAINING, REPAIRING ->
          chart.attempt == null
              ? Climbing.nextStep(node, chart)
              : Proving.judgeReadings(node, chart, chart.attempt);
      case TESTING -> Proving.test(node, chart);
      case PROBATION -> Proving.probation(node, chart);
      case RETURNING -> Returning.advance(node, chart);
      case GIVEN_UP ->
          Verification.stillOpen(node, chart).findAny().isEmpty()
              ? close(node, "the fault has cleared")
              : Quarantines.waitsForPerson(node, chart);
      case QUARANTINED -> false;
    };
  }

  private static boolean silent(Draft node) {
    String away = Absence.excuse(node);
    return away != null
        ? waits(node, "away", away, false)
        : waits(
            node,
            "silent",
            "its agent is silent, and nothing is done to a node that cannot be seen",
            requireNonNull(node.chart).keepsNodeOut()
                && !node.isInPersonsHands()
                && !node.faults.isSilenceShared()
                && node.hasPassed(node.lastHeard, node.practice().away()));
  }

  /** One that keeps the node in service must not stand in the way of one that would take it out. */
  private static boolean yieldsToOther(Draft node, Chart chart) {
    Optional<Planner.Diagnosis> other =
        chart.keepsNodeOut() || chart.orderedBy != null
            ? Optional.empty()
            : Planner.diagnose(node)
                .filter(found ->
                    found.ladder().drains() != chart.drains
                        && (found.ladder().drains()
                            || (chart.phase == Phase.PROPOSED && !chart.isTestDue())));
    other.ifPresent(diagnosis -> {
      close(node, "another fault comes first");
      propose(node, diagnosis);
    });
    return other.isPresent();
  }

  private static boolean proposed(Draft node, Chart chart) {
    Optional<Planner.Diagnosis> diagnosis =
        Planner.diagnose(node)
            .filter(found ->
                found.ladder().drains() == chart.drains && !Planner.isCondemned(node, chart));
    if (diagnosis.isEmpty() && !chart.isTestDue()) {
      List<Finding> open = Verification.stillOpen(node, chart).toList();
      return open.isEmpty()
          ? close(node, "the fault cleared before anything was done")
          : open.stream().anyMatch(Finding::isActiveFault)
              ? close(node, "the fault no longer calls for it")
              : unseen(node, "the node cannot see whether the fault is still there");
    }
    if (diagnosis.isPresent() && Planner.isNews(chart, diagnosis.get())) {
      // Another ladder has its own wait for others to fail alike.
      chart.since = diagnosis.get().ladder().name().equals(chart.ladder) ? chart.since : node.now();
      replan(node, chart, diagnosis.get());
    }
    if (Gathering.holdsBack(node, chart)) {
      return false;
    }
    if (!chart.drains) {
      chart.become(Phase.REPAIRING, node.now());
      return true;
    }
    if (isObjected(node, Move.in(node, chart, Move.Kind.DRAIN, null))) {
      return false;
    }
    chart.become(Phase.DRAINING, node.now());
    node.note(
        HistoryEntry.Type.DRAINING,
        "for "
            + chart.reason()
            + node.standing()
                .filter(standing -> !standing.idle())
                .map(standing -> "; it has " + standing.describeJobs())
                .orElse(""));
    Scores.offend(node, chart.evidence, 1);
    Scores.review(node);
    return true;
  }

  static void replan(Draft node, Chart chart, Planner.Diagnosis diagnosis) {
    Planner.plan(node, chart, diagnosis);
    node.note(
        HistoryEntry.Type.PROPOSED, "now for " + chart.reason() + ": " + chart.treatment().plan());
  }

  /**
   * The work is done. The node goes back, unless it has other faults or was in quarantine before.
   */
  static boolean leave(Draft node, Chart chart) {
    if (!chart.drains) {
      return close(node, "it is done");
    }
    if (chart.verdict != null) {
      boolean passed = chart.orderedBy != null && chart.testState == Treatment.TestState.PASSED;
      return Quarantines.begin(
          node,
          chart,
          passed
              ? Texts.clip(
                  "it has passed the tests of the repair that "
                      + chart.orderedBy
                      + " ordered, and waits to be returned. Before that: "
                      + chart.verdict,
                  1000)
              : chart.verdict);
    }
    Optional<Planner.Diagnosis> other = nextUnderThisDrain(node);
    if (other.isPresent()) {
      return turnTo(node, chart, other.get());
    }
    boolean leftOut = node.hasClaim(ForeignClaim::isLiftable);
    if (leftOut && !chart.mayLiftAll() && !chart.isTestDue()) {
      Planner.requireTests(node, chart);
    }
    if (chart.isTestDue()) {
      return Proving.beginTests(node, chart);
    }
    if (isObjected(node, Move.in(node, chart, Move.Kind.RETURN, null))) {
      return false;
    }
    // What the scheduler sets from here on is no part of what the tests have answered.
    chart.testState = leftOut ? chart.testState : Treatment.TestState.NOT_DUE;
    chart.become(Phase.RETURNING, node.now());
    return true;
  }

  /**
   * An operator's order is no licence to keep a node that is only observed, or that the scheduler
   * lacks.
   */
  static Optional<Planner.Diagnosis> nextUnderThisDrain(Draft node) {
    return Planner.diagnose(node)
        .filter(found ->
            found.ladder().drains()
                && found.faults().stream()
                    .anyMatch(fault ->
                        fault.severity() == Severity.FAILED || !node.faults.predatesLadder(fault))
                && node.standing()
                    .map(SchedulerStatus::known)
                    .orElse(node.around.fleet().scheduler() == StepContext.Link.NONE)
                && node.policy.site().automationFor(node.name, found.ladder().steps())
                    != Automation.OBSERVE);
  }

  /** The drain stays, and another ladder begins. */
  static boolean turnTo(Draft node, Chart chart, Planner.Diagnosis diagnosis) {
    chart.ladder = "";
    chart.become(Phase.DRAINING, node.now());
    replan(node, chart, diagnosis);
    return true;
  }

  /** An operator's order says nothing about how long healing takes. */
  static void noteEnd(Draft node, Chart chart, HistoryEntry.Type type, String summary) {
    HistoryEntry entry = HistoryEntry.note(node.name, node.now(), type, summary);
    node.remember(
        chart.drains && chart.orderedBy == null
            ? entry.after(Duration.between(chart.openedAt, node.now()))
            : entry);
  }

  static boolean close(Draft node, String why) {
    Chart chart = requireNonNull(node.chart);
    abandonAttempt(node, chart);
    node.note(HistoryEntry.Type.TREATMENT, "ended, for " + chart.reason() + ": " + why);
    node.chart = null;
    return false;
  }

  /** Ends a treatment that was given up, with its attempts. False if there is none. */
  static boolean startAfresh(Draft node, String why) {
    if (node.chart == null || node.chart.phase != Phase.GIVEN_UP) {
      return false;
    }
    node.attempts = List.of();
    close(node, why);
    return true;
  }

  /**
   * For when the treatment is ended or replaced before its step could be judged. The tests that
   * were to judge it are still owed, whatever comes next.
   */
  static void abandonAttempt(Draft node, Chart chart) {
    if (!chart.tests.isEmpty()
        && (chart.phase == Phase.REPAIRING || chart.phase == Phase.TESTING)
        && chart.drains) {
      chart.testState = Treatment.TestState.DUE;
    }
    if (chart.attempt != null) {
      Repairs.conclude(
          node, chart.attempt, Outcome.UNVERIFIED, "the treatment ended before it could be judged");
      chart.attempt = null;
    }
    Proving.stopTest(node);
  }

  static void tell(Draft node, Chart chart, String what) {
    chart.tried.add(node.now().truncatedTo(ChronoUnit.SECONDS) + " " + Texts.clip(what, 500));
  }

  static boolean isObjected(Draft node, Move move) {
    node.waitsFor = Guard.firstObjection(move).orElse(null);
    return node.waitsFor != null;
  }

  static boolean waits(Draft node, String guard, String reason, boolean needsPerson) {
    node.waitsFor = new Wait(guard, reason, null, needsPerson);
    return false;
  }

  static boolean unseen(Draft node, String reason) {
    return waits(node, "unseen", reason, !node.isInPersonsHands() && isOverdue(node));
  }

  private static boolean clear(Draft node) {
    node.waitsFor = null;
    return false;
  }

  static boolean isOverdue(Draft node) {
    return node.chart != null
        && node.hasPassed(Collections.max(List.of(node.chart.since, node.excusedUntil)), OVERDUE);
  }
}
