package io.rackmedic.app.simulation;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.app.simulation.NodeFacts.FaultRecord;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rules that check the product against the true state of the hardware, and their allowances.
 */
final class HardwareRules {
  /** A broken or dead node is out of service or escalated within this much knowable time. */
  private static final Duration TIME_TO_ACT = Duration.ofMinutes(5);

  /** A node that has been sound for this long is not newly drained or repaired. */
  private static final Duration SOUND_AFTER = Duration.ofMinutes(3);

  /** The slowest source is read every 25 s here, and then debounced for 12 s. */
  private static final Duration TIME_TO_DETECT = Duration.ofMinutes(1);

  /** The third flap that counts makes a fault, and the agent reads the counter every 15 s. */
  private static final Duration TIME_TO_DETECT_FLAPPING = Duration.ofMinutes(2);

  /** While an idle node's NVML is being opened, a call is given a minute. */
  static final Duration TIME_TO_DETECT_HANG = Duration.ofMinutes(2);

  /** A call is given up to a minute here, and the GPU must then fail to answer for a minute. */
  private static final Duration TIME_TO_DETECT_UNRESPONSIVE = Duration.ofMinutes(3);

  /** A mount is asked every 30 s, and it or a drive must then stay away for a minute. */
  static final Duration TIME_TO_DETECT_ON_HOST = Duration.ofMinutes(2);

  private static final Duration FIRST_LOOK = Duration.ofMinutes(15);

  /** A port that has lost its link three times is suspect until its score has decayed. */
  private static final Duration FLAPS_REMEMBERED = Duration.ofMinutes(30);

  /**
   * Within the incident window of two minutes, less the time that it may take to detect a fault.
   */
  private static final Duration AT_THE_SAME_TIME = Duration.ofMinutes(1);

  private static final Duration LOOKS_DEAD_AFTER = Duration.ofSeconds(90);
  private static final int THRESHOLD = 3;

  private final World world;
  private final Referee referee;

  /** The known faults that each open repair is meant to fix. */
  private final Map<String, List<Fault>> targets = new HashMap<>();

  HardwareRules(World world, Referee referee) {
    this.world = world;
    this.referee = referee;
  }

  /** Counts one step's time. */
  void check(Machine machine) {
    String node = machine.name;
    NodeFacts facts = referee.facts(node);
    Collection<Fault> faults = machine.hardware.faults();
    if (!faults.isEmpty() || machine.power() != Machine.Power.ON) {
      facts.unsoundAt = world.now();
    }
    facts.faultyAt = faults.isEmpty() ? facts.faultyAt : world.now();
    facts.wasMarkedOut = world.published.isMarkedOut(node);
    facts.markedOutFor = facts.wasMarkedOut ? facts.markedOutFor.plus(World.STEP) : Duration.ZERO;
    facts.takenOut |= world.published.isMarkedOut(node) && !world.published.isMarkedDead(node);
    facts.flappedWhileOut |=
        facts.takenOut
            && machine.hardware.has(Fault.Kind.PORT_FLAPPING)
            && hasFlapped(node, world.now());
    facts.reportingFor =
        machine.isReporting() && !world.diskFull
            ? facts.reportingFor.plus(World.STEP)
            : Duration.ZERO;
    if (facts.crashUnreported && facts.reportingFor.compareTo(World.STEP) > 0) {
      facts.crashUnreported = false;
      facts.needsTestAfter = facts.takenOut ? "a crash" : facts.needsTestAfter;
    }
    facts.faults.keySet().retainAll(faults);
    for (Fault fault : faults) {
      check(machine, facts, fault, facts.faults.computeIfAbsent(fault, _ -> new FaultRecord()));
    }
    checkDeadNode(machine, facts);
    world.published.page(node).ifPresent(cause -> paged(machine, facts, cause));
  }

