package io.rackmedic.collector.link;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.access.Enrolment;
import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.wire.Protocol;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;

/**
 * Lets an agent in before its WebSocket is opened, so that a stranger can send no message at all.
 */
public record AgentServer(
    Enrolment enrolment, Fleet fleet, SerialWorker fleetThread, Meters meters, Duration silence) {
  private static final int HANDSHAKE_SECONDS = 30;

  public Future<HttpServer> listen(Vertx vertx, Address address, KeyManagerFactory identity) {
    var options =
        new HttpServerOptions()
            .setSsl(true)
            .setKeyCertOptions(KeyCertOptions.wrap(identity))
            .setEnabledSecureTransportProtocols(Set.of("TLSv1.3"))
            .setSslHandshakeTimeout(HANDSHAKE_SECONDS)
            .setIdleTimeout((int) silence.toSeconds() + HANDSHAKE_SECONDS)
            .setAcceptBacklog(4096)
            .setWebSocketClosingTimeout(1)
            .setMaxWebSocketFrameSize(Protocol.MOST_MESSAGE_BYTES)
            .setMaxWebSocketMessageSize(Protocol.MOST_MESSAGE_BYTES)
            .setPerFrameWebSocketCompressionSupported(false)
            .setPerMessageWebSocketCompressionSupported(false);
    return vertx
        .createHttpServer(options)
        // Port scanners and failed handshakes are not worth a line in the log.
        .exceptionHandler(_ -> {})
        .connectionHandler(connection -> connection.exceptionHandler(_ -> connection.close()))
        .requestHandler(request -> admit(vertx, request))
        .listen(address.port(), address.host());
  }

  private void admit(Vertx vertx, HttpServerRequest request) {
    if (!Protocol.PATH.equals(request.path())) {
      turnAway(request, new Enrolment.Rejection(404, "this port is for Rackmedic's agents"));
      return;
    }
    var claim =
        new Enrolment.Claim(
            requireNonNullElse(request.getHeader(Protocol.NODE_HEADER), ""),
            Tokens.bearer(request.getHeader("Authorization")),
            requireNonNullElse(request.getHeader(Protocol.JOIN_HEADER), ""));
    if (enrolment.isEnrolled(claim)) {
      upgrade(vertx, request, claim);
      return;
    }
    request.pause();
    Optional<Enrolment.Rejection> screened = enrolment.screen(claim);
    Future<Optional<Enrolment.Rejection>> verdict =
        screened.isPresent()
            ? Future.succeededFuture(screened)
            : fleetThread.ask(() -> enrolment.enrol(claim));
    verdict
        .otherwise(
            Optional.of(
                new Enrolment.Rejection(
                    503, "the collector is busy, or cannot write to its database")))
        .onSuccess(rejection ->
            rejection.ifPresentOrElse(
                reason -> turnAway(request, reason), () -> upgrade(vertx, request, claim)));
  }

  private void upgrade(Vertx vertx, HttpServerRequest request, Enrolment.Claim claim) {
    request
        .toWebSocket()
        .onSuccess(socket -> new AgentConnection(this, vertx, socket, claim).start())
        .onFailure(_ -> request.connection().close());
  }

  private void turnAway(HttpServerRequest request, Enrolment.Rejection rejection) {
    meters.count(Meters.Rejection.UNAUTHENTICATED);
    request
        .response()
        .setStatusCode(rejection.status())
        .end(rejection.reason())
        .onComplete(_ -> request.connection().close());
  }
}
