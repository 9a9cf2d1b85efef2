package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.finding.Finding;
import java.util.List;
import java.util.Optional;

/** Keeps the plan in step with the faults, until they clear or the guards allow the drain. */
final class ProposedPhase {
  private ProposedPhase() {}

  static Next next(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    Optional<Diagnosis> diagnosis =
        Planner.isBeyondRepair(tx) ? Optional.empty() : Diagnosis.of(tx);
    Diagnosis found =
        diagnosis.filter(it -> it.ladder().drains() == treatment.drains()).orElse(null);
    if (found == null && !treatment.tests().areDue()) {
      List<Finding> open = tx.node().faultsUnderTreatment();
      if (open.isEmpty()) {
        return Outcomes.close(tx, "the fault cleared before anything was done");
      }
      return open.stream().anyMatch(Finding::isActiveFault)
          ? Outcomes.close(tx, "the fault no longer calls for it")
          : Next.waitFor(Pending.UNSEEN, "the node cannot see whether the fault is still there");
    }
    if (found != null && Planner.isNews(treatment.plan(), found)) {
      // Another ladder has its own wait for others to fail alike.
      boolean sameLadder = found.ladder().name().equals(treatment.plan().ladder());
      tx.setTreatment(sameLadder ? treatment : treatment.withSince(tx.now()));
      Planner.replan(tx, found);
    }
    var go = new Next.Go(treatment.drains() ? Transition.DRAIN : Transition.SKIP_DRAIN);
    return Gathering.waitForOthers(tx)
        .orElseGet(() -> treatment.drains() ? Next.ifAllowed(tx, Move.DRAIN, () -> go) : go);
  }

  static void drainBegan(Transaction tx) {
    String jobs = tx.node().scheduler().jobs().map("; it has "::concat).orElse("");
    tx.note(HistoryEntry.Type.DRAINING, "for " + tx.treatment().reason() + jobs);
    Scoring.countOffence(tx, tx.treatment().evidence(), 1);
    Scoring.review(tx);
  }
}