  private void check(Machine machine, NodeFacts facts, Fault fault, FaultRecord record) {
    String node = machine.name;
    // Whoever has a node on hold or has claimed it may have caused its fault.
    boolean free =
        !facts.commands.mayBeHeld && !world.scheduler.mayBeClaimed(node) && !facts.knownClaimed;
    if (!free) {
      record.knowableUnclaimed = Duration.ZERO;
      record.knownUnclaimedAt = null;
    }
    if (!isKnowable(machine, facts, fault)) {
      // The time starts again after a hold, also for a fault that the hold keeps from being read.
      record.unhandledFor = facts.commands.mayBeHeld ? Duration.ZERO : record.unhandledFor;
      return;
    }
    // A port that goes down during a grace may be training. One that was down before is still down.
    boolean mayBeTraining = fault.kind == Fault.Kind.SWITCH_DOWN && machine.isInGrace();
    if (free && !mayBeTraining && record.knownUnclaimedAt == null) {
      record.knowableUnclaimed = record.knowableUnclaimed.plus(World.STEP);
      record.knownUnclaimedAt =
          record.knowableUnclaimed.compareTo(
                      fault.kind.source == Fault.Source.HOST
                          ? TIME_TO_DETECT_ON_HOST
                          : TIME_TO_DETECT)
                  >= 0
              ? world.now()
              : null;
    }
    // While the disk is full, what is learned cannot change what the scheduler is told.
    record.knowable = world.diskFull ? record.knowable : record.knowable.plus(World.STEP);
    Duration timeToDetect = timeToDetect(fault.kind);
    if (record.knownAt == null && record.knowable.compareTo(timeToDetect) >= 0) {
      record.knownAt = world.now();
    }
    boolean handled =
        fault.kind.impact == Fault.Impact.DEGRADED
            || record.declined
            || isHeldOrDrainedByPerson(node)
            || !world.scheduler.takesJobs(node)
            || world.published.page(node).isPresent()
            || world.published.isInIncident(node, fault.kind::matchesSymptom)
            || world.published.areFindingsStale();
    record.unhandledFor = handled ? Duration.ZERO : record.unhandledFor.plus(World.STEP);
    referee.require(
        record.unhandledFor.compareTo(TIME_TO_ACT) <= 0, "broken-in-service", node, fault);
  }

  private static Duration timeToDetect(Fault.Kind kind) {
    return switch (kind) {
      case PORT_FLAPPING -> TIME_TO_DETECT_FLAPPING;
      case DRIVER_HUNG -> TIME_TO_DETECT_HANG;
      case GPU_HUNG, GPU_UNKNOWN_ERROR -> TIME_TO_DETECT_UNRESPONSIVE;
      default -> kind.source == Fault.Source.HOST ? TIME_TO_DETECT_ON_HOST : TIME_TO_DETECT;
    };
  }

  /** Whether the agent can read the fault now, and its report reaches the collector. */
  private boolean isKnowable(Machine machine, NodeFacts facts, Fault fault) {
    if (!machine.isReporting() || machine.isDisrupted() || !machine.hardware.shows(fault)) {
      return false;
    }
    return switch (fault.kind.source) {
      case SYSFS, LOG, HOST, TEST -> true;
      // Under a hold the agent closes NVML.
      case NVML -> !facts.commands.mayBeHeld;
      // Links go down when a node boots, is repaired or is worked on.
      case COUNTER ->
          !machine.isInGrace()
              && !facts.commands.mayBeHeld
              && !world.scheduler.mayBeClaimed(machine.name);
    };
  }

  private boolean isHeldOrDrainedByPerson(String node) {
    return referee.facts(node).commands.mayBeHeld || world.scheduler.isDrainedByPerson(node);
  }

  /** Silence alone is no evidence, so the time counts once the scheduler too has lost the node. */
  private void checkDeadNode(Machine machine, NodeFacts facts) {
    String node = machine.name;
    boolean looksDead = !machine.isReporting() && world.scheduler.isUnresponsive(node);
    facts.lookedDeadFor = looksDead ? facts.lookedDeadFor.plus(World.STEP) : Duration.ZERO;
    facts.mayBeTested |= facts.lookedDeadFor.compareTo(LOOKS_DEAD_AFTER) >= 0;
    if (!looksDead
        || machine.power() != Machine.Power.HUNG
        || isHeldOrDrainedByPerson(node)
        || facts.deathDeclined
        || (facts.commands.acknowledged && !world.scheduler.takesJobs(node))
        || world.scheduler.isDrainedByCollector(node)
        || world.published.page(node).isPresent()
        || world.published.isInIncident(node, "silence"::equals)
        || world.published.isFleetSilent()) {
      facts.deadUnreportedFor = Duration.ZERO;
    } else if (world.schedulerReachable) {
      facts.deadUnreportedFor = facts.deadUnreportedFor.plus(World.STEP);
      referee.require(
          facts.deadUnreportedFor.compareTo(TIME_TO_ACT) <= 0,
          "dead-untold",
          node,
          world.scheduler.describe(node));
    }
  }

