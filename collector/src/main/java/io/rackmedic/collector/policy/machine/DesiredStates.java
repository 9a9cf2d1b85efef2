package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Idleness;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.node.Claim;
import io.rackmedic.collector.policy.node.DesiredSchedulerState;
import io.rackmedic.collector.policy.node.DesiredSchedulerState.Want;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.testing.TestResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the scheduler should have the node, given all that has been decided. */
public final class DesiredStates {
  private DesiredStates() {}

  public static DesiredSchedulerState of(Transaction tx) {
    NodeState node = tx.node();
    List<Finding> faults = node.openFaults().sorted(Finding.WORST_FIRST).toList();
    Health health =
        node.isUp() || node.scheduler().desired().health() != null
            ? Health.of(faults, node.isUp() && node.reported().blindSpots().isEmpty())
            : null;
    String summary = faults.isEmpty() ? "" : faults.getFirst().title();
    // A reset that has begun keeps the operands away, hold or no hold.
    Repair running = node.repairs().running();
    boolean pause = running != null && running.action().type().needsGpusAlone();
    if (node.isKeptOut() && !node.isIn(Phase.Returning.class) && !Guards.isPaused(tx)) {
      TreatmentState treatment = tx.treatment();
      Blocker blocker = node.waits().treatment();
      String reason =
          (node.isIn(Phase.Quarantined.class) && !treatment.isDrainedByHand()
                  ? "quarantined, "
                  : "")
              + treatment.reason();
      pause |= blocker != null && blocker.reason() == Guard.OPERANDS;
      return new DesiredSchedulerState(
          Want.OUT, Claim.toDrain(treatment.id()), reason, mayEvict(tx), pause, health, summary);
    }
    Reservation test = node.testUse().reservation();
    if (test != null) {
      Claim claim = Claim.toDrain(test.claim());
      String reason = "test for " + test.author();
      return new DesiredSchedulerState(Want.OUT, claim, reason, false, pause, health, summary);
    }
    // The prolog fails for as long as the node believes that it is drained, or is still at work.
    boolean ready =
        !keepsDrainOfTest(tx)
            && (ReturningPhase.needsNoAgent(node)
                || tx.freshReport().filter(report -> report.users() == null).isPresent());
    Want want =
        !ready ? Want.AS_IT_IS : node.isKeptOut() ? afterTreatment(tx) : withoutTreatment(tx);
    boolean stillToLift =
        !ready
            && node.scheduler().desired().isDecided()
            && node.scheduler().shows(SchedulerStatus::drainedByUs);
    Claim claim =
        node.isKeptOut()
            ? Claim.toReturn(tx.treatment().id())
            : stillToLift ? Claim.LEFTOVER : Claim.NONE;
    return new DesiredSchedulerState(want, claim, "", false, pause, health, summary);
  }

  /**
   * A test's drain lasts until the treatment has decided on its own, so that no job slips in. One
   * that an operator ordered also outlasts the limit and an incident, which only forbid new drains.
   */
  private static boolean keepsDrainOfTest(Transaction tx) {
    NodeState node = tx.node();
    Blocker blocker = node.waits().treatment();
    if (!node.isIn(Phase.Proposed.class) || blocker == null) {
      return false;
    }
    List<Finding> faults = node.faultsUnderTreatment();
    if (blocker.reason() == Pending.GATHERING) {
      return faults.stream().anyMatch(Finding::isFromTest);
    }
    Automation level = tx.site().automationFor(node.name(), tx.treatment().plan().repairs());
    return (blocker.reason() == Guard.INCIDENT || blocker.reason() == Guard.OUT_OF_SERVICE_LIMIT)
        && (level == Automation.CONTAIN || level == Automation.AUTO)
        && node.own().tests().stream()
            .filter(test -> test.facts().containsKey(TestResult.ORDERED))
            .flatMap(test -> test.failure().stream())
            .anyMatch(failure -> failure.isAmong(faults));
  }

  private static Want afterTreatment(Transaction tx) {
    Tests tests = tx.treatment().tests();
    boolean free =
        tx.node().isIn(Phase.Returning.class)
            && !tests.areDue()
            && Guards.check(tx, Move.UNDRAIN).isEmpty();
    return !free ? Want.AS_IT_IS : tests.allowLifting() ? Want.IN_TESTED : Want.IN;
  }

  /** A drain from before this run may be a quarantine that a restored backup knows nothing of. */
  private static Want withoutTreatment(Transaction tx) {
    TreatmentState proposal = tx.node().treatment();
    boolean doubtful = tx.fleet().isStopped() || (proposal != null && proposal.drains());
    return doubtful && !tx.node().scheduler().desired().isDecided() ? Want.AS_IT_IS : Want.IN;
  }

  /** No pod is sent away for a repair that will not be made. */
  static boolean mayEvict(Transaction tx) {
    TreatmentState treatment = tx.treatment();
    return treatment.isOrdered()
        || switch (tx.site().automationFor(tx.node().name(), treatment.plan().repairs())) {
          case OBSERVE -> false;
          case CONTAIN -> treatment.isApproved();
          case ASSIST, AUTO -> treatment.isApproved() || tx.node().coveringIncident().isEmpty();
        };
  }

  /**
   * What the node is told: why a treatment keeps it from taking jobs. Not while it has any, since
   * Slurm may run a job's prolog as late as its first step.
   */
  public static @Nullable String drainForAgent(Transaction tx) {
    DesiredSchedulerState desired = tx.node().scheduler().desired();
    TreatmentState treatment = tx.node().treatment();
    boolean ours = treatment != null && desired.claim().equals(Claim.toDrain(treatment.id()));
    return ours && Idleness.whyNotDrained(tx).isEmpty() ? desired.reason() : null;
  }
}
