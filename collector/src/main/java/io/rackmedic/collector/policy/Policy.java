package io.rackmedic.collector.policy;

import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.AgentMessage;
import java.util.List;
import java.util.Objects;

/**
 * Decides. It does no I/O and reads no clock, so the same inputs always give the same step.
 *
 * @param guards in the order in which they are asked
 */
public record Policy(Site site, Limits limits, HealingConfig practice, List<Guard> guards) {
  public Policy(Site site, Limits limits, HealingConfig practice) {
    this(site, limits, practice, List.of(Guard.values()));
  }

  /** A node's next state, and what must be done to get there. */
  public record Decision(NodeState state, List<Effect> effects) {}

  public Decision step(NodeState state, Input input, StepContext around) {
    var node = new Draft(state, this, around);
    String drainBefore = Wishes.drain(node);
    boolean wasInOtherHands = node.isInOtherHands();
    Holds.lapse(node);
    take(node, input, state.waiting());
    if (wasInOtherHands && !node.isInOtherHands()) {
      SharedCauses.handedBack(node);
    }
    DeadNodes.review(node);
    Repairs.followUp(node);
    OutsideAlerts.review(node);
    if (node.freshReport().isPresent()) {
      Scores.review(node);
      GpuOffer.review(node);
      if (node.repair == null) {
        Remedies.choose(node);
      }
    } else if (node.repair == null && node.session != null) {
      // Between an event and its report nothing is decided, and nothing has stopped waiting.
      node.waiting = state.waiting();
    }
    Treatments.follow(node);
    node.wish = Wishes.of(node);
    node.needsGuidance |= !Objects.equals(drainBefore, Wishes.drain(node));
    return new Decision(node.state(), node.finish());
  }

  private static void take(Draft node, Input input, List<WaitingRepair> shown) {
    switch (input) {
      case Input.Heard(AgentMessage message) -> Bookkeeping.hear(node, message);
      case Input.MessageDropped() -> node.doubtReport();
      case Input.Disconnected() -> node.session = null;
      case Input.Tick() -> {}
      case Input.Observed(Observation observation) -> Absence.observe(node, observation);
      case Input.SchedulerDid(String id, ActionResult result) ->
          Repairs.takeResult(node, id, result);
      case Input.Withdrawn(String id, String reason) ->
          Repairs.takeResult(node, id, ActionResult.deferred(reason));
      case Input.Judged judged -> Bookkeeping.judge(node, node.judged.after(judged));
      case Input.Alerted(OutsideAlert alert) -> OutsideAlerts.take(node, alert);
      case Input.Reserved(Reservation reservation) -> node.reservation = reservation;
      case Input.TestOrdered examined -> Testing.order(node, examined);
      case Input.TestCancelled(String orderId) -> Testing.cancel(node, orderId);
      case Input.Tested(TestResult result) -> Testing.record(node, result);
      case Input.TestEnded(TestVerdict verdict, String summary) ->
          node.test = node.test == null ? null : new Passing.Trial(node.now(), verdict, summary);
      case Input.JoinedIncident(Incident incident, var faults) ->
          SharedCauses.join(node, incident, faults);
      case Input.LeftIncident(var faults) -> SharedCauses.leave(node, faults);
      case Input.Acknowledged(String author, String reason) ->
          Operators.acknowledge(node, author, reason);
      case Input.Held(Hold hold) -> Holds.hold(node, hold);
      case Input.Released(String author) -> Holds.release(node, author);
      case Input.Accepted(String author, var faults) -> Acceptance.accept(node, author, faults);
      case Input.Approved(String author, String plan) ->
          Operators.approve(node, author, plan, shown);
      case Input.Rejected(String author) -> Operators.reject(node, author, shown);
      case Input.Forgotten(String author) -> Operators.forget(node, author);
      case Input.Ordered ordered -> Operators.repair(node, ordered);
      case Input.Returned(String author, boolean untested) ->
          Operators.giveBack(node, author, untested);
    }
  }
}
