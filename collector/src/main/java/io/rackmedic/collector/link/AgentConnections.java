package io.rackmedic.collector.link;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.ServerWebSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;

/**
 * The leader's side of the agents' connections. Unless it says otherwise, a method runs on their
 * event loop.
 */
public final class AgentConnections {
  private static final Logger LOG = Logger.getLogger(AgentConnections.class.getName());
  private static final Duration HEARTBEATS_TAKEN_EVERY = Duration.ofMillis(200);

  /** Half of what may wait for the fleet's thread, so that operators are still heard. */
  private static final int MAX_ENROLLING = 500;

  private static final Optional<Enrolment.Rejection> BUSY =
      Optional.of(
          new Enrolment.Rejection(503, "the collector is busy, or cannot write to its database"));

  final Enrolment enrolment;
  final Fleet fleet;
  final SerialWorker fleetThread;
  final Meters meters;
  final Duration silence;
  final Clock clock;

  private final Map<String, RateLimit> allowances = new HashMap<>();
  private final Set<AgentConnection> connections = ConcurrentHashMap.newKeySet();
  private final Map<AgentConnection, AgentMessage.Heartbeat> heartbeats = new ConcurrentHashMap<>();
  private boolean toldOfNewerEpoch;
  private int enrolling;

  public AgentConnections(
      Enrolment enrolment,
      Fleet fleet,
      SerialWorker fleetThread,
      Meters meters,
      Duration silence,
      Clock clock) {
    this.enrolment = enrolment;
    this.fleet = fleet;
    this.fleetThread = fleetThread;
    this.meters = meters;
    this.silence = silence;
    this.clock = clock;
    fleetThread.repeat(HEARTBEATS_TAKEN_EVERY, this::takeHeartbeats);
  }

  /** Empty if it may come in. */
  Future<Optional<Enrolment.Rejection>> judge(Enrolment.Claim claim) {
    // Each connection would leave its work in a queue that does not move.
    if (fleet.view().isHung()) {
      return Future.succeededFuture(BUSY);
    }
    if (enrolment.isEnrolled(claim)) {
      return Future.succeededFuture(
          allowanceOf(claim.node()).mayConnect(clock.monotonic())
              ? Optional.empty()
              : Optional.of(
                  new Enrolment.Rejection(429, "it has connected too often, or sent too much")));
    }
    Optional<Enrolment.Rejection> screened =
        enrolment.misnamed(claim, fleetThread).or(() -> enrolment.screen(claim));
    if (screened.isPresent() || enrolling >= MAX_ENROLLING) {
      return Future.succeededFuture(screened.or(() -> BUSY));
    }
    enrolling++;
    return fleetThread.ask(() -> enrolment.enrol(claim)).otherwise(BUSY).andThen(_ -> enrolling--);
  }

  private RateLimit allowanceOf(String node) {
    return allowances.computeIfAbsent(node, _ -> new RateLimit(clock.monotonic()));
  }

  AgentConnection take(Vertx vertx, ServerWebSocket socket, Enrolment.Claim claim) {
    var connection = new AgentConnection(this, vertx, socket, claim, allowanceOf(claim.node()));
    connections.add(connection);
    connection.start();
    return connection;
  }

  void ended(AgentConnection connection) {
    connections.remove(connection);
    fleetThread.execute(() -> fleet.closed(connection.node(), connection));
  }

  /** They are most of what agents say, and none is worth waking the fleet's thread for. */
  void heard(AgentConnection connection, AgentMessage.Heartbeat heartbeat) {
    heartbeats.put(connection, heartbeat);
  }

  private void takeHeartbeats() {
    for (AgentConnection connection : List.copyOf(heartbeats.keySet())) {
      fleet.hear(connection.node(), connection, requireNonNull(heartbeats.remove(connection)));
    }
  }

  /** Only told, since one node's word deposes nobody. */
  void superseded(String node, long epoch) {
    if (!toldOfNewerEpoch) {
      toldOfNewerEpoch = true;
      LOG.warning(
          node
              + " will not follow this collector, because it has been welcomed in the later epoch "
              + epoch);
    }
  }

  /** Any thread may ask. */
  public int connected() {
    return connections.size();
  }

  void checkSilence() {
    connections.forEach(AgentConnection::checkSilence);
  }

  void closeAll(String reason) {
    connections.forEach(connection -> connection.close(reason));
  }
}
