package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's state while one step changes it, and the effects so far. It never leaves the step. */
final class Draft {
  private static final Duration ORDER_VALIDITY = Duration.ofMinutes(1);

  final String name;
  final Policy policy;
  final StepContext around;
  final List<Effect> effects = new ArrayList<>();
  private final List<CollectorMessage.Order> orders = new ArrayList<>();
  boolean needsGuidance;
  @Nullable List<Finding.Key> accepted;

  // As in NodeRecord.
  String agentVersion;
  boolean simulated;
  String bootId;
  String spoolId;
  long sequence;
  List<Finding> findings;
  List<BlindSpot> blindSpots;
  List<String> limitations;
  Inventory inventory;
  Baseline baseline;
  @Nullable Hold hold;
  List<NodeRecord.Attempt> attempts;
  NodeRecord.@Nullable Approval approval;
  CollectorFindings judged;

  // As in Background.
  @Nullable Chart chart;
  Map<String, Decay.Score> flaps;
  Map<String, Decay.Score> offences;
  Map<String, String> parts;
  List<HealingRecord.Cured> cures;
  Faults faults;
  @Nullable Boolean mayBeDrained;
  @Nullable Instant leftAt;
  boolean bootUnexplained;
  @Nullable Hold localHold;

  // As in NodeState and Passing.
  Instant lastHeard;
  @Nullable Session session;
  @Nullable Repair repair;
  List<WaitingRepair> waiting = List.of();
  @Nullable Reservation reservation;
  @Nullable String errand;
  @Nullable Observation observation;
  Passing.@Nullable Trial test;
  @Nullable Instant shortSince;
  @Nullable Instant lostSince;
  private final @Nullable String error;
  @Nullable Wait waitsFor;
  Instant excusedUntil;
  DesiredSchedulerState wish;

  Draft(NodeState state, Policy policy, StepContext around) {
    this.name = state.name();
    this.policy = policy;
    this.around = around;
    NodeRecord stored = state.stored();
    agentVersion = stored.agentVersion();
    simulated = stored.simulated();
    bootId = stored.bootId();
    spoolId = stored.spoolId();
    sequence = stored.sequence();
    findings = stored.findings();
    blindSpots = stored.blindSpots();
    limitations = stored.limitations();
    inventory = stored.inventory();
    baseline = stored.baseline();
    hold = stored.hold();
    attempts = stored.attempts();
    approval = stored.approval();
    judged = stored.judged();
    HealingRecord past = stored.past();
    chart = past.treatment() == null ? null : Chart.of(past.treatment());
    flaps = past.flaps();
    offences = past.offences();
    parts = past.parts();
    cures = past.cures();
    faults = new Faults(past.faults());
    mayBeDrained = past.mayBeDrained();
    leftAt = past.leftAt();
    bootUnexplained = past.bootUnexplained();
    localHold = past.localHold();
    lastHeard = state.lastHeard();
    Session link = state.session();
    session = link == null ? null : link.asOf(around.now(), around.heartbeat());
    repair = state.repair();
    Passing passing = state.passing();
    reservation = passing.reservation();
    errand = passing.errand();
    observation = passing.observation();
    test = passing.test();
    shortSince = passing.shortSince();
    lostSince = passing.lostSince();
    error = state.error();
    waitsFor = passing.waitsFor();
    wish = passing.wish();
    excusedUntil = passing.excusedUntil();
  }

  NodeState state() {
    var past =
        new HealingRecord(
            chart == null ? null : chart.treatment(),
            flaps,
            offences,
            parts,
            cures,
            faults.all(),
            leftAt,
            bootUnexplained,
            localHold,
            mayBeDrained);
    return new NodeState(
        name,
        new NodeRecord(
            agentVersion,
            simulated,
            bootId,
            spoolId,
            sequence,
            findings,
            blindSpots,
            limitations,
            inventory,
            baseline,
            hold,
            attempts,
            approval,
            judged,
            past),
        lastHeard,
        session,
        repair,
        waiting,
        new Passing(
            reservation,
            Testing.whyNotReady(this),
            errand,
            observation,
            test,
            shortSince,
            chart == null ? Planner.waitToLast(this) : waitsFor,
            excusedUntil,
            wish,
            Absence.excuse(this),
            Scores.shown(this),
            lostSince,
            Exposure.failedInService(this)),
        // It stands until a whole step, from the report to the decision, has worked.
        freshReport().isPresent() ? null : error);
  }

  Instant now() {
    return around.now();
  }

  HealingConfig practice() {
    return policy.practice();
  }

