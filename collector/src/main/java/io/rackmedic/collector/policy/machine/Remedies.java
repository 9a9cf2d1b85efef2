package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.node.Waits;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Mandate;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.NodeReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The ladders of one step that need no drain, such as loading a module. They pass the same guards
 * as a treatment and can run beside one. Readings alone judge them, and one that fails is tried
 * again.
 */
public final class Remedies {
  private static final Duration SETTLING = Duration.ofSeconds(10);

  /** A subnet manager needs a sweep of the fabric first. */
  private static final Duration SETTLING_OF_A_FABRIC = Duration.ofMinutes(2);

  private Remedies() {}

  public static List<Plan> calledFor(NodeState node) {
    List<Finding> wanted =
        node.reported().findings().stream()
            .filter(finding -> !node.faults().isDeclined(finding))
            .toList();
    return Remedy.forFaults(wanted, node.reported().blindSpots()).stream()
        .map(remedy -> Plan.of(remedy, node.bootId()))
        .toList();
  }

  /** Orders the first that no guard objects to. One repair at a time runs on a node. */
  public static void advance(Transaction tx) {
    NodeState node = tx.node();
    if (node.repairs().running() != null || node.connection().session() == null) {
      tx.set(node.waits().with(List.of()));
    } else if (tx.freshReport().isPresent()) {
      List<Plan> plans = calledFor(node);
      Repairs.Approval approval = node.repairs().approval();
      if (approval != null
          && (approval.until().isBefore(tx.now())
              || plans.stream().noneMatch(plan -> plan.id().equals(approval.plan())))) {
        tx.set(node.repairs().withApproval(null));
      }
      var blocked = new ArrayList<Waits.BlockedRemedy>();
      for (Plan plan : plans) {
        orderIfAllowed(tx, plan)
            .ifPresent(blocker -> blocked.add(new Waits.BlockedRemedy(plan.nextStep(), blocker)));
      }
      tx.set(node.waits().with(List.copyOf(blocked)));
    }
  }

  private static Optional<Blocker> orderIfAllowed(Transaction tx, Plan plan) {
    Repairs repairs = tx.node().repairs();
    Mandate mandate =
        Mandate.AUTOMATIC.approving(repairs.approval() == null ? null : repairs.approval().plan());
    Optional<Blocker> blocker = new Guards(tx, Move.REMEDY, plan, mandate).firstObjection();
    if (blocker.isEmpty() && repairs.running() == null) {
      tx.set(mandate.covers(plan) ? repairs.withApproval(null) : repairs);
      RepairRecords.order(tx, plan, null, null);
    }
    return blocker;
  }

  /** With a fresh report, after the step has run. */
  static void judge(Transaction tx, Repair repair, NodeReport report) {
    if (repair.findings().isEmpty() || !repair.bootId().equals(tx.node().bootId())) {
      String why =
          repair.findings().isEmpty()
              ? "it ran, with no fault to judge it by"
              : "the node rebooted before fresh readings came";
      RepairRecords.conclude(tx, repair, Outcome.UNVERIFIED, why);
      return;
    }
    Outcome outcome =
        new Remedy(repair.action(), repair.findings())
            .judge(tx.node().reported().findings(), report.blindSpots());
    Duration settling =
        repair.action() instanceof Action.RestartOpensm ? SETTLING_OF_A_FABRIC : SETTLING;
    if (outcome == Outcome.REPAIRED || tx.hasPassed(requireNonNull(repair.resultAt()), settling)) {
      String why =
          switch (outcome) {
            case REPAIRED -> "confirmed by fresh readings";
            case FAILED -> "fresh readings still show the fault" + repair.complaint();
            default -> "the readings that would confirm it are missing";
          };
      RepairRecords.conclude(tx, repair, outcome, why);
    }
  }
}
