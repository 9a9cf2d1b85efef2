package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The rules that the guards enforce. The collector is judged by what it could have known, since a
 * node may change between a poll and an order.
 */
final class GuardRules {
  private static final class SentOrder {
    Action action;
    String node;
    Instant at;
    Outcome outcome;
    Instant endedAt;
    boolean attemptsReset;
    boolean ofRollout;
  }

  boolean stopped;
  boolean schedulerKnownDown = true;
  Instant storeKnownDownSince;

  private final World world;
  private final Referee referee;
  private final Map<String, SentOrder> orders = new LinkedHashMap<>();

  GuardRules(World world, Referee referee) {
    this.world = world;
    this.referee = referee;
  }

  /** An operator's command resets the node's count of attempts. */
  void resetAttempts(String node) {
    orders.values().stream()
        .filter(each -> each.node.equals(node))
        .forEach(each -> each.attemptsReset = true);
  }

  /** Returns when the order was decided. */
  Instant ordered(
      String node, CollectorMessage.Order order, AgentMessage.Hello hello, NodeReport report) {
    ActionType type = order.action().type();
    Repair repair = type.isTest() ? null : world.storedRepair(order.id());
    referee.require(type.isTest() || repair != null, "intent-on-disk", node, order);
    referee.require(!orders.containsKey(order.id()), "at-most-once", node, order);
    referee.require(hello.actions().contains(type.word()), Guard.NOT_ALLOWED, node, order);
    Instant decidedAt = repair == null ? world.now() : world.trueTime(repair.orderedAt());
    referee.require(
        repair == null || storeKnownDownSince == null || !decidedAt.isAfter(storeKnownDownSince),
        Guard.STORE_DOWN,
        node,
        order);
    // One that had to wait for the store was decided on what was known then.
    if (storeKnownDownSince == null) {
      checkOrder(node, order, report);
    }
    remember(node, order.id(), order.action(), decidedAt);
    orders.get(order.id()).ofRollout = repair != null && repair.rollout() != null;
    return decidedAt;
  }

  private void remember(String node, String id, Action action, Instant decidedAt) {
    var sent = new SentOrder();
    sent.action = action;
    sent.node = node;
    sent.at = decidedAt;
    orders.put(id, sent);
  }

  void powerCycleOrdered(String node, Repair repair, Instant decidedAt) {
    NodeFacts.Commands commands = referee.facts(node).commands;
    if (storeKnownDownSince == null && !commands.ordered) {
      boolean needsApproval =
          node.equals(Setup.ASSISTED)
              || node.equals(Setup.CONTAINED)
              || world.setup.powerCycles() != Setup.PowerCycles.UNATTENDED;
      referee.require(!needsApproval || commands.approved, Guard.APPROVAL, node, repair.action());
      checkLimits(node, repair.action());
    }
    remember(node, repair.id(), repair.action(), decidedAt);
  }

  /** The guards must hold when the BMC is told, and not only at the order. */
  void switchedOff(String node) {
    NodeFacts facts = referee.facts(node);
    String what = "switched off";
    referee.require(!world.published.isCloned(node), Guard.CLONED, node, what);
    referee.require(
        !facts.knownBusy && (!facts.knownToTakeJobs || !world.scheduler.takesJobs(node)),
        Guard.JOBS,
        node,
        what);
    requireSchedulerUp(node, what);
    if (!facts.commands.ordered) {
      checkAutomatic(node, what);
    }
  }

  void endedJob(String node) {
    // An order that was stored stays in force while nothing else can be.
    if (!referee.facts(node).commands.ordered && storeKnownDownSince == null) {
      checkAutomatic(node, "ended a job");
    }
  }

  void ended(String id, Outcome outcome, Instant at) {
    SentOrder sent = orders.get(id);
    if (sent != null) {
      sent.outcome = outcome;
      sent.endedAt = at;
    }
  }

  void mayHaveEnded(Repair stored) {
    SentOrder sent = orders.get(stored.id());
    if (sent != null && sent.outcome == null && stored.outcome() != null) {
      ended(stored.id(), stored.outcome(), world.trueTime(stored.endedAt()));
    }
  }

  private void checkOrder(String node, CollectorMessage.Order order, NodeReport report) {
    ActionType type = order.action().type();
    NodeFacts facts = referee.facts(node);
    referee.require(!world.published.isCloned(node), Guard.CLONED, node, order);
    if (type.isDisruptive() || type.isTest()) {
      referee.require(!facts.knownBusy, Guard.JOBS, node, order);
      referee.require(
          !type.isDisruptive() || !facts.knownToTakeJobs || !world.scheduler.takesJobs(node),
          Guard.JOBS,
          node,
          order + " while the scheduler gives it jobs");
      referee.require(
          !type.isDisruptive()
              || (world.published.isMarkedOut(node) && List.of().equals(report.users())),
          Guard.JOBS,
          node,
          order);
      referee.require(
          !type.needsGpusAlone()
              || world.scheduler.operands(node) != SchedulerStatus.Operands.RUNNING,
          Guard.OPERANDS,
          node,
          order);
    }
    if (order.orderedBy() != null || (type.isTest() && world.published.isTestPartner(node))) {
      return;
    }
    checkAutomatic(node, order);
    if (type.isTest() || type == ActionType.SAVE_CAPTURE) {
      return;
    }
    referee.require(
        !report.refusals().containsKey(order.action().title()), Guard.NODE_REFUSES, node, order);
    boolean needsApproval =
        type.isDisruptive()
            && (node.equals(Setup.ASSISTED)
                || node.equals(Setup.CONTAINED)
                || (type == ActionType.REBOOT && !world.setup.reboots()));
    referee.require(!needsApproval || facts.commands.approved, Guard.APPROVAL, node, order);
    checkLimits(node, order.action());
  }

