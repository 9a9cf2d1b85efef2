package io.rackmedic.collector.recording;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.policy.DesiredSchedulerState;
import io.rackmedic.collector.policy.NodeRecord;
import io.rackmedic.collector.policy.NodeState;
import io.rackmedic.collector.policy.Observation;
import io.rackmedic.collector.policy.Passing;
import io.rackmedic.collector.policy.Reservation;
import io.rackmedic.collector.policy.Session;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.NodeReport;
import java.time.Instant;
import java.util.Map;

/** The only part of the recording that knows what is inside a {@link NodeState}. */
public final class NodeSnapshots {
  private NodeSnapshots() {}

  public static NodeSnapshot of(NodeState node) {
    Session session = node.session();
    Passing passing = node.passing();
    Reservation reservation = passing.reservation();
    Passing.Trial test = passing.test();
    DesiredSchedulerState desired = passing.wish();
    return new NodeSnapshot(
        clocksOf(node),
        Json.write(node.stored()),
        session == null
            ? null
            : new NodeSnapshot.Connection(
                session.actions(),
                session.givesStatuses(),
                session.report() == null ? null : shorten(session.report(), node),
                session.current(),
                session.resumedAt()),
        node.repair(),
        node.waiting(),
        reservation == null
            ? null
            : new NodeSnapshot.Reserved(
                reservation.run(),
                reservation.claim(),
                reservation.author(),
                reservation.ordered()),
        passing.notReady(),
        passing.errand(),
        test == null
            ? null
            : new NodeSnapshot.LatestTest(test.at(), test.verdict(), test.summary()),
        passing.observation() == null ? null : observed(passing.observation()),
        new NodeSnapshot.Desired(
            NodeSnapshot.Service.valueOf(desired.want().name()),
            desired.claim(),
            desired.reason(),
            desired.evict(),
            desired.pauseOperands(),
            desired.health(),
            desired.summary()),
        passing.waitsFor(),
        passing.away(),
        passing.shortSince(),
        passing.lostSince(),
        passing.failedInService(),
        node.error());
  }

  public static NodeState restore(NodeSnapshot node) throws MalformedException {
    NodeRecord stored = Json.read(node.document(), NodeRecord.class);
    NodeSnapshot.Connection connection = node.connection();
    NodeSnapshot.Reserved reserved = node.reserved();
    NodeSnapshot.LatestTest test = node.test();
    NodeSnapshot.Desired desired = node.desired();
    return new NodeState(
        node.node(),
        stored,
        node.clocks().lastHeard(),
        connection == null
            ? null
            : new Session(
                connection.actions(),
                connection.givesStatuses(),
                connection.report() == null
                    ? null
                    : connection.report().inFull(stored.inventory(), stored.baseline()),
                connection.current(),
                node.clocks().uptimeMillis(),
                connection.resumedAt()),
        node.repair(),
        node.waiting(),
        new Passing(
            reserved == null
                ? null
                : new Reservation(
                    reserved.test(), reserved.claim(), reserved.author(), reserved.ordered()),
            node.notReady(),
            node.testOrder(),
            node.observed() == null ? null : observation(node.observed()),
            test == null ? null : new Passing.Trial(test.at(), test.verdict(), test.summary()),
            node.shortSince(),
            node.waitsFor(),
            requireNonNullElse(node.clocks().excusedUntil(), Instant.EPOCH),
            new DesiredSchedulerState(
                DesiredSchedulerState.Want.valueOf(desired.service().name()),
                desired.claim(),
                desired.reason(),
                desired.evict(),
                desired.pauseOperands(),
                desired.health(),
                desired.summary()),
            node.away(),
            Map.of(),
            node.lostSince(),
            node.failedInService()),
        node.error());
  }

  public static NodeClocks clocksOf(NodeState node) {
    Instant excusedUntil = node.passing().excusedUntil();
    return new NodeClocks(
        node.name(),
        node.lastHeard(),
        node.session() == null ? 0 : node.session().uptimeMillis(),
        excusedUntil.equals(Instant.EPOCH) ? null : excusedUntil);
  }

  /** It also drops the scores that are shown, which fade with the time and decide nothing. */
  public static NodeState withClocks(NodeState node, NodeClocks clocks) {
    Session session = node.session();
    Passing passing = node.passing();
    return new NodeState(
        node.name(),
        node.stored(),
        clocks.lastHeard(),
        session == null
            ? null
            : new Session(
                session.actions(),
                session.givesStatuses(),
                session.report(),
                session.current(),
                clocks.uptimeMillis(),
                session.resumedAt()),
        node.repair(),
        node.waiting(),
        new Passing(
            passing.reservation(),
            passing.notReady(),
            passing.errand(),
            passing.observation(),
            passing.test(),
            passing.shortSince(),
            passing.waitsFor(),
            requireNonNullElse(clocks.excusedUntil(), Instant.EPOCH),
            passing.wish(),
            passing.away(),
            Map.of(),
            passing.lostSince(),
            passing.failedInService()),
        node.error());
  }

  public static boolean differBeyondClocks(NodeState before, NodeState after) {
    NodeClocks same = clocksOf(before);
    return !withClocks(before, same).equals(withClocks(after, same));
  }

  static ShortReport shorten(NodeReport report, NodeState node) {
    return ShortReport.of(report, node.stored().inventory(), node.stored().baseline());
  }

  static NodeReport inFull(ShortReport report, NodeState node) {
    return report.inFull(node.stored().inventory(), node.stored().baseline());
  }

  static RecordedInput.Observed observed(Observation seen) {
    return new RecordedInput.Observed(seen.standing(), seen.claim(), seen.paused(), seen.problem());
  }

  static Observation observation(RecordedInput.Observed seen) {
    return new Observation(seen.status(), seen.claim(), seen.paused(), seen.problem());
  }
}
