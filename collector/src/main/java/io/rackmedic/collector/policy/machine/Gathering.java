package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Symptoms;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.finding.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The wait before a fault is taken for the node's own, in which other nodes may fail alike. */
final class Gathering {
  /** For others to fail alike, or for an agent to read its GPUs again. */
  private static final Duration SECOND_LOOK = Duration.ofSeconds(30);

  private Gathering() {}

  static Optional<Next> waitForOthers(Transaction tx) {
    NodeState node = tx.node();
    TreatmentState treatment = tx.treatment();
    if (treatment.isApproved() || node.coveringIncident().isPresent()) {
      return Optional.empty();
    }
    Duration gather = Planner.ladder(tx).map(Ladder::gather).orElse(Duration.ZERO);
    List<Finding> open = node.faultsUnderTreatment();
    // What failed its test or its probation may have been the start of a shared failure.
    boolean phaseIsNew =
        !node.isIn(Phase.Draining.class) && treatment.since().plus(gather).isAfter(tx.now());
    if (phaseIsNew
        || (!open.isEmpty() && open.stream().allMatch(fault -> isNew(tx, fault, gather)))) {
      return Optional.of(
          Next.waitFor(
              Pending.GATHERING, "waiting to see whether other nodes fail in the same way"));
    }
    boolean mayBeOldNews =
        node.isIn(Phase.Proposed.class)
            && node.connection().hasOlderAgent()
            && treatment.since().isAfter(treatment.openedAt())
            && treatment.since().plus(SECOND_LOOK).isAfter(tx.now())
            && treatment.evidence().stream().allMatch(Finding::isFromKernelLog);
    String text = "its agent is an older version, and must read the GPUs again after the hold";
    return mayBeOldNews ? Optional.of(Next.waitFor(Pending.GATHERING, text)) : Optional.empty();
  }

  /** Nodes that share one failure are likely to share the next, and an incident may take it in. */
  private static boolean isNew(Transaction tx, Finding fault, Duration gather) {
    Faults faults = tx.node().faults();
    return !faults.hasLasted(fault, gather, tx.now())
        || (!faults.hasLasted(fault, SECOND_LOOK, tx.now())
            && (!faults.incidents().isEmpty() || tx.fleet().hasIncident(Symptoms.of(fault))));
  }
}
