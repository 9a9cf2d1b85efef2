package io.rackmedic.collector.recording;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.AgentMessage;
import java.util.List;

/** Turns the policy's inputs into the recording's, and back. */
public final class RecordedInputs {
  private RecordedInputs() {}

  /**
   * Fails for an input that the fleet makes itself, such as a test's order.
   *
   * @param before the node as the input found it
   * @param address from which its agent is connected
   */
  public static RecordedInput.OfNode of(Input input, NodeState before, String address) {
    return switch (input) {
      case Input.Heard(AgentMessage.Hello hello) -> new RecordedInput.Connected(hello, address);
      case Input.Heard(AgentMessage.Report(long uptime, NodeReport report)) ->
          new RecordedInput.Reported(uptime, NodeSnapshots.shorten(report, before));
      case Input.Heard(AgentMessage.CapturePart part) ->
          new RecordedInput.Heard(
              new AgentMessage.CapturePart(part.commandId(), part.index(), part.parts(), ""));
      case Input.Heard(AgentMessage message) -> new RecordedInput.Heard(message);
      case Input.Judged(var checks, var findings, _) -> new RecordedInput.Judged(checks, findings);
      case Input.MessageDropped() -> new RecordedInput.MessageDropped();
      case Input.Disconnected() -> new RecordedInput.Disconnected();
      case Input.Observed(Observation seen) -> NodeSnapshots.observed(seen);
      case Input.SchedulerDid(String id, ActionResult result) ->
          new RecordedInput.SchedulerDid(id, result);
      case Input.BmcAnswered(String id, var kind, var answer) ->
          new RecordedInput.BmcAnswered(id, kind, answer);
      case Input.Withdrawn(String id, String reason) -> new RecordedInput.Withdrawn(id, reason);
      case Input.Alerted(OutsideAlert alert) ->
          new RecordedInput.Alerted(
              alert.id(),
              alert.finding(),
              alert.startsAt(),
              alert.resolvedAt(),
              alert.heardAt(),
              alert.freshUntil());
      case Input.Held(Hold hold, boolean stacks) ->
          new RecordedInput.Held(hold, stacks ? true : null);
      case Input.Released(String author, var hold, boolean all) ->
          new RecordedInput.Released(author, hold, all ? true : null);
      case Input.Approved(String author, var plan) -> new RecordedInput.Approved(author, plan);
      case Input.Rejected(String author, var plan) -> new RecordedInput.Rejected(author, plan);
      case Input.Acknowledged(String author, String reason) ->
          new RecordedInput.Acknowledged(author, reason);
      case Input.Ordered(String author, var action, var targets) ->
          new RecordedInput.Ordered(author, action, targets);
      case Input.Returned(String author, boolean untested) ->
          new RecordedInput.Returned(author, untested);
      case Input.Accepted(String author, var faults) -> new RecordedInput.Accepted(author, faults);
      case Input.Drained(String author, String reason) -> new RecordedInput.Drained(author, reason);
      case Input.Ticketed(String author, String number, var devices) ->
          new RecordedInput.Ticketed(author, number, devices);
      case Input.RolledOut(var order) -> new RecordedInput.RolledOut(order);
      case Input.Forgotten(String author) -> new RecordedInput.Forgotten(author);
      default ->
          throw new IllegalArgumentException(
              input.getClass().getSimpleName() + " does not come from outside");
    };
  }

  public static Input toInput(RecordedInput.OfNode recorded, NodeState before) {
    return switch (recorded) {
      case RecordedInput.Connected connected -> new Input.Heard(connected.hello());
      case RecordedInput.Reported(long uptime, ShortReport report) ->
          new Input.Heard(new AgentMessage.Report(uptime, NodeSnapshots.inFull(report, before)));
      case RecordedInput.Heard(AgentMessage message) -> new Input.Heard(message);
      case RecordedInput.Judged(var checks, var findings) ->
          new Input.Judged(checks, findings, List.of());
      case RecordedInput.MessageDropped() -> new Input.MessageDropped();
      case RecordedInput.Disconnected() -> new Input.Disconnected();
      case RecordedInput.Observed seen -> new Input.Observed(NodeSnapshots.observation(seen));
      case RecordedInput.SchedulerDid(String id, ActionResult result) ->
          new Input.SchedulerDid(id, result);
      case RecordedInput.BmcAnswered(String id, var kind, var answer) ->
          new Input.BmcAnswered(id, kind, answer);
      case RecordedInput.Withdrawn(String id, String reason) -> new Input.Withdrawn(id, reason);
      case RecordedInput.Alerted alert ->
          new Input.Alerted(
              new OutsideAlert(
                  alert.id(),
                  alert.finding(),
                  alert.startsAt(),
                  alert.resolvedAt(),
                  alert.heardAt(),
                  alert.freshUntil()));
      case RecordedInput.Held(Hold hold, var stacks) ->
          new Input.Held(hold, Boolean.TRUE.equals(stacks));
      case RecordedInput.Released(String author, var hold, var all) ->
          new Input.Released(author, hold, Boolean.TRUE.equals(all));
      case RecordedInput.Approved(String author, var plan) -> new Input.Approved(author, plan);
      case RecordedInput.Rejected(String author, var plan) -> new Input.Rejected(author, plan);
      case RecordedInput.Acknowledged(String author, String reason) ->
          new Input.Acknowledged(author, reason);
      case RecordedInput.Ordered(String author, var action, var targets) ->
          new Input.Ordered(author, action, targets);
      case RecordedInput.Returned(String author, boolean untested) ->
          new Input.Returned(author, untested);
      case RecordedInput.Accepted(String author, var faults) -> new Input.Accepted(author, faults);
      case RecordedInput.Drained(String author, String reason) -> new Input.Drained(author, reason);
      case RecordedInput.Ticketed(String author, String number, var devices) ->
          new Input.Ticketed(author, number, devices);
      case RecordedInput.RolledOut(var order) -> new Input.RolledOut(order);
      case RecordedInput.Forgotten(String author) -> new Input.Forgotten(author);
    };
  }
}
