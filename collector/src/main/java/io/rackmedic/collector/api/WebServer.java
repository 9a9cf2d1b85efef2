package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.core.api.Role;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The leader's routes. */
public record WebServer(
    Tokens tokens,
    Meters meters,
    ReadRoutes reads,
    AdminRoutes actions,
    TestRoutes tests,
    MaintenanceRoutes maintenance,
    ReportRoute report,
    SettingsRoutes settings,
    OverviewRoute overview,
    AlertRoute alerts,
    ReplayRoute replays,
    JobRoutes jobs,
    PageRoutes page,
    MetricsSettings metrics) {
  private static final int MAX_BODY_BYTES = 1 << 20;

  /** Alertmanager sends a whole group at once, and does not try again if that is too large. */
  private static final int MAX_ALERT_BYTES = 8 << 20;

  /** A replay's settings come with the text of the site's topology. */
  private static final int MAX_REPLAY_BYTES = 32 << 20;

  /** As in {@code GET /api/v1/nodes/:name}. */
  public Set<String> routes(Vertx vertx) {
    return routes(router(vertx), "").collect(Collectors.toSet());
  }

  private static Stream<String> routes(Router router, String prefix) {
    return router.getRoutes().stream()
        .flatMap(route ->
            route.getSubRouter() != null
                ? routes(
                    route.getSubRouter(), requireNonNull(route.getPath()).replaceFirst("/$", ""))
                : Optional.ofNullable(route.methods()).stream()
                    .flatMap(Set::stream)
                    .map(method -> method + " " + prefix + route.getPath()));
  }

  public Router router(Vertx vertx) {
    var gate = new Authorizer(tokens::identify);
    var streams = new Streams();
    Router root = Router.router(vertx);
    root.get("/healthz").handler(request -> request.response().end("ok\n"));
    root.get("/readyz")
        .handler(request -> {
          boolean ready = reads.fleetView().canWrite();
          request
              .response()
              .setStatusCode(ready ? 200 : 503)
              .end(ready ? "ok\n" : "cannot write to the database\n");
        });
    new MetricsRoutes(reads.fleetView(), meters, metrics, streams).mount(root, gate);

    // The token is checked before any body is read.
    root.post("/api/v1/alertmanager").handler(gate::admitAlerts).handler(alerts::makeRoom);
    root.post("/api/v1/alertmanager").handler(bodies(MAX_ALERT_BYTES)).handler(alerts::take);
    jobs.mount(root, gate);
    root.route("/api/v1/*").handler(gate::admit);
    root.post("/api/v1/replays").handler(Authorizer::adminsOnly);
    root.post("/api/v1/replays").handler(bodies(MAX_REPLAY_BYTES)).handler(replays::take);
    Router api = Router.router(vertx);
    BodyHandler bodies = bodies(MAX_BODY_BYTES);
    // A viewer has nothing to send, so nothing of theirs is kept.
    api.route()
        .handler(request -> {
          if (Authorizer.caller(request).role() == Role.ADMIN) {
            bodies.handle(request);
          } else {
            request.next();
          }
        });
    api.get("/overview").handler(overview::serve);
    reads.mount(api, streams);
    actions.mount(api);
    tests.mount(api);
    maintenance.mount(api);
    settings.mount(api);
    api.get("/report").handler(report::serve);
    root.route("/api/v1/*").subRouter(api);

    page.mount(root);
    Replies.mountErrors(root);
    return root;
  }

  private static BodyHandler bodies(int mostBytes) {
    return BodyHandler.create(false).setBodyLimit(mostBytes).setMergeFormAttributes(false);
  }
}
