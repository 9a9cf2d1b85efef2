package io.rackmedic.collector.policy.guard;

import io.rackmedic.collector.policy.fault.Diagnosis;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.SchedulerState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Mandate;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.SchedulerStatus.Operands;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the guards about one move, under a plan and on someone's say. */
public record Guards(Transaction tx, Move move, Plan plan, Mandate mandate) {
  private static final String FOREIGN = "someone else is working on the node: ";

  /** The first objection to a move of the node's treatment. */
  public static Optional<Blocker> check(Transaction tx, Move move) {
    return new Guards(tx, move, tx.treatment().plan(), tx.treatment().mandate()).firstObjection();
  }

  /** Whether a hold, a stop or someone else's work halts the treatment where it is. */
  public static boolean isPaused(Transaction tx) {
    return check(tx, Move.CONTINUE).isPresent();
  }

  public Optional<Blocker> firstObjection() {
    return firstObjection(_ -> true).map(this::withApprovalBehindIt);
  }

  private Optional<Blocker> firstObjection(Predicate<Guard> asked) {
    for (Guard guard : tx.guards()) {
      String text = move.isSubjectTo(guard) && asked.test(guard) ? objection(guard) : null;
      if (text != null) {
        boolean approvable = guard == Guard.APPROVAL || guard == Guard.INCIDENT;
        return Optional.of(new Blocker(guard, text, approvable ? plan.id() : null));
      }
    }
    return Optional.empty();
  }

  /** A plan can be answered while the whole fleet is paused, and so must stay in sight. */
  private Blocker withApprovalBehindIt(Blocker first) {
    if (!pausesFleet(first.reason()) || !move.isSubjectTo(Guard.APPROVAL)) {
      return first;
    }
    return firstObjection(guard -> !pausesFleet(guard))
        .filter(next -> next.reason() == Guard.APPROVAL)
        .map(next ->
            new Blocker(first.reason(), first.text() + ". Also, " + next.text(), next.plan()))
        .orElse(first);
  }

  private static boolean pausesFleet(Blocker.Reason reason) {
    return reason == Guard.STOPPED || reason == Guard.SCHEDULER_DOWN;
  }

  private @Nullable String objection(Guard guard) {
    NodeState node = tx.node();
    boolean unasked = mandate.orderedBy() == null;
    return switch (guard) {
      case HOLD ->
          node.hold()
              .filter(_ -> !overridesEarlierPauses() || mandate.heldAfterOrder())
              .map(hold -> "on hold by " + hold.author() + ": " + hold.reason())
              .orElse(null);
      case STOPPED -> isStopped() ? "all automation is stopped; see 'rackmedic automation'" : null;
      case CLONED ->
          node.own().hasClone()
              ? "two machines claim the node's name. Stop the agent on the copy"
              : null;
      case SCHEDULER_DOWN ->
          unasked || needsIdleNode() ? Idleness.schedulerTrouble(tx).orElse(null) : null;
      case FOREIGN_HOLD ->
          unasked
                  || node.upgradeUnderWay().isPresent()
                  || (isPowerCycle() && node.scheduler().power() != SchedulerStatus.Power.ON)
              ? node.scheduler().foreignWork().map(FOREIGN::concat).orElse(null)
              : null;
      case OBSERVE ->
          unasked && automation() == Automation.OBSERVE ? "automation is set to observe" : null;
      case NOT_ALLOWED -> notAllowed();
      case UNSCHEDULED ->
          node.scheduler().lacksNode()
              ? "the scheduler has no node called " + node.name() + ", so it cannot be drained"
              : null;
      case INCIDENT -> mandate.covers(plan) ? null : incident();
      case NODE_REFUSES -> unasked ? refusal() : null;
      case ATTEMPTS_SPENT -> isLimited() ? repairLimits().attemptsSpent() : null;
      case NODE_LIMIT -> isLimited() ? repairLimits().ofNode() : null;
      case BACKOFF -> repairLimits().backoff(unasked ? Instant.MIN : tx.treatment().openedAt());
      case APPROVAL -> mandate.covers(plan) || !needsApproval() ? null : approval(node.name());
      case OUT_OF_SERVICE_LIMIT -> outOfServiceLimit();
      case JOBS -> needsIdleNode() ? jobs().orElse(null) : null;
      case FLEET_LIMIT -> isLimited() ? repairLimits().ofFleet() : null;
      case STORE_DOWN -> storeDown(tx);
      case OPERANDS ->
          is(ActionType::needsGpusAlone) && !areOperandsAway()
              ? "the GPU Operator's pods are being paused"
              : null;
      case UNWELL ->
          (move == Move.RETURN ? anyFailure() : newFailure()).map(this::unwell).orElse(null);
    };
  }

