package io.rackmedic.collector.link;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Protocol;
import io.vertx.core.Vertx;
import io.vertx.core.http.ServerWebSocket;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The agents that wait for this standby to lead. Their connections are used as they are when it
 * does, so that a takeover needs no handshakes. It belongs to their event loop.
 */
final class StandbyConnections {
  /** Tokens bound the others. These may only have enrolled since the standby last looked. */
  private static final int MAX_UNKNOWN = 1000;

  private static final int LONGEST_HELLO = 8192;
  private static final String STANDING_BY = Json.write(new CollectorMessage.StandingBy());

  private static final class Waiting {
    final ServerWebSocket socket;
    final Enrolment.Claim claim;
    @Nullable String hello;
    long timer;
    int remindersUnknown;

    Waiting(ServerWebSocket socket, Enrolment.Claim claim) {
      this.socket = socket;
      this.claim = claim;
    }
  }

  private final Vertx vertx;
  private final Map<String, Waiting> byCredential = new HashMap<>();
  private final Set<Waiting> unknown = new HashSet<>();

  StandbyConnections(Vertx vertx) {
    this.vertx = vertx;
  }

  boolean hasRoomForUnknown() {
    return unknown.size() < MAX_UNKNOWN;
  }

  void add(ServerWebSocket socket, Enrolment.Claim claim, Predicate<Enrolment.Claim> isKnown) {
    var agent = new Waiting(socket, claim);
    if (!isKnown.test(claim)) {
      unknown.add(agent);
    }
    socket.frameHandler(frame -> {
      if (!frame.isText() || !frame.isFinal()) {
        disconnect(agent);
      }
    });
    Optional.ofNullable(byCredential.put(claim.credential(), agent)).ifPresent(this::disconnect);
    socket.textMessageHandler(text -> {
      if (agent.hello != null || text.length() > LONGEST_HELLO) {
        disconnect(agent);
      } else {
        agent.hello = text;
        remind(agent);
      }
    });

    socket.exceptionHandler(_ -> disconnect(agent));
    socket.closeHandler(_ -> forget(agent));
    agent.timer =
        vertx.setPeriodic(
            Protocol.STANDBY_REMINDER.toMillis(),
            _ -> {
              if (isKnown.test(claim)) {
                unknown.remove(agent);
                agent.remindersUnknown = 0;
              } else if (++agent.remindersUnknown > 1) {
                // It was revoked or never bound. The agent comes back with the one that is.
                disconnect(agent);
                return;
              }
              remind(agent);
            });
  }

  private void remind(Waiting agent) {
    if (agent.hello == null || agent.socket.isClosed() || agent.socket.writeQueueFull()) {
      disconnect(agent);
    } else {
      agent.socket.writeTextMessage(STANDING_BY);
    }
  }

  private void disconnect(Waiting agent) {
    forget(agent);
    agent.socket.pause().close();
  }

  private void forget(Waiting agent) {
    vertx.cancelTimer(agent.timer);
    unknown.remove(agent);
    byCredential.remove(agent.claim.credential(), agent);
  }

  /** One that has yet to enrol does so when it connects again. */
  void handOverTo(AgentConnections leader) {
    for (Waiting agent : List.copyOf(byCredential.values())) {
      if (leader.enrolment.isEnrolled(agent.claim) && !agent.socket.isClosed()) {
        forget(agent);
        AgentConnection connection = leader.take(vertx, agent.socket, agent.claim);
        Optional.ofNullable(agent.hello).ifPresent(connection::receive);
      } else {
        disconnect(agent);
      }
    }
  }
}
