package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges a step that has run: by readings, then by tests, then by a quiet probation. */
final class Proving {
  private static final Duration BETWEEN_TESTS = Duration.ofMinutes(1);

  /** Fabric Manager and the links need this long after a boot. */
  private static final int SETTLES_AFTER_BOOT = 2;

  private static final String UNHEARD =
      "the scheduler does not hear from the node; see to its slurmd";

  private Proving() {}

  static boolean judgeReadings(Draft node, Chart chart, Repair attempt) {
    Instant ranAt = requireNonNull(attempt.resultAt());
    boolean reboot = attempt.action() instanceof Action.Reboot;
    if (reboot && attempt.bootId().equals(node.bootId)) {
      boolean refused =
          attempt.steps().stream()
              .anyMatch(step ->
                  step.command().startsWith("systemctl")
                      && step.exitCode() != null
                      && !step.succeeded());
      return (refused || node.hasPassed(ranAt, node.practice().away()))
          ? fail(node, chart, "the node did not reboot" + Repairs.complaint(attempt))
          : Treatments.waits(node, "away", "it is rebooting", false);
    }
    boolean settled =
        reboot
            ? requireNonNull(node.session).uptimeMillis()
                >= node.practice().settle().multipliedBy(SETTLES_AFTER_BOOT).toMillis()
            : node.hasPassed(ranAt, node.practice().settle());
    return switch (Verification.of(node, chart)) {
      case Verification.Recovered _ ->
          (chart.evidence.isEmpty() && chart.tests.isEmpty())
              ? judgeByFaults(node, chart, attempt)
              : beginTests(node, chart);
      case Verification.Unseen(String why) -> Treatments.unseen(node, why);
      case Verification.Faulty(String why) ->
          settled
              ? fail(node, chart, why + Repairs.complaint(attempt))
              : Treatments.waits(
                  node,
                  "settling",
                  why + "; it has " + Durations.format(node.practice().settle()) + " to come right",
                  false);
    };
  }

  /** An operator's order with no fault behind it and no test after it proves nothing. */
  private static boolean judgeByFaults(Draft node, Chart chart, Repair attempt) {
    Repairs.conclude(
        node,
        attempt,
        Outcome.UNVERIFIED,
        "it ran" + Repairs.complaint(attempt) + ", with no fault to judge it by");
    chart.attempt = null;
    return Treatments.leave(node, chart);
  }

  /** Tests that ran before it did say nothing about why. */
  static void schedulerTookItOut(Draft node) {
    if (node.chart != null
        && node.chart.phase == Phase.PROBATION
        && node.chart.testState == Treatment.TestState.PASSED) {
      node.chart.testState = Treatment.TestState.NOT_DUE;
    }
  }

  static boolean beginTests(Draft node, Chart chart) {
    if (chart.drains && node.hasClaim(ForeignClaim::isLiftable)) {
      // A sound cable is no answer to "Kill task failed".
      chart.tests =
          Planner.testsFor(
              node,
              Stream.concat(Stream.of(TestKind.GPU), chart.tests.stream()).distinct().toList());
    }
    chart.testsPassed = 0;
    node.test = null;
    chart.become(Phase.TESTING, node.now());
    return true;
  }

  /** A test is stopped by whatever would have kept it from starting. */
  static boolean watchTest(Draft node, Chart chart) {
    if (Pauses.isPaused(node, chart)) {
      stopTest(node);
    }
    return Treatments.waits(
        node,
        "test",
        "the " + chart.tests.get(chart.testsPassed).word() + " test is running",
        false);
  }

  static void stopTest(Draft node) {
    if (node.test != null && node.test.verdict() == null) {
      node.effects.add(new Effect.StopTest());
    }
    node.test = null;
  }

