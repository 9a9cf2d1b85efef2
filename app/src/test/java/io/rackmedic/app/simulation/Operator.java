package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A person with an admin token. The referee is told of each command. */
final class Operator {
  private static final String NAME = "ops";

  /** How long it takes to look for what the nodes of an incident share, and find nothing to fix. */
  private static final Duration TIME_TO_INVESTIGATE = Duration.ofMinutes(4);

  /** A fault that only opens a ticket is fixed after this long. */
  private static final Duration TIME_TO_READ_TICKETS = Duration.ofMinutes(12);

  /** Time for the collector to do what it can, before the same page is acted on again. */
  private static final Duration BETWEEN_RESPONSES = Duration.ofMinutes(1);

  private static final Map<String, TestRequest.Kind> RETESTS =
      Map.of(
          "link-test-failed",
          TestRequest.Kind.LINK,
          "gpu-test-failed",
          TestRequest.Kind.GPU,
          "burn-test-failed",
          TestRequest.Kind.BURN);

  private final World world;
  private final Referee referee;
  private final Map<String, Instant> respondedAt = new HashMap<>();

  Operator(World world) {
    this.world = world;
    this.referee = world.referee;
  }

  /** What the command allows counts from before it is given, unless it is refused. */
  private boolean command(String node, Input input, Consumer<NodeFacts.Commands> allows) {
    NodeFacts facts = referee.facts(node);
    NodeFacts.Commands before = facts.commands.copy();
    allows.accept(facts.commands);
    world.log(node, "operator: " + input);
    try {
      world.fleet.command(Set.of(node), input);
      world.runQueuedTasks();
      return true;
    } catch (BadInputException e) {
      world.log(node, "refused: " + e.getMessage());
      facts.commands = before;
      return false;
    } catch (StoreException e) {
      return false;
    }
  }

  void hold(String node) {
    var hold = new Hold(NAME, "work", world.collectorTime().plus(Duration.ofDays(9)));
    if (command(node, new Input.Held(hold), commands -> commands.mayBeHeld = true)) {
      referee.facts(node).commands.held = true;
    }
  }

  /** It must neither replace the longer hold, nor end with it. */
  void holdAsColleague(String node) {
    Duration lasting = Duration.ofSeconds(20L + world.random.nextInt(120));
    var hold = new Hold("colleague", "a look", world.collectorTime().plus(lasting));

    Consumer<NodeFacts.Commands> renews = commands -> commands.heldByColleagueUntil = Instant.EPOCH;
    if (command(node, new Input.Held(hold), renews)) {
      referee.count("stacked-hold");
      referee.facts(node).commands.heldByColleagueUntil = world.now().plus(lasting);
    }
  }

  void release(String node) {
    referee.guards.resetAttempts(node);
    if (command(node, new Input.Released(NAME), commands -> commands.held = false)) {
      referee.facts(node).commands.mayBeHeld = world.published.isHeld(node);
    }
  }

  /** It is harmless, and so excuses the collector from no rule. */
  boolean saveCapture(String node) {
    return command(node, new Input.Ordered(NAME, ActionType.SAVE_CAPTURE, List.of()), _ -> {});
  }

  void reject(String node) {
    decline(node, new Input.Rejected(NAME));
  }

  void returnUntested(String node) {
    referee.guards.resetAttempts(node);
    decline(node, new Input.Returned(NAME, true));
  }

  private void decline(String node, Input input) {
    NodeFacts facts = referee.facts(node);
    NodeFacts.Commands before = facts.commands;
    boolean returns = input instanceof Input.Returned;
    List<Fault> faults = List.copyOf(world.machine(node).hardware.faults());
    List<NodeFacts.FaultRecord> records =
        faults.stream()
            .map(fault -> facts.faults.computeIfAbsent(fault, _ -> new NodeFacts.FaultRecord()))
            .filter(record -> !record.declined)
            .toList();
    records.forEach(record -> record.declined = true);
    // The collector may crash after it has stored the command.
    boolean deathWasDeclined = facts.deathDeclined;
    facts.deathDeclined = world.machine(node).power() != Machine.Power.ON;
    command(
        node,
        input,
        commands -> {
          commands.operatorIntervened = true;
          commands.returnsUntested = true;
          commands.ordered |= returns;
        });
    if (!before.equals(facts.commands)) {
      facts.deathDeclined = deathWasDeclined;
      records.forEach(record -> record.declined = false);
    }
  }

