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
 * Keeps the scheduler in the state that the policy wants, and tells the policy how the scheduler
 * has each node. Calls are made on one lane, a node at a time and a changed desired state first.
 * Sweeps run beside it, so a slow one delays no drain.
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

    /** What has been done to one of the node's jobs, for its history. */
    default void didToJob(String node, String what) {}
  }

  /** What the lane knows of a node. */
  private static final class Known {
    @Nullable Observation told;
    String drainedFor = "";
    String published = "";
    long touchedInSweep;
    final JobActions jobs = new JobActions();
  }

  private final Scheduler scheduler;
  private final Executor lane;
  private final Listener listener;
  private final Map<String, DesiredSchedulerState> desiredStates = new ConcurrentHashMap<>();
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
  public void setDesired(String node, DesiredSchedulerState desired) {
    DesiredSchedulerState before =
        requireNonNullElse(desiredStates.put(node, desired), DesiredSchedulerState.UNDECIDED);
    enqueue(
        !before.claim().equals(desired.claim()) || before.pauseOperands() != desired.pauseOperands()
            ? urgent
            : routine,
        node);
  }

  /** Its drain stays. Paused operands do not, since nobody else would restore them. */
  public void forget(String node) {
    desiredStates.remove(node);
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
    Map<String, DesiredSchedulerState> desiredAtStart = new TreeMap<>(desiredStates);
    try {
      Map<String, SchedulerStatus> all =
          scheduler.lookAtAll(
              desiredAtStart.entrySet().stream()
                  .filter(each -> !each.getValue().claim().equals(Claim.NONE))
                  .map(Map.Entry::getKey)
                  .collect(Collectors.toSet()));
      var withoutAgent = new TreeSet<>(scheduler.needingAgents(all));
      withoutAgent.removeIf(desiredStates::containsKey);
      lane.execute(() -> {
        take(all, desiredAtStart, sweep);
        listener.withoutAgent(withoutAgent);
      });
      if (!lastComplaint.isEmpty()) {
        LOG.info("The scheduler answers again");
        lastComplaint = "";
      }
    } catch (IOException e) {
      if (!Texts.reason(e).equals(lastComplaint)) {
        lastComplaint = Texts.reason(e);
        LOG.warning("The scheduler does not answer, so repairs have stopped: " + lastComplaint);
      }
      lane.execute(() -> listener.swept(false));
    }
  }

  private void take(
      Map<String, SchedulerStatus> all,
      Map<String, DesiredSchedulerState> desiredAtStart,
      long sweep) {
    lastSweep = all;
    hasSwept = true;
    var changed = new TreeMap<String, Observation>();
    desiredAtStart.forEach((name, desired) -> {
      Known node = known.computeIfAbsent(name, _ -> new Known());
      // What the lane has done and seen since the sweep began is newer than this.
      if (node.touchedInSweep < sweep && desired.equals(desiredStates.get(name))) {
        SchedulerStatus status = all.getOrDefault(name, SchedulerStatus.ABSENT);
        boolean unsettled = !calls(name, desired, status, node).isEmpty();
        tell(
            name,
            node,
            new Observation(
                status,
                desired.claim(),
                desired.pauseOperands(),
                unsettled && node.told != null ? node.told.problem() : null),
            changed);
        if (unsettled || isUnpublished(desired, node) || node.jobs.isAnyDue(desired.jobs())) {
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
      node.jobs.forgetAllBut(observation.status().jobs());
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
            Optional.ofNullable(desiredStates.get(name))
                .ifPresent(desired ->
                    reconcile(name, desired, known.computeIfAbsent(name, _ -> new Known())));
          } finally {
            lane.execute(this::workOnOne);
          }
        });
  }

  private interface Call {
    void make() throws IOException;
  }

  private List<Call> calls(
      String name, DesiredSchedulerState desired, SchedulerStatus status, Known node) {
    var calls = new ArrayList<Call>();
    boolean free = status.known() && !status.hasClaim(ForeignClaim::stopsRepairs);
    if (desired.want() == DesiredSchedulerState.Want.OUT
        && free
        && !status.hasClaim(ForeignClaim::servesAsDrain)
        && (!status.drainedByUs() || !desired.reason().equals(node.drainedFor))) {
      calls.add(() -> {
        scheduler.drain(name, desired.reason());
        node.drainedFor = desired.reason();
      });
    }
    if (desired.want() == DesiredSchedulerState.Want.IN && free && status.drainedByUs()) {
      calls.add(() -> scheduler.release(name));
    }
    if (desired.want() == DesiredSchedulerState.Want.IN_TESTED
        && free
        && (status.drainedByUs() || status.hasClaim(ForeignClaim::isLiftable))) {
      calls.add(() -> scheduler.releaseTested(name));
    }
    if (desired.evict() && free && !status.jobs().isEmpty()) {
      calls.add(() -> scheduler.evict(name));
    }
    boolean paused =
        status.operands() == SchedulerStatus.Operands.PAUSING
            || status.operands() == SchedulerStatus.Operands.PAUSED;
    if (desired.pauseOperands()
        ? status.operands() == SchedulerStatus.Operands.RUNNING
            || status.operands() == SchedulerStatus.Operands.PAUSING
        : paused) {
      calls.add(() -> scheduler.pauseOperands(name, desired.pauseOperands()));
    }
    return calls;
  }

  private static boolean isUnpublished(DesiredSchedulerState desired, Known node) {
    return desired.health() != null && !node.published.equals(desired.health() + desired.summary());
  }

  private void reconcile(String name, DesiredSchedulerState desired, Known node) {
    if (!hasSwept) {
      return;
    }
    Observation before =
        requireNonNullElse(
            node.told,
            new Observation(
                lastSweep.getOrDefault(name, SchedulerStatus.ABSENT), Claim.NONE, false, null));
    List<Call> calls = calls(name, desired, before.status(), node);
    Observation after = before;
    try {
      for (Call call : calls) {
        call.make();
      }
      if (!calls.isEmpty()
          || !before.claim().equals(desired.claim())
          || before.paused() != desired.pauseOperands()) {
        after =
            new Observation(scheduler.look(name), desired.claim(), desired.pauseOperands(), null);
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
    publish(name, desired, node, after.status());
    node.jobs.carryOut(scheduler, name, desired.jobs(), what -> listener.didToJob(name, what));
  }

  private void publish(
      String name, DesiredSchedulerState desired, Known node, SchedulerStatus status) {
    try {
      if (desired.health() != null && isUnpublished(desired, node)) {
        if (status.known()) {
          scheduler.publish(name, desired.health(), desired.summary());
        }
        node.published = desired.health() + desired.summary();
      }
    } catch (IOException e) {
      // It is only for show, and the next sweep tries again.
    }
  }
}