  static boolean test(Draft node, Chart chart) {
    if (chart.testsPassed >= chart.tests.size()) {
      chart.become(Phase.PROBATION, node.now());
      // A ladder with no test has proved nothing for which the scheduler's own drain may be lifted.
      if (!chart.tests.isEmpty() || chart.isTestDue()) {
        chart.testState = Treatment.TestState.PASSED;
      }
      if (needsProbation(chart)) {
        node.note(
            HistoryEntry.Type.PROBATION,
            (chart.tests.isEmpty() ? "" : "its test has passed; ")
                + "it must now stay well for "
                + Durations.format(node.practice().probation()));
      }
      return true;
    }
    TestKind kind = chart.tests.get(chart.testsPassed);
    Passing.Trial last = node.test;
    if (last != null && last.verdict() == TestVerdict.PASSED) {
      Treatments.tell(node, chart, "the " + kind.word() + " test passed: " + last.summary());
      node.test = null;
      chart.testsPassed++;
      chart.unproven = false;
      return true;
    }
    if (last != null && last.verdict() == TestVerdict.FAILED) {
      return fail(node, chart, "the " + kind.word() + " test failed: " + last.summary());
    }
    if (last != null && Verification.of(node, chart) instanceof Verification.Faulty(String why)) {
      return fail(node, chart, "the " + kind.word() + " test could not tell, and " + why);
    }
    Optional<Planner.Diagnosis> obstacle =
        last == null
            ? Optional.empty()
            : Treatments.nextUnderThisDrain(node)
                .filter(found ->
                    !found.ladder().name().equals(chart.ladder)
                        && chart.evidence.stream()
                            .noneMatch(fault -> Planner.belongsTo(node, fault, found.ladder()))
                        && found.faults().stream().anyMatch(fault -> !DeadNodes.isVerdict(fault)));
    if (obstacle.isPresent()) {
      // Another fault may be why the test cannot tell. What is still open after that is treated
      // anew.
      Treatments.abandonAttempt(node, chart);
      return Treatments.turnTo(node, chart, obstacle.get());
    }
    if (last != null
        && !node.hasPassed(
            last.at(),
            Treatments.isOverdue(node) ? BETWEEN_TESTS.multipliedBy(15) : BETWEEN_TESTS)) {
      return Treatments.waits(
          node,
          "untested",
          "the " + kind.word() + " test could not tell, and will be tried again: " + last.summary(),
          node.anyHold().isEmpty() && Treatments.isOverdue(node));
    }
    Optional<Finding> comingUp =
        node.findings.stream().filter(finding -> isInGrace(node, finding)).findFirst();
    if (isLostByScheduler(node)) {
      return Treatments.unseen(node, UNHEARD);
    }
    if (comingUp.isPresent()) {
      return Treatments.unseen(
          node, "the test waits, since " + comingUp.get().title() + " may still come right");
    }
    // Whatever the guards say, a test that watchTest would stop at once must not start.
    if (Treatments.isObjected(node, Move.in(node, chart, Move.Kind.TEST, null))
        || Pauses.isPaused(node, chart)) {
      return false;
    }
    node.test = new Passing.Trial(node.now(), null, "");
    node.effects.add(new Effect.StartTest(request(node, chart, kind), chart.orderedBy));
    return true;
  }

  /** Lifting the scheduler's own state would only have it set again. */
  private static boolean isLostByScheduler(Draft node) {
    return node.hasClaim(ForeignClaim::isLiftable)
        && node.standing().filter(SchedulerStatus::isUnresponsive).isPresent();
  }

  /** A fault that was open before its grace began is unconfirmed, though its check can see. */
  private static boolean isInGrace(Draft node, Finding finding) {
    return finding.status() == FaultStatus.IN_GRACE
        || (finding.status() == FaultStatus.UNCONFIRMED
            && !BlindSpot.hides(node.blindSpots, finding));
  }

  /** The soak is for the cables under suspicion. With none, every port gets a short test. */
  private static TestRequest request(Draft node, Chart chart, TestKind kind) {
    List<String> ports =
        kind == TestKind.LINK
            ? Planner.ports(node, chart.evidence).stream().map(Port::name).toList()
            : List.of();
    return new TestRequest(
        kind == TestKind.LINK ? TestRequest.Kind.LINK : TestRequest.Kind.GPU,
        node.name,
        null,
        ports,
        ports.isEmpty() ? null : node.practice().soak().toSeconds() + "s",
        null,
        null,
        null);
  }

