package io.rackmedic.collector.recording;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.node.Claim;
import io.rackmedic.collector.policy.node.DesiredSchedulerState;
import io.rackmedic.collector.policy.node.JobOrder;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Observation;
import io.rackmedic.collector.policy.node.Reservation;
import io.rackmedic.collector.policy.node.SchedulerState;
import io.rackmedic.collector.policy.node.Session;
import io.rackmedic.collector.policy.node.Waits;
import io.rackmedic.collector.policy.treatment.Blocker;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.policy.treatment.Pending;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.store.NodeDocument;
import io.rackmedic.collector.store.NodeDocuments;
import io.rackmedic.core.api.Wait;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.text.Word;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The only part of the recording that knows what is inside a {@link NodeState}. */
public final class NodeSnapshots {
  /** Ends a claim for a return in the recording, after its owner and a space if it has one. */
  private static final String RETURN = "in";

  private NodeSnapshots() {}

  public static NodeSnapshot of(NodeState node) {
    Session session = node.connection().session();
    Reservation reservation = node.testUse().reservation();
    Phase.TestRun test =
        node.treatment() != null && node.treatment().phase() instanceof Phase.Testing testing
            ? testing.run()
            : null;
    SchedulerState scheduler = node.scheduler();
    DesiredSchedulerState desired = scheduler.desired();
    Blocker blocker = node.waits().treatment();
    return new NodeSnapshot(
        clocksOf(node),
        Json.write(NodeDocuments.of(node)),
        session == null
            ? null
            : new NodeSnapshot.Connection(
                session.actions(),
                session.givesStatuses(),
                session.report() == null ? null : shorten(session.report(), node),
                session.current(),
                session.resumedAt()),
        node.repairs().running(),
        node.waits().remedies().stream().map(Waits.BlockedRemedy::view).toList(),
        reservation == null
            ? null
            : new NodeSnapshot.Reserved(
                reservation.run(),
                reservation.claim(),
                reservation.author(),
                reservation.ordered()),
        node.summary().notReady(),
        node.testUse().orderId(),
        test == null
            ? null
            : new NodeSnapshot.LatestTest(test.at(), test.verdict(), test.summary()),
        scheduler.observation() == null ? null : observed(scheduler.observation()),
        new NodeSnapshot.Desired(
            NodeSnapshot.Service.valueOf(desired.want().name()),
            write(desired.claim()),
            desired.reason(),
            desired.evict(),
            desired.pauseOperands(),
            desired.health(),
            desired.summary(),
            desired.jobs().isEmpty()
                ? null
                : desired.jobs().stream()
                    .map(order ->
                        new NodeSnapshot.JobOrder(order.kind().word(), order.job(), order.why()))
                    .toList()),
        blocker == null ? null : blocker.view(node.waits().needsPerson()),
        node.summary().away(),
        scheduler.shortSince(),
        scheduler.lostSince(),
        node.summary().failedInService(),
        node.summary().error());
  }

  public static NodeState restore(NodeSnapshot snapshot) throws MalformedException {
    NodeDocument document = Json.read(snapshot.document(), NodeDocument.class);
    NodeState node =
        NodeDocuments.restore(
            snapshot.node(), document, snapshot.clocks().lastHeard(), snapshot.repair());
    NodeSnapshot.Reserved reserved = snapshot.reserved();
    NodeSnapshot.LatestTest test = snapshot.test();
    if (node.treatment() != null && test != null) {
      node =
          node.withTreatment(
              node.treatment()
                  .withTestRun(new Phase.TestRun(test.at(), test.verdict(), test.summary())));
    }
    Reservation reservation =
        reserved == null
            ? null
            : new Reservation(
                reserved.test(), reserved.claim(), reserved.author(), reserved.ordered());
    return withClocks(
        node.with(node.connection().with(session(snapshot.connection(), node)))
            .with(scheduler(snapshot))
            .with(waits(snapshot))
            .with(new NodeState.TestUse(reservation, snapshot.testOrder()))
            .with(
                new NodeState.Summary(
                    snapshot.notReady(),
                    snapshot.away(),
                    Map.of(),
                    snapshot.failedInService(),
                    snapshot.error())),
        snapshot.clocks());
  }

