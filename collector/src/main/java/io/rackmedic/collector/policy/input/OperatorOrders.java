package io.rackmedic.collector.policy.input;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.fault.Acceptance;
import io.rackmedic.collector.policy.fault.Scoring;
import io.rackmedic.collector.policy.guard.Guards;
import io.rackmedic.collector.policy.guard.Move;
import io.rackmedic.collector.policy.guard.PowerRules;
import io.rackmedic.collector.policy.machine.Outcomes;
import io.rackmedic.collector.policy.machine.Planner;
import io.rackmedic.collector.policy.machine.PowerCycles;
import io.rackmedic.collector.policy.machine.RepairRecords;
import io.rackmedic.collector.policy.machine.TreatmentMachine;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Mandate;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment.TestState;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.text.BadInputException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator's orders to repair, drain, return and forget a node. */
final class OperatorOrders {

  private OperatorOrders() {}

  static void repair(Transaction tx, Input.Ordered order) {
    NodeState node = tx.node();
    ActionType type = order.action();
    if (type == ActionType.POWER_CYCLE) {
      makeWayForPowerCycle(tx);
    } else {
      requireAble(tx, type);
    }
    // A treatment that does not drain could not run the tests that a proposal has due.
    boolean testsAreDue = node.treatment() != null && node.treatment().tests().areDue();
    if (!type.isDisruptive() && (node.isKeptOut() || testsAreDue)) {
      repairBesideTreatment(tx, order);
      return;
    }
    List<Finding> evidence = OrderedActions.faultsFor(tx, order);
    List<Action> steps = OrderedActions.of(node, order, evidence);
    boolean drains = type.isDisruptive();
    takeOver(tx, order.author(), drains, drains ? new Phase.Draining() : new Phase.Repairing());
    Tests tests = tx.treatment().tests();
    TestKind own = type.needsGpusAlone() ? TestKind.GPU : TestKind.LINK;
    boolean all = type.endsBoot() || tests.areDue();
    Stream<TestKind> wanted = Planner.ALL_TESTS.stream().filter(it -> all || (drains && it == own));
    tx.set(Plan.of(tx.treatment().id(), Plan.OPERATOR, evidence, steps));
    tx.set(new Tests(Planner.testsFor(node, wanted), 0, tests.state()));
    tx.note(HistoryEntry.Type.ORDERED, tx.treatment().view().plan() + ", by " + order.author());
  }

  private static void requireAble(Transaction tx, ActionType type) {
    NodeState node = tx.node();
    Refusals.requireAgent(node);
    Refusals.requireNoRepair(node);
    if (type.isSchedulers() && tx.fleet().scheduler() == StepContext.Link.NONE) {
      throw Refusals.of(node, "%2$s needs 'scheduler: kubernetes'.", type.word());
    }
    if (!type.isSchedulers() && !node.connection().offers(type)) {
      String why = "The agent of %s is not root, is too old, or has settings that forbid %s.";
      throw Refusals.of(node, why, type.word());
    }
  }

  /** It needs no agent. A repair that a silent node has left unfinished may be what hung it. */
  private static void makeWayForPowerCycle(Transaction tx) {
    NodeState node = tx.node();
    Optional<String> obstacle = PowerRules.whyImpossible(tx);
    if (obstacle.isPresent()) {
      throw Refusals.of(node, "%s cannot be power-cycled: %s.", obstacle.get());
    }
    Repair running = node.repairs().running();
    if (running != null && !node.isUp() && node.power().cycle() == null) {
      RepairRecords.conclude(tx, running, Outcome.INTERRUPTED, "a power cycle was ordered");
    }
    Refusals.requireNoRepair(tx.node());
    tx.set(tx.node().power().ordered(!node.isUp()));
  }