  /** The level for a treatment as a whole. A capture changes nothing, so it has no say. */
  Automation automationFor(Chart treatment) {
    return policy
        .site()
        .automationFor(
            name,
            treatment.steps.stream()
                .map(Action::type)
                .filter(type -> type != ActionType.SAVE_CAPTURE)
                .toList());
  }

  /** Time while this collector was not watching does not count. */
  boolean hasPassed(Instant since, Duration wait) {
    return !Collections.max(List.of(since, around.watchedSince())).plus(wait).isAfter(now());
  }

  boolean isUp() {
    return session != null && session.report() != null;
  }

  /** A report that is current, and from a node that has not fallen quiet since. */
  Optional<NodeReport> freshReport() {
    return session == null || errand != null || isOutOfTouch()
        ? Optional.empty()
        : session.freshReport();
  }

  /**
   * What is heard first after a gap may have waited all through it, in the network or in our own
   * queue, with news behind it. The rest gets a heartbeat's time to follow.
   */
  boolean isOutOfTouch() {
    return hasFallenQuiet() || (session != null && session.isCatchingUp());
  }

  private boolean hasFallenQuiet() {
    return lastHeard.isBefore(around.watchedSince())
        || lastHeard.plus(around.heartbeat().multipliedBy(2)).isBefore(now());
  }

  void heard() {
    if (session != null && hasFallenQuiet()) {
      session = session.resumed(now());
    }
    lastHeard = now();
  }

  /** Nothing more is decided until the next one. */
  void doubtReport() {
    session = session == null ? null : session.overtaken();
  }

  /** The agent's and the collector's own. */
  Stream<Finding> openFaults() {
    return Stream.concat(findings.stream(), judged.findings().stream())
        .filter(finding -> finding.isOpenFault());
  }

  /** What would be a failure, if the node had not just booted or been repaired. */
  Optional<Finding> failureInGrace() {
    return findings.stream()
        .filter(finding ->
            finding.status() == FaultStatus.IN_GRACE && finding.severity() == Severity.FAILED)
        .findFirst();
  }

  boolean isDead() {
    return !isUp() && faults.hasDiedSince(lastHeard);
  }

  boolean hasOlderAgent() {
    return session != null && !session.givesStatuses();
  }

  boolean hasClaim(Predicate<ForeignClaim> sort) {
    return observation != null && observation.standing().hasClaim(sort);
  }

  /** The collector's, or else the node's own. */
  Optional<Hold> anyHold() {
    return Optional.ofNullable(hold != null ? hold : localHold);
  }

  Optional<SchedulerStatus> standing() {
    return Optional.ofNullable(observation).map(Observation::standing);
  }

  /** What the scheduler or someone through it is doing to the node, if that stops repairs. */
  Optional<String> foreignHand() {
    return standing()
        .map(standing ->
            standing.hasClaim(ForeignClaim::stopsRepairs)
                ? standing.foreign()
                : standing.power() == SchedulerStatus.Power.ON
                    ? null
                    : "the scheduler is powering it down or booting it");
  }

  /** Whether a person has taken it in hand, and so need not be told about it. */
  boolean isInPersonsHands() {
    return anyHold().isPresent() || hasClaim(ForeignClaim::mutesAlerts);
  }

  /** Whether nothing is to be done to it unasked. */
  boolean isInOtherHands() {
    return anyHold().isPresent() || foreignHand().isPresent();
  }

  String identityOf(String device) {
    return parts.getOrDefault(device, device);
  }

  void note(HistoryEntry.Type type, String summary) {
    remember(HistoryEntry.note(name, now(), type, summary));
  }

  void remember(HistoryEntry entry) {
    effects.add(new Effect.Remember(entry));
  }

  void send(CollectorMessage message) {
    if (session != null) {
      effects.add(new Effect.Send(message));
    }
  }

  /** Sends a command that the node will refuse if it comes late. */
  void order(String id, Action action, @Nullable String orderedBy) {
    long uptime =
        requireNonNull(session).uptimeMillis()
            + Math.max(0, Duration.between(lastHeard, now()).toMillis());
    orders.add(
        new CollectorMessage.Order(
            id, around.epoch(), bootId, uptime + ORDER_VALIDITY.toMillis(), action, orderedBy));
  }

  /**
   * Guidance as it stands at the end, and then the orders, which a node that still believed in its
   * hold would refuse.
   */
  List<Effect> finish() {
    if (needsGuidance) {
      send(guidance());
    }
    orders.forEach(this::send);
    return List.copyOf(effects);
  }

  CollectorMessage.Guidance guidance() {
    return new CollectorMessage.Guidance(baseline, hold, Wishes.drain(this), accepted);
  }
}
