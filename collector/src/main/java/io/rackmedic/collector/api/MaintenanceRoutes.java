package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.rma.RmaBundle;
import io.rackmedic.collector.rma.Rmas;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.api.Rma;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.vertx.core.Future;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The routes of rollouts and of parts that are to be replaced. */
public record MaintenanceRoutes(
    Fleet fleet,
    SerialWorker fleetThread,
    HistoryReader archive,
    SerialWorker archiveThread,
    Clock clock) {

  void mount(Router api) {
    api.get("/rollouts")
        .handler(request ->
            Replies.later(
                request,
                archiveThread.ask(() ->
                    new Rollout.Page(archive.operations().latest(OperationTable.Kind.ROLLOUT)))));
    api.post("/rollouts").handler(Authorizer::adminsOnly).handler(this::start);
    api.get("/rollouts/:id").handler(this::show);
    api.post("/rollouts/:id").handler(Authorizer::adminsOnly).handler(this::change);
    api.get("/rmas")
        .handler(
            request -> Replies.later(request, fleetThread.ask(fleet::nodes).map(Rmas::waiting)));
    api.get("/nodes/:name/rma").handler(request -> rma(request, (rma, _) -> rma));
    // It holds the node's kernel log, which is root's to read.
    api.get("/nodes/:name/rma/bundle")
        .handler(Authorizer::adminsOnly)
        .handler(request -> rma(request, RmaBundle::of));
  }

  private void start(RoutingContext request) {
    RolloutRequest wanted = Replies.body(request, RolloutRequest.class);
    String author = Authorizer.author(request);
    Replies.later(
        request,
        fleetThread.ask(() ->
            Boolean.TRUE.equals(wanted.dryRun())
                ? fleet.rollouts().plan(wanted, author)
                : fleet.durably(() -> fleet.rollouts().start(wanted, author))));
  }

  private void show(RoutingContext request) {
    String id = requireNonNull(request.pathParam("id"));
    Replies.found(
        request,
        orStored(fleetThread.ask(() -> fleet.rollouts().find(id)), id, ended -> ended),
        noSuch(id));
  }

  private void change(RoutingContext request) {
    String id = requireNonNull(request.pathParam("id"));
    Rollout.Verb verb = Replies.body(request, Rollout.Change.class).verb();
    String author = Authorizer.author(request);
    Replies.found(
        request,
        orStored(
            fleetThread.ask(() -> fleet.durably(() -> fleet.rollouts().change(id, verb, author))),
            id,
            _ -> {
              throw new ConflictException("Rollout " + id + " has ended. Nothing was changed.");
            }),
        noSuch(id));
  }

  private Future<Optional<Rollout>> orStored(
      Future<Optional<Rollout>> open, String id, UnaryOperator<Rollout> ifEnded) {
    return open.compose(found ->
        found.isPresent()
            ? Future.succeededFuture(found)
            : archiveThread.ask(
                () -> archive.operations().find(OperationTable.Kind.ROLLOUT, id).map(ifEnded)));
  }

  private static String noSuch(String id) {
    return "There is no rollout '" + Texts.clip(id, 100) + "'. See 'rackmedic rollout list'.";
  }

  private void rma(RoutingContext request, BiFunction<Rma, Optional<SavedCapture>, Object> answer) {
    String name = requireNonNull(request.pathParam("name"));
    List<String> devices = request.queryParam("device");
    Function<NodeState, Object> gather =
        node -> {
          Optional<SavedCapture> capture = archive.capture(name);
          return answer.apply(Rmas.of(node, devices, archive, capture, clock.now()), capture);
        };
    Replies.found(
        request,
        fleetThread
            .ask(() -> fleet.node(name))
            .compose(node -> archiveThread.ask(() -> node.map(gather))),
        Replies.noSuchNode(name));
  }
}
