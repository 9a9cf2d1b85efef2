package io.rackmedic.collector.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.Claim;
import io.rackmedic.collector.policy.node.DesiredSchedulerState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the scheduler as the policy wishes, and tells the policy how the scheduler has each node.
 * Calls are made on one lane, a node at a time and a changed wish first. Sweeps run beside it, so a
 * slow one delays no drain.
 */
public final class Reconciler {
  private static final Logger LOG = Logger.getLogger(Reconciler.class.getName());

  /** Hears on the lane. */
  public interface Listener {
    void observed(Map<String, Observation> changed);

    void swept(boolean answered);

    /**
     * After each answered sweep: the scheduler's nodes that should have an agent, and never had.
     */
    default void withoutAgent(SortedSet<String> nodes) {}

    void did(String node, String repairId, ActionResult result);
  }

  /** What the lane knows of a node. */
  private static final class Known {
    @Nullable Observation told;
    String drainedFor = "";
    String published = "";
    long touchedInSweep;
  }

  private final Scheduler scheduler;
  private final Executor lane;
  private final Listener listener;
  private final Map<String, DesiredSchedulerState> wishes = new ConcurrentHashMap<>();
  private final AtomicLong sweeps = new AtomicLong();
  private final Map<String, Known> known = new HashMap<>();

  // Each holds a node at most once, and the lane has at most one task for them both.
  private final Set<String> urgent = new LinkedHashSet<>();
  private final Set<String> routine = new LinkedHashSet<>();
  private boolean working;
  private Map<String, SchedulerStatus> lastSweep = Map.of();
  private boolean hasSwept;
  private volatile String lastComplaint = "";

  public Reconciler(Scheduler scheduler, Executor lane, Listener listener) {
    this.scheduler = scheduler;
    this.lane = lane;
    this.listener = listener;
  }

  /** Call it only once the decision is stored. It does not block. */
  public void setDesired(String node, DesiredSchedulerState wish) {
    DesiredSchedulerState before =
        requireNonNullElse(wishes.put(node, wish), DesiredSchedulerState.UNDECIDED);
    enqueue(
        !before.claim().equals(wish.claim()) || before.pauseOperands() != wish.pauseOperands()
            ? urgent
            : routine,
        node);
  }

  /** Its drain stays. Paused operands do not, since nobody else would restore them. */
  public void forget(String node) {
    wishes.remove(node);
    lane.execute(() -> {
      known.remove(node);
      try {
        scheduler.pauseOperands(node, false);
      } catch (IOException e) {
        LOG.warning(
            "The GPU Operator's operands may still be paused on " + node + ": " + Texts.reason(e));
      }
    });
  }

  /** The next sweep tells how the scheduler has the node, even if that has not changed. */
  public void retell(String node) {
    lane.execute(() -> known.remove(node));
  }

  public void restartDevicePlugin(String node, String repairId) {
    lane.execute(() -> {
      try {
        listener.did(node, repairId, scheduler.restartDevicePlugin(node));
      } catch (IOException e) {
        listener.did(node, repairId, ActionResult.interrupted(Texts.reason(e)));
      }
    });
  }

  /** Looks at every node. It blocks, so it has a thread of its own. */
  public void sweep() {
    long sweep = sweeps.incrementAndGet();
    Map<String, DesiredSchedulerState> wished = new TreeMap<>(wishes);
    try {
      Map<String, SchedulerStatus> all =
          scheduler.lookAtAll(
              wished.entrySet().stream()
                  .filter(each -> !each.getValue().claim().equals(Claim.NONE))
                  .map(Map.Entry::getKey)
                  .collect(Collectors.toSet()));
      var withoutAgent = new TreeSet<>(scheduler.needingAgents(all));
      withoutAgent.removeIf(wishes::containsKey);
      lane.execute(() -> {
        take(all, wished, sweep);
        listener.withoutAgent(withoutAgent);
      });
      lastComplaint = "";
    } catch (IOException e) {
      if (!Texts.reason(e).equals(lastComplaint)) {
        lastComplaint = Texts.reason(e);
        LOG.warning("The scheduler does not answer, so repairs have stopped: " + lastComplaint);
      }
      lane.execute(() -> listener.swept(false));
    }
  }

  private void take(
      Map<String, SchedulerStatus> all, Map<String, DesiredSchedulerState> wished, long sweep) {
    lastSweep = all;
    hasSwept = true;
    var changed = new TreeMap<String, Observation>();
    wished.forEach((name, wish) -> {
      Known node = known.computeIfAbsent(name, _ -> new Known());
      // What the lane has done and seen since the sweep began is newer than this.
      if (node.touchedInSweep < sweep && wish.equals(wishes.get(name))) {
        SchedulerStatus standing = all.getOrDefault(name, SchedulerStatus.ABSENT);
        boolean unsettled = !calls(name, wish, standing, node).isEmpty();
        tell(
            name,
            node,
            new Observation(
                standing,
                wish.claim(),
                wish.pauseOperands(),
                unsettled && node.told != null ? node.told.problem() : null),
            changed);
        if (unsettled || isUnpublished(wish, node)) {
          enqueue(routine, name);
        }
      }
    });
    listener.observed(changed);
    listener.swept(true);
  }