  private static @Nullable Session session(
      NodeSnapshot.@Nullable Connection connection, NodeState node) {
    return connection == null
        ? null
        : new Session(
            connection.actions(),
            connection.givesStatuses(),
            connection.report() == null ? null : inFull(connection.report(), node),
            connection.current(),
            0,
            connection.resumedAt());
  }

  private static SchedulerState scheduler(NodeSnapshot snapshot) {
    NodeSnapshot.Desired desired = snapshot.desired();
    return new SchedulerState(
        snapshot.observed() == null ? null : observation(snapshot.observed()),
        new DesiredSchedulerState(
            DesiredSchedulerState.Want.valueOf(desired.service().name()),
            claim(desired.claim()),
            desired.reason(),
            desired.evict(),
            desired.pauseOperands(),
            desired.health(),
            desired.summary(),
            Optional.ofNullable(desired.jobs()).stream()
                .flatMap(List::stream)
                .map(order ->
                    new JobOrder(
                        Word.parse(JobOrder.Kind.class, order.kind()), order.job(), order.why()))
                .toList()),
        snapshot.lostSince(),
        snapshot.shortSince());
  }

  private static Waits waits(NodeSnapshot snapshot) {
    Wait wait = snapshot.waitsFor();
    List<Waits.BlockedRemedy> remedies =
        snapshot.waiting().stream()
            .map(each ->
                new Waits.BlockedRemedy(
                    each.action(), blocker(each.guard(), each.reason(), each.plan())))
            .toList();
    return new Waits(
        wait == null ? null : blocker(wait.guard(), wait.reason(), wait.plan()),
        wait != null && wait.needsPerson(),
        Instant.EPOCH,
        remedies);
  }

  private static Blocker blocker(String word, String text, @Nullable String plan) {
    Guard guard = Word.find(Guard.class, word).orElse(null);
    return new Blocker(guard != null ? guard : Word.parse(Pending.class, word), text, plan);
  }

  private static String write(Claim claim) {
    return claim.purpose() == Claim.Purpose.RETURN
        ? (claim.owner() + " " + RETURN).strip()
        : claim.owner();
  }

  private static Claim claim(String written) {
    List<String> words = List.of(written.split(" ", -1));
    if (words.getLast().equals(RETURN)) {
      return Claim.toReturn(String.join(" ", words.subList(0, words.size() - 1)));
    }
    return written.isEmpty() ? Claim.NONE : Claim.toDrain(written);
  }

  public static NodeClocks clocksOf(NodeState node) {
    Instant excusedUntil = node.waits().excusedUntil();
    Session session = node.connection().session();
    return new NodeClocks(
        node.name(),
        node.lastHeard(),
        session == null ? 0 : session.uptimeMillis(),
        excusedUntil.equals(Instant.EPOCH) ? null : excusedUntil);
  }

  /** It also drops the scores that are shown, which fade with the time and decide nothing. */
  public static NodeState withClocks(NodeState node, NodeClocks clocks) {
    Session session = node.connection().session();
    NodeState.Summary summary = node.summary();
    return node.with(
            node.connection()
                .with(session == null ? null : session.beat(clocks.uptimeMillis()))
                .heardAt(clocks.lastHeard()))
        .with(node.waits().excusedAt(requireNonNullElse(clocks.excusedUntil(), Instant.EPOCH)))
        .with(
            new NodeState.Summary(
                summary.notReady(),
                summary.away(),
                Map.of(),
                summary.failedInService(),
                summary.error()));
  }

  public static boolean differBeyondClocks(NodeState before, NodeState after) {
    NodeClocks same = clocksOf(before);
    return !withClocks(before, same).equals(withClocks(after, same));
  }

  static ShortReport shorten(NodeReport report, NodeState node) {
    return ShortReport.of(report, node.inventory(), node.hardware().baseline());
  }

  static NodeReport inFull(ShortReport report, NodeState node) {
    return report.inFull(node.inventory(), node.hardware().baseline());
  }

  static RecordedInput.Observed observed(Observation seen) {
    return new RecordedInput.Observed(
        seen.status(), write(seen.claim()), seen.paused(), seen.problem());
  }

  static Observation observation(RecordedInput.Observed seen) {
    return new Observation(seen.status(), claim(seen.claim()), seen.paused(), seen.problem());
  }
}
