package io.rackmedic.collector.api;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.ApiError;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a collector serves while another leads: its own health, the runbooks, and where to turn. */
public record StandbyRoutes(
    Function<String, Optional<StoredToken>> tokens,
    Meters meters,
    Supplier<Optional<String>> leader,
    PageRoutes page,
    MetricsSettings metrics) {
  public Router router(Vertx vertx) {
    Router root = Router.router(vertx);
    root.get("/healthz").handler(request -> request.response().end("ok\n"));
    root.get("/readyz")
        .handler(request ->
            request
                .response()
                .setStatusCode(503)
                .putHeader(ApiError.STANDBY_HEADER, "true")
                .end("standing by\n"));
    new MetricsRoutes(new FleetView(), meters, metrics, new Streams())
        .mount(root, new Authorizer(tokens));
    root.route("/api/v1/*")
        .handler(request ->
            Replies.error(
                request,
                503,
                "This collector is a standby. "
                    + leader
                        .get()
                        .map(name -> "The leader is " + name + ".")
                        .orElse("It knows of no leader.")));
    page.mount(root);
    Replies.mountErrors(root);
    return root;
  }
}
