package io.rackmedic.agent.link;

import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.logging.Logger;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the leading collector up to date, across lost connections. With several collectors it stays
 * connected to each, and follows the one that welcomes it with the highest epoch, so it need not
 * notice that a leader has stopped. All methods run on the agent's loop.
 */
public final class Uplink {
  private static final Logger LOG = Logger.getLogger(Uplink.class.getName());
  private static final int MAX_UNACKNOWLEDGED = 100;

  /** The rest of the agent, as the uplink needs it. */
  public interface Listener {
    /** The highest of any collector that has welcomed this node. */
    long epoch();

    /** The leader's welcome, guidance and commands. */
    void onMessage(CollectorMessage message);
  }

  private final List<CollectorConnection> connections;
  private final Spool spool;
  private final Boot boot;
  private final Listener listener;
  private @Nullable Session leader;
  private @Nullable NodeReport report;
  private Map<Series, Double> readings = Map.of();

  /** An uplink that connects at its first tick. */
  public Uplink(
      List<Transport> collectors,
      Spool spool,
      Executor loop,
      Clock clock,
      Boot boot,
      RandomGenerator random,
      AgentMessage.Hello hello,
      Listener listener) {
    this.spool = spool;
    this.boot = boot;
    this.listener = listener;
    this.connections =
        collectors.stream()
            .map(collector ->
                new CollectorConnection(
                    collector, loop, clock, new Backoff(random), hello, this::receive))
            .toList();
  }

  public void tick() {
    Session current = leader();
    for (CollectorConnection connection : connections) {
      // Under a second name, the leader would take the new connection for the old one's successor.
      boolean sameCollector =
          current != null
              && !connection.isOpen()
              && connection.epoch() == current.connection.epoch();
      if (!sameCollector && connection.tick()) {
        connection.send(new AgentMessage.Heartbeat(boot.uptime().toMillis()));
      }
    }
  }

  private @Nullable Session leader() {
    if (leader != null && !leader.connection.isWelcome()) {
      leader = null;
    }
    return leader;
  }

  /** Sends what is new in the spool, then the readings and the report if they have changed. */
  public void publish(NodeReport newReport, Map<Series, Double> newReadings) {
    report = newReport;
    readings = newReadings;
    Optional.ofNullable(leader()).ifPresent(Session::flush);
  }

  /** Has the next report sent even if it is the same as the last. */
  public void resendReport() {
    Optional.ofNullable(leader()).ifPresent(session -> session.sentReport = null);
  }

  /** For news that should not wait until the report is made. */
  public void publishEvents() {
    Optional.ofNullable(leader()).ifPresent(Session::sendEvents);
  }

  /** Whether a collector has welcomed the present connection. */
  public boolean isConnected() {
    return leader() != null;
  }

  /** For what is too large for the spool, and can be done without. */
  public void sendIfConnected(AgentMessage message) {
    Optional.ofNullable(leader()).ifPresent(session -> session.connection.send(message));
  }

  public void close() {
    connections.forEach(CollectorConnection::close);
  }

  private void receive(CollectorConnection connection, CollectorMessage message) {
    Session current = leader();
    if (message instanceof CollectorMessage.Welcome welcome) {
      follow(connection, welcome);
    } else if (current != null && current.connection.equals(connection)) {
      if (message instanceof CollectorMessage.Ack(long sequence)) {
        current.acknowledge(sequence);
      } else {
        listener.onMessage(message);
      }
    }
  }

  /**
   * An only collector is worth reporting to whatever its epoch, though its commands may be refused.
   */
  private void follow(CollectorConnection connection, CollectorMessage.Welcome welcome) {
    if (connections.size() > 1 && welcome.epoch() < listener.epoch()) {
      leave(connection, listener.epoch());
      return;
    }
    Optional.ofNullable(leader())
        .filter(former -> !former.connection.equals(connection))
        .ifPresent(former -> leave(former.connection, welcome.epoch()));
    LOG.info("Connected to the collector at " + connection);
    leader = null;
    Optional.ofNullable(welcome.sequence()).ifPresent(spool::continueAfter);
    // First, so that the first report already rests on what the collector remembers.
    listener.onMessage(welcome);
    connection.welcomed(welcome.heartbeatMillis());
    leader = new Session(connection);
    leader.flush();
  }

  private static void leave(CollectorConnection connection, long newerEpoch) {
    connection.send(new AgentMessage.Superseded(newerEpoch));
    connection.disconnect("another collector is now the leader");
  }

  /** What has been said since one welcome. */
  private final class Session {
    final CollectorConnection connection;
    private final ReadingsEncoder encoder = new ReadingsEncoder();
    private final Deque<Long> unacknowledged = new ArrayDeque<>();
    private @Nullable NodeReport sentReport;
    private long sentSequence;

    Session(CollectorConnection connection) {
      this.connection = connection;
    }

    void acknowledge(long sequence) {
      spool.acknowledge(Math.min(sequence, sentSequence));
      unacknowledged.removeIf(sent -> sent <= sequence);
      flush();
    }

    void sendEvents() {
      Optional<AgentMessage.Numbered> next = spool.after(sentSequence);
      while (next.isPresent() && unacknowledged.size() < MAX_UNACKNOWLEDGED) {
        sentSequence = next.get().sequence();
        unacknowledged.add(sentSequence);
        spool.sent(sentSequence);
        connection.send(next.get());
        sentReport = null;
        next = spool.after(sentSequence);
      }
    }

    void flush() {
      if (report == null) {
        return;
      }
      encoder
          .encode(readings)
          .ifPresent(changed -> {
            connection.send(changed);
            if (changed.series() == null && connection.shouldPiggybackHeartbeat()) {
              connection.send(new AgentMessage.Heartbeat(boot.uptime().toMillis()));
            }
          });
      sendEvents();
      // A report must never overtake the events that led up to it.
      if (spool.after(sentSequence).isEmpty() && !report.equals(sentReport)) {
        sentReport = report;
        connection.send(new AgentMessage.Report(boot.uptime().toMillis(), report));
      }
    }
  }
}
