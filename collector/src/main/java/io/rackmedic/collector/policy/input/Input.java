package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.bmc.BmcAnswer;
import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.AgentMessage;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that happens to a node. */
public sealed interface Input {
  /** Its agent said something. A hello starts a new connection. */
  record Heard(AgentMessage message) implements Input {}

  /** Its agent said something that could not be kept. */
  record MessageDropped() implements Input {}

  /** Its connection ended. */
  record Disconnected() implements Input {}

  /** Time passed. */
  record Tick() implements Input {}

  /**
   * An operator put it on hold.
   *
   * @param stacks false only in the replay of a release in which a hold replaced any other
   */
  record Held(Hold hold, boolean stacks) implements Input {
    public Held(Hold hold) {
      this(hold, true);
    }
  }

  /**
   * An operator ended a hold, and gave it its attempts back.
   *
   * @param hold the id of the hold, if they named one
   * @param all whether they meant everyone's holds
   */
  record Released(String author, @Nullable String hold, boolean all) implements Input {
    public Released(String author) {
      this(author, null, false);
    }
  }

  /** An operator approved the plan that waits for it; if they named one, only that. */
  record Approved(String author, @Nullable String plan) implements Input {}

  /** A look across the fleet found this, in place of what the same checks found before. */
  record Judged(Set<String> checks, List<Finding> findings, List<BlindSpot> blindSpots)
      implements Input {}

  /** Alertmanager has said that an alert about it fires, or is resolved. */
  record Alerted(OutsideAlert alert) implements Input {}

  /** A test has claimed it, or with null has let it go. */
  record Reserved(@Nullable Reservation reservation) implements Input {}

  /** A test has an order for it. */
  record TestOrdered(String orderId, Action action, String why) implements Input {}

  /** A test no longer wants the result of an order. */
  record TestCancelled(String orderId) implements Input {}

  /** A test has come to a result for one of its devices. */
  record Tested(TestResult result) implements Input {}

  /** The test that its treatment asked for has ended. */
  record TestEnded(TestVerdict verdict, String summary) implements Input {}

  /** The scheduler showed it so. */
  record Observed(Observation observation) implements Input {}

  /** The scheduler has done a repair that was asked of it. */
  record SchedulerDid(String repairId, ActionResult result) implements Input {}

  /** A job on its BMC has ended. */
  record BmcAnswered(String repairId, BmcRequest.Kind kind, BmcAnswer answer) implements Input {}

  /** An order was taken back before it had left. */
  record Withdrawn(String orderId, String reason) implements Input {}

  /** These faults of it are part of an incident. */
  record JoinedIncident(Incident incident, Set<Finding.Key> faults) implements Input {}

  /** These faults of it are no longer part of any. */
  record LeftIncident(Set<Finding.Key> faults) implements Input {}

  /** An operator said that it waits for a part. */
  record Acknowledged(String author, String reason) implements Input {}

  /** An operator declined what is proposed for it; if they named a plan, only that. */
  record Rejected(String author, @Nullable String plan) implements Input {
    public Rejected(String author) {
      this(author, null);
    }
  }

  /** An operator ordered a repair. */
  record Ordered(String author, ActionType action, List<String> targets) implements Input {}

  /** An operator wants it out of service until they return it. */
  record Drained(String author, String reason) implements Input {}

  /** An operator has a ticket with the vendor for these devices, or for those at fault. */
  record Ticketed(String author, String number, List<String> devices) implements Input {}

  /** A rollout has an order for it. */
  record RolledOut(RolloutOrder order) implements Input {}

  /** An operator wants it back in service. */
  record Returned(String author, boolean untested) implements Input {}

  /** An operator is removing it for good. */
  record Forgotten(String author) implements Input {}

  /**
   * An operator accepted faults as normal.
   *
   * @param faults their kinds, devices or titles; none means all, and the hardware as it is
   */
  record Accepted(String author, List<String> faults) implements Input {
    public Accepted(String author) {
      this(author, List.of());
    }
  }
}