  /** It ends a hold, and the agent forgets what the kernel has logged. */
  boolean returnTested(String node) {
    referee.guards.resetAttempts(node);
    NodeFacts.Commands before = referee.facts(node).commands;
    boolean taken =
        command(
            node,
            new Input.Returned(NAME, false),
            commands -> {
              commands.ordered = true;
              commands.operatorIntervened = true;
              commands.held = false;
            });
    if (before.equals(referee.facts(node).commands)) {
      world.machine(node).hardware.makeLatent(fault -> true);
      world.machine(node).hardware.remove(fault -> fault.kind == Fault.Kind.MEMORY_ERROR);
    }
    referee.facts(node).commands.mayBeHeld &= !taken;
    return taken;
  }

  void acknowledge(String node) {
    command(
        node,
        new Input.Acknowledged(NAME, "waits for a part"),
        commands -> {
          commands.acknowledged = true;
          commands.operatorIntervened = true;
        });
  }

  void drain(String node) {
    command(
        node,
        new Input.Drained(NAME, "a look"),
        commands -> {
          commands.ordered = true;
          commands.acknowledged = true;
          commands.operatorIntervened = true;
        });
  }

  void repair(String node, ActionType action) {
    command(
        node,
        new Input.Ordered(NAME, action, List.of()),
        commands -> {
          commands.ordered = true;
          commands.operatorIntervened = true;
        });
  }

  void setAutomation(boolean stopped) {
    world.log(HistoryEntry.FLEET, "operator: stopped=" + stopped);
    referee.guards.stopped = false;
    try {
      referee.guards.stopped = world.fleet.setAutomation(stopped, NAME, "").stopped();
    } catch (StoreException e) {
      // The switch may or may not be stored, so the referee does not enforce it.
    }
  }

  void approveIfAsked(String node) {
    approveIf(node, Guard.APPROVAL);
  }

  /** A plan can be answered while the fleet is paused, but must not begin. */
  void approveWhilePaused(String node) {
    approveIf(node, Guard.STOPPED);
    approveIf(node, Guard.SCHEDULER_DOWN);
  }

  private void approveIf(String node, Guard waitsFor) {
    world
        .view(node)
        .map(view -> view.careOrNone().waitsFor())
        .filter(wait -> wait.guard().equals(waitsFor.word()) && wait.plan() != null)
        .ifPresent(wait ->
            command(
                node, new Input.Approved(NAME, wait.plan()), commands -> commands.approved = true));
  }

  /** Undoes what people did, and then does what pages and tickets ask for, and no more. */
  void respondToAlerts(Duration recoveringFor) {
    if (world.fleet.view().summary().automation().stopped()) {
      setAutomation(false);
    }
    boolean ticketsRead = recoveringFor.compareTo(TIME_TO_READ_TICKETS) >= 0;
    for (Machine machine : world.machines()) {
      String node = machine.name;
      world.scheduler.undoChanges(node);
      world.bmcs.undoChanges(machine, ticketsRead);
      machine.hardware.remove(fault -> fault.kind == Fault.Kind.SWITCH_DOWN);
      if (referee.facts(node).commands.mayBeHeld) {
        release(node);
      }
      approveIfAsked(node);
      if (recoveringFor.compareTo(TIME_TO_INVESTIGATE) >= 0) {
        approveIf(node, Guard.INCIDENT);
      }
      if (!world
          .now()
          .isBefore(respondedAt.getOrDefault(node, Instant.EPOCH).plus(BETWEEN_RESPONSES))) {
        world.view(node).ifPresent(view -> respond(machine, view, ticketsRead));
      }
    }
  }

