package io.rackmedic.collector.fleet;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A scheduler in memory, whose view of each node the test sets. */
final class InMemoryScheduler implements Scheduler {
  final Map<String, String> drains = new HashMap<>();
  final Map<String, List<Job>> jobs = new HashMap<>();
  final Map<String, SchedulerStatus.Power> power = new HashMap<>();
  final Map<String, Integer> gpusOffered = new HashMap<>();
  final List<String> pluginRestarts = new ArrayList<>();

  final Map<String, String> foreign = new HashMap<>();
  final Set<String> reserved = new HashSet<>();
  final List<String> evictions = new ArrayList<>();

  /** As in {@code requeue 41}. */
  final List<String> jobActions = new ArrayList<>();

  boolean refusesJobActions;

  /** What the scheduler, a tool or the GPU Operator has put on a node. */
  final Map<String, ForeignClaim> claims = new HashMap<>();

  final Set<String> unresponsive = new HashSet<>();
  boolean refusesReleases;
  boolean unreachable;
  private final Set<String> nodes;

  InMemoryScheduler(Set<String> nodes) {
    this.nodes = nodes;
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) throws IOException {
    if (unreachable) {
      throw new IOException("connection refused");
    }
    return nodes.stream().collect(Collectors.toMap(node -> node, this::look));
  }

  @Override
  public SchedulerStatus look(String node) {
    List<Job> running = jobs.getOrDefault(node, List.of());
    return SchedulerStatus.of(
        drains.containsKey(node),
        foreign.containsKey(node)
            ? new ForeignClaim(
                ForeignClaim.Owner.PERSON,
                ForeignClaim.Kind.DRAIN,
                !reserved.contains(node),
                foreign.get(node))
            : claims.get(node),
        !unresponsive.contains(node),
        running.isEmpty(),
        running,
        power.getOrDefault(node, SchedulerStatus.Power.ON),
        SchedulerStatus.Operands.NONE,
        gpusOffered.get(node));
  }

  @Override
  public void drain(String node, String reason) {
    drains.put(node, reason);
  }

  @Override
  public void noteOnJob(String node, String job, String text) throws IOException {
    act("note " + job);
  }

  @Override
  public JobEnd requeue(String node, String job, boolean orCancel) throws IOException {
    act((orCancel ? "end " : "requeue ") + job);
    return JobEnd.REQUEUED;
  }

  private void act(String action) throws IOException {
    if (refusesJobActions) {
      throw new IOException("access denied");
    }
    jobActions.add(action);
  }

  @Override
  public void evict(String node) {
    evictions.add(node);
  }

  @Override
  public void release(String node) throws IOException {
    if (refusesReleases) {
      throw new IOException("not now");
    }
    drains.remove(node);
  }

  @Override
  public void releaseTested(String node) throws IOException {
    release(node);
    claims.computeIfPresent(node, (_, claim) -> claim.isLiftable() ? null : claim);
  }

  boolean takesJobs(FakeNode node) {
    return look(node.name).takesJobs();
  }

  @Override
  public ActionResult restartDevicePlugin(String node) {
    pluginRestarts.add(node);
    return ActionResult.ran(List.of(new Step("delete pod", 0, "")));
  }

  Predicate<String> awaited = _ -> false;

  @Override
  public Predicate<String> awaitedNodes() {
    return awaited;
  }
}
