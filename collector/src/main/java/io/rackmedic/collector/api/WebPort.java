package io.rackmedic.collector.api;

import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Address;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;

/** The HTTP port. Its routes change when the collector begins or ceases to lead. */
public final class WebPort {
  private static final int IDLE_SECONDS = 120;

  private volatile Handler<HttpServerRequest> routes =
      request ->
          request
              .response()
              .setStatusCode(503)
              .putHeader("Content-Type", "application/json")
              .end(Json.write(new ApiError("The collector is starting.")) + "\n");

  public Future<HttpServer> listen(Vertx vertx, Address address) {
    var options =
        new HttpServerOptions()
            .setCompressionSupported(true)
            .setCompressionLevel(1)
            .setIdleTimeout(IDLE_SECONDS)
            .setHttp2ClearTextEnabled(false);
    return vertx
        .createHttpServer(options)
        .exceptionHandler(_ -> {})
        .connectionHandler(connection -> connection.exceptionHandler(_ -> connection.close()))
        .requestHandler(request -> routes.handle(request))
        .listen(address.port(), address.host());
  }

  public void serve(Router router) {
    routes = router;
  }
}
