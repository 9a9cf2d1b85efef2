package io.rackmedic.collector.link;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.fleet.AgentChannel;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Protocol;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocketFrame;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One agent's WebSocket. Whatever goes wrong on it closes it and nothing else. */
final class AgentConnection implements AgentChannel {
  private static final Logger LOG = Logger.getLogger(AgentConnection.class.getName());
  private static final int MAX_QUEUED_BYTES = 256 * 1024;
  private static final short POLICY_VIOLATION = 1008;
  static final int SILENCE_CHECKS = 6;

  private final AgentConnections leader;
  private final RateLimit allowance;
  private final Vertx vertx;
  private final Context context;
  private final ServerWebSocket socket;
  private final Enrolment.Claim claim;
  private final String address;
  private final Inquiries inquiries = new Inquiries();
  private volatile SeriesTable readings = SeriesTable.EMPTY;
  private boolean greeted;
  private int pauses;
  private boolean slowed;
  private boolean ended;
  private int quietChecks;

  AgentConnection(
      AgentConnections leader,
      Vertx vertx,
      ServerWebSocket socket,
      Enrolment.Claim claim,
      RateLimit allowance) {
    this.leader = leader;
    this.allowance = allowance;
    this.vertx = vertx;
    this.context = vertx.getOrCreateContext();
    this.socket = socket;
    this.claim = claim;
    // Without the zone of a link-local address, which means nothing on another machine.
    this.address = socket.remoteAddress().hostAddress().replaceFirst("%.*", "");
  }

  void start() {
    socket.setWriteQueueMaxSize(MAX_QUEUED_BYTES);
    socket.frameHandler(this::charge);
    socket.textMessageHandler(this::receive);
    socket.binaryMessageHandler(_ -> cutOff(Meters.Rejection.MALFORMED, "messages must be text"));
    socket.exceptionHandler(this::fail);
    socket.closeHandler(_ -> end());
  }

  /** By the frame, since pings and the pieces of an endless message are work too. */
  private void charge(WebSocketFrame frame) {
    if (frame.isPing()) {
      cutOff(Meters.Rejection.MALFORMED, "agents send heartbeats, not pings");
    } else if (!ended && !frame.isClose()) {
      slowDown(allowance.spend(frame.binaryData().length(), leader.clock.monotonic()));
    }
  }

  private void fail(Throwable error) {
    if (error instanceof IOException || error instanceof HttpClosedException) {
      end();
      pause();
      socket.close();
    } else {
      cutOff(Meters.Rejection.MALFORMED, "a message was too large or badly framed");
    }
  }

  /** Counts checks, not time, and only while we are listening: our own stall is not its silence. */
  void checkSilence() {
    if (pauses == 0 && ++quietChecks > SILENCE_CHECKS) {
      cutOff(Meters.Rejection.SILENT, "nothing was heard for " + Durations.format(leader.silence));
    }
  }

  String node() {
    return claim.node();
  }

  void receive(String text) {
    if (ended) {
      return;
    }

    try {
      AgentMessage message = Json.read(text, AgentMessage.class);
      requireInOrder(message);
      quietChecks = 0;
      switch (message) {
        case AgentMessage.Readings changed -> readings = readings.updated(claim.node(), changed);
        case AgentMessage.Answer answer -> inquiries.take(answer);
        case AgentMessage.Unknown _ -> {}
        case AgentMessage.Superseded(long epoch) -> leader.superseded(claim.node(), epoch);
        case AgentMessage.Heartbeat heartbeat -> {
          write(Json.write(new CollectorMessage.Alive(leader.clock.now())));
          leader.heard(this, heartbeat);
        }
        case AgentMessage.Hello _,
            AgentMessage.Report _,
            AgentMessage.Numbered _,
            AgentMessage.CapturePart _ ->
            pass(message);
      }
    } catch (MalformedException e) {
      cutOff(Meters.Rejection.MALFORMED, "malformed message: " + e.getMessage());
    }
  }

  private void requireInOrder(AgentMessage message) throws MalformedException {
    if (greeted == (message instanceof AgentMessage.Hello)) {
      throw new MalformedException("the first message, and only that, must be a hello", null);
    }
    if (message instanceof AgentMessage.Hello hello && hello.protocol() != Protocol.VERSION) {
      throw new MalformedException(
          "this collector speaks protocol " + Protocol.VERSION + ", not " + hello.protocol(), null);
    }
    greeted = true;
  }

  /** Nothing is dropped: the agent's events wait in its spool. */
  private void slowDown(Duration wait) {
    if (wait.isPositive()) {
      if (!slowed) {
        slowed = true;
        leader.meters.count(Meters.Rejection.FLOODING);
        LOG.warning(claim.node() + " sends more than a node may, and is slowed down");
      }
      pause();
      vertx.setTimer(wait.toMillis() + 1, _ -> resume());
    }
  }

  private void pause() {
    pauses++;
    socket.pause();
  }

  private void resume() {
    if (--pauses == 0) {
      socket.resume();
    }
  }

  /** Reads no more until the fleet has taken the message, so one agent cannot fill its queue. */
  private void pass(AgentMessage message) {
    pause();
    leader.fleetThread.execute(() -> {
      try {
        // The credential may have been revoked or replaced since the socket was opened.
        if (message instanceof AgentMessage.Hello && !leader.enrolment.isEnrolled(claim)) {
          close("this credential is no longer valid");
        } else {
          leader.fleet.hear(claim.node(), this, message);
        }
      } finally {
        context.runOnContext(_ -> resume());
      }
    });
  }

  @Override
  public void send(CollectorMessage message) {
    String text = Json.write(message);
    context.runOnContext(_ -> write(text));
  }

  private void write(String text) {
    if (ended || socket.isClosed()) {
      return;
    }
    if (socket.writeQueueFull()) {
      cutOff(Meters.Rejection.SILENT, "it does not read what it is sent");
    } else {
      socket.writeTextMessage(text);
    }
  }

  @Override
  public void close(String reason) {
    context.runOnContext(_ -> closeNow(reason));
  }

  @Override
  public CompletionStage<Optional<AgentMessage.Answer>> inquire(@Nullable String job) {
    return inquiries.ask(job, this::send);
  }

  @Override
  public SeriesTable readings() {
    return readings;
  }

  @Override
  public String address() {
    return address;
  }

  private void cutOff(Meters.Rejection kind, String reason) {
    if (!ended) {
      leader.meters.count(kind);
      LOG.warning("Closing the connection of " + claim.node() + ": " + reason);
      closeNow(reason);
    }
  }

  /** An agent that reads is told why. One that does not is left to the port's write timeout. */
  private void closeNow(String reason) {
    end();
    pause();
    // A close frame holds 123 bytes of text.
    socket.close(POLICY_VIOLATION, Texts.clip(reason.replaceAll("[^ -~]", "?"), 120));
  }

  private void end() {
    if (!ended) {
      ended = true;
      leader.ended(this);
    }
  }
}
