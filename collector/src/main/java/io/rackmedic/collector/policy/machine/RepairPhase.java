package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.Optional;

/** While draining, and between steps: orders the next step for as long as there is a reason to. */
final class RepairPhase {
  private RepairPhase() {}

  static Next next(Transaction tx) {
    if (tx.treatment().isOrdered()) {
      return nextStep(tx);
    }
    if (Planner.isBeyondRepair(tx)) {
      return noStepLeft(tx);
    }
    Optional<Diagnosis> news = Diagnosis.of(tx).filter(found -> takesOver(found, tx.treatment()));
    if (news.isPresent()) {
      Planner.replan(tx, news.get());
      return new Next.Again();
    }
    boolean disabled = Ports.isDisabledOnPurpose(tx.node(), tx.treatment().evidence());
    Optional<Next> instead = ifFaultGoneOrUnseen(tx).or(() -> Gathering.waitForOthers(tx));
    return instead.orElseGet(() -> disabled ? noStepLeft(tx) : nextStep(tx));
  }

  /**
   * Once steps have begun, a ladder yields only to a fault that needs a person, which a reboot
   * would hide. One with no step yields to any that could repair the node.
   */
  private static boolean takesOver(Diagnosis found, TreatmentState treatment) {
    Ladder ladder = found.ladder();
    Plan plan = treatment.plan();
    boolean outranks =
        !ladder.name().equals(plan.ladder())
            && (plan.steps().stream().allMatch(Action.PowerCycle.class::isInstance)
                ? !ladder.steps().isEmpty()
                : ladder.isFinal());
    return ladder.drains()
        && Planner.isNews(plan, found)
        && (treatment.phase() instanceof Phase.Draining || outranks);
  }

  /** No step is taken for a fault that has gone, or that the node cannot see now. */
  private static Optional<Next> ifFaultGoneOrUnseen(Transaction tx) {
    NodeState node = tx.node();
    List<Finding> open = node.faultsUnderTreatment();
    if (tx.treatment().plan().unproven()) {
      return Optional.empty();
    }
    if (tx.treatment().tests().areDue()) {
      return switch (Verification.of(tx)) {
        case Verification.Recovered _ -> Optional.of(new Next.Go(Transition.TESTS_DUE));
        case Verification.Unseen(String why) when node.coveringIncident().isEmpty() ->
            Optional.of(Next.waitFor(Pending.UNSEEN, why));
        default -> Optional.empty();
      };
    }
    if (open.stream().anyMatch(Finding::isActiveFault)) {
      return Optional.empty();
    }
    return Optional.of(
        open.isEmpty()
            ? cleared(tx)
            : Next.waitFor(Pending.UNSEEN, Verification.cannotSee(open.getFirst())));
  }

  /** A node that nothing was done to needs no test, and need not wait for its jobs to end. */
  private static Next cleared(Transaction tx) {
    if (tx.node().isIn(Phase.Repairing.class) && tx.treatment().drains()) {
      return new Next.Go(Transition.TESTS_DUE);
    }
    Next next = Outcomes.finish(tx);
    if (next.equals(new Next.Go(Transition.RETURN))) {
      tx.note(HistoryEntry.Type.TREATMENT, "the fault cleared before anything was done");
      Scoring.refundAlerts(tx, tx.treatment().evidence());
    }
    return next;
  }

  static Next nextStep(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    if (!treatment.plan().hasStepLeft()) {
      return noStepLeft(tx);
    }
    Blocker blocker = Guards.check(tx, Move.STEP).orElse(null);
    if (blocker == null) {
      RepairRecords.order(tx, treatment.plan(), treatment.id(), treatment.mandate().orderedBy());
      // A capture changes nothing and runs beside jobs, so a draining node stays in that phase.
      return treatment.plan().nextStep() instanceof Action.SaveCapture
          ? new Next.Again()
          : new Next.Go(Transition.STEP_ORDERED);
    }
    if (blocker.reason() != Guard.NOT_ALLOWED) {
      return new Next.Stay(blocker);
    }
    skipStep(tx, blocker.text());
    return new Next.Again();
  }

  static void skipStep(Transaction tx, String why) {
    Plan plan = tx.treatment().plan();
    String text = plan.nextStep().title() + " was skipped: " + why;
    tx.set(plan.at(plan.next() + 1));
    tx.log(text);
    tx.note(HistoryEntry.Type.TREATMENT, text);
    Upgrades.stepFailed(tx, text);
  }

  private static Next noStepLeft(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    Plan plan = treatment.plan();
    if (!plan.unproven() && treatment.isOrdered()) {
      return Outcomes.finish(tx);
    }
    // With every step refused, a port that has stopped flapping can still prove itself.
    if (!plan.unproven()
        && !plan.steps().isEmpty()
        && !treatment.tests().kinds().isEmpty()
        && Verification.of(tx) instanceof Verification.Recovered) {
      return new Next.Go(Transition.TESTS_DUE);
    }
    return Next.ifAllowed(
        tx,
        Move.QUARANTINE,
        () -> Outcomes.quarantine(tx, verdict(tx, treatment) + Ports.cables(tx)));
  }

  private static String verdict(Transaction tx, TreatmentState treatment) {
    Plan plan = treatment.plan();
    if (treatment.isOrdered()) {
      String author = treatment.mandate().orderedBy();
      String what = tx.node().isOutForRollout() ? "its upgrade" : "the order by " + author;
      return "it did not pass " + what + ": " + treatment.log().last();
    }
    if (Ports.isDisabledOnPurpose(tx.node(), plan.evidence())) {
      return treatment.reason()
          + ": the port is disabled, perhaps on purpose, and a repair would undo that";
    }
    Optional<Repairs.Cure> relapse = Planner.relapse(tx, plan.ladder(), plan.evidence());
    if (relapse.isPresent() && plan.steps().isEmpty()) {
      return "%s is back within a day of %s, the last step of its ladder"
          .formatted(treatment.reason(), relapse.get().step().word());
    }
    return treatment.reason()
        + (plan.unproven()
            ? ": no repair is left to try, and " + treatment.log().last()
            : plan.steps().isEmpty()
                ? " cannot be repaired automatically"
                    + (QuarantinePhase.endsByItself(tx)
                        ? ", but the node returns by itself once that has cleared"
                        : "")
                : " is still there, and no repair is left to try");
  }
}
