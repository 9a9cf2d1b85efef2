package io.rackmedic.collector.store;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.config.Decay;
import io.rackmedic.collector.policy.node.CollectorFindings;
import io.rackmedic.collector.policy.node.Connection;
import io.rackmedic.collector.policy.node.Fault;
import io.rackmedic.collector.policy.node.Faults;
import io.rackmedic.collector.policy.node.Hardware;
import io.rackmedic.collector.policy.node.Holds;
import io.rackmedic.collector.policy.node.Maintenance;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.PowerState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Scores;
import io.rackmedic.collector.policy.node.Upgrade;
import io.rackmedic.collector.policy.treatment.Log;
import io.rackmedic.collector.policy.treatment.Mandate;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts between a node's state and its document. */
public final class NodeDocuments {
  private static final NodeDocument.Judgements NO_JUDGEMENTS =
      new NodeDocument.Judgements(List.of(), List.of(), List.of(), Map.of(), List.of());
  private static final NodeDocument.Background NO_BACKGROUND =
      new NodeDocument.Background(
          null, Map.of(), Map.of(), Map.of(), List.of(), null, null, false, null, null);

  private NodeDocuments() {}

  public static NodeDocument of(NodeState node) {
    NodeState.Agent agent = node.agent();
    Repairs repairs = node.repairs();
    return new NodeDocument(
        agent.version(),
        agent.simulated(),
        agent.bootId(),
        agent.spoolId(),
        agent.sequence(),
        node.reported().findings(),
        node.reported().blindSpots(),
        node.reported().limitations(),
        node.inventory(),
        node.hardware().baseline(),
        node.holds().central(),
        map(
            repairs.attempts(),
            each -> new NodeDocument.Attempt(each.title(), each.outcome(), each.endedAt())),
        repairs.approval() == null
            ? null
            : new NodeDocument.Approval(repairs.approval().plan(), repairs.approval().until()),
        judgementsOf(node.own()),
        backgroundOf(node),
        node.holds().shared() ? node.holds().stack() : null,
        node.power().equals(PowerState.NONE) ? null : powerOf(node.power()),
        node.maintenance().equals(Maintenance.NONE) ? null : workOf(node.maintenance()));
  }

  private static NodeDocument.Work workOf(Maintenance maintenance) {
    Upgrade upgrade = maintenance.upgrade();
    return new NodeDocument.Work(
        upgrade == null
            ? null
            : new NodeDocument.StoredUpgrade(
                upgrade.rollout(),
                upgrade.stage().word(),
                upgrade.treatment(),
                upgrade.profile(),
                upgrade.detail(),
                upgrade.since()),
        maintenance.ticket(),
        maintenance.swaps());
  }

  private static NodeDocument.Power powerOf(PowerState power) {
    PowerState.Cycle cycle = power.cycle();
    return new NodeDocument.Power(
        power.allowed(),
        power.silentAtOrder() ? true : null,
        cycle == null
            ? null
            : new NodeDocument.Cycle(
                cycle.stage().word(),
                cycle.epoch(),
                cycle.since(),
                cycle.identity(),
                cycle.wasUp(),
                cycle.steps(),
                cycle.problem()));
  }

  private static NodeDocument.Judgements judgementsOf(CollectorFindings own) {
    return new NodeDocument.Judgements(
        own.findings(),
        own.blindSpots(),
        own.tests(),
        own.accepted(),
        map(
            own.alerts(),
            each ->
                new NodeDocument.Alert(
                    each.id(),
                    each.finding(),
                    each.startsAt(),
                    each.resolvedAt(),
                    each.heardAt(),
                    each.freshUntil())));
  }

  private static NodeDocument.Background backgroundOf(NodeState node) {
    return new NodeDocument.Background(
        node.treatment() == null ? null : treatmentOf(node.treatment()),
        scoresOf(node, Scores.Kind.FLAPS),
        scoresOf(node, Scores.Kind.OFFENCES),
        node.hardware().parts(),
        map(
            node.repairs().cures(),
            each -> new NodeDocument.Cure(each.ladder(), each.parts(), each.step(), each.at())),
        map(
            node.faults().all(),
            each ->
                new NodeDocument.StoredFault(
                    each.key(),
                    each.onset(),
                    each.incident(),
                    each.declined(),
                    each.predatesLadder())),
        node.connection().leftAt(),
        node.connection().bootUnexplained(),
        node.holds().local(),
        node.agent().mayBeDrained());
  }

