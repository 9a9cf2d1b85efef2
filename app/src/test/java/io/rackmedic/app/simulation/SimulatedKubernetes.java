package io.rackmedic.app.simulation;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Behaves as the Kubernetes adapter does, with the GPU Operator's operands and driver upgrades. */
final class SimulatedKubernetes implements SimulatedScheduler, Scheduler {
  private static final Duration NOT_READY_AFTER = Duration.ofSeconds(40);

  private enum Upgrade {
    DONE,
    /** It waits for its turn, and takes jobs meanwhile. */
    REQUIRED,
    UNDER_WAY
  }

  private static final class Node {
    boolean cordonedByCollector;
    boolean cordonedByPerson;
    Upgrade upgrade = Upgrade.DONE;
    SchedulerStatus.Operands operands = SchedulerStatus.Operands.RUNNING;
    Instant answeredAt;

    Node(Instant answeredAt) {
      this.answeredAt = answeredAt;
    }
  }

  private final World world;
  private final Map<String, Node> nodes = new LinkedHashMap<>();

  SimulatedKubernetes(World world) {
    this.world = world;
    Setup.SCHEDULED.forEach(name -> nodes.put(name, new Node(world.now())));
  }

  @Override
  public Scheduler adapter() {
    return this;
  }

  @Override
  public boolean knows(String name) {
    return nodes.containsKey(name);
  }

  private boolean is(String name, Predicate<Node> test) {
    Node node = nodes.get(name);
    return node != null && test.test(node);
  }

  @Override
  public boolean takesJobs(String name) {
    return !isDrainedByCollector(name) && !isClaimed(name) && !isUnresponsive(name);
  }

  @Override
  public boolean isDrainedByPerson(String name) {
    return is(name, node -> node.cordonedByPerson);
  }

  @Override
  public boolean isClaimed(String name) {
    return is(name, node -> node.cordonedByPerson || node.upgrade == Upgrade.UNDER_WAY);
  }

  @Override
  public boolean isUnresponsive(String name) {
    return is(name, node -> !world.now().isBefore(node.answeredAt.plus(NOT_READY_AFTER)));
  }

  @Override
  public boolean isDrainedByCollector(String name) {
    return is(name, node -> node.cordonedByCollector);
  }

  @Override
  public SchedulerStatus.Operands operands(String name) {
    return knows(name) ? nodes.get(name).operands : SchedulerStatus.Operands.NONE;
  }

  @Override
  public void step() {
    nodes.forEach((name, node) -> {
      if (world.machine(name).power() == Machine.Power.ON) {
        node.answeredAt = world.now();
      }
    });
  }

  void requireUpgrade(String name) {
    nodes.get(name).upgrade = Upgrade.REQUIRED;
  }

  @Override
  public void changeAtRandom(String name) {
    Node node = nodes.get(name);
    if (node == null) {
      return;
    }
    if (world.byChance(isClaimed(name) ? 0.02 : 0)) {
      undoChanges(name);
    } else if (world.byChance(node.cordonedByCollector ? 0.01 : 0.004)) {
      switch (world.random.nextInt(4)) {
        case 0 -> node.cordonedByPerson = true;
        case 1 -> node.cordonedByCollector = false;
        default ->
            node.upgrade = node.upgrade == Upgrade.DONE ? Upgrade.REQUIRED : Upgrade.UNDER_WAY;
      }
      world.log(name, "after meddling, Kubernetes has " + describe(name));
    }
  }

  @Override
  public void undoChanges(String name) {
    if (isClaimed(name)) {
      world.log(name, "a person or the GPU Operator is done");
      nodes.get(name).cordonedByPerson = false;
      nodes.get(name).upgrade = Upgrade.DONE;
    }
  }

  @Override
  public String describe(String name) {
    return status(name).toString();
  }

  private SchedulerStatus status(String name) {
    Node node = nodes.get(name);
    if (node == null) {
      return SchedulerStatus.ABSENT;
    }
    List<Job> jobs = Stream.ofNullable(world.machine(name).job()).toList();
    return SchedulerStatus.of(
        node.cordonedByCollector,
        claim(node),
        !isUnresponsive(name),
        jobs.isEmpty(),
        jobs,
        SchedulerStatus.Power.ON,
        node.operands,
        null);
  }

  private static ForeignClaim claim(Node node) {
    if (node.cordonedByPerson) {
      return new ForeignClaim(ForeignClaim.Owner.PERSON, ForeignClaim.Kind.DRAIN, true, "cordoned");
    }
    return switch (node.upgrade) {
      case DONE -> null;
      case REQUIRED ->
          new ForeignClaim(
              ForeignClaim.Owner.GPU_OPERATOR,
              ForeignClaim.Kind.PENDING,
              false,
              "upgrade-required");
      case UNDER_WAY ->
          new ForeignClaim(
              ForeignClaim.Owner.GPU_OPERATOR,
              ForeignClaim.Kind.WORK,
              true,
              "pod-restart-required");
    };
  }

  @Override
  public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) throws IOException {
    world.reachScheduler();
    return nodes.keySet().stream().collect(Collectors.toMap(name -> name, this::status));
  }

  @Override
  public SchedulerStatus look(String name) throws IOException {
    world.reachScheduler();
    return status(name);
  }

  @Override
  public void drain(String name, String reason) throws IOException {
    world.reachScheduler();
    if (knows(name) && !isClaimed(name) && !isDrainedByCollector(name)) {
      world.log(name, "is cordoned: " + reason);
      world.referee.schedulerDrained(name);
      nodes.get(name).cordonedByCollector = true;
      world.schedulerChanged();
    }
  }

  @Override
  public void release(String name) throws IOException {
    world.reachScheduler();
    if (isDrainedByCollector(name) && !isClaimed(name)) {
      world.log(name, "is uncordoned");
      world.referee.schedulerReleased(name, false);
      nodes.get(name).cordonedByCollector = false;
      world.schedulerChanged();
    }
  }

  @Override
  public JobEnd requeue(String name, String job, boolean orCancel) throws IOException {
    world.reachScheduler();
    Machine machine = world.machine(name);
    if (machine.job() == null || !machine.job().id().equals(job)) {
      return JobEnd.GONE;
    }
    world.referee.jobEnded(name, true);
    machine.endJob();
    world.schedulerChanged();
    return JobEnd.REQUEUED;
  }

  @Override
  public void pauseOperands(String name, boolean paused) throws IOException {
    world.reachScheduler();
    Node node = nodes.get(name);
    if (node != null) {
      node.operands =
          !paused
              ? SchedulerStatus.Operands.RUNNING
              : node.operands == SchedulerStatus.Operands.RUNNING
                  ? SchedulerStatus.Operands.PAUSING
                  : SchedulerStatus.Operands.PAUSED;
      world.schedulerChanged();
    }
  }
}