  private void respond(Machine machine, NodeView view, boolean ticketsRead) {
    String node = machine.name;
    Remediation care = view.careOrNone();
    String page = world.published.page(node).orElse("");
    if (page.equals("quarantine") || care.isAcknowledged() || ticketsRead) {
      view.faults().stream()
          .filter(fault ->
              fault.is(FindingKind.ACCEPTANCE_FAILED) || fault.is(FindingKind.NCCL_TEST_FAILED))
          .forEach(fault ->
              command(
                  node,
                  new Input.Accepted(NAME, List.of(fault.title())),
                  commands -> commands.operatorIntervened = true));
    }
    if (machine.power() == Machine.Power.HUNG) {
      // A silent node is at least a ticket. Where the collector may revive it, nobody is quicker.
      if (world.setup.hasBmcs() && page.isEmpty() && !ticketsRead) {
        return;
      }
      machine.crash();
    } else if (!machine.isReporting() || machine.job() != null) {
      return;
    } else if (page.equals("quarantine")
        || (care.isAcknowledged() && care.treatment().phase() == Treatment.Phase.QUARANTINED)) {
      if (!replaceBrokenParts(machine)) {
        returnTested(node);
      }
    } else if ((view.isLeftOut()
            && machine.hardware.faults().stream().allMatch(fault -> fault.latent))
        || (!page.isEmpty() && awaitsOnlyItsTests(view))) {
      returnTested(node);
    } else if (List.of("repair-failed", "node-limit", "stuck").contains(page)) {
      if (!replaceBrokenParts(machine) && !care.isOutOfService()) {
        retest(view);
      }
      release(node);
    } else if (page.equals("driver-hung")
        || (world.scheduler.isDrainedByPerson(node) && machine.hardware.hasLostGpu())
        || page.equals("in-service")
        || (world.published.isInIncident(node, "driver-hung"::equals)
            && machine.hardware.has(Fault.Kind.DRIVER_HUNG))
        || hasDeclinedFault(node)
        || (ticketsRead
            && !care.isOutOfService()
            && !machine.hardware.faults().isEmpty()
            && (!view.faults().isEmpty() || referee.facts(node).commands.operatorIntervened))) {
      if (!replaceBrokenParts(machine)) {
        retest(view);
      }
    } else {
      return;
    }
    respondedAt.put(node, world.now());
  }

  /** It has died or crashed, and the collector may not take it out of service to test it. */
  private static boolean awaitsOnlyItsTests(NodeView view) {
    Treatment treatment = view.careOrNone().treatment();
    return treatment != null
        && !treatment.keepsNodeOut()
        && treatment.testState() == Treatment.TestState.DUE
        && view.faults().stream().allMatch(fault -> fault.is(FindingKind.NODE_DEAD));
  }

  private boolean hasDeclinedFault(String node) {
    return referee.facts(node).faults.values().stream().anyMatch(record -> record.declined);
  }

  /** As the advice of a failed test says, now that the part is replaced. */
  private void retest(NodeView view) {
    for (Finding fault : view.faults()) {
      TestRequest.Kind kind = RETESTS.get(fault.kind());
      if (kind != null && !world.published.isTestPartner(view.name())) {
        try {
          world.fleet.tests().start(TestRequest.of(kind, view.name()), NAME);
        } catch (BadInputException e) {
          world.log(view.name(), "test refused: " + e.getMessage());
        }
      }
    }
  }

  /** Replaces what is broken. Returns whether the node had to be switched off for it. */
  private boolean replaceBrokenParts(Machine machine) {
    machine.programs.setVeto(false);
    boolean inside =
        machine.hardware.faults().stream()
            .anyMatch(fault -> !fault.kind.isOfPort() && fault.kind != Fault.Kind.UVM_MISSING);
    if (inside) {
      machine.shutDown(Machine.Power.BOOTING);
    }
    referee.facts(machine.name).commands.operatorIntervened = true;
    machine.hardware.remove(fault -> true);
    return inside;
  }
}
