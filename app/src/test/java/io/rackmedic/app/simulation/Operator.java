package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.Guard;
import io.rackmedic.collector.policy.Input;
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

  /**
   * How long it takes to look for what the nodes of an incident share, and find nothing to mend.
   */
  private static final Duration TO_LOOK_FOR_A_CAUSE = Duration.ofMinutes(4);

  /** A fault that only opens a ticket is mended after this long. */
  private static final Duration TO_READ_TICKETS = Duration.ofMinutes(12);

  /** Time for the collector to do what it can, before the same page is acted on again. */
  private static final Duration BETWEEN_VISITS = Duration.ofMinutes(1);

  private final World world;
  private final Referee referee;
  private final Map<String, Instant> visitedAt = new HashMap<>();

  Operator(World world) {
    this.world = world;
    this.referee = world.referee;
  }

  /** What the command allows counts from before it is given, unless it is refused. */
  private boolean command(String node, Input input, Consumer<NodeLedger.Commands> allows) {
    NodeLedger ledger = referee.ledger(node);
    NodeLedger.Commands before = ledger.commands.copy();
    allows.accept(ledger.commands);
    world.tell(node, "operator: " + input);
    try {
      world.fleet.command(Set.of(node), input);
      world.settle();
      return true;
    } catch (BadInputException e) {
      world.tell(node, "refused: " + e.getMessage());
      ledger.commands = before;
      return false;
    } catch (StoreException e) {
      return false;
    }
  }

  void hold(String node) {
    var hold = new Hold(NAME, "work", world.now().plus(Duration.ofDays(9)));
    if (command(node, new Input.Held(hold), commands -> commands.mayBeHeld = true)) {
      referee.ledger(node).commands.held = true;
    }
  }

  void release(String node) {
    referee.guards.forgive(node);
    if (command(node, new Input.Released(NAME), commands -> commands.held = false)) {
      referee.ledger(node).commands.mayBeHeld = false;
    }
  }

  void reject(String node) {
    decline(node, new Input.Rejected(NAME));
  }

  void returnUntested(String node) {
    referee.guards.forgive(node);
    decline(node, new Input.Returned(NAME, true));
  }

  private void decline(String node, Input input) {
    NodeLedger ledger = referee.ledger(node);
    NodeLedger.Commands before = ledger.commands;
    boolean returns = input instanceof Input.Returned;
    List<Fault> faults = List.copyOf(world.machine(node).hardware.faults());
    List<NodeLedger.FaultRecord> records =
        faults.stream()
            .map(fault -> ledger.faults.computeIfAbsent(fault, _ -> new NodeLedger.FaultRecord()))
            .filter(record -> !record.declined)
            .toList();
    records.forEach(record -> record.declined = true);
    command(
        node,
        input,
        commands -> {
          commands.everMeddled = true;
          commands.waived = true;
          commands.ordered |= returns;
        });
    if (before.equals(ledger.commands)) {
      ledger.deathDeclined = world.machine(node).power() == Machine.Power.HUNG;
    } else {
      records.forEach(record -> record.declined = false);
    }
  }

  /** It ends a hold, and the agent forgets what the kernel has logged. */
  boolean returnTested(String node) {
    referee.guards.forgive(node);
    NodeLedger.Commands before = referee.ledger(node).commands;
    boolean taken =
        command(
            node,
            new Input.Returned(NAME, false),
            commands -> {
              commands.ordered = true;
              commands.everMeddled = true;
              commands.held = false;
            });
    if (before.equals(referee.ledger(node).commands)) {
      world.machine(node).hardware.forgetLog(fault -> true);
    }
    referee.ledger(node).commands.mayBeHeld &= !taken;
    return taken;
  }

  void acknowledge(String node) {
    command(
        node,
        new Input.Acknowledged(NAME, "waits for a part"),
        commands -> {
          commands.acknowledged = true;
          commands.everMeddled = true;
        });
  }

  void repair(String node, ActionType action) {
    command(
        node,
        new Input.Ordered(NAME, action, List.of()),
        commands -> {
          commands.ordered = true;
          commands.everMeddled = true;
        });
  }

  void setAutomation(boolean stopped) {
    world.tell(HistoryEntry.FLEET, "operator: stopped=" + stopped);
    referee.guards.stopped = false;
    try {
      referee.guards.stopped = world.fleet.setAutomation(stopped, NAME, "").stopped();
    } catch (StoreException e) {
      // The referee then holds the collector to nothing.
    }
  }

  void approveIfAsked(String node) {
    approveIf(node, Guard.APPROVAL);
  }

  private void approveIf(String node, Guard waitsFor) {
    world
        .view(node)
        .map(view -> view.careOrNone().waitsFor())
        .filter(wait -> wait.guard().equals(waitsFor.word()))
        .ifPresent(wait ->
            command(
                node, new Input.Approved(NAME, wait.plan()), commands -> commands.approved = true));
  }

  /** Undoes what people did, and then does what pages and tickets ask for, and no more. */
  void tidyUp(Duration sinceTrouble) {
    if (world.fleet.board().summary().automation().stopped()) {
      setAutomation(false);
    }
    for (Machine machine : world.machines()) {
      String node = machine.name;
      world.scheduler.tidyUp(node);
      machine.hardware.remove(fault -> fault.kind == Fault.Kind.SWITCH_DOWN);
      if (referee.ledger(node).commands.mayBeHeld) {
        release(node);
      }
      approveIfAsked(node);
      if (sinceTrouble.compareTo(TO_LOOK_FOR_A_CAUSE) >= 0) {
        approveIf(node, Guard.INCIDENT);
      }
      if (!world.now().isBefore(visitedAt.getOrDefault(node, Instant.EPOCH).plus(BETWEEN_VISITS))) {
        world.view(node).ifPresent(view -> visit(machine, view, sinceTrouble));
      }
    }
  }

  private void visit(Machine machine, NodeView view, Duration sinceTrouble) {
    String node = machine.name;
    Remediation care = view.careOrNone();
    String page = world.signals.page(node).orElse("");
    boolean ticketsRead = sinceTrouble.compareTo(TO_READ_TICKETS) >= 0;
    if (machine.power() == Machine.Power.HUNG) {
      // A silent node is at least a ticket.
      machine.crash();
    } else if (!machine.isHeard() || machine.job() != null) {
      return;
    } else if (page.equals("quarantine")
        || (care.isAcknowledged() && care.treatment().phase() == Treatment.Phase.QUARANTINED)) {
      if (!mend(machine)) {
        returnTested(node);
      }
    } else if ((view.isLeftOut()
            && machine.hardware.faults().stream().allMatch(fault -> fault.latent))
        || (!page.isEmpty() && awaitsOnlyItsTests(view))) {
      returnTested(node);
    } else if (List.of("repair-failed", "node-limit", "stuck").contains(page)) {
      mend(machine);
      release(node);
    } else if (page.equals("driver-hung")
        || (world.scheduler.isDrainedByPerson(node) && machine.hardware.hasLostGpu())
        || page.equals("in-service")
        || (world.signals.isInIncident(node, "driver-hung"::equals)
            && machine.hardware.has(Fault.Kind.DRIVER_HUNG))
        || hasDeclinedFault(node)
        || (ticketsRead
            && !care.isOutOfService()
            && !machine.hardware.faults().isEmpty()
            && (!view.faults().isEmpty() || referee.ledger(node).commands.everMeddled))) {
      if (!mend(machine)) {
        retest(view);
      }

    } else {
      return;
    }
    visitedAt.put(node, world.now());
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
    return referee.ledger(node).faults.values().stream().anyMatch(record -> record.declined);
  }

  /** As the advice of a failed test says, now that the part is mended. */
  private void retest(NodeView view) {
    for (Finding fault : view.faults()) {
      boolean link = fault.is(FindingKind.LINK_TEST_FAILED);
      if ((link || fault.is(FindingKind.GPU_TEST_FAILED)) && !world.signals.isLent(view.name())) {
        try {
          world
              .fleet
              .testRunner()
              .start(
                  new TestRequest(
                      link ? TestRequest.Kind.LINK : TestRequest.Kind.GPU,
                      view.name(),
                      null,
                      List.of(),
                      null,
                      null,
                      null,
                      null),
                  NAME);
        } catch (BadInputException e) {
          world.tell(view.name(), "test refused: " + e.getMessage());
        }
      }
    }
  }

  /** Replaces what is broken. Returns whether the node had to be switched off for it. */
  private boolean mend(Machine machine) {
    machine.programs.setVeto(false);
    boolean inside =
        machine.hardware.faults().stream()
            .anyMatch(fault -> !fault.kind.isOfPort() && fault.kind != Fault.Kind.UVM_MISSING);
    if (inside) {
      machine.shutDown(Machine.Power.BOOTING);
    }
    referee.ledger(machine.name).commands.everMeddled = true;
    machine.hardware.remove(fault -> true);
    return inside;
  }
}