  static @Nullable String storeDown(Transaction tx) {
    return tx.context().storeWorks() ? null : "the collector cannot write to its database";
  }

  /** An operator's order, and a decided return, yield only to a later hold or stop. */
  private boolean overridesEarlierPauses() {
    return mandate.orderedBy() != null || move == Move.UNDRAIN;
  }

  private boolean isStopped() {
    if (!tx.fleet().isStopped() || !overridesEarlierPauses()) {
      return tx.fleet().isStopped();
    }
    TreatmentState treatment = tx.treatment();
    return tx.fleet()
        .switchedAt()
        .isAfter(move == Move.UNDRAIN ? treatment.since() : treatment.openedAt());
  }

  private boolean is(Predicate<ActionType> sort) {
    return move.isRepair() && sort.test(plan.nextStep().type());
  }

  private boolean needsIdleNode() {
    return move == Move.TEST || is(ActionType::isDisruptive);
  }

  private boolean isLimited() {
    return mandate.orderedBy() == null && is(type -> type != ActionType.SAVE_CAPTURE);
  }

  private RepairLimits repairLimits() {
    return new RepairLimits(tx, plan.nextStep());
  }

  private Automation automation() {
    String node = tx.node().name();
    return is(type -> type != ActionType.SAVE_CAPTURE)
        ? tx.site().automationFor(node, plan.nextStep().type())
        : tx.site().automationFor(node, plan.repairs());
  }

  private boolean isPowerCycle() {
    return is(ActionType.POWER_CYCLE::equals);
  }

  /** A silent agent cannot confirm a drain, and one that is connected looks for jobs when asked. */
  private Optional<String> jobs() {
    boolean schedulersWordIsAll = isPowerCycle() && (move == Move.SWITCH_OFF || !tx.node().isUp());
    Reservation test = tx.node().testUse().reservation();
    if (test != null && move == Move.STEP && tx.node().isUp()) {
      return Optional.of("it is part of the test %s, for %s".formatted(test.run(), test.author()));
    }
    Duration deadline = tx.healing().jobs().drainDeadline();
    String warning =
        deadline == null || tx.treatment().isPlannedWork() || tx.node().scheduler().jobs().isEmpty()
            ? ""
            : ". Jobs are requeued or cancelled after "
                + Durations.format(deadline)
                + " of draining";
    return (schedulersWordIsAll ? Idleness.whyNotDrained(tx) : Idleness.whyNotIdle(tx))
        .map(why -> why + warning);
  }

  private @Nullable String notAllowed() {
    if (isPowerCycle()) {
      return PowerRules.whyImpossible(tx)
          .or(() -> PowerRules.whyTooEarly(tx).filter(_ -> mandate.orderedBy() == null))
          .orElse(null);
    }
    return isOfferedByAgent()
        ? null
        : "the agent is not root, is too old, or has settings that forbid it";
  }

  private boolean isOfferedByAgent() {
    return move == Move.DRAIN
        ? !Boolean.FALSE.equals(tx.node().agent().mayBeDrained())
        : is(type -> type.isSchedulers() || tx.node().connection().offers(type));
  }

