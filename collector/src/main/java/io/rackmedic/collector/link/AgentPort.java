package io.rackmedic.collector.link;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.wire.Protocol;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Lets an agent in before its WebSocket is opened, so that a stranger can send no message at all.
 */
public final class AgentPort {
  public static final Set<String> PROTOCOLS = Set.of("TLSv1.3");

  private static final int HANDSHAKE_SECONDS = 30;
  private static final int MAX_STRANGERS = 2048;

  private final Vertx vertx;
  private final Duration silence;
  private final StandbyConnections waiting;
  private final ConnectionLimit strangers = new ConnectionLimit(MAX_STRANGERS, MAX_STRANGERS / 2);
  private @Nullable Context context;
  private @Nullable AgentConnections leader;
  private Function<String, Optional<StoredToken>> standbyTokens = _ -> Optional.empty();

  public AgentPort(Vertx vertx, Duration silence) {
    this.vertx = vertx;
    this.silence = silence;
    this.waiting = new StandbyConnections(vertx);
  }

  /** The caller's event loop becomes the agents'. */
  public synchronized Future<HttpServer> listen(Address address, KeyManagerFactory identity) {
    context = vertx.getOrCreateContext();
    vertx.setPeriodic(
        silence.toMillis() / AgentConnection.SILENCE_CHECKS,
        _ -> Optional.ofNullable(leader).ifPresent(AgentConnections::checkSilence));
    return vertx
        .createHttpServer(options(identity, silence.plusSeconds(HANDSHAKE_SECONDS)))
        // Port scanners and failed handshakes are not worth a line in the log.
        .exceptionHandler(_ -> {})
        .connectionHandler(strangers::admit)
        .requestHandler(this::admit)
        .listen(address.port(), address.host());
  }

  /**
   * Closing a connection waits until all has been written, so only the write timeout ends one whose
   * peer does not read. It never ends a healthy agent's, because each heartbeat is answered.
   */
  static HttpServerOptions options(KeyManagerFactory identity, Duration writeTimeout) {
    var options =
        new HttpServerOptions()
            .setSsl(true)
            .setKeyCertOptions(KeyCertOptions.wrap(identity))
            .setEnabledSecureTransportProtocols(PROTOCOLS)
            .setSslHandshakeTimeout(HANDSHAKE_SECONDS)
            .setWriteIdleTimeout((int) writeTimeout.toSeconds())
            .setAcceptBacklog(4096)
            .setWebSocketClosingTimeout(1)
            .setMaxWebSocketFrameSize(Protocol.MAX_MESSAGE_BYTES)
            .setMaxWebSocketMessageSize(Protocol.MAX_MESSAGE_BYTES)
            .setPerFrameWebSocketCompressionSupported(false)
            .setPerMessageWebSocketCompressionSupported(false);
    // BoringSSL shakes hands several times as fast as the JDK, which counts when a whole fleet
    // comes back.
    if (OpenSSLEngineOptions.isAvailable()) {
      options.setSslEngineOptions(new OpenSSLEngineOptions().setSessionCacheEnabled(false));
    }
    return options;
  }

  private synchronized void onAgentsLoop(Runnable change) {
    if (context == null) {
      change.run();
    } else {
      context.runOnContext(_ -> change.run());
    }
  }

  public void lead(AgentConnections connections) {
    onAgentsLoop(() -> {
      leader = connections;
      waiting.handOverTo(connections);
    });
  }

  public void standBy(Function<String, Optional<StoredToken>> tokens) {
    onAgentsLoop(() -> {
      Optional.ofNullable(leader)
          .ifPresent(former -> former.closeAll("this collector no longer leads"));
      leader = null;
      standbyTokens = tokens;
    });
  }

  private void admit(HttpServerRequest request) {
    if (!Protocol.PATH.equals(request.path())) {
      turnAway(request, new Enrolment.Rejection(404, "this port is for Rackmedic's agents"));
      return;
    }
    var claim =
        new Enrolment.Claim(
            requireNonNullElse(request.getHeader(Protocol.NODE_HEADER), ""),
            Tokens.bearer(request.getHeader("Authorization")),
            requireNonNullElse(request.getHeader(Protocol.JOIN_HEADER), ""));
    request.pause();
    (leader == null ? Future.succeededFuture(whyNotWait(request, claim)) : leader.judge(claim))
        .onSuccess(rejection ->
            rejection.ifPresentOrElse(
                reason -> turnAway(request, reason), () -> upgrade(request, claim)));
  }

  /** An agent with one address may be behind a balancer, and must be free to try again. */
  private Optional<Enrolment.Rejection> whyNotWait(
      HttpServerRequest request, Enrolment.Claim claim) {

    if (request.getHeader(Protocol.WAIT_HEADER) == null) {
      return Optional.of(
          new Enrolment.Rejection(
              503, "it is a standby. Give the agent every collector's address"));
    }
    if (isKnown(claim)) {
      return Optional.empty();
    }
    return standbyTokens.apply(claim.joinSecret()).filter(token -> token.role().enrols()).isEmpty()
        ? Optional.of(Enrolment.STRANGER)
        : waiting.hasRoomForUnknown()
            ? Optional.empty()
            : Optional.of(
                new Enrolment.Rejection(
                    503, "it is a standby, and has not heard of this node yet"));
  }

  private boolean isKnown(Enrolment.Claim claim) {
    return standbyTokens
        .apply(claim.credential())
        .filter(token -> token.role() == Role.NODE)
        .isPresent();
  }

  /**
   * Who leads may have changed meanwhile. The leader looks at the credential again with the hello.
   */
  private void upgrade(HttpServerRequest request, Enrolment.Claim claim) {
    request
        .toWebSocket()
        .onFailure(_ -> request.connection().close())
        .onSuccess(socket -> {
          strangers.release(request.connection());
          if (leader == null) {
            waiting.add(socket, claim, this::isKnown);
          } else {
            leader.take(vertx, socket, claim);
          }
        });
  }

  private void turnAway(HttpServerRequest request, Enrolment.Rejection rejection) {
    // A 503 is the collector's own trouble.
    if (leader != null && rejection.status() != 503) {
      leader.meters.count(
          rejection.status() == 429 ? Meters.Rejection.FLOODING : Meters.Rejection.UNAUTHENTICATED);
    }
    request
        .response()
        .setStatusCode(rejection.status())
        .end(rejection.reason())
        .onComplete(_ -> request.connection().close());
  }
}
