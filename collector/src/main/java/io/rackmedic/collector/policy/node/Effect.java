package io.rackmedic.collector.policy.node;

import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a step of the policy asks for. Nothing is sent before all of a step is stored. */
public sealed interface Effect {
  /** Add to the history. */
  record Remember(HistoryEntry entry) implements Effect {}

  /** Store a repair, new or changed. */
  record Store(Repair repair) implements Effect {}

  /** Hand a test the answer to one of its orders. */
  record Answer(String orderId, ActionResult result) implements Effect {}

  /** Store a piece of a capture. */
  record Keep(Instant takenAt, AgentMessage.CapturePart part) implements Effect {}

  /** Begin a test for the node's treatment. */
  record StartTest(TestRequest request, @Nullable String orderedBy) implements Effect {}

  /** Give that test up. */
  record StopTest() implements Effect {}

  /** Have the scheduler do the repair with this id. */
  record RestartDevicePlugin(String repairId) implements Effect {}

  /** Have this done on the node's BMC. */
  record AskBmc(BmcRequest request) implements Effect {}

  /** Log a mistake in the site's set-up. */
  record Warn(String text) implements Effect {}

  /** Tell the node's agent. */
  record Send(CollectorMessage message) implements Effect {}
}
