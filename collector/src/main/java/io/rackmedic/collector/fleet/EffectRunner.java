package io.rackmedic.collector.fleet;

import io.rackmedic.collector.bmc.BmcAnswer;
import io.rackmedic.collector.bmc.BmcRequest;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Instant;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.logging.Logger;

/** Stores what a step has decided, and then lets it reach the agent and the scheduler. */
final class EffectRunner {
  private static final Logger LOG = Logger.getLogger(EffectRunner.class.getName());

  private final FleetEngine engine;
  private final Committer committer;
  private final FleetView fleetView;
  private final SchedulerLink scheduler;
  private final BmcLink bmcs;
  private final AgentChannels agents;
  private final BiConsumer<String, Input> fleet;
  private final HistoryQuota quota = new HistoryQuota();

  EffectRunner(
      FleetEngine engine,
      Committer committer,
      FleetView fleetView,
      SchedulerLink scheduler,
      BmcLink bmcs,
      AgentChannels agents,
      BiConsumer<String, Input> fleet) {
    this.engine = engine;
    this.committer = committer;
    this.fleetView = fleetView;
    this.scheduler = scheduler;
    this.bmcs = bmcs;
    this.agents = agents;
    this.fleet = fleet;
  }

  void run(PolicyStep step, Instant now) {
    String node = step.node();
    if (step.changedStored()) {
      committer.batch().put(step.after());
    }
    if (scheduler.hasNewsFrom(step)) {
      // As the node then stands: what was overtaken while the store was down is never acted on.
      committer.onceStored(() -> engine.find(node).ifPresent(scheduler::request));
    }
    if (step.before().power().cycle() != null && step.after().power().cycle() == null) {
      bmcs.cancel(node);
    }
    boolean onItsWord =
        step.input() instanceof Input.Heard || step.input() instanceof Input.Alerted;
    for (Effect effect : step.effects()) {
      switch (effect) {
        case Effect.Remember(HistoryEntry entry) when onItsWord ->
            quota.admit(entry, now).ifPresent(committer.batch()::add);
        case Effect.Remember(HistoryEntry entry) -> committer.batch().add(entry);
        case Effect.Store(Repair repair) -> committer.batch().put(repair);
        case Effect.Keep(Instant takenAt, AgentMessage.CapturePart part) ->
            committer.batch().add(node, takenAt, part);
        case Effect.RestartDevicePlugin(String id) ->
            orderOnceStored(node, id, () -> restartDevicePlugin(node, id));
        case Effect.AskBmc(BmcRequest request) -> askBmc(node, request);
        case Effect.Warn(String text) -> LOG.warning(text);
        case Effect.Send(CollectorMessage message) -> send(node, message);
        case Effect.Answer _, Effect.StartTest _, Effect.StopTest _ -> {
          // The engine has handed these to its tests.
        }
      }
    }
  }

  /** Unlike an agent's order it has no expiry, and an outage may have outlasted its repair. */
  private void restartDevicePlugin(String node, String id) {
    if (engine.view(node).map(NodeView::repair).filter(open -> open.id().equals(id)).isPresent()) {
      scheduler.restartDevicePlugin(node, id);
    }
  }

  /** That the node must be switched on was stored before it was switched off. */
  private void askBmc(String node, BmcRequest request) {
    Runnable start = bmcs.prepare(node, request);
    if (request.kind() == BmcRequest.Kind.RESTORE) {
      start.run();
    } else {
      unlessStopped(start, why -> bmcs.tell(node, request, BmcAnswer.unavailable(why)));
    }
  }

  /** A welcome and a cancel promise nothing, and must get through even while the store is down. */
  private void send(String node, CollectorMessage message) {
    AgentChannel channel = agents.find(node).orElseThrow();
    Runnable send = () -> channel.send(message);
    switch (message) {
      case CollectorMessage.Welcome _ -> send.run();
      case CollectorMessage.Order order -> orderOnceStored(node, order.id(), send);
      case CollectorMessage.Cancel _ when !fleetView.storeWorks() -> {
        send.run();
        // Its order may itself be waiting for the store.
        committer.onceStored(send);
      }
      default -> committer.onceStored(send);
    }
  }

  private void orderOnceStored(String node, String id, Runnable order) {
    unlessStopped(order, why -> fleet.accept(node, new Input.Withdrawn(id, why)));
  }

  /** A stop that comes while the order waits for the store also stops the order. */
  private void unlessStopped(Runnable order, Consumer<String> withdrawn) {
    AutomationSwitch then = engine.counts().automation();
    committer.onceStored(() -> {
      AutomationSwitch latest = engine.counts().automation();
      if (latest.stopped() && !latest.equals(then)) {
        withdrawn.accept("automation was stopped before the order had left");
      } else {
        order.run();
      }
    });
  }
}
