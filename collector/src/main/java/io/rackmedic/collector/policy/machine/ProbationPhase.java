package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.fault.DeadNodes;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.TestKind;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The tests have passed, and the readings must stay good for a while. They are judged under a hold
 * too: a relapse fails the step at once, and the guards then keep the next step waiting. A test
 * that an operator runs meanwhile does not end the probation: if it fails, its finding is treated
 * next, under the same drain.
 */
final class ProbationPhase {
  private ProbationPhase() {}

  /** A node that was not drained, or that an operator waits for, is done at once. */
  static boolean takesTime(TreatmentState treatment) {
    return treatment.drains() && !treatment.isOrdered();
  }

  static Next next(Transaction tx) {
    NodeState node = tx.node();
    TreatmentState treatment = tx.treatment();
    if (treatment.drains() && node.scheduler().hasLostNode()) {
      TreatmentEvents.schedulerTookNodeOut(tx);
      return Outcomes.LOST_BY_SCHEDULER;
    }
    Duration length = tx.healing().probation();
    return switch (newFlap(node, treatment).orElseGet(() -> Verification.of(tx))) {
      case Verification.Faulty _ when node.coveringIncident().isPresent() ->
          Next.waitFor(Pending.UNSEEN, "an incident hides whether the repair worked");
      case Verification.Faulty(String why) -> Outcomes.failed(tx, "on probation, " + why);
      case Verification.Unseen(String why) -> Next.waitFor(Pending.UNSEEN, why);
      case Verification.Recovered _
          when takesTime(treatment) && !tx.hasPassed(treatment.since(), length) -> {
        Instant end = tx.endOf(treatment.since(), length).truncatedTo(ChronoUnit.SECONDS);
        yield Next.waitFor(Pending.PROBATION, "the node must stay healthy until " + end);
      }
      case Verification.Recovered _ -> passed(tx, treatment);
    };
  }

  private static Optional<Verification> newFlap(NodeState node, TreatmentState treatment) {
    return treatment.evidence().stream()
        .map(Finding::device)
        .filter(port -> node.lastFlap(port).filter(treatment.since()::isBefore).isPresent())
        .findFirst()
        .map(port -> new Verification.Faulty(port + " flapped again"));
  }

  private static Next passed(Transaction tx, TreatmentState treatment) {
    Repair attempt = treatment.phase().attempt();
    List<TestKind> tests = treatment.tests().kinds();
    if (attempt != null) {
      String how = "confirmed by fresh readings" + (tests.isEmpty() ? "" : " and a test");
      RepairRecords.conclude(tx, attempt, Outcome.REPAIRED, how);
      tx.setTreatment(treatment.withAttempt(null));
      if (takesTime(treatment)) {
        Planner.rememberCure(tx, attempt.action().type());
      }
    }
    Stream<Finding> death = tx.node().own().findings().stream().filter(DeadNodes::isDeath);
    if (treatment.drains()
        && tests.containsAll(Planner.testsFor(tx.node(), tx.healing().testsFor(death)))) {
      DeadNodes.clear(tx);
    }
    if (tests.contains(TestKind.LINK)) {
      Scoring.forgetFlaps(
          tx, treatment.evidence().stream().map(Finding::device).toList()::contains);
    }
    return Outcomes.finish(tx);
  }
}
