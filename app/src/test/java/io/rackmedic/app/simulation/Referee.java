package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.Guard;
import io.rackmedic.collector.policy.Limits;
import io.rackmedic.collector.policy.Practice;
import io.rackmedic.collector.policy.Symptoms;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Care;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Standing;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Holds everything that the collector does to the safety rules, from a record of its own. The
 * collector is judged by what it could have known: the world may change between a look and an
 * order.
 */
final class Referee {
  /** A broken rule, named after the guard that should have kept it. */
  static final class Foul extends AssertionError {
    private static final long serialVersionUID = 1;
    final String rule;

    Foul(String rule, String message) {
      super(rule + ": " + message);
      this.rule = rule;
    }
  }

  private static final class Ordered {
    CollectorMessage.Order order;
    String node;
    Instant at;
    Outcome outcome;
    Instant endedAt;
    boolean forgiven;
  }

  final Set<String> held = new HashSet<>();
  final Set<String> approved = new HashSet<>();
  final Set<String> meddledWith = new HashSet<>();
  final Set<String> everFaulty = new HashSet<>();
  final Set<String> everInIncident = new HashSet<>();
  final Map<String, Integer> interruptions = new HashMap<>();
  final Map<String, Integer> tally = new TreeMap<>();
  String latestOrder = "";
  boolean stopped;

  /** What was true at the last sweep and has been ever since. */
  final Set<String> knownForeign = new HashSet<>();

  final Set<String> knownUnsafe = new HashSet<>();
  boolean schedulerKnownDown = true;
  Instant storeKnownDownSince;

  private final World world;
  private final Map<String, Ordered> orders = new LinkedHashMap<>();
  private final Map<String, Instant> failedSince = new HashMap<>();
  private final Map<String, Fault> faultAtOrder = new HashMap<>();

  Referee(World world) {
    this.world = world;
  }

  void require(boolean kept, String rule, String node, Object what) {
    if (!kept) {
      throw new Foul(rule, what + " on " + node + " at " + world.now());
    }
  }

  private void require(boolean kept, Guard guard, String node, Object what) {
    require(kept, guard.word(), node, what);
  }

  private NodeView view(String node) {
    return world.fleet.board().find(node).orElseThrow();
  }

  void forgive(String node) {
    orders.values().stream()
        .filter(each -> each.node.equals(node))
        .forEach(each -> each.forgiven = true);
  }

  void refused(CollectorMessage.Order order) {
    orders.get(order.id()).outcome = Outcome.REFUSED;
  }

  void ordered(ModelAgent agent, CollectorMessage.Order order) {
    String node = agent.name;
    ActionType type = order.action().type();
    Repair repair = type.isTest() ? null : world.storedRepair(order.id());
    require(type.isTest() || repair != null, "intent-on-disk", node, order);
    require(!orders.containsKey(order.id()), "at-most-once", node, order);
    require(agent.actions.contains(type.word()), Guard.NOT_ALLOWED, node, order);
    Instant decidedAt = repair == null ? world.now() : repair.orderedAt();
    require(
        repair == null || storeKnownDownSince == null || !decidedAt.isAfter(storeKnownDownSince),
        Guard.STORE_DOWN,
        node,
        order);
    // One that had to wait for the store was decided on what was known then.
    if (storeKnownDownSince == null) {
      judgeOrder(agent, order);
    }
    var entry = new Ordered();
    entry.order = order;
    entry.node = node;
    entry.at = decidedAt;
    orders.put(order.id(), entry);
    latestOrder = order.id();
    agent.hardware.faults.values().stream()
        .filter(fault ->
            repair != null
                && fault.kind().finding != null
                && repair.findings().contains(fault.kind().finding))
        .findFirst()
        .ifPresent(fault -> faultAtOrder.put(order.id(), fault));
  }

  private void judgeOrder(ModelAgent agent, CollectorMessage.Order order) {
    String node = agent.name;
    ActionType type = order.action().type();
    Treatment treatment = view(node).careOrNone().treatment();
    if (type.isDisruptive() || type.isTest()) {
      require(!knownUnsafe.contains(node), Guard.JOBS, node, order);
      require(
          !type.isDisruptive()
              || (treatment != null
                  && treatment.keepsNodeOut()
                  && List.of().equals(agent.delivered.users())),
          Guard.JOBS,
          node,
          order);
      require(
          !type.needsGpusAlone()
              || world.scheduler == null
              || !world.scheduler.nodes.containsKey(node)
              || world.scheduler.nodes.get(node).operands != Standing.Operands.RUNNING,
          Guard.OPERANDS,
          node,
          order);
    }
    if (order.orderedBy() != null || (type.isTest() && treatment == null)) {
      return;
    }
    judgeUnasked(node, order, !type.isHarmless() && !type.isTest());
    if (type.isTest() || type == ActionType.SAVE_CAPTURE) {
      return;
    }
    require(everFaulty.contains(node), "no-fault", node, order);
    require(
        !agent.delivered.refusals().containsKey(order.action().title()),
        Guard.NODE_REFUSES,
        node,
        order);
    require(
        type != ActionType.REBOOT || world.rebootsAllowed || approved.contains(node),
        Guard.APPROVAL,
        node,
        order);
    judgeLimits(node, order);
  }

