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

  private static final class Seat {
    final ServerWebSocket socket;
    final Enrolment.Claim claim;
    @Nullable String hello;
    long timer;
    int remindersUnknown;

    Seat(ServerWebSocket socket, Enrolment.Claim claim) {
      this.socket = socket;
      this.claim = claim;
    }
  }

  private final Vertx vertx;
  private final Map<String, Seat> byCredential = new HashMap<>();
  private final Set<Seat> unknown = new HashSet<>();

  StandbyConnections(Vertx vertx) {
    this.vertx = vertx;
  }

  boolean hasRoomForUnknown() {
    return unknown.size() < MAX_UNKNOWN;
  }

  void seat(ServerWebSocket socket, Enrolment.Claim claim, Predicate<Enrolment.Claim> isKnown) {
    var seat = new Seat(socket, claim);
    if (!isKnown.test(claim)) {
      unknown.add(seat);
    }
    socket.frameHandler(frame -> {
      if (!frame.isText() || !frame.isFinal()) {
        dismiss(seat);
      }
    });
    Optional.ofNullable(byCredential.put(claim.credential(), seat)).ifPresent(this::dismiss);
    socket.textMessageHandler(text -> {
      if (seat.hello != null || text.length() > LONGEST_HELLO) {
        dismiss(seat);
      } else {
        seat.hello = text;
        remind(seat);
      }
    });

    socket.exceptionHandler(_ -> dismiss(seat));
    socket.closeHandler(_ -> vacate(seat));
    seat.timer =
        vertx.setPeriodic(
            Protocol.STANDBY_REMINDER.toMillis(),
            _ -> {
              if (isKnown.test(claim)) {
                unknown.remove(seat);
                seat.remindersUnknown = 0;
              } else if (++seat.remindersUnknown > 1) {
                // It was revoked or never bound. The agent comes back with the one that is.
                dismiss(seat);
                return;
              }
              remind(seat);
            });
  }

  private void remind(Seat seat) {
    if (seat.hello == null || seat.socket.isClosed() || seat.socket.writeQueueFull()) {
      dismiss(seat);
    } else {
      seat.socket.writeTextMessage(STANDING_BY);
    }
  }

  private void dismiss(Seat seat) {
    vacate(seat);
    seat.socket.pause().close();
  }

  private void vacate(Seat seat) {
    vertx.cancelTimer(seat.timer);
    unknown.remove(seat);
    byCredential.remove(seat.claim.credential(), seat);
  }

  /** One that has yet to enrol does so when it connects again. */
  void showIn(AgentConnections reception) {
    for (Seat seat : List.copyOf(byCredential.values())) {
      if (reception.enrolment.isEnrolled(seat.claim) && !seat.socket.isClosed()) {
        vacate(seat);
        AgentConnection connection = reception.take(vertx, seat.socket, seat.claim);
        Optional.ofNullable(seat.hello).ifPresent(connection::receive);
      } else {
        dismiss(seat);
      }
    }
  }
}