  private static void repairBesideTreatment(Transaction tx, Input.Ordered order) {
    NodeState node = tx.node();
    List<Action> actions = OrderedActions.of(node, order, List.of());
    if (actions.size() > 1) {
      String titles = actions.stream().map(Action::title).collect(joining(", "));
      String why = "%s is in treatment, and takes one action at a time. Order one of: %s.";
      throw Refusals.of(node, why, titles);
    }
    Action action = actions.getFirst();
    var faults = node.openFaults(fault -> Remedy.actionFor(fault).equals(Optional.of(action)));
    Plan plan = Plan.of(new Remedy(action, faults), node.bootId());
    var mandate = new Mandate(order.author(), false, null);
    Optional<Blocker> blocker =
        new Guards(tx, Move.BESIDE_TREATMENT, plan, mandate).firstObjection();
    if (blocker.isPresent()) {
      throw Refusals.of(node, "%s cannot be repaired now: %s.", blocker.get().text());
    }
    if (tx.freshReport().isEmpty()) {
      throw new BadInputException(
          tx.isOutOfTouch()
              ? node.name() + " has been out of touch. Try again shortly."
              : "A test is running on " + node.name() + ". Wait for its end.");
    }
    RepairRecords.order(tx, plan, null, order.author());
  }

  /** It is a quarantine that has been acknowledged: no page, and no share of the limit. */
  static void drain(Transaction tx, String author, String reason) {
    NodeState node = tx.node();
    Refusals.requireShortText(reason, "Say why the node is drained");
    if (node.scheduler().lacksNode()) {
      throw Refusals.of(node, "The scheduler has no node called %s, so it cannot be drained.");
    }
    String verdict = "drained by " + author + ": " + reason;
    if (node.isIn(Phase.Quarantined.class) && !tx.treatment().isDrainedByHand()) {
      // Why it is in quarantine matters more.
      OperatorAnswers.acknowledge(tx, author, reason);
      return;
    }
    PowerCycles.leaveToPerson(tx, author);
    Refusals.requireNoRepair(tx.node());
    List<Finding> evidence = node.treatment() == null ? List.of() : node.treatment().evidence();
    takeOver(tx, author, true, new Phase.Quarantined());
    tx.set(Plan.of(tx.treatment().id(), Plan.OPERATOR, evidence, List.of()));
    tx.setTreatment(tx.treatment().withVerdict(new TreatmentState.Verdict(verdict, author, true)));
    tx.log(verdict);
    tx.note(HistoryEntry.Type.DRAINING, verdict);
  }

  static void giveBack(Transaction tx, String author, boolean untested) {
    NodeState node = tx.node();
    TreatmentState before = node.treatment();
    if (node.isIn(Phase.GivenUp.class)) {
      tx.set(node.repairs().withAttempts(List.of()));
      TreatmentMachine.apply(tx, Outcomes.close(tx, author + " restarted it"));
      return;
    }
    boolean awaitsTest =
        node.scheduler().hasClaim(ForeignClaim::isLiftable)
            || (before != null && before.tests().areDue());
    if (!awaitsTest && !node.isKeptOut()) {
      throw Refusals.of(node, "Rackmedic is not keeping %s out of service.");
    }
    Refusals.requireNoRepair(node);
    if (!untested) {
      Refusals.requireAgent(node);
      requireAllItsHardware(node);
      requireNoOtherFailedTest(node);
      HoldChanges.endForReturn(tx, author);
    }
    takeOver(tx, author, true, untested ? new Phase.Returning() : new Phase.Testing(null, null));
    List<Finding> evidence = before == null ? List.of() : before.evidence();
    var tests = Planner.testsFor(node, untested ? Stream.empty() : Planner.ALL_TESTS.stream());
    tx.set(Plan.of(tx.treatment().id(), Plan.OPERATOR, evidence, List.of()));
    tx.set(new Tests(tests, 0, untested ? TestState.WAIVED : TestState.DUE));
    tx.setTreatment(tx.treatment().withVerdict(null));
    Tickets.noteReturn(tx);
    tx.set(tx.node().repairs().withCures(List.of()).withAttempts(List.of()));
    Scoring.forgetAll(tx);
    tx.note(HistoryEntry.Type.ORDERED, "return" + (untested ? " untested" : "") + ", by " + author);
    if (untested) {
      Predicate<Finding> wouldDrain =
          fault -> tx.healing().ladderFor(fault).isPresent() && Remedy.actionFor(fault).isEmpty();
      tx.set(tx.node().faults().declining(tx.node().openFaults(wouldDrain)));
    } else {
      Acceptance.afterReplacement(tx, author);
    }
  }