  private static void tell(
      String name, Known node, Observation observation, Map<String, Observation> changed) {
    if (!observation.equals(node.told)) {
      node.told = observation;
      changed.put(name, observation);
    }
  }

  private synchronized void enqueue(Set<String> queue, String node) {
    queue.add(node);
    if (!working) {
      working = true;
      lane.execute(this::workOnOne);
    }
  }

  private synchronized Optional<String> dequeue() {
    Optional<String> next = (urgent.isEmpty() ? routine : urgent).stream().findFirst();
    next.ifPresent(urgent::remove);
    next.ifPresent(routine::remove);
    working = next.isPresent();
    return next;
  }

  private void workOnOne() {
    dequeue()
        .ifPresent(name -> {
          try {
            Optional.ofNullable(wishes.get(name))
                .ifPresent(
                    wish -> reconcile(name, wish, known.computeIfAbsent(name, _ -> new Known())));
          } finally {
            lane.execute(this::workOnOne);
          }
        });
  }

  private interface Call {
    void make() throws IOException;
  }

  private List<Call> calls(
      String name, DesiredSchedulerState wish, SchedulerStatus standing, Known node) {
    var calls = new ArrayList<Call>();
    boolean free = standing.known() && !standing.hasClaim(ForeignClaim::stopsRepairs);
    if (wish.want() == DesiredSchedulerState.Want.OUT
        && free
        && !standing.hasClaim(ForeignClaim::servesAsDrain)
        && (!standing.drainedByUs() || !wish.reason().equals(node.drainedFor))) {
      calls.add(() -> {
        scheduler.drain(name, wish.reason());
        node.drainedFor = wish.reason();
      });
    }
    if (wish.want() == DesiredSchedulerState.Want.IN && free && standing.drainedByUs()) {
      calls.add(() -> scheduler.release(name));
    }
    if (wish.want() == DesiredSchedulerState.Want.IN_TESTED
        && free
        && (standing.drainedByUs() || standing.hasClaim(ForeignClaim::isLiftable))) {
      calls.add(() -> scheduler.releaseTested(name));
    }
    if (wish.evict() && free && !standing.jobs().isEmpty()) {
      calls.add(() -> scheduler.evict(name));
    }
    boolean paused =
        standing.operands() == SchedulerStatus.Operands.PAUSING
            || standing.operands() == SchedulerStatus.Operands.PAUSED;
    if (wish.pauseOperands()
        ? standing.operands() == SchedulerStatus.Operands.RUNNING
            || standing.operands() == SchedulerStatus.Operands.PAUSING
        : paused) {
      calls.add(() -> scheduler.pauseOperands(name, wish.pauseOperands()));
    }
    return calls;
  }

  private static boolean isUnpublished(DesiredSchedulerState wish, Known node) {
    return wish.health() != null && !node.published.equals(wish.health() + wish.summary());
  }

  private void reconcile(String name, DesiredSchedulerState wish, Known node) {
    if (!hasSwept) {
      return;
    }
    Observation before =
        requireNonNullElse(
            node.told,
            new Observation(
                lastSweep.getOrDefault(name, SchedulerStatus.ABSENT), Claim.NONE, false, null));
    List<Call> calls = calls(name, wish, before.status(), node);
    Observation after = before;
    try {
      for (Call call : calls) {
        call.make();
      }
      if (!calls.isEmpty()
          || !before.claim().equals(wish.claim())
          || before.paused() != wish.pauseOperands()) {
        after = new Observation(scheduler.look(name), wish.claim(), wish.pauseOperands(), null);
      }
    } catch (IOException e) {
      // The call may have taken effect, so the old look secures nothing.
      after = new Observation(before.status(), Claim.NONE, false, Texts.clip(Texts.reason(e), 300));
    }
    node.touchedInSweep =
        calls.isEmpty() && after.equals(before) ? node.touchedInSweep : sweeps.get();
    var changed = new HashMap<String, Observation>();
    tell(name, node, after, changed);
    listener.observed(changed);
    publish(name, wish, node, after.status());
  }

  private void publish(
      String name, DesiredSchedulerState wish, Known node, SchedulerStatus standing) {
    try {
      if (wish.health() != null && isUnpublished(wish, node)) {
        if (standing.known()) {
          scheduler.publish(name, wish.health(), wish.summary());
        }
        node.published = wish.health() + wish.summary();
      }
    } catch (IOException e) {
      // It is only for show, and the next sweep tries again.
    }
  }
}