  private void checkAutomatic(String node, Object what) {
    NodeFacts facts = referee.facts(node);
    referee.require(
        !facts.commands.held && !facts.commands.heldByColleagueUntil.isAfter(world.now()),
        Guard.HOLD,
        node,
        what);
    referee.require(!stopped, Guard.STOPPED, node, what);
    requireSchedulerUp(node, what);
    // A query for this one node may have shown, before the next poll, that the claim has ended.
    referee.require(
        !facts.knownClaimed || !world.scheduler.isClaimed(node), Guard.FOREIGN_HOLD, node, what);
    referee.require(!node.equals(Setup.OBSERVED), Guard.OBSERVE, node, what);
  }

  private void requireSchedulerUp(String node, Object what) {
    referee.require(
        world.setup.scheduler() == Setup.SchedulerKind.NONE || !schedulerKnownDown,
        Guard.SCHEDULER_DOWN,
        node,
        what);
  }

  private void checkLimits(String node, Action action) {
    List<SentOrder> repairs =
        orders.values().stream()
            .filter(each ->
                !each.ofRollout
                    && !each.action.type().isTest()
                    && each.action.type() != ActionType.SAVE_CAPTURE)
            .toList();
    List<SentOrder> own =
        repairs.stream()
            .filter(each -> each.node.equals(node) && !each.attemptsReset && each.endedAt != null)
            .toList();
    List<SentOrder> failedAttempts =
        own.reversed().stream()
            .filter(each -> each.action.equals(action))
            .takeWhile(each -> each.outcome != Outcome.REPAIRED)
            .toList();
    referee.require(
        failedAttempts.isEmpty() || !isWithin(failedAttempts.getFirst().endedAt, Setup.BACKOFF),
        Guard.BACKOFF,
        node,
        action);
    referee.require(
        repairs.stream().filter(each -> isWithin(each.at, Duration.ofMinutes(1))).count()
            < world.setup.fleetPerMinute(),
        Guard.FLEET_LIMIT,
        node,
        action);
    Predicate<SentOrder> spent = each -> each.outcome != Outcome.REFUSED;
    if (action.type().isDisruptive()) {
      Predicate<SentOrder> disruption = spent.and(each -> each.action.type().isDisruptive());
      referee.require(
          own.stream().filter(disruption).count() < Setup.MAX_DISRUPTIONS_PER_NODE,
          Guard.NODE_LIMIT,
          node,
          action);
      referee.require(
          repairs.stream()
                  .filter(disruption.and(each -> isWithin(each.at, Duration.ofHours(1))))
                  .count()
              < world.setup.fleetHourly(),
          Guard.FLEET_LIMIT,
          node,
          action);
    } else {
      referee.require(
          failedAttempts.stream().filter(spent).count() < Setup.MAX_FAILURES,
          Guard.ATTEMPTS_SPENT,
          node,
          action);
    }
  }

  private boolean isWithin(Instant moment, Duration span) {
    return moment.plus(span).isAfter(world.now());
  }

  /** The collector has marked the node out of service. */
  void drained(String node, String what) {
    NodeFacts.Commands commands = referee.facts(node).commands;
    if (commands.ordered || commands.acknowledged) {
      return;
    }
    referee.require(world.scheduler.knows(node), Guard.UNSCHEDULED, node, what);
    if (storeKnownDownSince != null || referee.facts(node).takenOut) {
      return;
    }
    checkAutomatic(node, what);
    referee.require(!node.equals(Setup.ASSISTED) || commands.approved, Guard.APPROVAL, node, what);
    // The drain of a dead node takes nothing away.
    referee.require(
        world.published.isMarkedDead(node)
            || Setup.NODES.stream().filter(this::countsTowardsLimit).count() <= Setup.MAX_OUT,
        Guard.OUT_OF_SERVICE_LIMIT,
        node,
        what);
  }

  /**
   * A node that a person has taken over may be waiting for a part. A dead one does not count if an
   * operator has returned it, or if its death was found in this very step, perhaps after the drain.
   */
  private boolean countsTowardsLimit(String node) {
    NodeFacts facts = referee.facts(node);
    return world.published.isMarkedOut(node)
        && !(world.published.isMarkedDead(node) && (facts.deathDeclined || !facts.wasMarkedOut))
        && !facts.commands.ordered
        && !facts.commands.acknowledged
        && !facts.commands.mayBeHeld
        && !facts.knownClaimed
        && !world.scheduler.isClaimed(node);
  }
}