  /** A return's tests do not repeat these, which need partners, a profile or a plan. */
  private static void requireNoOtherFailedTest(NodeState node) {
    for (Finding fault : node.openFaults().toList()) {
      if (fault.is(FindingKind.NCCL_TEST_FAILED) || fault.is(FindingKind.ACCEPTANCE_FAILED)) {
        throw Refusals.of(
            node,
            "%s still has %s. Run 'rackmedic test %s' on it until it passes, or 'rackmedic accept"
                + " %1$s %s' to do without.",
            fault.title(),
            fault.is(FindingKind.NCCL_TEST_FAILED) ? "nccl" : "acceptance",
            fault.kind());
      }
    }
  }

  /** What only a hold keeps the agent from seeing is judged once the hold has ended. */
  private static void requireAllItsHardware(NodeState node) {
    NodeState.Reported reported = node.reported();
    List<Finding> open = reported.openFaults().toList();
    if (node.holds().local() != null && open.stream().anyMatch(reported::hides)) {
      throw Refusals.of(
          node,
          "The hold on %s itself keeps its agent from reading the GPUs. End it there first, with"
              + " 'rackmedic release --here'.");
    }
    var missing =
        open.stream()
            .filter(fault -> fault.isOfAKind(FindingKind::isMissingHardware))
            .filter(fault -> node.holds().central() == null || !reported.hides(fault));
    Finding fault = missing.findFirst().or(node::failureInGrace).orElse(null);
    if (fault != null) {
      String why = "%s still has %s. Fix that, or run 'rackmedic accept %1$s %s' first.";
      throw Refusals.of(node, why, fault.title(), fault.device());
    }
  }

  /**
   * Opens the operator's treatment in place of any other. A drain, a quarantine behind it and tests
   * that are due stay.
   */
  static void takeOver(Transaction tx, String author, boolean drains, Phase phase) {
    if (tx.node().treatment() != null) {
      Outcomes.abandonAttempt(tx);
    }
    TreatmentState before = tx.node().treatment();
    tx.open(drains, new Mandate(author, false, null), phase);
    if (drains) {
      tx.setTreatment(tx.treatment().withOutSince(outSince(tx, before)));
    }
    if (before != null && before.keepsNodeOut()) {
      tx.setTreatment(tx.treatment().with(before.log()).withVerdict(before.verdict()));
    }
    if (before != null && drains && before.tests().areDue()) {
      tx.set(tx.treatment().tests().with(TestState.DUE));
    }
  }

  /** Nobody knows since when the scheduler has kept a node out by itself. */
  private static @Nullable Instant outSince(Transaction tx, @Nullable TreatmentState before) {
    if (before != null && before.keepsNodeOut()) {
      return before.outSince();
    }
    NodeState node = tx.node();
    return node.scheduler().hasClaim(ForeignClaim::isLiftable) && !node.isDead()
        ? null
        : node.diedAt().orElse(tx.now());
  }

  static void forget(Transaction tx, String author) {
    if (tx.node().treatment() != null) {
      Outcomes.abandonAttempt(tx);
    }
    Repair running = tx.node().repairs().running();
    if (running != null) {
      RepairRecords.conclude(tx, running, Outcome.INTERRUPTED, "the node was forgotten");
    }
    tx.set(tx.node().power().with(null));
    tx.setTreatment(null);
    tx.note(HistoryEntry.Type.FORGOTTEN, "by " + author);
  }
}
