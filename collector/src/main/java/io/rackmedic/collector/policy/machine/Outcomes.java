package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Texts;
import java.util.Optional;
import java.util.function.Predicate;

/** What several phases can lead to. Each method makes its notes, and returns what is next. */
public final class Outcomes {
  static final Next LOST_BY_SCHEDULER =
      Next.waitFor(Pending.UNSEEN, "the scheduler cannot reach the node; check slurmd");

  private Outcomes() {}

  /** The last step has not helped, so the next one follows. */
  static Next failed(Transaction tx, String why) {
    Repair attempt = tx.treatment().phase().attempt();
    if (attempt != null) {
      RepairRecords.conclude(tx, attempt, Outcome.FAILED, why);
    } else {
      tx.note(HistoryEntry.Type.TREATMENT, why);
    }
    tx.log(why);
    TreatmentState treatment = tx.treatment();
    // A fault that the readings show may yet clear, and then the next step is not needed.
    boolean unproven =
        treatment.isOrdered()
            || tx.node().faultsUnderTreatment().stream().allMatch(Verification::isBeyondReadings);
    tx.set(treatment.tests().withoutResult());
    tx.set(treatment.plan().withUnproven(unproven));
    Upgrades.stepFailed(tx, why);
    return new Next.Go(Transition.FAILED);
  }

  /** The node goes back, unless it has other faults or was in quarantine before. */
  static Next finish(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    Tests tests = treatment.tests();
    if (!treatment.drains()) {
      return close(tx, "it is done");
    }
    if (treatment.verdict() != null) {
      String before = treatment.verdict().reason();
      String passed =
          "it passed its tests after %s's repair, and can be returned. Before that: %s"
              .formatted(treatment.mandate().orderedBy(), before);
      boolean proved = treatment.isOrdered() && tests.state() == Treatment.TestState.PASSED;
      return quarantine(tx, proved ? Texts.clip(passed, 1000) : before);
    }
    Optional<Diagnosis> other = nextFault(tx);
    if (other.isPresent()) {
      return turnTo(tx, other.get());
    }
    boolean mustLift = tx.node().scheduler().hasClaim(ForeignClaim::isLiftable);
    if (mustLift && tests.state() == Treatment.TestState.NOT_DUE) {
      Planner.requireTests(tx);
    }
    if (tx.treatment().tests().areDue()) {
      return new Next.Go(Transition.TESTS_DUE);
    }
    return Next.ifAllowed(
        tx,
        Move.RETURN,
        () -> {
          // What the scheduler sets from here on is no part of what the tests have answered.
          tx.set(mustLift ? tests : tests.withoutResult());
          Upgrades.returning(tx);
          return new Next.Go(Transition.RETURN);
        });
  }

  /**
   * A fault that may be treated under the present drain. An operator's order is no licence to keep
   * a node that is only observed, or that the scheduler lacks.
   */
  static Optional<Diagnosis> nextFault(Transaction tx) {
    NodeState node = tx.node();
    boolean unscheduled = tx.fleet().scheduler() == StepContext.Link.NONE;
    boolean drainable = node.scheduler().status().map(SchedulerStatus::known).orElse(unscheduled);
    Predicate<Finding> counts =
        fault -> fault.severity() == Severity.FAILED || !node.faults().predatesLadder(fault);
    return Diagnosis.of(tx)
        .filter(it -> drainable && it.ladder().drains() && it.faults().stream().anyMatch(counts))
        .filter(it -> !tx.site().onlyObserves(node.name(), it.ladder().steps()));
  }

  static Next turnTo(Transaction tx, Diagnosis diagnosis) {
    tx.set(Plan.NONE);
    Planner.replan(tx, diagnosis);
    return new Next.Go(Transition.NEXT_FAULT);
  }

  public static Next quarantine(Transaction tx, String why) {
    noteVerdict(tx, why);
    return new Next.Go(tx.treatment().drains() ? Transition.QUARANTINE : Transition.GIVE_UP);
  }

  /** An operator's order ends with it. */
  public static void noteVerdict(Transaction tx, String why) {
    TreatmentState treatment = tx.treatment();
    var type = treatment.drains() ? HistoryEntry.Type.QUARANTINED : HistoryEntry.Type.TREATMENT;
    tx.remember(timed(tx, type, why));
    tx.setTreatment(treatment.withVerdict(why, treatment.acknowledgedBy()));
    tx.set(treatment.mandate().withoutOrder());
  }

  /** Ends a treatment that has no drain to lift. */
  public static Next close(Transaction tx, String why) {
    abandonAttempt(tx);
    String summary = "ended, for " + tx.treatment().reason() + ": " + why;
    return new Next.End(tx.entry(tx.now(), HistoryEntry.Type.TREATMENT, summary));
  }

  /**
   * For a treatment that is ended or replaced before its step could be judged. The tests that were
   * to judge it are still due, whatever comes next.
   */
  public static void abandonAttempt(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    Treatment.Phase phase = treatment.phase().shown();
    if (treatment.drains()
        && !treatment.tests().kinds().isEmpty()
        && (phase == Treatment.Phase.REPAIRING || phase == Treatment.Phase.TESTING)) {
      tx.set(treatment.tests().with(Treatment.TestState.DUE));
    }
    Repair attempt = treatment.phase().attempt();
    if (attempt != null) {
      RepairRecords.conclude(
          tx, attempt, Outcome.UNVERIFIED, "the treatment ended before it could be judged");
    }
    TestingPhase.stop(tx);
  }

  /**
   * The entry carries the time that healing has kept the node out of service. An operator's order
   * says nothing about that.
   */
  static HistoryEntry timed(Transaction tx, HistoryEntry.Type type, String summary) {
    TreatmentState treatment = tx.treatment();
    HistoryEntry entry = tx.entry(tx.now(), type, summary);
    return treatment.isOrdered()
        ? entry
        : treatment.timeOutOfService(tx.now()).map(entry::after).orElse(entry);
  }
}
