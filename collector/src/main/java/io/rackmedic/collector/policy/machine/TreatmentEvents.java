package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestVerdict;
import org.jspecify.annotations.Nullable;

/** What events outside a treatment mean for it, if the node has one. None changes its phase. */
public final class TreatmentEvents {
  private TreatmentEvents() {}

  /**
   * A boot empties the kernel log and starts a grace, and so is no evidence that a fault is over.
   * After one that we did not order, the node must pass its tests.
   */
  public static void booted(Transaction tx) {
    NodeState node = tx.node();
    TreatmentState treatment = node.treatment();
    if (treatment == null
        || !treatment.drains()
        || treatment.tests().state() == Treatment.TestState.WAIVED
        || (node.isIn(Phase.Quarantined.class) && !QuarantinePhase.endsByItself(tx))) {
      return;
    }
    boolean ours = isReboot(node, node.repairs().running()) || isReboot(node, node.attempt());
    // Under a hold, a person's drain or an incident, the boot is a person's own repair.
    boolean losesEvidence =
        !node.isInPersonsHands()
            && node.coveringIncident().isEmpty()
            && treatment.evidence().stream()
                .anyMatch(fault -> fault.severity() == Severity.FAILED && fault.isRemembered());
    if (!ours && (treatment.keepsNodeOut() || losesEvidence)) {
      TestingPhase.stop(tx);
      Planner.requireTests(tx);
      tx.log("the node booted, so it must pass its tests before it is trusted");
    }
  }

  private static boolean isReboot(NodeState node, @Nullable Repair repair) {
    return repair != null
        && repair.action().type().endsBoot()
        && repair.bootId().equals(node.bootId());
  }

  /** Tests that ran before it did say nothing about why. */
  public static void schedulerTookNodeOut(Transaction tx) {
    if (tx.node().isIn(Phase.Probation.class)
        && tx.treatment().tests().state() == Treatment.TestState.PASSED) {
      tx.set(tx.treatment().tests().withoutResult());
    }
  }

  public static void testEnded(Transaction tx, TestVerdict verdict, String summary) {
    TreatmentState treatment = tx.node().treatment();
    if (treatment != null
        && treatment.phase() instanceof Phase.Testing testing
        && testing.run() != null) {
      tx.setTreatment(treatment.withTestRun(new Phase.TestRun(tx.now(), verdict, summary)));
    }
  }

  /** An order and a decided return override the hold that was there before, but not this one. */
  public static void held(Transaction tx) {
    TreatmentState treatment = tx.node().treatment();
    if (treatment != null
        && (treatment.isOrdered() || treatment.phase() instanceof Phase.Returning)) {
      tx.set(treatment.mandate().withHeldAfterOrder(true));
    }
  }

  /**
   * The faults that a person leaves behind count from now, so that many alike still make one
   * incident.
   */
  public static void handedBack(Transaction tx) {
    tx.set(tx.node().faults().changing(_ -> true, fault -> fault.withOnset(tx.now())));
    if (tx.node().isIn(Phase.Proposed.class)) {
      tx.setTreatment(tx.treatment().withSince(tx.now()));
    }
  }
}