  private static boolean needsProbation(Chart chart) {
    return chart.drains && chart.orderedBy == null;
  }

  static boolean probation(Draft node, Chart chart) {
    if (chart.drains && isLostByScheduler(node)) {
      schedulerTookItOut(node);
      return Treatments.unseen(node, UNHEARD);
    }
    Optional<String> flap =
        chart.evidence.stream()
            .map(Finding::device)
            .filter(port -> Scores.lastFlap(node, port).filter(chart.since::isBefore).isPresent())
            .findFirst();
    Verification seen =
        flap.<Verification>map(port -> new Verification.Faulty(port + " flapped again"))
            .orElseGet(() -> Verification.of(node, chart));
    if (seen instanceof Verification.Faulty(String why) && SharedCauses.covering(node).isEmpty()) {
      return fail(node, chart, "on probation, " + why);
    }
    if (!(seen instanceof Verification.Recovered)) {
      return Treatments.unseen(
          node,
          seen instanceof Verification.Unseen(String why)
              ? why
              : "an incident hides whether it is well");
    }
    if (needsProbation(chart) && !node.hasPassed(chart.since, node.practice().probation())) {
      return Treatments.waits(
          node,
          "probation",
          "it must stay well until "
              + Collections.max(List.of(chart.since, node.around.watchedSince()))
                  .plus(node.practice().probation())
                  .truncatedTo(ChronoUnit.SECONDS),
          false);
    }
    succeed(node, chart);
    return Treatments.leave(node, chart);
  }

  private static void succeed(Draft node, Chart chart) {
    Repair attempt = chart.attempt;
    if (attempt != null) {
      Repairs.conclude(
          node,
          attempt,
          Outcome.REPAIRED,
          chart.tests.isEmpty()
              ? "confirmed by fresh readings"
              : "confirmed by fresh readings and a test");
      chart.attempt = null;
      if (needsProbation(chart)) {
        var cured =
            new HealingRecord.Cured(
                chart.ladder,
                chart.evidence.stream()
                    .map(fault -> node.identityOf(fault.device()))
                    .collect(Collectors.toUnmodifiableSet()),
                attempt.action().type(),
                node.now());
        node.cures =
            Stream.concat(
                    node.cures.stream()
                        .filter(old -> old.at().plus(Planner.RELAPSE_WINDOW).isAfter(node.now())),
                    Stream.of(cured))
                .toList();
      }
    }
    if (chart.drains && chart.tests.containsAll(testsOfDeadNode(node))) {
      DeadNodes.clear(node);
    }
    if (chart.tests.contains(TestKind.LINK)) {
      Scores.forgetFlaps(
          node, port -> chart.evidence.stream().anyMatch(fault -> fault.device().equals(port)));
    }
  }

  private static List<TestKind> testsOfDeadNode(Draft node) {
    return Planner.testsFor(
        node,
        node.judged.findings().stream()
            .filter(DeadNodes::isVerdict)
            .flatMap(dead -> node.practice().ladderFor(dead).stream())
            .flatMap(ladder -> ladder.tests().stream())
            .toList());
  }

  private static boolean fail(Draft node, Chart chart, String why) {
    if (chart.attempt != null) {
      Repairs.conclude(node, chart.attempt, Outcome.FAILED, why);
      chart.attempt = null;
    } else {
      node.note(HistoryEntry.Type.TREATMENT, why);
    }
    Treatments.tell(node, chart, why);
    node.test = null;
    chart.testState = chart.isTestDue() ? chart.testState : Treatment.TestState.NOT_DUE;
    // A fault that the readings show may yet clear, and then the next step is not needed.
    chart.unproven =
        chart.orderedBy != null
            || Verification.stillOpen(node, chart).allMatch(Verification::isBeyondReadings);
    chart.become(Phase.REPAIRING, node.now());
    return true;
  }
}
