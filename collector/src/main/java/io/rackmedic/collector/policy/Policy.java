package io.rackmedic.collector.policy;

import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.escalation.Deadlines;
import io.rackmedic.collector.policy.fault.DeadNodes;
import io.rackmedic.collector.policy.fault.GpuOffer;
import io.rackmedic.collector.policy.fault.OutsideAlerts;
import io.rackmedic.collector.policy.fault.Replacements;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.guard.Idleness;
import io.rackmedic.collector.policy.input.HoldChanges;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.input.Inputs;
import io.rackmedic.collector.policy.machine.DesiredStates;
import io.rackmedic.collector.policy.machine.JobOrders;
import io.rackmedic.collector.policy.machine.PowerCycles;
import io.rackmedic.collector.policy.machine.Remedies;
import io.rackmedic.collector.policy.machine.RepairResults;
import io.rackmedic.collector.policy.machine.TreatmentEvents;
import io.rackmedic.collector.policy.machine.TreatmentMachine;
import io.rackmedic.collector.policy.machine.Upgrades;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Guard;
import java.util.List;
import java.util.Objects;

/**
 * Decides. It does no I/O and reads no clock, so the same inputs always give the same step.
 *
 * @param guards in the order in which they are asked
 */
public record Policy(Site site, Limits limits, HealingConfig healing, List<Guard> guards) {
  public Policy(Site site, Limits limits, HealingConfig healing) {
    this(site, limits, healing, List.of(Guard.values()));
  }

  /** A node's next state, and what must be done to get there. */
  public record Decision(NodeState state, List<Effect> effects) {}

  public Decision step(NodeState state, Input input, StepContext context) {
    var tx = new Transaction(state, site, limits, healing, guards, context);
    tx.set(state.connection().asOf(context.now(), context.heartbeat()));
    String drainBefore = DesiredStates.drainForAgent(tx);

    HoldChanges.lapse(tx);
    Inputs.take(tx, input);
    if (state.isInOtherHands() && !tx.node().isInOtherHands()) {
      TreatmentEvents.handedBack(tx);
    }

    DeadNodes.review(tx);
    PowerCycles.followUp(tx);
    RepairResults.followUp(tx);
    OutsideAlerts.review(tx);
    if (tx.freshReport().isPresent()) {
      Scoring.review(tx);
      GpuOffer.review(tx);
    }

    Remedies.advance(tx);
    Upgrades.giveWay(tx);
    TreatmentMachine.advance(tx);
    Upgrades.review(tx, state.isMidUpgrade());
    Replacements.review(tx);

    tx.set(tx.node().scheduler().with(DesiredStates.of(tx).with(JobOrders.decide(tx))));
    tx.set(summary(tx));
    String drain = DesiredStates.drainForAgent(tx);
    if (!Objects.equals(drain, drainBefore)) {
      tx.sendGuidance();
    }
    return new Decision(tx.node(), tx.finish(drain));
  }

  private static NodeState.Summary summary(Transaction tx) {
    // An error stands until a whole step, from the report to the decision, has worked.
    String error = tx.freshReport().isPresent() ? null : tx.node().summary().error();
    return new NodeState.Summary(
        Idleness.whyNotReadyForTest(tx).orElse(null),
        tx.awayReason(),
        Scoring.shown(tx),
        Deadlines.failedInService(tx),
        error);
  }
}
