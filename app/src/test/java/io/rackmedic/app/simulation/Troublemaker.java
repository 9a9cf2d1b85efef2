package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.Guard;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Care;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Standing;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Hold;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Breaks hardware and programs, starts jobs, and plays administrators who interfere. Then it mends
 * only what takes a person.
 */
final class Troublemaker {
  private static final int STEPS_TO_LOOK_FOR_A_CAUSE = 90;

  private final World world;
  private final Referee referee;
  private final Map<String, Integer> troubles = new HashMap<>();
  private final Set<String> beyondRepair = new HashSet<>();
  private final int switchDiesAt;
  private int steps;
  private int jobs;
  private int tidied;

  Troublemaker(World world) {
    this.world = world;
    this.referee = world.referee;
    this.switchDiesAt = world.random.nextInt(3) == 0 ? 10 + world.random.nextInt(100) : -1000;
  }

  void makeTrouble() {
    steps++;
    if (steps == switchDiesAt || steps == switchDiesAt + 40) {
      world.agents.values().stream()
          .filter(agent -> World.isOnFirstSwitch(agent.name))
          .forEach(agent -> setSwitch(agent, steps == switchDiesAt));
    }
    world.agents.values().forEach(this::trouble);
    if (world.scheduler != null && world.mishap(world.scheduler.reachable ? 0.005 : 0.1)) {
      world.scheduler.reachable ^= true;
    }
    if (world.mishap(world.diskFull ? 0.15 : 0.005)) {
      world.diskFull ^= true;
    }
    if (world.mishap(referee.stopped ? 0.1 : 0.005) && !world.diskFull) {
      setAutomation(!referee.stopped);
    }
  }

  private void setSwitch(ModelAgent agent, boolean dead) {
    agent.hardware.switchIsDead = dead;
    if (dead) {
      agent.flap();
      referee.everFaulty.add(agent.name);
      troubles.merge(agent.name, 1, Integer::sum);
    }
  }

  private void trouble(ModelAgent agent) {
    String node = agent.name;
    if (!node.equals(World.SOUND) && world.mishap(0.006)) {
      Fault fault = Fault.random(world.random);
      agent.hardware.faults.putIfAbsent(fault.kind(), fault);
      referee.everFaulty.add(node);
      troubles.merge(node, 1, Integer::sum);
      if (fault.cure() == null) {
        beyondRepair.add(node);
      }
    }
    if (world.mishap(agent.hardware.blind ? 0.1 : 0.004)) {
      agent.hardware.blind ^= true;
    }
    if (world.mishap(0.004)) {
      agent.installerUntil = world.now().plusSeconds(120);
    }
    if (world.mishap(0.005)) {
      agent.hangUp(world.random.nextBoolean());
    } else if (world.mishap(0.002)) {
      agent.crash();
    } else if (!node.equals(World.SOUND) && world.mishap(0.0005)) {
      referee.everFaulty.add(node);
      troubles.merge(node, 1, Integer::sum);
      agent.reboot();
    }
    runJobs(agent, true);
    administer(node);
  }

  private void runJobs(ModelAgent agent, boolean newOnes) {
    FakeScheduler.Entry entry = world.entryOf(agent.name);
    boolean open =
        entry != null
            ? entry.reason == null
            : world
                .view(agent.name)
                .filter(view ->
                    view.careOrNone().isOutOfService() || view.careOrNone().testedFor() != null)
                .isEmpty();
    if (agent.hasJob
        ? world.random.nextInt(20) == 0
        : newOnes && open && world.random.nextInt(15) == 0) {
      agent.hasJob ^= true;
      if (entry != null) {
        entry.jobs.clear();
        entry.jobs.addAll(
            agent.hasJob ? List.of(new Job(Integer.toString(++jobs), "user", null)) : List.of());
      }
    }
  }

  private void administer(String node) {
    FakeScheduler.Entry entry = world.entryOf(node);
    if (entry != null && world.mishap(entry.reason == null ? 0.002 : 0.015)) {
      entry.reason = entry.isForeign() || world.random.nextBoolean() ? null : "bad fan";
    }
    if (world.mishap(referee.held.contains(node) ? 0.05 : 0.003)) {
      setHold(node, !referee.held.contains(node));
    }
    if (world.mishap(0.05)) {
      approveIfAsked(node);
    }
    if (world.mishap(0.002)) {
      Input input =
          List.of(
                  new Input.Rejected("ops"),
                  new Input.Returned("ops", world.random.nextBoolean()),
                  new Input.Ordered(
                      "ops",
                      world.random.nextBoolean()
                          ? ActionType.RESET_GPU
                          : ActionType.RESTART_OPENIBD,
                      List.of()))
              .get(world.random.nextInt(3));
      referee.meddledWith.add(node);
      referee.everFaulty.add(node);
      if (input instanceof Input.Returned) {
        referee.forgive(node);
      }
      world.command(node, input);
    }
  }

