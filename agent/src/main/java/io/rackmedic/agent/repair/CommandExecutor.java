package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.CollectorMessage.Order;
import io.rackmedic.core.wire.Event;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the collector's commands so that each takes effect at most once. Runs on the agent's loop.
 */
public final class CommandExecutor {
  private static final Logger LOG = Logger.getLogger(CommandExecutor.class.getName());

  // Far more than can be begun in the time that one command stays valid.
  private static final int COMMANDS_REMEMBERED = 64;

  /** The rest of the agent, as the executor needs it. */
  public interface Listener {
    /** Returns once the event is in the spool. */
    void record(Event event);

    /** Reads the node again, and runs the callback before it reports what it read. */
    void rereadNode(boolean linksDisturbed, Runnable whenFresh);

    void changed();
  }

  private record Refusal(String reason, boolean byOperator) {}

  private final Repairer repairer;
  private final InterventionGuard interventionGuard;
  private final StateFile state;
  private final Boot boot;
  private final Executor loop;
  private final Executor workers;
  private final Listener listener;
  private Map<Action, Refusal> refusals = Map.of();
  private volatile @Nullable String busyWith;
  private volatile @Nullable Action running;
  private volatile boolean restoring;
  private AtomicBoolean cancelled = new AtomicBoolean();
  private boolean rechecking;

  public CommandExecutor(
      Repairer repairer,
      InterventionGuard interventionGuard,
      StateFile state,
      Boot boot,
      Executor loop,
      Executor workers,
      Listener listener) {
    this.repairer = repairer;
    this.interventionGuard = interventionGuard;
    this.state = state;
    this.boot = boot;
    this.loop = loop;
    this.workers = workers;
    this.listener = listener;
  }

  public @Nullable String busyWith() {
    return busyWith;
  }

  /** What is taking the node apart or putting it together again, if anything is. */
  public Optional<String> disruption() {
    return restoring
        ? Optional.of("restoring the services and modules that an interrupted repair had stopped")
        : Optional.ofNullable(running)
            .filter(action -> action.type().isDisruptive())
            .map(Action::title);
  }

  /** Whether what the node shows now is our own doing. */
  public boolean isDisrupting() {
    return disruption().isPresent();
  }

