package io.rackmedic.agent.repair;

import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.store.AgentState;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.CollectorMessage.Order;
import io.rackmedic.core.wire.Event;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
public final class OrderDesk {
  private static final Logger LOG = Logger.getLogger(OrderDesk.class.getName());
  // Far more than can be begun in the time that one command stays valid.
  private static final int COMMANDS_REMEMBERED = 64;

  /** The rest of the agent, as the desk needs it. */
  public interface Office {
    /** Returns once the event is in the spool. */
    void record(Event event);

    /** Reads the node again, and runs the callback before it reports what it read. */
    void rereadNode(Action done, Runnable whenFresh);

    void changed();
  }

  private final Repairer repairer;
  private final HandsOff handsOff;
  private final StateFile state;
  private final Boot boot;
  private final Executor loop;
  private final Executor workers;
  private final Office office;
  private Map<Action, String> refusals = Map.of();
  private volatile @Nullable String busyWith;
  private AtomicBoolean cancelled = new AtomicBoolean();
  private boolean reconsidering;

  public OrderDesk(
      Repairer repairer,
      HandsOff handsOff,
      StateFile state,
      Boot boot,
      Executor loop,
      Executor workers,
      Office office) {
    this.repairer = repairer;
    this.handsOff = handsOff;
    this.state = state;
    this.boot = boot;
    this.loop = loop;
    this.workers = workers;
    this.office = office;
  }

  public @Nullable String busyWith() {
    return busyWith;
  }

  /** What was refused and still would be, so that the collector need not keep asking. */
  public Map<String, String> refusals() {
    return refusals.entrySet().stream()
        .collect(Collectors.toMap(entry -> entry.getKey().title(), Map.Entry::getValue));
  }

  /** Reports what an earlier run began and did not see to its end. */
  public void recover() {
    state.get().commands().stream()
        .filter(command -> !command.reported())
        .forEach(command ->
            report(
                command.id(),
                ActionResult.interrupted("the agent stopped while the action was running")));
  }

  public void refuse(String id, String reason) {
    LOG.info("Refused a command: " + reason);
    office.record(new Event.Result(id, ActionResult.refused(reason)));
  }

  public void take(Order order) {
    if (state.get().commands().stream().anyMatch(command -> command.id().equals(order.id()))) {
      return;
    }
    Optional<String> invalid = whyInvalid(order);
    if (invalid.isPresent()) {
      refuse(order.id(), invalid.get());
      return;
    }
    // A test changes nothing, and under a hold it comes only from an operator.
    Optional<String> obstacle =
        handsOff
            .reason(boot.uptime())
            .filter(_ -> !order.action().type().isTest())
            .or(() -> writeIntent(order.id()));
    if (obstacle.isPresent()) {
      rememberRefusal(order.action(), obstacle.get());
      refuse(order.id(), obstacle.get());
      return;
    }
    busyWith = order.id();
    office.changed();
    LOG.info("Running " + order.action().title());
    var unwanted = new AtomicBoolean();
    cancelled = unwanted;
    workers.execute(() -> {
      ActionResult result = runGuarded(order.action(), unwanted::get);
      loop.execute(() -> finish(order, result));
    });
  }

  /** Stops what is running, if it is a test. */
  public void cancel() {
    cancelled.set(true);
  }

  private Optional<String> whyInvalid(Order order) {
    if (order.epoch() < state.get().epoch()) {
      return Optional.of("it comes from a collector that has been replaced");
    }
    if (!order.bootId().equals(boot.id())) {
      return Optional.of("it was meant for another boot of the node");
    }
    if (boot.uptime().toMillis() > order.expiresAtUptimeMillis()) {
      return Optional.of("it has expired");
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
      return Optional.of("the agent cannot record its intent on disk: " + Texts.reason(e));
    }
  }

  private ActionResult runGuarded(Action action, BooleanSupplier unwanted) {
    try {
      return repairer.run(action, unwanted);
    } catch (RuntimeException | LinkageError e) {
      return ActionResult.interrupted("internal error in the agent: " + e);
    }
  }

  private void finish(Order order, ActionResult result) {
    result
        .steps()
        .forEach(step ->
            LOG.info(
                step.command() + ": " + (step.succeeded() ? "done" : "failed: " + step.output())));
    if (result.status() == ActionResult.Status.REFUSED) {
      LOG.info("Refused " + order.action().title() + ": " + result.detail());
      rememberRefusal(order.action(), result.detail());
      busyWith = null;
    }
    report(order.id(), result);
    if (busyWith != null) {
      office.rereadNode(order.action(), () -> busyWith = null);
    }
  }

  private void report(String id, ActionResult result) {
    office.record(new Event.Result(id, result));
    state.remember(
        state
            .get()
            .withCommands(
                state.get().commands().stream()
                    .map(command ->
                        command.id().equals(id) ? new AgentState.Begun(id, true) : command)
                    .toList()));
  }

  private void rememberRefusal(Action action, String reason) {
    if (action.type().isTest()) {
      return;
    }
    var all = new HashMap<>(refusals);
    all.put(action, reason);
    refusals = all;
    office.changed();
  }

  /** Looks again at what was refused, and withdraws each refusal that no longer holds. */
  public void reconsider() {
    if (refusals.isEmpty() || reconsidering) {
      return;
    }
    reconsidering = true;
    Set<Action> asked = Set.copyOf(refusals.keySet());
    Optional<String> forAll = handsOff.reason(boot.uptime());
    workers.execute(() -> {
      var standing = new HashMap<Action, String>();
      try {
        asked.forEach(action ->
            forAll
                .or(() -> repairer.obstacle(action))
                .ifPresent(reason -> standing.put(action, reason)));
      } finally {
        loop.execute(() -> {
          refusals.forEach((action, reason) -> {
            if (!asked.contains(action)) {
              standing.put(action, reason);
            }
          });
          refusals = standing;
          reconsidering = false;
          office.changed();
        });
      }
    });
  }
}