  private static Map<String, NodeDocument.Score> scoresOf(NodeState node, Scores.Kind kind) {
    var scores = new HashMap<String, NodeDocument.Score>();
    node.scores()
        .all()
        .forEach((key, score) -> {
          if (key.kind() == kind) {
            scores.put(key.subject().name(), new NodeDocument.Score(score.value(), score.at()));
          }
        });
    return scores;
  }

  private static NodeDocument.StoredTreatment treatmentOf(TreatmentState state) {
    Plan plan = state.plan();
    Tests tests = state.tests();
    Mandate mandate = state.mandate();
    return new NodeDocument.StoredTreatment(
        state.id(),
        plan.ladder(),
        plan.evidence(),
        state.drains(),
        plan.steps(),
        tests.kinds(),
        state.phase().shown(),
        state.openedAt(),
        state.since(),
        plan.next(),
        state.phase().attempt(),
        tests.passed(),
        plan.unproven(),
        state.log().lines(),
        mandate.orderedBy(),
        mandate.heldAfterOrder(),
        mandate.approvedPlan(),
        state.verdict() == null ? null : state.verdict().reason(),
        tests.state() == Treatment.TestState.NOT_DUE ? null : tests.state(),
        state.acknowledgedBy(),
        state.log().repairsRun(),
        state.outSince(),
        state.isDrainedByHand() ? true : null);
  }

  static NodeState read(String name, String json, Instant lastHeard, @Nullable Repair running)
      throws MalformedException {
    NodeDocument document = Json.read(json, NodeDocument.class);
    NodeState node = restore(name, document, lastHeard, running);
    return document.background() != null && document.background().faults() != null
        ? OlderNodeDocuments.withSlowLinksAsking(node)
        : OlderNodeDocuments.upgrade(node, json);
  }

  /** The node as after a restart: not connected, and not yet seen in the scheduler. */
  public static NodeState restore(
      String name, NodeDocument document, Instant lastHeard, @Nullable Repair running) {
    NodeDocument.Background past = requireNonNullElse(document.background(), NO_BACKGROUND);
    NodeDocument.Approval approval = document.approval();
    return NodeState.unseen(name, lastHeard)
        .with(
            new NodeState.Agent(
                document.agentVersion(),
                document.simulated(),
                document.bootId(),
                document.spoolId(),
                document.sequence(),
                past.mayBeDrained()))
        .with(new Connection(lastHeard, null, past.leftAt(), past.bootUnexplained()))
        .with(new Hardware(document.inventory(), document.baseline(), past.parts()))
        .with(
            new NodeState.Reported(
                document.findings(), document.blindSpots(), document.limitations()))
        .with(restore(requireNonNullElse(document.judgements(), NO_JUDGEMENTS)))
        .with(new Faults(map(requireNonNullElse(past.faults(), List.of()), NodeDocuments::restore)))
        .with(restoreScores(past))
        .with(document.work() == null ? Maintenance.NONE : restore(document.work()))
        .with(restoreHolds(document, past))
        .with(document.power() == null ? PowerState.NONE : restore(document.power()))
        .with(
            new Repairs(
                running,
                map(document.attempts(), NodeDocuments::restore),
                map(
                    past.cures(),
                    each -> new Repairs.Cure(each.ladder(), each.parts(), each.step(), each.at())),
                approval == null ? null : new Repairs.Approval(approval.plan(), approval.until())))
        .withTreatment(past.treatment() == null ? null : restore(past.treatment()));
  }

  private static Holds restoreHolds(NodeDocument document, NodeDocument.Background past) {
    List<Hold> alone = document.hold() == null ? List.of() : List.of(document.hold());
    return new Holds(
        requireNonNullElse(document.holds(), alone), document.holds() != null, past.localHold());
  }