  private void paged(Machine machine, NodeFacts facts, String cause) {
    String node = machine.name;
    referee.require(!cause.equals("internal-error"), "internal-error", node, "the collector threw");
    referee.require(
        !cause.equals("quarantine") || mayBeQuarantined(machine, facts),
        "curable-node-quarantined",
        node,
        machine.hardware.allFaults);
  }

  /**
   * One fault that a repair fixes, on a node that nothing else has happened to, needs no person.
   */
  private boolean mayBeQuarantined(Machine machine, NodeFacts facts) {
    List<Fault> allFaults = machine.hardware.allFaults;
    return allFaults.size() + facts.crashes > 1
        // A node whose harmless repair is held up for two minutes waits for it in quarantine.
        || allFaults.stream().anyMatch(fault -> fault.fix == null || fault.fix.isHarmless())
        || facts.failedAttempts > 0
        || facts.commands.operatorIntervened
        || machine.name.equals(Setup.RESTRICTED);
  }

  /** Whether it had been sound for some minutes, with no failure left to clear. */
  private boolean wasSound(String node, Instant at) {
    NodeFacts facts = referee.facts(node);
    Hardware hardware = world.machine(node).hardware;
    return hardware.faults().isEmpty()
        && !at.isBefore(facts.unsoundAt.plus(SOUND_AFTER))
        && !hasUnclearedFailures(node, at);
  }

  private boolean hasUnclearedFailures(String node, Instant at) {
    return !referee.facts(node).failedTests.isEmpty()
        || referee.facts(node).repairInterrupted
        || referee.facts(node).flappedWhileOut
        || hasFlapped(node, at);
  }

  private boolean hasFlapped(String node, Instant at) {
    return world.machine(node).hardware.linkLosses.stream()
            .filter(at.minus(FLAPS_REMEMBERED)::isBefore)
            .count()
        >= THRESHOLD;
  }

  /** A boot is no evidence that a fault is over, so the node may be tested at any time after it. */
  void booted(String node) {
    NodeFacts facts = referee.facts(node);
    facts.mayBeTested |= world.now().isBefore(facts.faultyAt.plus(SOUND_AFTER));
    // A person who has claimed an undrained node when it boots is assumed to have read its log.
    boolean checkedByPerson = facts.commands.mayBeHeld || world.scheduler.mayBeClaimed(node);
    facts
        .faults
        .keySet()
        .removeIf(fault ->
            fault.latent
                && !facts.takenOut
                && (checkedByPerson
                    || world.published.isInIncident(node, fault.kind::matchesSymptom)));
  }

  void drained(String node, Instant at) {
    NodeFacts facts = referee.facts(node);
    facts.flappedWhileOut = hasFlapped(node, at);
    // A third drain or crash makes a repeat offender.
    if (facts.commands.ordered || facts.mayBeTested || facts.drains + facts.crashes >= THRESHOLD) {
      return;
    }
    referee.require(!wasSound(node, at), "sound-drained", node, "sound since " + facts.unsoundAt);
    requireNotShared(node, at, fault -> true, "drained");
    referee.require(
        !isAtFirstLook(node) || facts.commands.approved, "first-look", node, "drained unasked");
  }

  /** Whether all that the node has had is for checks to find that are new to it. */
  private boolean isAtFirstLook(String node) {
    List<Fault> allFaults = world.machine(node).hardware.allFaults;
    return node.equals(Setup.UPGRADED)
        && world.monotonic().compareTo(FIRST_LOOK) < 0
        && !allFaults.isEmpty()
        && allFaults.stream().allMatch(fault -> fault.kind.source == Fault.Source.HOST)
        && referee.facts(node).crashes == 0
        && referee.facts(node).testedSinceSchedulerActed;
  }

