package io.rackmedic.collector.policy.machine;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.PowerRules;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Log;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Transition;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import java.util.List;
import java.util.Optional;

/**
 * What a treatment does while the node's agent is silent, in whichever phase. It waits, unless a
 * power cycle can bring the node back.
 */
final class SilentPhase {
  private static final String WAITING =
      "its agent is silent, so nothing is done until it reconnects";

  private SilentPhase() {}

  static Next next(Transaction tx) {
    NodeState node = tx.node();
    TreatmentState treatment = tx.treatment();
    Repair attempt = node.attempt();
    if (node.power().cycle() != null) {
      return new Next.Stay(null);
    }
    if (attempt != null
        && attempt.action() instanceof Action.PowerCycle
        && attempt.bootId().equals(node.bootId())) {
      return tx.hasPassed(requireNonNull(attempt.resultAt()), tx.healing().away())
          ? abandonStep(tx)
          : Next.waitFor(Pending.AWAY, "it is booting after the power cycle");
    }
    if (!(treatment.isOrdered() ? treatment.plan().isAtPowerCycle() : callsForPowerCycle(tx))) {
      return justWait(tx);
    }
    Repair running = node.repairs().running();
    if (running != null) {
      RepairRecords.conclude(tx, running, Outcome.INTERRUPTED, "the node died");
      return new Next.Again();
    }
    if (Transition.FAILED.startsIn(treatment.phase())) {
      return abandonStep(tx);
    }
    if (!treatment.plan().isAtPowerCycle()) {
      tx.set(treatment.plan().withPowerCycleNext(treatment.id()));
      tx.note(HistoryEntry.Type.PROPOSED, "now that it has died: " + tx.treatment().view().plan());
    }
    Optional<Blocker> doubt =
        treatment.isOrdered() ? PowerRules.doubtAboutOrder(tx) : PowerRules.doubtAboutDeath(tx);
    return doubt.<Next>map(Next.Stay::new).orElseGet(() -> RepairPhase.nextStep(tx));
  }

  /** A node that needs a person anyway, as for a part, is left to them. */
  private static boolean callsForPowerCycle(Transaction tx) {
    NodeState node = tx.node();
    Plan plan = tx.treatment().plan();
    boolean drainedAndDead =
        node.isDead()
            && node.isKeptOut()
            && !node.isIn(Phase.Returning.class)
            && node.faults().find(Fault.DEATH).filter(Fault::declined).isEmpty();
    if (!drainedAndDead
        || !tx.site().plansPowerCycles(node.name())
        || Planner.ladder(tx).filter(Ladder::isFinal).isPresent()
        || Diagnosis.dueFaults(tx)
            .anyMatch(fault -> tx.healing().ladderFor(fault).filter(Ladder::isFinal).isPresent())) {
      return false;
    }
    // A paused treatment stays as it is, and the guards say why.
    boolean atStep = plan.isAtPowerCycle() && !Transition.FAILED.startsIn(tx.treatment().phase());
    if (Guards.isPaused(tx)) {
      return atStep && node.repairs().running() == null;
    }
    return plan.isAtPowerCycle() || (!hasHadItsTurn(tx) && PowerRules.whyImpossible(tx).isEmpty());
  }

  private static boolean hasHadItsTurn(Transaction tx) {
    Plan plan = tx.treatment().plan();
    return tx.treatment().log().repairsRun().contains(ActionType.POWER_CYCLE)
        || plan.steps().stream().limit(plan.next()).anyMatch(Action.PowerCycle.class::isInstance);
  }

  /** Nothing has judged the last step, so the tests do if the node comes back after all. */
  private static Next abandonStep(Transaction tx) {
    Repair attempt = tx.node().attempt();
    TestingPhase.stop(tx);
    if (attempt != null) {
      boolean neverBack =
          attempt.action().type().endsBoot() && attempt.bootId().equals(tx.node().bootId());
      String why =
          (neverBack ? "the node did not come back from the " : "the node died after the ")
              + attempt.action().title();
      RepairRecords.conclude(tx, attempt, neverBack ? Outcome.FAILED : Outcome.UNVERIFIED, why);
      tx.log(why);
    }
    tx.set(tx.treatment().plan().withUnproven(false));
    Planner.requireTests(tx);
    return new Next.Go(Transition.FAILED);
  }

  static Next justWait(Transaction tx) {
    String away = tx.awayReason();
    if (away != null) {
      return Next.waitFor(Pending.AWAY, away);
    }
    List<Log.Entry> log = tx.treatment().log().entries();
    boolean saysWhy =
        hasHadItsTurn(tx) && !log.isEmpty() && log.getLast().at().isAfter(tx.node().lastHeard());
    return Next.waitFor(
        Pending.SILENT, saysWhy ? "its agent is silent, and " + log.getLast().text() : WAITING);
  }
}
