package io.rackmedic.agent.link;

import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Keeps the collector up to date, across lost connections. All methods run on the agent's loop. */
public final class Uplink {
  private static final Logger LOG = Logger.getLogger(Uplink.class.getName());
  private static final int MOST_UNACKNOWLEDGED = 100;
  private static final int HEARTBEATS_MISSED = 3;
  private static final Duration WELCOME_DEADLINE = Duration.ofSeconds(60);
  private static final Duration STABLE = Duration.ofSeconds(10);

  private final Transport transport;
  private final Spool spool;
  private final Executor loop;
  private final Clock clock;
  private final Boot boot;
  private final Backoff backoff;
  private final AgentMessage.Hello hello;
  private final Consumer<CollectorMessage> handler;

  private @Nullable Session session;
  private @Nullable NodeReport report;
  private Map<Series, Double> readings = Map.of();
  private Duration connectAt;
  private String lastComplaint = "";

  /**
   * An uplink that connects at its first tick.
   *
   * @param handler gets the welcome, guidance and commands
   */
  public Uplink(
      Transport transport,
      Spool spool,
      Executor loop,
      Clock clock,
      Boot boot,
      RandomGenerator random,
      AgentMessage.Hello hello,
      Consumer<CollectorMessage> handler) {
    this.transport = transport;
    this.spool = spool;
    this.loop = loop;
    this.clock = clock;
    this.boot = boot;
    this.backoff = new Backoff(random);
    this.hello = hello;
    this.handler = handler;
    this.connectAt = clock.monotonic();
  }

  public void tick() {
    if (session != null) {
      session.tick();
    } else if (clock.monotonic().compareTo(connectAt) >= 0) {
      session = new Session();
      session.open();
    }
  }

  /** Sends what is new in the spool, then the readings and the report if they have changed. */
  public void publish(NodeReport newReport, Map<Series, Double> newReadings) {
    report = newReport;
    readings = newReadings;
    if (session != null) {
      session.flush();
    }
  }

  /** Whether a collector has welcomed the present connection. */
  public boolean isConnected() {
    return session != null && session.heartbeat != null;
  }

  /** For what is too large for the spool, and can be done without. */
  public void sendIfConnected(AgentMessage message) {
    if (session != null && isConnected()) {
      session.send(message);
    }
  }

  public void close() {
    if (session != null) {
      session.connection.close();
    }
    session = null;
  }

  private void lose(String reason) {
    if (!reason.equals(lastComplaint)) {
      LOG.warning(
          "No connection to the collector at " + transport + ": " + reason + ". Trying again.");
    }
    lastComplaint = reason;
    close();
    connectAt = clock.monotonic().plus(backoff.next());
  }

  /** One connection. What arrives on it after it has been given up is ignored. */
  private final class Session implements Transport.Listener {
    private final ReadingsEncoder encoder = new ReadingsEncoder();
    private final Deque<Long> unacknowledged = new ArrayDeque<>();
    private final Duration startedAt = clock.monotonic();
    private Transport.Connection connection = NOT_YET;
    private @Nullable Duration heartbeat;
    private @Nullable NodeReport sentReport;
    private long sentSequence;
    private Duration heardAt = startedAt;
    private Duration beatAt = startedAt;

    void open() {
      connection = transport.connect(this);
    }

    @Override
    public void opened() {
      whileCurrent(() -> send(hello));
    }

    @Override
    public void received(String message) {
      whileCurrent(() -> receive(message));
    }

    @Override
    public void closed(String reason) {
      whileCurrent(() -> lose(reason));
    }

    @SuppressWarnings("ReferenceEquality")
    private void whileCurrent(Runnable task) {
      loop.execute(() -> {
        if (session == this) {
          task.run();
        }
      });
    }

    void tick() {
      Duration now = clock.monotonic();
      if (now.minus(heardAt)
              .compareTo(
                  heartbeat == null
                      ? WELCOME_DEADLINE
                      : heartbeat.multipliedBy(HEARTBEATS_MISSED).plusSeconds(1))
          > 0) {
        lose("it has stopped answering");
      } else if (heartbeat != null
          && now.minus(beatAt).compareTo(heartbeat.minusMillis(500)) >= 0) {
        beatAt = now;
        send(new AgentMessage.Heartbeat(boot.uptime().toMillis()));
        if (now.minus(startedAt).compareTo(STABLE) > 0) {
          backoff.reset();
        }
      }
    }

    private void receive(String text) {
      heardAt = clock.monotonic();
      CollectorMessage message;
      try {
        message = CollectorMessage.decode(text);
      } catch (MalformedException e) {
        lose("it sent a malformed message: " + e.getMessage());
        return;
      }
      switch (message) {
        case CollectorMessage.Welcome welcome -> {
          LOG.info("Connected to the collector at " + transport);
          lastComplaint = "";
          // First, so that the first report already rests on what the collector remembers.
          handler.accept(welcome);
          heartbeat = Duration.ofMillis(Math.clamp(welcome.heartbeatMillis(), 1000, 600_000));
          flush();
        }
        case CollectorMessage.Ack(long sequence) -> {
          spool.acknowledge(Math.min(sequence, sentSequence));
          unacknowledged.removeIf(sent -> sent <= sequence);
          flush();
        }
        default -> handler.accept(message);
      }
    }

    void flush() {
      if (heartbeat == null || report == null) {
        return;
      }
      encoder.encode(readings).ifPresent(this::send);
      Optional<AgentMessage.Numbered> next = spool.after(sentSequence);
      while (next.isPresent() && unacknowledged.size() < MOST_UNACKNOWLEDGED) {
        sentSequence = next.get().sequence();
        unacknowledged.add(sentSequence);
        send(next.get());
        sentReport = null;
        next = spool.after(sentSequence);
      }
      // A report must never overtake the events that led up to it.
      if (next.isEmpty() && !report.equals(sentReport)) {
        sentReport = report;
        send(new AgentMessage.Report(boot.uptime().toMillis(), report));
      }
    }

    private void send(AgentMessage message) {
      connection.send(Json.write(message));
    }
  }

  private static final Transport.Connection NOT_YET =
      new Transport.Connection() {
        @Override
        public void send(String message) {}

        @Override
        public void close() {}
      };
}
