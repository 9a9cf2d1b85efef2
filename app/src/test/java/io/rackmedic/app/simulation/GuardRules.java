package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.Guard;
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
 * The rules that the guards are there to keep. The collector is judged by what it could have known:
 * the world may change between a look and an order.
 */
final class GuardRules {
  private static final class SentOrder {
    Action action;
    String node;
    Instant at;
    Outcome outcome;
    Instant endedAt;
    boolean forgiven;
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

  /** An operator gives the node its attempts back. */
  void forgive(String node) {
    orders.values().stream()
        .filter(each -> each.node.equals(node))
        .forEach(each -> each.forgiven = true);
  }

  /** Returns when the order was decided. */
  Instant ordered(
      String node, CollectorMessage.Order order, AgentMessage.Hello hello, NodeReport report) {
    ActionType type = order.action().type();
    Repair repair = type.isTest() ? null : world.storedRepair(order.id());
    referee.require(type.isTest() || repair != null, "intent-on-disk", node, order);
    referee.require(!orders.containsKey(order.id()), "at-most-once", node, order);
    referee.require(hello.actions().contains(type.word()), Guard.NOT_ALLOWED, node, order);
    Instant decidedAt = repair == null ? world.now() : repair.orderedAt();
    referee.require(
        repair == null || storeKnownDownSince == null || !decidedAt.isAfter(storeKnownDownSince),
        Guard.STORE_DOWN,
        node,
        order);
    // One that had to wait for the store was decided on what was known then.
    if (storeKnownDownSince == null) {
      judge(node, order, report);
    }
    var sent = new SentOrder();
    sent.action = order.action();
    sent.node = node;
    sent.at = decidedAt;
    orders.put(order.id(), sent);
    return decidedAt;
  }

  void ended(String id, Outcome outcome, Instant at) {
    SentOrder sent = orders.get(id);
    if (sent != null) {
      sent.outcome = outcome;
      sent.endedAt = at;
    }
  }

  private void judge(String node, CollectorMessage.Order order, NodeReport report) {
    ActionType type = order.action().type();
    NodeLedger ledger = referee.ledger(node);
    if (type.isDisruptive() || type.isTest()) {
      referee.require(!ledger.knownBusy, Guard.JOBS, node, order);
      referee.require(
          !type.isDisruptive() || !ledger.knownToTakeJobs || !world.scheduler.takesJobs(node),
          Guard.JOBS,
          node,
          order + " while the scheduler gives it jobs");
      referee.require(
          !type.isDisruptive()
              || (world.signals.isMarkedOut(node) && List.of().equals(report.users())),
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
    if (order.orderedBy() != null || (type.isTest() && world.signals.isLent(node))) {
      return;
    }
    judgeUnasked(node, order);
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
    referee.require(!needsApproval || ledger.commands.approved, Guard.APPROVAL, node, order);
    judgeLimits(node, order.action());
  }

  private void judgeUnasked(String node, Object what) {
    NodeLedger ledger = referee.ledger(node);
    referee.require(!ledger.commands.held, Guard.HOLD, node, what);
    referee.require(!stopped, Guard.STOPPED, node, what);
    referee.require(
        world.setup.scheduler() == Setup.SchedulerKind.NONE || !schedulerKnownDown,
        Guard.SCHEDULER_DOWN,
        node,
        what);
    // A look at the one node may have shown that it is over, before the next sweep.
    referee.require(
        !ledger.knownInOtherHands || !world.scheduler.isInOtherHands(node),
        Guard.FOREIGN_HOLD,
        node,
        what);
    referee.require(!node.equals(Setup.OBSERVED), Guard.OBSERVE, node, what);
  }

  private void judgeLimits(String node, Action action) {
    List<SentOrder> repairs =
        orders.values().stream()
            .filter(each ->
                !each.action.type().isTest() && each.action.type() != ActionType.SAVE_CAPTURE)
            .toList();
    List<SentOrder> own =
        repairs.stream()
            .filter(each -> each.node.equals(node) && !each.forgiven && each.endedAt != null)
            .toList();
    List<SentOrder> setbacks =
        own.reversed().stream()
            .filter(each -> each.action.equals(action))
            .takeWhile(each -> each.outcome != Outcome.REPAIRED)
            .toList();
    referee.require(
        setbacks.isEmpty() || !isWithin(setbacks.getFirst().endedAt, Setup.BACKOFF),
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
          own.stream().filter(disruption).count() < Setup.MOST_DISRUPTIONS_OF_A_NODE,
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
          setbacks.stream().filter(spent).count() < Setup.MOST_FAILURES,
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
    NodeLedger.Commands commands = referee.ledger(node).commands;
    if (commands.ordered || commands.acknowledged) {
      return;
    }
    referee.require(world.scheduler.knows(node), Guard.UNSCHEDULED, node, what);
    if (storeKnownDownSince != null || referee.ledger(node).treated) {
      return;
    }
    judgeUnasked(node, what);
    referee.require(!node.equals(Setup.ASSISTED) || commands.approved, Guard.APPROVAL, node, what);
    // The drain of a dead node takes nothing away.
    referee.require(
        world.signals.isMarkedDead(node)
            || Setup.NODES.stream().filter(this::usesUpTheLimit).count() <= Setup.MOST_OUT,
        Guard.OUT_OF_SERVICE_LIMIT,
        node,
        what);
  }

  /** A node that a person has taken in hand may be waiting for a part. */
  private boolean usesUpTheLimit(String node) {
    NodeLedger ledger = referee.ledger(node);
    return world.signals.isMarkedOut(node)
        && !ledger.commands.ordered
        && !ledger.commands.acknowledged
        && !ledger.commands.mayBeHeld
        && !ledger.knownInOtherHands
        && !world.scheduler.isInOtherHands(node);
  }
}
