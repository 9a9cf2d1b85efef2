package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's state while one step changes it, and the effects so far. It never leaves the step. */
final class Draft {
  private static final Duration ORDER_VALIDITY = Duration.ofMinutes(1);

  final String name;
  final Circumstances around;
  final List<Effect> effects = new ArrayList<>();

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

  Judgements judged;
  @Nullable Reservation reservation;
  Instant lastHeard;
  @Nullable Session session;
  @Nullable Repair repair;
  List<WaitingRepair> waiting = List.of();

  Draft(NodeState state, Circumstances around) {
    this.name = state.name();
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
    reservation = state.reservation();
    lastHeard = state.lastHeard();
    session = state.session();
    repair = state.repair();
  }

  NodeState state() {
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
            judged),
        lastHeard,
        session,
        repair,
        waiting,
        reservation);
  }

  Instant now() {
    return around.now();
  }

  /** A report that is current, and from a node that has not fallen quiet since. */
  Optional<NodeReport> freshReport() {
    return session == null || lastHeard.plus(around.heartbeat().multipliedBy(2)).isBefore(now())
        ? Optional.empty()
        : session.freshReport();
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
  void order(String id, Action action) {
    long uptime =
        requireNonNull(session).uptimeMillis()
            + Math.max(0, Duration.between(lastHeard, now()).toMillis());
    send(
        new CollectorMessage.Order(
            id, around.epoch(), bootId, uptime + ORDER_VALIDITY.toMillis(), action));
  }

  CollectorMessage.Guidance guidance() {
    return new CollectorMessage.Guidance(baseline, hold);
  }
}
