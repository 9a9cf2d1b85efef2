package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.HistoryEntry;

/** A treatment with no step left waits for a person, unless its fault clears and that is enough. */
final class QuarantinePhase {
  private QuarantinePhase() {}

  static Next next(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    boolean cleared = tx.node().faultsUnderTreatment().isEmpty();
    if (cleared && treatment.phase() instanceof Phase.GivenUp) {
      return Outcomes.close(tx, "the fault has cleared");
    }
    if (!cleared || !isMended(tx)) {
      return Next.waitFor(Pending.QUARANTINE, treatment.verdictOr(""));
    }
    String text = treatment.reason() + " has cleared";
    tx.setTreatment(treatment.withVerdict(null));
    tx.log(text);
    tx.note(HistoryEntry.Type.TREATMENT, text);
    Scoring.refundAlerts(tx, treatment.evidence());
    return new Next.Go(Transition.MENDED);
  }

  /** Any other quarantine ends with {@code rackmedic return}, which runs every test. */
  static boolean endsByItself(Transaction tx) {
    return Planner.ladder(tx).filter(Ladder::untilCleared).isPresent();
  }

  private static boolean isMended(Transaction tx) {
    return endsByItself(tx)
        && tx.treatment().acknowledgedBy() == null
        && tx.freshReport().isPresent()
        && !Guards.isPaused(tx)
        && Verification.of(tx) instanceof Verification.Recovered;
  }
}
