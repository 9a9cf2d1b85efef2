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
final class Line {
  private static final Logger LOG = Logger.getLogger(Line.class.getName());
  private static final int HEARTBEATS_MISSED = 3;
  private static final Duration WELCOME_DEADLINE = Protocol.STANDBY_REMINDER.multipliedBy(4);
  private static final Duration STABLE = Duration.ofSeconds(10);

  private final Transport transport;
  private final Executor loop;
  private final Clock clock;
  private final Backoff backoff;
  private final AgentMessage.Hello hello;
  private final BiConsumer<Line, CollectorMessage> handler;
  private @Nullable Attempt attempt;
  private Duration connectAt;
  private long epoch = -1;
  private String lastNews = "";

  Line(
      Transport transport,
      Executor loop,
      Clock clock,
      Backoff backoff,
      AgentMessage.Hello hello,
      BiConsumer<Line, CollectorMessage> handler) {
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
    lastNews = "";
    requireNonNull(requireNonNull(attempt).connection).welcomed();
    attempt.heartbeat = Duration.ofMillis(Math.clamp(heartbeatMillis, 1000, 600_000));
  }

  /**
   * Whether to send the next heartbeat now, with some readings, so that the two wake the collector
   * once.
   */
  boolean takeHeartbeatAlong() {
    return attempt != null && attempt.beatsAlong();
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

  void lose(String reason) {
    tell(
        Level.WARNING,
        "No connection to the collector at " + transport + ": " + reason + ". Trying again.");
    close();
    connectAt = clock.monotonic().plus(backoff.next());
  }

  private void tell(Level level, String news) {
    if (!news.equals(lastNews)) {
      LOG.log(level, news);
    }
    lastNews = news;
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
    private Duration heardAt = startedAt;
    private Duration beatAt = startedAt;
    private boolean beatWentAlong;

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

    private void whileCurrent(Runnable task) {
      loop.execute(() -> {
        if (equals(attempt)) {
          task.run();
        }
      });
    }

    boolean tick() {
      Duration now = clock.monotonic();
      if (now.minus(heardAt)
              .compareTo(
                  heartbeat == null
                      ? WELCOME_DEADLINE
                      : heartbeat.multipliedBy(HEARTBEATS_MISSED).plusSeconds(1))
          > 0) {
        lose("it has stopped answering");
        return false;
      }
      boolean due =
          heartbeat != null
              && now.minus(beatAt)
                      .compareTo(
                          beatWentAlong
                              ? heartbeat.plus(heartbeat.dividedBy(8))
                              : heartbeat.minusMillis(500))
                  >= 0;
      if (due) {
        beatAt = now;
        beatWentAlong = false;
      }
      return due;
    }

    boolean beatsAlong() {
      Duration now = clock.monotonic();
      boolean near =
          heartbeat != null
              && (!beatWentAlong || now.minus(beatAt).compareTo(heartbeat.dividedBy(2)) >= 0);
      if (near) {
        beatAt = now;
        beatWentAlong = true;
      }
      return near;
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
      if (heardAt.minus(startedAt).compareTo(STABLE) > 0) {
        backoff.reset();
      }
      switch (message) {
        case CollectorMessage.StandingBy _ ->
            tell(Level.INFO, "The collector at " + transport + " stands by");
        case CollectorMessage.Welcome welcome -> {
          epoch = welcome.epoch();
          handler.accept(Line.this, welcome);
        }
        default -> handler.accept(Line.this, message);
      }
    }
  }
}
