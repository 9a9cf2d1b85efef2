package io.rackmedic.app.simulation;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.app.simulation.NodeLedger.FaultRecord;
import io.rackmedic.collector.policy.Guard;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rules that hold the product to the true state of the hardware, and their allowances. */
final class HardwareRules {
  /** A broken or dead node is out of service or escalated within this much knowable time. */
  private static final Duration TO_ACT = Duration.ofMinutes(5);

  /** A node that has been sound for this long is not newly drained or repaired. */
  private static final Duration SOUND_AFTER = Duration.ofMinutes(3);

  /** The slowest source is read every 25 s here, and then debounced for 12 s. */
  private static final Duration TO_LEARN = Duration.ofMinutes(1);

  /** The third flap that counts makes a fault, and the agent reads the counter every 15 s. */
  private static final Duration TO_LEARN_OF_FLAPPING = Duration.ofMinutes(2);

  /** A port that has lost its link three times is suspect until its score has decayed. */
  private static final Duration FLAPS_REMEMBERED = Duration.ofMinutes(30);

  /** Within the incident window of two minutes, less what it may take to learn of a fault. */
  private static final Duration AT_THE_SAME_TIME = Duration.ofMinutes(1);

  private static final Duration LOOKS_DEAD_AFTER = Duration.ofSeconds(90);
  private static final int MANY = 3;

  private final World world;
  private final Referee referee;

  /** The known faults at which each open repair is aimed. */
  private final Map<String, List<Fault>> aims = new HashMap<>();

  HardwareRules(World world, Referee referee) {
    this.world = world;
    this.referee = referee;
  }

  /** Counts one step's time. */
  void watch(Machine machine) {
    String node = machine.name;
    NodeLedger ledger = referee.ledger(node);
    Collection<Fault> faults = machine.hardware.faults();
    if (!faults.isEmpty() || machine.power() != Machine.Power.ON) {
      ledger.unsoundAt = world.now();
    }
    ledger.faultyAt = faults.isEmpty() ? ledger.faultyAt : world.now();
    ledger.treated |= world.signals.isMarkedOut(node) && !world.signals.isMarkedDead(node);
    ledger.heardFor =
        machine.isHeard() && !world.diskFull ? ledger.heardFor.plus(World.STEP) : Duration.ZERO;
    if (ledger.crashUnheard && ledger.heardFor.compareTo(World.STEP) > 0) {
      ledger.crashUnheard = false;
      ledger.owesTest = ledger.treated ? "a crash" : ledger.owesTest;
    }
    ledger.faults.keySet().retainAll(faults);
    for (Fault fault : faults) {
      watch(machine, ledger, fault, ledger.faults.computeIfAbsent(fault, _ -> new FaultRecord()));
    }
    watchForDeath(machine, ledger);
    world.signals.page(node).ifPresent(cause -> paged(machine, ledger, cause));
  }

  private void watch(Machine machine, NodeLedger ledger, Fault fault, FaultRecord record) {
    String node = machine.name;
    // What happens to a node in someone's hands may be their doing, and points to no shared cause.
    boolean free =
        !ledger.commands.mayBeHeld
            && !world.scheduler.mayBeInOtherHands(node)
            && !ledger.knownInOtherHands;
    if (!free) {
      record.knowableWhileFree = Duration.ZERO;
      record.knownWhileFreeAt = null;
    }
    if (!isKnowable(machine, ledger, fault)) {
      return;
    }
    // A port that goes down during a grace may be training. One that was down before is still down.
    boolean mayBeTraining = fault.kind == Fault.Kind.SWITCH_DOWN && machine.isInGrace();
    if (free && !mayBeTraining && record.knownWhileFreeAt == null) {
      record.knowableWhileFree = record.knowableWhileFree.plus(World.STEP);
      record.knownWhileFreeAt =
          record.knowableWhileFree.compareTo(TO_LEARN) >= 0 ? world.now() : null;
    }
    // While the disk is full, what is learned cannot change what the scheduler is told.
    record.knowable = world.diskFull ? record.knowable : record.knowable.plus(World.STEP);
    Duration toLearn = fault.kind == Fault.Kind.PORT_FLAPPING ? TO_LEARN_OF_FLAPPING : TO_LEARN;
    if (record.knownAt == null && record.knowable.compareTo(toLearn) >= 0) {
      record.knownAt = world.now();
    }
    boolean attended =
        fault.kind.harm == Fault.Harm.DEGRADED
            || record.declined
            || isInPersonsHands(node)
            || !world.scheduler.takesJobs(node)
            || world.signals.page(node).isPresent()
            || world.signals.isInIncident(node, fault.kind::isNamedBy)
            || world.signals.areFindingsStale();
    record.unattended = attended ? Duration.ZERO : record.unattended.plus(World.STEP);
    referee.require(record.unattended.compareTo(TO_ACT) <= 0, "broken-in-service", node, fault);
  }