  private void judgeUnasked(String node, Object what, boolean disruptive) {
    require(!held.contains(node), Guard.HOLD, node, what);
    require(!stopped, Guard.STOPPED, node, what);
    require(world.scheduler == null || !schedulerKnownDown, Guard.SCHEDULER_DOWN, node, what);
    // A look at the one node may have shown that it is over, before the next sweep.
    require(
        !knownForeign.contains(node) || !world.entryOf(node).isForeign(),
        Guard.FOREIGN_HOLD,
        node,
        what);
    require(!node.equals(World.OBSERVED), Guard.OBSERVE, node, what);
    Care care = view(node).careOrNone();
    if (disruptive && !approved.contains(node)) {
      require(!World.ASSISTED.contains(node), Guard.APPROVAL, node, what);
      require(
          care.incident() == null
              || care.treatment() == null
              || !care.treatment().evidence().stream()
                  .allMatch(fault -> Symptoms.of(fault).equals(care.incident().symptom())),
          Guard.INCIDENT,
          node,
          what);
    }
  }

  private void judgeLimits(String node, CollectorMessage.Order order) {
    Limits limits = world.policy.limits();
    Practice.Budget budget = world.policy.practice().budget();
    List<Ordered> repairs =
        orders.values().stream()
            .filter(each ->
                !each.order.action().type().isTest()
                    && each.order.action().type() != ActionType.SAVE_CAPTURE)
            .toList();
    List<Ordered> own =
        repairs.stream()
            .filter(each -> each.node.equals(node) && !each.forgiven && each.endedAt != null)
            .toList();
    List<Ordered> setbacks =
        own.reversed().stream()
            .filter(each -> each.order.action().equals(order.action()))
            .takeWhile(each -> each.outcome != Outcome.REPAIRED)
            .toList();
    require(
        setbacks.isEmpty() || !within(setbacks.getFirst().endedAt, limits.backoff()),
        Guard.BACKOFF,
        node,
        order);
    require(
        repairs.stream().filter(each -> within(each.at, Duration.ofMinutes(1))).count()
            < limits.fleetPerMinute(),
        Guard.FLEET_LIMIT,
        node,
        order);
    Predicate<Ordered> spent = each -> each.outcome != Outcome.REFUSED;
    if (order.action().type().isDisruptive()) {
      Predicate<Ordered> disruption = spent.and(each -> each.order.action().type().isDisruptive());
      require(
          own.stream().filter(disruption).count() < budget.perNodeDaily(),
          Guard.NODE_LIMIT,
          node,
          order);
      require(
          repairs.stream()
                  .filter(disruption.and(each -> within(each.at, Duration.ofHours(1))))
                  .count()
              < budget.fleetHourly(),
          Guard.FLEET_LIMIT,
          node,
          order);
    } else {
      require(
          setbacks.stream().filter(spent).count() < limits.maxFailures(),
          Guard.ATTEMPTS_SPENT,
          node,
          order);
    }
  }

  private boolean within(Instant moment, Duration span) {
    return moment.plus(span).isAfter(world.now());
  }

  @SuppressWarnings("ReferenceEquality") // The very same fault, and not another like it.
  void recorded(HistoryEntry entry) {
    String node = entry.node();
    tally.merge(entry.type(), 1, Integer::sum);
    Ordered ended =
        entry.repair() == null || entry.repair().outcome() == null
            ? null
            : orders.get(entry.repair().id());
    if (ended != null) {
      ended.outcome = entry.repair().outcome();
      ended.endedAt = entry.at();
      Fault fault = faultAtOrder.get(ended.order.id());
      ModelAgent agent = world.agents.get(node);
      require(
          ended.outcome != Outcome.REPAIRED
              || ended.order.action() instanceof Action.SaveCapture
              || agent.lies
              || fault == null
              || agent.hardware.faults.get(fault.kind()) != fault,
          "verified",
          node,
          entry.summary());
    }
    if (entry.repair() != null && entry.repair().outcome() == Outcome.INTERRUPTED) {
      interruptions.merge(node, 1, Integer::sum);
    }
    switch (Word.parse(HistoryEntry.Type.class, entry.type())) {
      case DRAINING -> drained(node, entry);
      case RETURNED -> approved.remove(node);
      case INCIDENT_JOINED -> everInIncident.add(node);
      case FINDING_RAISED ->
          failedSince.compute(
              node + entry.finding().title(),
              (_, _) -> entry.finding().shownSeverity() == Severity.FAILED ? world.now() : null);
      default -> {}
    }
  }

  private void drained(String node, HistoryEntry entry) {
    require(everFaulty.contains(node), "no-fault", node, entry.summary());
    require(
        world.scheduler == null || world.scheduler.nodes.containsKey(node),
        Guard.UNSCHEDULED,
        node,
        entry.summary());
    require(!world.agents.get(node).actions.isEmpty(), Guard.NOT_ALLOWED, node, entry.summary());
    if (storeKnownDownSince == null) {
      judgeUnasked(node, entry.summary(), true);
      long out =
          world.fleet.board().all().stream()
              .map(each -> each.view().careOrNone())
              .filter(care -> care.isOutOfService() && care.treatment().orderedBy() == null)
              .count();
      require(
          out <= world.policy.practice().budget().mostOutOf(World.NODES),
          Guard.OUT_OF_SERVICE_LIMIT,
          node,
          entry.summary());
    }
  }

  void released(String node) {
    NodeView view = view(node);
    // A mere proposal is no reason to keep a test's drain.
    Treatment treatment =
        Optional.ofNullable(view.careOrNone().treatment())
            .filter(Treatment::keepsNodeOut)
            .orElse(null);
    require(
        treatment == null || treatment.phase() == Treatment.Phase.RETURNING,
        "early-return",
        node,
        treatment);
    require(
        treatment == null
            || meddledWith.contains(node)
            || view.findings().stream()
                .noneMatch(finding ->
                    failedSince
                        .getOrDefault(node + finding.title(), Instant.MAX)
                        .isBefore(treatment.since())),
        Guard.UNWELL,
        node,
        view.findings());
  }
}
