package io.rackmedic.collector.recording;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rackmedic.collector.bmc.BmcAnswer;
import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that reached the fleet from outside. What the fleet works out itself is not here. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
public sealed interface RecordedInput
    permits Conditions,
        RecordedInput.OfNode,
        RecordedInput.Tick,
        RecordedInput.IdleTicks,
        RecordedInput.FellQuiet,
        RecordedInput.Switched,
        RecordedInput.TestStarted,
        RecordedInput.IdleTestStarted,
        RecordedInput.AcceptanceResumed,
        RecordedInput.TestCancelled,
        RecordedInput.TestsAdvanced,
        RecordedInput.Omitted {
  /**
   * A tick that changed something. Its entry's clocks name the nodes.
   *
   * @param census whether the comparison with profiles and peers was among what changed
   */
  @JsonTypeName("tick")
  record Tick(boolean census) implements RecordedInput {}

  /**
   * Ticks that changed nothing, from {@code first} to the entry's time.
   *
   * @param census whether a comparison with profiles and peers was due in one of them
   */
  @JsonTypeName("idle-ticks")
  record IdleTicks(Instant first, int count, boolean census) implements RecordedInput {}

  /** The heartbeats of the nodes in the entry's clocks can no longer be taken for granted. */
  @JsonTypeName("fell-quiet")
  record FellQuiet() implements RecordedInput {}

  /** An operator stopped or resumed all automation. */
  @JsonTypeName("switched")
  record Switched(AutomationSwitch state) implements RecordedInput {}

  /** An operator asked for a test. */
  @JsonTypeName("test-started")
  record TestStarted(TestRequest request, String author) implements RecordedInput {}

  /**
   * The schedule began one on an idle node. Its choice depends on the scheduler's queue, which is
   * not recorded.
   */
  @JsonTypeName("idle-test-started")
  record IdleTestStarted(TestRequest request) implements RecordedInput {}

  /** A collector went on with an acceptance that an earlier one began. */
  @JsonTypeName("acceptance-resumed")
  record AcceptanceResumed(AcceptanceReport report) implements RecordedInput {}

  /** An operator or the schedule cancelled one. */
  @JsonTypeName("test-cancelled")
  record TestCancelled(String id, String author) implements RecordedInput {}

  /** The running tests moved on between two ticks. */
  @JsonTypeName("tests-advanced")
  record TestsAdvanced() implements RecordedInput {}

  /** The node has used up its share, and is left out until the next snapshot. */
  @JsonTypeName("omitted")
  record Omitted() implements RecordedInput {}

  /** An input to one node's policy. */
  sealed interface OfNode extends RecordedInput {}

  /** Its agent opened a connection from this address. */
  @JsonTypeName("connected")
  record Connected(AgentMessage.Hello hello, String address) implements OfNode {}

  /**
   * A second machine has claimed its name, or unusually many jobs fail on it. With no findings,
   * that has ceased.
   */
  @JsonTypeName("judged")
  record Judged(Set<String> checks, List<Finding> findings) implements OfNode {}

  /** Its agent reported. */
  @JsonTypeName("reported")
  record Reported(long uptimeMillis, ShortReport report) implements OfNode {}

  /** An event, a heartbeat that changed something, or a piece of a capture without its content. */
  @JsonTypeName("heard")
  record Heard(AgentMessage message) implements OfNode {}

  /** Its agent said something while the database was failing. */
  @JsonTypeName("message-dropped")
  record MessageDropped() implements OfNode {}

  /** Its connection ended. */
  @JsonTypeName("disconnected")
  record Disconnected() implements OfNode {}

  /**
   * The scheduler showed it so.
   *
   * @param claim what had been asked of the scheduler before the look
   */
  @JsonTypeName("observed")
  record Observed(SchedulerStatus status, String claim, boolean paused, @Nullable String problem)
      implements OfNode {}

  /** The scheduler did a repair. */
  @JsonTypeName("scheduler-did")
  record SchedulerDid(String repairId, ActionResult result) implements OfNode {}

  /** A job on its BMC ended. */
  @JsonTypeName("bmc-answered")
  record BmcAnswered(String repairId, BmcRequest.Kind kind, BmcAnswer answer) implements OfNode {}

  /** An order was taken back before it had left. */
  @JsonTypeName("withdrawn")
  record Withdrawn(String orderId, String reason) implements OfNode {}

  /** Alertmanager spoke of it. The alert has been turned into a finding already. */
  @JsonTypeName("alerted")
  record Alerted(
      String id,
      Finding finding,
      Instant startsAt,
      @Nullable Instant resolvedAt,
      Instant heardAt,
      Instant freshUntil)
      implements OfNode {}

  /**
   * {@code rackmedic hold}.
   *
   * @param stacks absent from the releases in which a hold replaced any other
   */
  @JsonTypeName("held")
  record Held(Hold hold, @Nullable Boolean stacks) implements OfNode {}

  /** {@code rackmedic release}. */
  @JsonTypeName("released")
  record Released(String author, @Nullable String hold, @Nullable Boolean all) implements OfNode {}

  /** {@code rackmedic approve}. */
  @JsonTypeName("approved")
  record Approved(String author, @Nullable String plan) implements OfNode {}

  /** {@code rackmedic reject}. */
  @JsonTypeName("rejected")
  record Rejected(String author, @Nullable String plan) implements OfNode {}

  /** {@code rackmedic acknowledge}. */
  @JsonTypeName("acknowledged")
  record Acknowledged(String author, String reason) implements OfNode {}

  /** {@code rackmedic repair}. */
  @JsonTypeName("ordered")
  record Ordered(String author, ActionType action, List<String> targets) implements OfNode {}

  /** {@code rackmedic drain}. */
  @JsonTypeName("drained")
  record Drained(String author, String reason) implements OfNode {}

  /** {@code rackmedic rma --ticket}. */
  @JsonTypeName("ticketed")
  record Ticketed(String author, String number, List<String> devices) implements OfNode {}

  /** A rollout's order. A replay repeats these, and does not choose the nodes anew. */
  @JsonTypeName("rolled-out")
  record RolledOut(RolloutOrder order) implements OfNode {}

  /** {@code rackmedic return}. */
  @JsonTypeName("returned")
  record Returned(String author, boolean untested) implements OfNode {}

  /** {@code rackmedic accept}. */
  @JsonTypeName("accepted")
  record Accepted(String author, List<String> faults) implements OfNode {}

  /** {@code rackmedic forget}. */
  @JsonTypeName("forgotten")
  record Forgotten(String author) implements OfNode {}
}