  /** The referee counts a hold from when it is stored, and its end from when that is asked for. */
  private void setHold(String node, boolean held) {
    if (!held) {
      referee.held.remove(node);
      referee.forgive(node);
      world.command(node, new Input.Released("ops"));
    } else if (world.command(
        node, new Input.Held(new Hold("ops", "work", world.now().plus(Duration.ofDays(9)))))) {
      referee.held.add(node);
    }
  }

  private void setAutomation(boolean stopped) {
    referee.stopped = false;
    try {
      referee.stopped = world.fleet.setAutomation(stopped, "ops", "").stopped();
    } catch (StoreException e) {
      // The referee then holds the collector to nothing.
    }
  }

  private void approveIfAsked(String node) {
    world
        .view(node)
        .map(view -> view.careOrNone().waitsFor())
        .filter(wait ->
            wait.guard().equals(Guard.APPROVAL.word())
                || (wait.guard().equals(Guard.INCIDENT.word()) && isCoincidence(node)))
        .ifPresent(wait -> {
          referee.approved.add(node);
          world.command(node, new Input.Approved("ops", wait.plan()));
        });
  }

  /**
   * An incident pages. Its person finds no common cause, once the switch has been well for a while.
   */
  private boolean isCoincidence(String node) {
    return tidied > STEPS_TO_LOOK_FOR_A_CAUSE
        && world.view(node).map(view -> view.careOrNone().incident()).isPresent();
  }

  /**
   * Does what the collector asks a person for, and no more. Returns the nodes that are not yet well
   * and in service.
   */
  List<String> tidyUp() {
    tidied++;
    world.diskFull = false;
    if (world.fleet.board().summary().automation().stopped()) {
      setAutomation(false);
    }
    if (world.scheduler != null) {
      world.scheduler.reachable = true;
      referee.knownForeign.clear();
      world.scheduler.nodes.values().stream()
          .filter(FakeScheduler.Entry::isForeign)
          .forEach(entry -> entry.reason = null);
    }
    world.agents.values().forEach(this::tidyUp);
    return world.agents.keySet().stream().filter(node -> !isWell(node)).toList();
  }

  private void tidyUp(ModelAgent agent) {
    String node = agent.name;
    agent.lies = false;
    agent.hardware.blind = false;
    agent.hardware.switchIsDead = false;
    agent
        .hardware
        .faults
        .values()
        .removeIf(fault -> fault.cure() == null || world.isOutOfReach(node));
    runJobs(agent, false);
    NodeView view = world.view(node).orElse(null);
    if (view == null) {
      return;
    }
    Care care = view.careOrNone();
    boolean spent =
        Stream.concat(
                view.waiting().stream().map(WaitingRepair::guard),
                Stream.ofNullable(care.waitsFor()).map(Wait::guard))
            .anyMatch(Set.of("attempts-spent", "node-limit", "unwell", "untested")::contains);
    if (view.hold() != null
        || spent
        || (referee.meddledWith.contains(node)
            && care.treatment() == null
            && view.health() != Health.HEALTHY)) {
      setHold(node, false);
    }
    if (care.treatment() == null
        && care.testedFor() == null
        && !agent.hasJob
        && view.findings().stream().anyMatch(finding -> finding.is(FindingKind.LINK_TEST_FAILED))) {
      // As the finding's advice says, now that the cable is mended.
      world
          .fleet
          .trials()
          .start(
              new TestRequest(TestRequest.Kind.LINK, node, null, List.of(), null, null, null, null),
              "ops");
    }
    approveIfAsked(node);
    if (care.treatment() != null && care.treatment().phase() == Treatment.Phase.QUARANTINED) {
      referee.require(
          deservesQuarantine(agent), "curable-node-quarantined", node, care.treatment());
      agent.hardware.faults.clear();
      referee.forgive(node);
      world.command(node, new Input.Returned("ops", false));
    }
  }

  /**
   * The victims of a dead switch cannot be told from nodes at fault if too few of them could be
   * heard in time.
   */
  private boolean deservesQuarantine(ModelAgent agent) {
    String node = agent.name;
    return beyondRepair.contains(node)
        || troubles.getOrDefault(node, 0) > 1
        || referee.meddledWith.contains(node)
        || node.equals(World.LIAR)
        || node.equals(World.RESTRICTED)
        || referee.interruptions.getOrDefault(node, 0) >= 3
        || (switchDiesAt > 0
            && World.isOnFirstSwitch(node)
            && !referee.everInIncident.contains(node));
  }

  private boolean isWell(String node) {
    FakeScheduler.Entry entry = world.entryOf(node);
    return world
            .view(node)
            .filter(view ->
                view.health() == Health.HEALTHY
                    && view.careOrNone().treatment() == null
                    && view.careOrNone().incident() == null
                    && view.repair() == null)
            .isPresent()
        && (entry == null
            || (entry.reason == null
                && entry.operands != Standing.Operands.PAUSING
                && entry.operands != Standing.Operands.PAUSED))
        && world.agents.get(node).hardware.faults.isEmpty();
  }
}
