package io.rackmedic.agent.link;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Protocol;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Keeps a connection to one collector's address. All methods run on the agent's loop. */
final class CollectorConnection {
  private static final Logger LOG = Logger.getLogger(CollectorConnection.class.getName());
  private static final int HEARTBEATS_MISSED = 3;
  private static final Duration WELCOME_DEADLINE = Protocol.STANDBY_REMINDER.multipliedBy(4);
  private static final Duration STABLE = Duration.ofSeconds(10);

  private final Transport transport;
  private final Executor loop;
  private final Clock clock;
  private final Backoff backoff;
  private final AgentMessage.Hello hello;
  private final BiConsumer<CollectorConnection, CollectorMessage> handler;
  private @Nullable Attempt attempt;
  private Duration connectAt;
  private long epoch = -1;
  private String lastLogged = "";

  CollectorConnection(
      Transport transport,
      Executor loop,
      Clock clock,
      Backoff backoff,
      AgentMessage.Hello hello,
      BiConsumer<CollectorConnection, CollectorMessage> handler) {
    this.transport = transport;
    this.loop = loop;
    this.clock = clock;
    this.backoff = backoff;
    this.hello = hello;
    this.handler = handler;
    this.connectAt = clock.monotonic();
  }

  /** Returns whether a heartbeat is due. */
  boolean tick() {
    if (attempt != null) {
      return attempt.tick();
    }
    if (clock.monotonic().compareTo(connectAt) >= 0) {
      attempt = new Attempt();
      attempt.connection = transport.connect(attempt);
    }
    return false;
  }

  boolean isOpen() {
    return attempt != null;
  }

  boolean isWelcome() {
    return attempt != null && attempt.heartbeat != null;
  }

  /** Of the last welcome from this address. */
  long epoch() {
    return epoch;
  }

  void welcomed(long heartbeatMillis) {
    lastLogged = "";
    requireNonNull(requireNonNull(attempt).connection).welcomed();
    attempt.heartbeat = Duration.ofMillis(Math.clamp(heartbeatMillis, 1000, 600_000));
  }

  /**
   * Whether to send the next heartbeat now, with some readings, so that the two wake the collector
   * once.
   */
  boolean shouldPiggybackHeartbeat() {
    return attempt != null && attempt.shouldPiggyback();
  }

  void send(AgentMessage message) {
    if (attempt != null && attempt.connection != null) {
      attempt.connection.send(Json.write(message));
    }
  }

  void close() {
    if (attempt != null && attempt.connection != null) {
      attempt.connection.close();
    }
    attempt = null;
  }

  void disconnect(String reason) {
    logOnce(
        Level.WARNING,
        "No connection to the collector at " + transport + ": " + reason + ". Trying again.");
    close();
    connectAt = clock.monotonic().plus(backoff.next());
  }

  private void logOnce(Level level, String message) {
    if (!message.equals(lastLogged)) {
      LOG.log(level, message);
    }
    lastLogged = message;
  }

  @Override
  public String toString() {
    return transport.toString();
  }

  /** One connection. What arrives on it after it has been given up is ignored. */
  private final class Attempt implements Transport.Listener {
    private final Duration startedAt = clock.monotonic();
    private Transport.@Nullable Connection connection;
    private @Nullable Duration heartbeat;
    private Duration receivedAt = startedAt;
    private Duration heartbeatSentAt = startedAt;
    private boolean piggybacked;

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
      whileCurrent(() -> disconnect(reason));
    }

    private void whileCurrent(Runnable task) {
      loop.execute(() -> {
        if (equals(attempt)) {
          task.run();
        }
      });
    }

    boolean tick() {
      Duration now = clock.monotonic();
      if (now.minus(receivedAt)
              .compareTo(
                  heartbeat == null
                      ? WELCOME_DEADLINE
                      : heartbeat.multipliedBy(HEARTBEATS_MISSED).plusSeconds(1))
          > 0) {
        disconnect("the collector has stopped answering");
        return false;
      }
      boolean due =
          heartbeat != null
              && now.minus(heartbeatSentAt)
                      .compareTo(
                          piggybacked
                              ? heartbeat.plus(heartbeat.dividedBy(8))
                              : heartbeat.minusMillis(500))
                  >= 0;
      if (due) {
        heartbeatSentAt = now;
        piggybacked = false;
      }
      return due;
    }

    boolean shouldPiggyback() {
      Duration now = clock.monotonic();
      boolean near =
          heartbeat != null
              && (!piggybacked
                  || now.minus(heartbeatSentAt).compareTo(heartbeat.dividedBy(2)) >= 0);
      if (near) {
        heartbeatSentAt = now;
        piggybacked = true;
      }
      return near;
    }

    private void receive(String text) {
      receivedAt = clock.monotonic();
      CollectorMessage message;
      try {
        message = CollectorMessage.decode(text);
      } catch (MalformedException e) {
        disconnect("it sent a malformed message: " + e.getMessage());
        return;
      }
      if (receivedAt.minus(startedAt).compareTo(STABLE) > 0) {
        backoff.reset();
      }
      switch (message) {
        case CollectorMessage.StandingBy _ ->
            logOnce(
                Level.INFO,
                "The collector at " + transport + " is a standby. The agent waits for a leader.");
        case CollectorMessage.Welcome welcome -> {
          epoch = welcome.epoch();
          handler.accept(CollectorConnection.this, welcome);
        }
        default -> handler.accept(CollectorConnection.this, message);
      }
    }
  }
}