  private static CollectorFindings restore(NodeDocument.Judgements stored) {
    return new CollectorFindings(
        map(stored.findings(), OlderNodeDocuments::withAlertName),
        stored.blindSpots(),
        stored.tests(),
        stored.accepted(),
        map(
            stored.alerts(),
            each ->
                new OutsideAlert(
                    each.id(),
                    OlderNodeDocuments.withAlertName(each.finding()),
                    each.startsAt(),
                    each.resolvedAt(),
                    each.heardAt(),
                    each.freshUntil())));
  }

  private static Maintenance restore(NodeDocument.Work stored) {
    NodeDocument.StoredUpgrade upgrade = stored.upgrade();
    return new Maintenance(
        upgrade == null
            ? null
            : new Upgrade(
                upgrade.rollout(),
                Word.parse(Upgrade.Stage.class, upgrade.stage()),
                upgrade.treatment(),
                upgrade.profile(),
                upgrade.detail(),
                upgrade.since()),
        stored.ticket(),
        stored.swaps());
  }

  private static PowerState restore(NodeDocument.Power stored) {
    NodeDocument.Cycle cycle = stored.cycle();
    return new PowerState(
        stored.allowed(),
        Boolean.TRUE.equals(stored.silentAtOrder()),
        cycle == null
            ? null
            : new PowerState.Cycle(
                Word.parse(PowerState.Stage.class, cycle.stage()),
                cycle.epoch(),
                cycle.since(),
                cycle.identity(),
                cycle.wasUp(),
                cycle.steps(),
                cycle.problem()));
  }

  private static Fault restore(NodeDocument.StoredFault stored) {
    return new Fault(
        stored.key(),
        stored.onset(),
        stored.incident(),
        stored.declined(),
        stored.predatesLadder());
  }

  private static Repairs.Attempt restore(NodeDocument.Attempt stored) {
    boolean disruptive =
        Word.find(ActionType.class, stored.action().split(" ", 2)[0])
            .filter(ActionType::isDisruptive)
            .isPresent();
    return new Repairs.Attempt(stored.action(), disruptive, stored.outcome(), stored.endedAt());
  }

  private static Scores restoreScores(NodeDocument.Background past) {
    var all = new HashMap<Scores.Key, Decay.Score>();
    Map.of(Scores.Kind.FLAPS, past.flaps(), Scores.Kind.OFFENCES, past.offences())
        .forEach((kind, scores) ->
            scores.forEach((name, score) ->
                all.put(
                    new Scores.Key(kind, new Scores.Subject(name, name.contains(" "))),
                    new Decay.Score(score.value(), score.at()))));
    return new Scores(Map.copyOf(all));
  }

  private static TreatmentState restore(NodeDocument.StoredTreatment stored) {
    List<Log.Entry> entries =
        stored.tried().stream()
            .map(line -> line.split(" ", 2))
            .map(parts -> new Log.Entry(Instant.parse(parts[0]), parts[1]))
            .toList();
    return new TreatmentState(
        stored.id(),
        stored.drains(),
        stored.openedAt(),
        Plan.of(
                stored.id(),
                stored.ladder(),
                map(stored.evidence(), OlderNodeDocuments::withAlertName),
                stored.steps())
            .at(stored.next())
            .withUnproven(stored.unproven()),
        new Tests(
            stored.tests(),
            stored.testsPassed(),
            requireNonNullElse(stored.testState(), Treatment.TestState.NOT_DUE)),
        new Mandate(stored.orderedBy(), stored.heldSinceOrder(), stored.approved()),
        Phase.of(stored.phase(), stored.attempt()),
        stored.since(),
        new Log(
            entries, stored.ran() != null ? stored.ran() : OlderNodeDocuments.repairsRun(entries)),
        stored.verdict() == null
            ? null
            : new TreatmentState.Verdict(
                stored.verdict(),
                stored.acknowledgedBy(),
                Boolean.TRUE.equals(stored.drainedByHand())),
        stored.outSince());
  }

  private static <A, B> List<B> map(List<A> items, Function<A, B> convert) {
    return items.stream().map(convert).toList();
  }
}