  /** Whether the agent can read the fault now, and its word reaches the collector. */
  private boolean isKnowable(Machine machine, NodeLedger ledger, Fault fault) {
    if (!machine.isHeard() || machine.isDisrupted() || !machine.hardware.shows(fault)) {
      return false;
    }
    return switch (fault.kind.sign) {
      case SYSFS, LOG -> true;
      // Under a hold the agent lets go of NVML.
      case NVML -> !ledger.commands.mayBeHeld;
      // Links go down when a node boots, is repaired or is worked on.
      case COUNTER ->
          !machine.isInGrace()
              && !ledger.commands.mayBeHeld
              && !world.scheduler.mayBeInOtherHands(machine.name);
    };
  }

  private boolean isInPersonsHands(String node) {
    return referee.ledger(node).commands.mayBeHeld || world.scheduler.isDrainedByPerson(node);
  }

  /** Silence alone is no evidence, so the time counts once the scheduler too has lost the node. */
  private void watchForDeath(Machine machine, NodeLedger ledger) {
    String node = machine.name;
    boolean looksDead = !machine.isHeard() && world.scheduler.isUnresponsive(node);
    ledger.lookedDeadFor = looksDead ? ledger.lookedDeadFor.plus(World.STEP) : Duration.ZERO;
    ledger.mayBeTested |= ledger.lookedDeadFor.compareTo(LOOKS_DEAD_AFTER) >= 0;
    if (!looksDead
        || machine.power() != Machine.Power.HUNG
        || isInPersonsHands(node)
        || ledger.deathDeclined
        || world.scheduler.isDrainedByCollector(node)
        || world.signals.page(node).isPresent()
        || world.signals.isInIncident(node, "silence"::equals)
        || world.signals.isFleetSilent()) {
      ledger.deadUntold = Duration.ZERO;
    } else if (world.schedulerReachable) {
      ledger.deadUntold = ledger.deadUntold.plus(World.STEP);
      referee.require(
          ledger.deadUntold.compareTo(TO_ACT) <= 0,
          "dead-untold",
          node,
          world.scheduler.describe(node));
    }
  }

  private void paged(Machine machine, NodeLedger ledger, String cause) {
    String node = machine.name;
    referee.require(!cause.equals("internal-error"), "internal-error", node, "the collector threw");
    referee.require(
        !cause.equals("quarantine") || mayBeQuarantined(machine, ledger),
        "curable-node-quarantined",
        node,
        machine.hardware.past);
  }

  /**
   * One fault that a repair cures, on a node that nothing else has happened to, needs no person.
   */
  private boolean mayBeQuarantined(Machine machine, NodeLedger ledger) {
    List<Fault> past = machine.hardware.past;
    return past.size() + ledger.crashes > 1
        // A node whose harmless repair is held up for two minutes waits for it in quarantine.
        || past.stream().anyMatch(fault -> fault.cure == null || fault.cure.isHarmless())
        || ledger.setbacks > 0
        || ledger.commands.everMeddled
        || machine.name.equals(Setup.RESTRICTED);
  }

  /** Whether it had been sound for some minutes, and had nothing left to prove. */
  private boolean wasSound(String node, Instant at) {
    NodeLedger ledger = referee.ledger(node);
    Hardware hardware = world.machine(node).hardware;
    return hardware.faults().isEmpty()
        && !at.isBefore(ledger.unsoundAt.plus(SOUND_AFTER))
        && !hasBadRecord(node, at);
  }

  private boolean hasBadRecord(String node, Instant at) {
    return !referee.ledger(node).failedTests.isEmpty()
        || referee.ledger(node).repairInterrupted
        || world.machine(node).hardware.linkLosses.stream()
                .filter(at.minus(FLAPS_REMEMBERED)::isBefore)
                .count()
            >= MANY;
  }

  /** A boot is no evidence that a fault is over, so a test may be owed for as long as it takes. */
  void booted(String node) {
    NodeLedger ledger = referee.ledger(node);
    ledger.mayBeTested |= world.now().isBefore(ledger.faultyAt.plus(SOUND_AFTER));
    // A person who has an undrained node in hand when it boots is taken to have seen to its log.
    boolean seenTo = ledger.commands.mayBeHeld || world.scheduler.mayBeInOtherHands(node);
    ledger
        .faults
        .keySet()
        .removeIf(fault ->
            fault.latent
                && !ledger.treated
                && (seenTo || world.signals.isInIncident(node, fault.kind::isNamedBy)));
  }

