package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.text.Texts;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.function.Function;

/** The routes that start, follow and cancel tests. */
public record TestRoutes(Fleet fleet, SerialWorker fleetThread) {
  void mount(Router api) {
    api.post("/tests")
        .handler(Authorizer::adminsOnly)
        .handler(request -> {
          TestRequest wanted = Replies.body(request, TestRequest.class);
          String author = Authorizer.author(request);
          Replies.later(
              request,
              fleetThread.ask(() -> fleet.durably(() -> fleet.tests().start(wanted, author))));
        });
    api.get("/tests/:id")
        .handler(request -> {
          int skip =
              "0".equals(request.queryParams().get("skip"))
                  ? 0
                  : (int) Paging.number(request, "skip", 0, Integer.MAX_VALUE);
          answer(request, id -> fleet.tests().find(id, skip));
        });
    api.delete("/tests/:id")
        .handler(Authorizer::adminsOnly)
        .handler(request -> {
          String author = Authorizer.author(request);
          answer(request, id -> fleet.tests().cancel(id, author));
        });
  }

  private void answer(RoutingContext request, Function<String, Optional<TestRun>> byId) {
    String id = requireNonNull(request.pathParam("id"));
    Replies.found(
        request,
        fleetThread.ask(() -> byId.apply(id)),
        "The collector knows no test '"
            + Texts.clip(id, 100)
            + "'. It forgets them when it restarts; results so far are in each node's history.");
  }
}