  private String approval(String node) {
    boolean onlyForNovelty = move == Move.DRAIN && isFoundByUpgrade() && wouldDrainUnasked();
    return (onlyForNovelty ? "its check is new to this node, so " : "")
        + "the plan needs your approval: rackmedic approve "
        + node
        + " --plan "
        + plan.id();
  }

  private @Nullable String incident() {
    return tx.node()
        .coveringIncident()
        .map(incident ->
            "it is part of an incident (%s). Fix the cause, or run 'rackmedic approve %s'"
                .formatted(incident.describe(), tx.node().name()))
        .orElse(null);
  }

  private @Nullable String refusal() {
    return tx.freshReport()
        .map(report -> report.refusals().get(plan.nextStep().title()))
        .map(reason -> Texts.clip(reason, 600))
        .orElse(null);
  }

  private boolean needsApproval() {
    boolean auto = move == Move.STEP && automation() == Automation.AUTO;
    boolean unattended = is(ActionType::isHarmless) || (auto && is(tx.healing()::mayRunUnattended));
    return move == Move.DRAIN ? isFoundByUpgrade() || !wouldDrainUnasked() : !unattended;
  }

  private boolean isFoundByUpgrade() {
    NodeState node = tx.node();
    return node.agent().mayBeDrained() == null
        || plan.evidence().stream().allMatch(node.faults()::predatesLadder);
  }

  private boolean wouldDrainUnasked() {
    return automation() == Automation.AUTO || (automation() == Automation.CONTAIN && hasFailed());
  }

  /** Whether the node has failed by itself, whichever of its faults the plan is for. */
  private boolean hasFailed() {
    Stream<Finding> own =
        Diagnosis.dueFaults(tx).filter(fault -> !tx.node().faults().isInIncident(fault));
    Stream<Finding> hiddenByBoot =
        plan.evidence().stream().filter(_ -> tx.treatment().tests().areDue());
    return Stream.concat(own, hiddenByBoot)
        .anyMatch(fault -> fault.severity() == Severity.FAILED || fault.isFromTest());
  }

  /** A dead node is out of service already. */
  private @Nullable String outOfServiceLimit() {
    int out = tx.fleet().outOfService();
    int size = tx.fleet().size();
    return tx.node().isDead() || out < tx.healing().budget().mostOutOf(size)
        ? null
        : "%s of %d already out of service, which is the limit. Return or acknowledge one"
            .formatted(Texts.count(out, "node"), size);
  }

  private boolean areOperandsAway() {
    SchedulerState scheduler = tx.node().scheduler();
    Observation seen = scheduler.observation();
    Operands operands = seen == null ? Operands.NONE : seen.status().operands();
    boolean asked = seen != null && seen.paused() && scheduler.desired().pauseOperands();
    return operands == Operands.NONE || (asked && operands == Operands.PAUSED);
  }

  private Optional<Finding> anyFailure() {
    NodeState node = tx.node();
    return node.openFaults().filter(Finding::isFailure).findFirst().or(node::failureInGrace);
  }

  /** An operator who waives the tests, or declines the plan, wants the node back as it is. */
  private Optional<Finding> newFailure() {
    NodeState node = tx.node();
    boolean wantedAsItIs =
        tx.treatment().tests().state() == Treatment.TestState.WAIVED
            || node.faultsUnderTreatment().stream().anyMatch(node.faults()::isDeclined);
    Predicate<Finding> counts = fault -> fault.isFailure() && !node.faults().isDeclined(fault);
    return wantedAsItIs ? Optional.empty() : node.openFaults().filter(counts).findFirst();
  }

  private String unwell(Finding fault) {
    return "the node still has %s. To return it anyway, run 'rackmedic return %s --untested'"
        .formatted(fault.title(), tx.node().name());
  }
}
