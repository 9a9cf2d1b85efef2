package io.rackmedic.collector.fleet;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.DesiredSchedulerState;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.StepContext;
import io.rackmedic.collector.recording.Conditions;
import io.rackmedic.collector.scheduler.Reconciler;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's side of its scheduler, if it has one. All but {@link #sweep} is for the fleet's
 * thread.
 */
final class SchedulerLink {
  private static final Logger LOG = Logger.getLogger(SchedulerLink.class.getName());

  private final @Nullable Scheduling scheduling;
  private final Optional<Reconciler> reconciler;
  private final Clock clock;
  private final Executor thread;
  private final Predicate<String> isKnown;
  private final BiConsumer<String, Input> fleet;
  private final BiConsumer<String, String> history;
  private @Nullable Instant answeredAt;
  private Set<String> withoutAgent = Set.of();
  private volatile boolean watchesQueue;
  private volatile Predicate<String> awaited = _ -> true;

  SchedulerLink(
      @Nullable Scheduling scheduling,
      Clock clock,
      Executor thread,
      Predicate<String> isKnown,
      BiConsumer<String, Input> fleet,
      BiConsumer<String, String> history) {
    this.history = history;
    this.scheduling = scheduling;
    this.clock = clock;
    this.thread = thread;
    this.isKnown = isKnown;
    this.fleet = fleet;
    this.reconciler =
        Optional.ofNullable(scheduling)
            .map(given -> new Reconciler(given.scheduler(), given.lane(), new Listener()));
  }

  static StepContext.Link forPolicy(Conditions.SchedulerState state) {
    return switch (state) {
      case NONE -> StepContext.Link.NONE;
      case UP -> StepContext.Link.UP;
      case DOWN -> StepContext.Link.DOWN;
    };
  }

  Conditions.SchedulerState stateAt(Instant now) {
    if (scheduling == null) {
      return Conditions.SchedulerState.NONE;
    }
    return answeredAt != null && answeredAt.plus(scheduling.staleAfter()).isAfter(now)
        ? Conditions.SchedulerState.UP
        : Conditions.SchedulerState.DOWN;
  }

  /** The scheduler's nodes that have never had an agent. */
  Set<String> withoutAgent() {
    return withoutAgent;
  }

  boolean hasNewsFrom(PolicyStep step) {
    return reconciler.isPresent()
        && (!desiredFor(step.after()).equals(desiredFor(step.before()))
            || step.input() instanceof Input.Heard(AgentMessage.Hello _));
  }

  /** Call it only once the node's state is stored. */
  void request(NodeState node) {
    reconciler.ifPresent(each -> each.setDesired(node.name(), desiredFor(node)));
  }

  private static DesiredSchedulerState desiredFor(NodeState node) {
    return node.scheduler().desired();
  }

  void forget(String node) {
    reconciler.ifPresent(each -> each.forget(node));
  }

  void retell(String node) {
    reconciler.ifPresent(each -> each.retell(node));
  }

  void restartDevicePlugin(String node, String repairId) {
    reconciler.ifPresentOrElse(
        each -> each.restartDevicePlugin(node, repairId),
        () -> new Listener().did(node, repairId, ActionResult.refused("no scheduler is set")));
  }

  void sweep() {
    reconciler.ifPresent(Reconciler::sweep);
    try {
      awaited =
          scheduling != null && watchesQueue ? scheduling.scheduler().awaitedNodes() : _ -> true;
    } catch (IOException e) {
      // The sweep has told of a scheduler that does not answer.
      awaited = _ -> true;
    }
  }

  /** The queue is read only while a test might be in a job's way. */
  void watchQueue(boolean wanted) {
    watchesQueue = wanted;
  }

  /** Whether a job waits for the node, or that is not known. */
  boolean mayBeAwaited(String node) {
    return scheduling != null && awaited.test(node);
  }

  private final class Listener implements Reconciler.Listener {
    @Override
    public void observed(Map<String, Observation> changed) {
      if (!changed.isEmpty()) {
        thread.execute(() ->
            changed.forEach(
                (name, observation) -> fleet.accept(name, new Input.Observed(observation))));
      }
    }

    @Override
    public void swept(boolean answered) {
      thread.execute(() -> answeredAt = answered ? clock.now() : null);
    }

    @Override
    public void withoutAgent(SortedSet<String> names) {
      thread.execute(() -> {
        Set<String> unknown =
            names.stream().filter(isKnown.negate()).collect(Collectors.toUnmodifiableSet());
        if (!withoutAgent.containsAll(unknown)) {
          LOG.warning(
              "The scheduler has nodes with no agent, which are not watched: "
                  + Texts.clip(Hostlist.compress(unknown), 400)
                  + ". Install it there, or list them under nodesWithoutAgent.");
        }
        withoutAgent = unknown;
      });
    }

    @Override
    public void didToJob(String node, String what) {
      thread.execute(() -> history.accept(node, what));
    }

    @Override
    public void did(String node, String repairId, ActionResult result) {
      thread.execute(() -> fleet.accept(node, new Input.SchedulerDid(repairId, result)));
    }
  }
}
