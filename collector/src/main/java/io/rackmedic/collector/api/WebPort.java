package io.rackmedic.collector.api;

import io.rackmedic.collector.link.ConnectionLimit;
import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Address;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import org.jspecify.annotations.Nullable;

/** The HTTP port. Its routes change when the collector begins or ceases to lead. */
public final class WebPort {
  public static final Set<String> PROTOCOLS = Set.of("TLSv1.2", "TLSv1.3");

  /** Ends an idle connection, and one whose peer does not read, whatever that peer still sends. */
  private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(2);

  private static final int MAX_CONNECTIONS = 2048;

  private volatile Handler<HttpServerRequest> routes =
      request ->
          request
              .response()
              .setStatusCode(503)
              .putHeader("Content-Type", "application/json")
              .end(Json.write(new ApiError("The collector is starting.")) + "\n");

  private final Duration writeTimeout;

  public WebPort() {
    this(WRITE_TIMEOUT);
  }

  WebPort(Duration writeTimeout) {
    this.writeTimeout = writeTimeout;
  }

  /** With no identity it is plain HTTP. */
  public Future<HttpServer> listen(
      Vertx vertx, Address address, @Nullable KeyManagerFactory identity) {
    var options =
        new HttpServerOptions()
            .setCompressionSupported(true)
            .setCompressionLevel(1)
            .setWriteIdleTimeout((int) writeTimeout.toSeconds())
            .setHttp2ClearTextEnabled(false);
    if (identity != null) {
      options
          .setSsl(true)
          .setUseAlpn(false)
          .setEnabledSecureTransportProtocols(PROTOCOLS)
          .setKeyCertOptions(KeyCertOptions.wrap(identity));
    }
    return vertx
        .createHttpServer(options)
        .exceptionHandler(_ -> {})
        .connectionHandler(new ConnectionLimit(MAX_CONNECTIONS, MAX_CONNECTIONS / 2)::admit)
        .requestHandler(request -> routes.handle(request))
        .listen(address.port(), address.host());
  }

  public void serve(Router router) {
    routes = router;
  }
}