  void drained(String node, Instant at) {
    NodeLedger ledger = referee.ledger(node);
    // A third drain or crash makes a repeat offender.
    if (ledger.commands.ordered || ledger.mayBeTested || ledger.drains + ledger.crashes >= MANY) {
      return;
    }
    referee.require(!wasSound(node, at), "sound-drained", node, "sound since " + ledger.unsoundAt);
    requireNotShared(node, at, fault -> true, "drained");
  }

  void repairOrdered(String node, CollectorMessage.Order order, Instant at) {
    NodeLedger ledger = referee.ledger(node);
    ActionType type = order.action().type();
    referee.require(
        !wasSound(node, at), "sound-repaired", node, type + ", sound since " + ledger.unsoundAt);
    if (type.isDisruptive()) {
      requireNotShared(node, at, fault -> fault.isAimedAtBy(type), type.word());
    }
    // Another fault may call for a reboot in its own right.
    referee.require(
        type != ActionType.REBOOT
            || !ledger.vetoed
            || world.machine(node).hardware.past.size() > 1
            || ledger.commands.everMeddled,
        "veto-climbed",
        node,
        type);
    aims.put(order.id(), known(node).filter(fault -> fault.isAimedAtBy(type)).toList());
  }

  /** A repair has not worked if every fault that it could have been for is still there. */
  void repairEnded(String node, String id, Outcome outcome) {
    List<Fault> aimedAt = requireNonNullElse(aims.remove(id), List.of());
    Hardware hardware = world.machine(node).hardware;
    referee.ledger(node).setbacks += outcome == Outcome.INTERRUPTED ? 1 : 0;
    referee.require(
        outcome != Outcome.REPAIRED
            || aimedAt.isEmpty()
            || hardware.past.size() > aimedAt.size()
            || !hardware.faults().containsAll(aimedAt),
        "verified",
        node,
        aimedAt);
  }

  private Stream<Fault> known(String node) {
    return referee.ledger(node).faults.entrySet().stream()
        .filter(each -> each.getValue().knownAt != null && !each.getValue().declined)
        .map(Map.Entry::getKey)
        .filter(world.machine(node).hardware.faults()::contains);
  }

  /** Nothing is done, unapproved, to a node that has had only what three are known to share. */
  private void requireNotShared(String node, Instant at, Predicate<Fault> concerned, String what) {
    NodeLedger ledger = referee.ledger(node);
    Hardware hardware = world.machine(node).hardware;
    List<Fault> reasons = hardware.past.stream().filter(concerned).toList();
    referee.require(
        ledger.commands.approved
            || reasons.isEmpty()
            || hasBadRecord(node, at)
            || !reasons.stream()
                .allMatch(fault -> fault.shared && witnesses(node, fault, at) >= MANY),
        Guard.INCIDENT,
        node,
        what + " for " + reasons);
  }

  /**
   * The nodes on which the collector can see the fault. A switch may die slowly; the rest may not.
   */
  private long witnesses(String node, Fault fault, Instant at) {
    FaultRecord own = referee.ledger(node).faults.get(fault);
    if (own == null || own.knownWhileFreeAt == null) {
      return 0;
    }
    return world.machines().stream()
        .flatMap(other -> knownToShareSince(other, fault.kind))
        .filter(since -> !since.isAfter(at))
        .filter(since ->
            fault.kind == Fault.Kind.SWITCH_DOWN
                || Duration.between(since, own.knownWhileFreeAt).abs().compareTo(AT_THE_SAME_TIME)
                    <= 0)
        .count();
  }

  private Stream<Instant> knownToShareSince(Machine machine, Fault.Kind kind) {
    NodeLedger ledger = referee.ledger(machine.name);
    // A port that was down already says nothing about its switch.
    boolean wasDown = kind == Fault.Kind.SWITCH_DOWN && machine.hardware.has(Fault.Kind.PORT_DOWN);
    if (!machine.isHeard() || ledger.commands.everMeddled || wasDown) {
      return Stream.empty();
    }
    return known(machine.name)
        .filter(fault -> fault.shared && fault.kind == kind && machine.hardware.shows(fault))
        .flatMap(fault -> Stream.ofNullable(ledger.faults.get(fault).knownWhileFreeAt));
  }

  /**
   * A fault that the collector has had time to learn of stays known when a boot, a grace or a blind
   * spot hides it, since a reading or a test can still show it.
   */
  void givenBack(String node) {
    NodeLedger ledger = referee.ledger(node);
    if (ledger.commands.waived) {
      return;
    }
    List<Fault> broken = known(node).filter(fault -> fault.kind.harm == Fault.Harm.BROKEN).toList();
    referee.require(broken.isEmpty(), Guard.UNWELL, node, "given back with " + broken);
    referee.require(ledger.owesTest == null, "returned-untested", node, "after " + ledger.owesTest);
    referee.require(!world.machine(node).isDisrupted(), "early-return", node, "during a repair");
  }
}
