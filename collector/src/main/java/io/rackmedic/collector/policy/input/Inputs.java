package io.rackmedic.collector.policy.input;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.policy.fault.Acceptance;
import io.rackmedic.collector.policy.fault.Findings;
import io.rackmedic.collector.policy.fault.IncidentMembership;
import io.rackmedic.collector.policy.fault.OutsideAlerts;
import io.rackmedic.collector.policy.fault.TestResults;
import io.rackmedic.collector.policy.machine.PowerCycles;
import io.rackmedic.collector.policy.machine.RepairResults;
import io.rackmedic.collector.policy.machine.TreatmentEvents;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.collector.policy.node.SchedulerState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;

/** Hands each input to the code that takes it in. */
public final class Inputs {
  private Inputs() {}

  public static void take(Transaction tx, Input input) {
    NodeState node = tx.node();
    switch (input) {
      case Input.Tick() -> {}
      case Input.Heard(AgentMessage message) -> hear(tx, message);
      case Input.MessageDropped() -> tx.set(node.connection().overtaken());
      case Input.Disconnected() -> tx.set(node.connection().with(null));
      case Input.Observed(Observation observation) -> observe(tx, observation);
      case Input.SchedulerDid(String id, ActionResult result) -> RepairResults.take(tx, id, result);
      case Input.BmcAnswered(String id, var kind, var answer) ->
          PowerCycles.takeAnswer(tx, id, kind, answer);
      case Input.Withdrawn(String id, String reason) ->
          RepairResults.take(tx, id, ActionResult.deferred(reason));
      case Input.Judged(var checks, var findings, var blindSpots) ->
          Findings.setOwn(tx, node.own().replacing(checks, findings, blindSpots));
      case Input.Alerted(OutsideAlert alert) -> OutsideAlerts.take(tx, alert);
      case Input.JoinedIncident(var incident, var faults) ->
          IncidentMembership.join(tx, incident, faults);
      case Input.LeftIncident(var faults) -> IncidentMembership.leave(tx, faults);
      case Input.Reserved(Reservation reservation) ->
          tx.set(new NodeState.TestUse(reservation, node.testUse().orderId()));
      case Input.TestOrdered order -> orderTest(tx, order);
      case Input.TestCancelled(String orderId) -> tx.send(new CollectorMessage.Cancel(orderId));
      case Input.Tested(TestResult result) -> TestResults.take(tx, result);
      case Input.TestEnded(var verdict, String summary) ->
          TreatmentEvents.testEnded(tx, verdict, summary);
      case Input.Held held -> HoldChanges.hold(tx, held);
      case Input.Released released -> HoldChanges.release(tx, released);
      case Input.Accepted(String author, var faults) -> Acceptance.accept(tx, author, faults);
      case Input.Approved(String author, String plan) -> OperatorAnswers.approve(tx, author, plan);
      case Input.Rejected(String author, String plan) -> OperatorAnswers.reject(tx, author, plan);
      case Input.Acknowledged(String author, String reason) ->
          OperatorAnswers.acknowledge(tx, author, reason);
      case Input.Ordered order -> OperatorOrders.repair(tx, order);
      case Input.Returned(String author, boolean untested) ->
          OperatorOrders.giveBack(tx, author, untested);
      case Input.Drained(String author, String reason) -> OperatorOrders.drain(tx, author, reason);
      case Input.Ticketed ticket -> Tickets.record(tx, ticket);
      case Input.RolledOut(RolloutOrder order) -> RolloutOrders.take(tx, order);
      case Input.Forgotten(String author) -> OperatorOrders.forget(tx, author);
    }
  }

  private static void hear(Transaction tx, AgentMessage message) {
    AgentMessages.take(tx, message);
    if (message instanceof AgentMessage.Hello) {
      // A dead node cannot be asked, so its last word stands.
      tx.set(tx.node().power().allowing(tx.node().connection().offers(ActionType.POWER_CYCLE)));
    }
  }

  private static void observe(Transaction tx, Observation latest) {
    NodeState node = tx.node();
    SchedulerState before = node.scheduler();
    SchedulerState after = before.with(latest);
    if (after.power() != before.power()
        && (after.power() != SchedulerStatus.Power.ON || !node.isUp())) {
      tx.set(node.connection().withLeftAt(tx.now()));
    }
    if (after.lacksNode() && !before.lacksNode()) {
      String text =
          "The scheduler has no node called " + node.name() + ", so it cannot be drained.";
      tx.add(new Effect.Warn(text + " Give its agent the scheduler's name for it, with --node."));
    }
    if (before.observation() != null
        && after.hasClaim(claim -> claim.isLiftable() && !before.hasClaim(claim::equals))) {
      TreatmentEvents.schedulerTookNodeOut(tx);
    }
    tx.set(after);
  }

  private static void orderTest(Transaction tx, Input.TestOrdered order) {
    Reservation reservation = requireNonNull(tx.node().testUse().reservation());
    tx.note(HistoryEntry.Type.TEST_STARTED, order.why());
    tx.order(order.orderId(), order.action(), reservation.ordered() ? reservation.author() : null);
    tx.set(tx.node().testUse().withOrder(order.orderId()));
  }
}
