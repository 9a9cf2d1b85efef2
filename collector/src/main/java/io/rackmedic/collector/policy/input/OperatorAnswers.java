package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.policy.machine.JobOrders;
import io.rackmedic.collector.policy.machine.Next;
import io.rackmedic.collector.policy.machine.Outcomes;
import io.rackmedic.collector.policy.machine.PowerCycles;
import io.rackmedic.collector.policy.machine.Remedies;
import io.rackmedic.collector.policy.machine.TreatmentMachine;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.node.Waits;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.HistoryEntry;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator's answers to the policy: approve, reject and acknowledge. */
final class OperatorAnswers {
  private static final Duration APPROVAL_LASTS = Duration.ofHours(1);

  private OperatorAnswers() {}

  static void approve(Transaction tx, String author, @Nullable String plan) {
    NodeState node = tx.node();
    TreatmentState treatment = node.treatment();
    if (treatment != null) {
      if (!treatment.isOrdered()
          && tx.site().onlyObserves(node.name(), treatment.plan().repairs())) {
        throw Refusals.of(
            node,
            "Automation is set to observe for %s, so an approval would do nothing. Order the repair"
                + " with 'rackmedic repair', or change 'automation'.");
      }
      boolean early =
          node.isIn(Phase.Proposed.class) && treatment.drains() && !treatment.isApproved();
      if ((early || node.waits().isForApproval())
          && (plan == null || plan.equals(treatment.plan().id()))) {
        tx.set(treatment.mandate().approving(treatment.plan().id()));
        JobOrders.restartDeadline(tx);
        tx.note(HistoryEntry.Type.APPROVED, treatment.view().plan() + ", by " + author);
        return;
      }
    }
    for (Waits.BlockedRemedy remedy : node.waits().remedies()) {
      String shown = remedy.blocker().plan();
      if (shown != null && (plan == null || plan.equals(shown))) {
        tx.set(
            node.repairs()
                .withApproval(new Repairs.Approval(shown, tx.now().plus(APPROVAL_LASTS))));
        tx.note(HistoryEntry.Type.APPROVED, remedy.action().title() + ", by " + author);
        return;
      }
    }
    String what = plan == null ? "Nothing on %s waits" : "That plan no longer waits";
    throw Refusals.of(node, what + " for approval.");
  }

  static void reject(Transaction tx, String author, @Nullable String plan) {
    NodeState node = tx.node();
    TreatmentState treatment = node.treatment();
    if (treatment == null || (plan != null && !plan.equals(treatment.plan().id()))) {
      rejectRemedy(tx, author, plan);
      return;
    }
    if (plan != null && treatment.isApproved()) {
      throw Refusals.conflict(
          node,
          "That plan has been approved. To stop it anyway, run 'rackmedic reject %s' with no plan's"
              + " id.");
    }
    Refusals.requireNoRepair(node);
    if (Stream.of(
            Phase.Proposed.class, Phase.Draining.class, Phase.Repairing.class, Phase.GivenUp.class)
        .noneMatch(node::isIn)) {
      String why = "It is too late to reject: %s is in the phase '%s'. Use 'rackmedic return'.";
      throw Refusals.of(node, why, treatment.phase().shown().word());
    }
    boolean untouched =
        node.isIn(Phase.Draining.class)
            && treatment.verdict() == null
            && !treatment.tests().areDue();
    decline(tx, treatment.plan(), treatment.view().plan() + ", by " + author);
    if (!treatment.keepsNodeOut()) {
      tx.setTreatment(null);
    } else if (untouched) {
      tx.set(treatment.mandate().withHeldAfterOrder(false));
      TreatmentMachine.apply(tx, new Next.Go(Transition.RETURN));
    } else {
      String why = treatment.reason() + ": " + author + " declined the rest of the ladder";
      TreatmentMachine.apply(tx, Outcomes.quarantine(tx, treatment.verdictOr(why)));
    }
  }

  private static void rejectRemedy(Transaction tx, String author, @Nullable String named) {
    for (Plan plan : Remedies.calledFor(tx.node())) {
      if ((named == null || named.equals(plan.id()))
          && tx.node().waits().remedies().stream()
              .anyMatch(shown ->
                  shown.blocker().plan() != null && shown.action().equals(plan.nextStep()))) {
        decline(tx, plan, plan.nextStep().title() + ", by " + author);
        return;
      }
    }
    throw named == null
        ? Refusals.of(tx.node(), "Nothing is proposed for %s.")
        : Refusals.conflict(tx.node(), "That plan no longer waits for an answer on %s.");
  }

  private static void decline(Transaction tx, Plan plan, String summary) {
    tx.set(tx.node().faults().declining(plan.evidence()));
    tx.note(HistoryEntry.Type.REJECTED, summary);
  }

  /** The node stays out until {@code return}, with no page and without using up the limit. */
  static void acknowledge(Transaction tx, String author, String reason) {
    NodeState node = tx.node();
    TreatmentState treatment = node.treatment();
    Refusals.requireShortText(reason, "Say what the node waits for");
    if (treatment == null
        || !treatment.drains()
        || node.isIn(Phase.Returning.class)
        || !node.isOutOfService()) {
      throw Refusals.of(
          node, "Rackmedic is not keeping %s out of service, so there is nothing to acknowledge.");
    }
    PowerCycles.leaveToPerson(tx, author);
    Refusals.requireNoRepair(tx.node());
    String verdict = treatment.verdictOr(treatment.reason() + ": it waits for a part");
    if (!node.isIn(Phase.Quarantined.class)) {
      Outcomes.abandonAttempt(tx);
      Outcomes.noteVerdict(tx, verdict);
      TreatmentMachine.apply(tx, new Next.Go(Transition.ACKNOWLEDGED));
    }
    tx.setTreatment(tx.treatment().withVerdict(new TreatmentState.Verdict(verdict, author, false)));
    tx.log(author + " says that it waits for a part: " + reason);
    tx.note(HistoryEntry.Type.ACKNOWLEDGED, "by " + author + ": " + reason);
  }
}