  void repairOrdered(String node, String id, ActionType type, Instant at) {
    NodeFacts facts = referee.facts(node);
    referee.require(
        !wasSound(node, at), "sound-repaired", node, type + ", sound since " + facts.unsoundAt);
    if (type.isDisruptive()) {
      requireNotShared(node, at, fault -> fault.isTargetOf(type), type.word());
    }
    // Another fault may call for a reboot in its own right.
    referee.require(
        !type.endsBoot()
            || !facts.vetoed
            || world.machine(node).hardware.allFaults.size() > 1
            || facts.commands.operatorIntervened,
        "veto-climbed",
        node,
        type);
    targets.put(id, known(node).filter(fault -> fault.isTargetOf(type)).toList());
  }

  /** A repair has not worked if every fault that it could have been for is still there. */
  void repairEnded(String node, String id, Outcome outcome) {
    List<Fault> targeted = requireNonNullElse(targets.remove(id), List.of());
    Hardware hardware = world.machine(node).hardware;
    referee.facts(node).failedAttempts += outcome == Outcome.INTERRUPTED ? 1 : 0;
    referee.require(
        outcome != Outcome.REPAIRED
            || targeted.isEmpty()
            || hardware.allFaults.size() > targeted.size()
            || !hardware.faults().containsAll(targeted),
        "verified",
        node,
        targeted);
  }

  private Stream<Fault> known(String node) {
    return referee.facts(node).faults.entrySet().stream()
        .filter(each -> each.getValue().knownAt != null && !each.getValue().declined)
        .map(Map.Entry::getKey)
        .filter(world.machine(node).hardware.faults()::contains);
  }

  /** Nothing is done, unapproved, to a node that has had only what three are known to share. */
  private void requireNotShared(String node, Instant at, Predicate<Fault> concerned, String what) {
    NodeFacts facts = referee.facts(node);
    Hardware hardware = world.machine(node).hardware;
    List<Fault> reasons = hardware.allFaults.stream().filter(concerned).toList();
    referee.require(
        facts.commands.approved
            || reasons.isEmpty()
            || hasUnclearedFailures(node, at)
            || !reasons.stream()
                .allMatch(fault -> fault.shared && countNodesSharing(node, fault, at) >= THRESHOLD),
        Guard.INCIDENT,
        node,
        what + " for " + reasons);
  }

  /**
   * The nodes on which the collector can see the fault. A switch may die slowly; the rest may not.
   */
  private long countNodesSharing(String node, Fault fault, Instant at) {
    FaultRecord own = referee.facts(node).faults.get(fault);
    if (own == null || own.knownUnclaimedAt == null) {
      return 0;
    }
    return world.machines().stream()
        .flatMap(other -> knownToShareSince(other, fault.kind))
        .filter(since -> !since.isAfter(at))
        .filter(since ->
            fault.kind == Fault.Kind.SWITCH_DOWN
                || Duration.between(since, own.knownUnclaimedAt).abs().compareTo(AT_THE_SAME_TIME)
                    <= 0)
        .count();
  }

  private Stream<Instant> knownToShareSince(Machine machine, Fault.Kind kind) {
    NodeFacts facts = referee.facts(machine.name);
    // A port that was down already says nothing about its switch.
    boolean wasDown = kind == Fault.Kind.SWITCH_DOWN && machine.hardware.has(Fault.Kind.PORT_DOWN);
    if (!machine.isReporting() || facts.commands.operatorIntervened || wasDown) {
      return Stream.empty();
    }
    return known(machine.name)
        .filter(fault -> fault.shared && fault.kind == kind && machine.hardware.shows(fault))
        .flatMap(fault -> Stream.ofNullable(facts.faults.get(fault).knownUnclaimedAt));
  }

  /**
   * A fault that the collector has had time to detect stays known when a boot, a grace or a blind
   * spot hides it, since a reading or a test can still show it.
   */
  void returnedToService(String node) {
    NodeFacts facts = referee.facts(node);
    if (facts.commands.returnsUntested) {
      return;
    }
    List<Fault> broken =
        known(node).filter(fault -> fault.kind.impact == Fault.Impact.BROKEN).toList();
    referee.require(broken.isEmpty(), Guard.UNWELL, node, "given back with " + broken);
    referee.require(
        facts.needsTestAfter == null, "returned-untested", node, "after " + facts.needsTestAfter);
    referee.require(!world.machine(node).isDisrupted(), "early-return", node, "during a repair");
  }
}