  /** What was refused and still would be, so that the collector need not keep asking. */
  public Map<String, String> refusals() {
    return refusals.entrySet().stream()
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().title(),
                entry -> entry.getValue().reason(),
                // Orders that differ only in their deadline have one title.
                (one, _) -> one));
  }

  /**
   * Reports what an earlier run began and did not see to its end, and puts back what that took
   * away.
   */
  public void recover() {
    state.get().commands().stream()
        .filter(command -> !command.reported())
        .forEach(command ->
            report(
                command.id(),
                ActionResult.interrupted("the agent stopped while the action was running")));
    if (repairer.hasUndoSteps()) {
      restoring = true;
      busyWith = Event.Result.RESTORING;
      restore();
    } else if (repairer.undoLog().losses() != null) {
      recordWithLosses(Event.Result.RESTORING, ActionResult.ran(List.of()));
    }
  }

  private void recordWithLosses(String id, ActionResult result) {
    listener.record(new Event.Result(id, result.withUnrestored(repairer.undoLog().losses())));
    repairer.undoLog().forgetLosses();
  }

  private void restore() {
    rechecking = true;
    workers.execute(() -> {
      ActionResult result = repairer.restore();
      loop.execute(() -> {
        rechecking = false;
        log(result.steps());
        if (!repairer.hasUndoSteps()) {
          recordWithLosses(Event.Result.RESTORING, result);
          listener.rereadNode(true, this::becomeFree);
        }
      });
    });
  }

  private void becomeFree() {
    running = null;
    restoring = false;
    busyWith = null;
  }

  public void refuse(String id, String reason) {
    refuse(id, ActionResult.refused(reason));
  }

  private void refuse(String id, ActionResult refusal) {
    LOG.info("Refused a command: " + refusal.detail());
    listener.record(new Event.Result(id, refusal));
  }

  public void take(Order order) {
    if (state.get().commands().stream().anyMatch(command -> command.id().equals(order.id()))) {
      return;
    }
    Optional<String> invalid = whyInvalid(order);
    if (invalid.isPresent()) {
      refuse(order.id(), ActionResult.deferred(invalid.get()));
      return;
    }
    boolean byOperator = order.orderedBy() != null;
    Optional<String> obstacle =
        interventionGuard(order.action(), byOperator).or(() -> writeIntent(order.id()));
    if (obstacle.isPresent()) {
      rememberRefusal(order, obstacle.get());
      refuse(order.id(), ActionResult.deferred(obstacle.get()));
      return;
    }
    running = order.action();
    busyWith = order.id();
    listener.changed();
    LOG.info("Running " + order.action().title());
    var cancelRequested = new AtomicBoolean();
    cancelled = cancelRequested;
    workers.execute(() -> {
      ActionResult result = runGuarded(order.action(), byOperator, cancelRequested::get);
      loop.execute(() -> finish(order, result));
    });
  }

  private Optional<String> interventionGuard(Action action, boolean byOperator) {
    return byOperator
        ? Optional.empty()
        : action.type().isTest()
            ? interventionGuard.hold()
            : interventionGuard.reason(boot.uptime());
  }

  /** Stops a test that is running, and puts off a repair whose before hook has not ended. */
  public void cancel() {
    cancelled.set(true);
  }

  private Optional<String> whyInvalid(Order order) {
    if (order.epoch() < state.get().epoch()) {
      return Optional.of("the command comes from a collector that is no longer the leader");
    }
    if (!order.bootId().equals(boot.id())) {
      return Optional.of("the command was sent before the node's latest boot");
    }
    if (boot.uptime().toMillis() > order.expiresAtUptimeMillis()) {
      return Optional.of("the command expired before the agent could start it");
    }
    return busyWith == null
        ? Optional.empty()
        : Optional.of("another repair is running on the node");
  }

  private Optional<String> writeIntent(String id) {
    List<AgentState.Begun> earlier = state.get().commands();
    try {
      state.commit(
          state
              .get()
              .withCommands(
                  Stream.concat(
                          earlier.stream()
                              .skip(Math.max(0, earlier.size() + 1 - COMMANDS_REMEMBERED)),
                          Stream.of(new AgentState.Begun(id, false)))
                      .toList()));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(
          "the agent cannot write to its data folder, and runs nothing that it has not recorded"
              + " there: "
              + Texts.reason(e));
    }
  }

  private ActionResult runGuarded(
      Action action, boolean byOperator, BooleanSupplier cancelRequested) {
    try {
      return repairer.run(action, byOperator, cancelRequested);
    } catch (RuntimeException | LinkageError e) {
      return ActionResult.interrupted("internal error in the agent: " + e);
    }
  }

  private static void log(List<Step> steps) {
    steps.forEach(step ->
        LOG.info(step.command() + ": " + (step.succeeded() ? "done" : "failed: " + step.output())));
  }

  private void finish(Order order, ActionResult result) {
    log(result.steps());
    boolean refused = result.status() == ActionResult.Status.REFUSED;
    if (refused) {
      LOG.info("Refused " + order.action().title() + ": " + result.detail());
      if (!order.action().type().isDisruptive() || Boolean.TRUE.equals(result.passing())) {
        rememberRefusal(order, result.detail());
      }
    }
    report(order.id(), result);
    listener.rereadNode(!refused && order.action().disturbsLinks(), this::becomeFree);
  }

  private void report(String id, ActionResult result) {
    recordWithLosses(id, result);
    state.remember(
        state
            .get()
            .withCommands(
                state.get().commands().stream()
                    .map(command ->
                        command.id().equals(id) ? new AgentState.Begun(id, true) : command)
                    .toList()));
  }

  private void rememberRefusal(Order order, String reason) {
    if (!order.action().type().isTest()) {
      var all = new HashMap<>(refusals);
      all.put(order.action(), new Refusal(reason, order.orderedBy() != null));
      refusals = all;
      listener.changed();
    }
  }

  /** Looks again at what was refused, and withdraws each refusal that no longer holds. */
  public void recheckRefusals() {
    if (!rechecking && restoring && repairer.hasUndoSteps()) {
      restore();
    }
    if (refusals.isEmpty() || rechecking) {
      return;
    }
    rechecking = true;
    Map<Action, Refusal> asked = Map.copyOf(refusals);
    Optional<String> forAll = interventionGuard.reason(boot.uptime());
    workers.execute(() -> {
      var standing = new HashMap<Action, Refusal>();
      try {
        asked.forEach((action, earlier) ->
            forAll
                .filter(_ -> !earlier.byOperator())
                .or(() -> repairer.obstacle(action, earlier.byOperator()))
                .ifPresent(
                    reason -> standing.put(action, new Refusal(reason, earlier.byOperator()))));
      } finally {
        loop.execute(() -> {
          refusals.forEach((action, refusal) -> {
            if (!asked.containsKey(action)) {
              standing.put(action, refusal);
            }
          });
          refusals = standing;
          rechecking = false;
          listener.changed();
        });
      }
    });
  }
}
