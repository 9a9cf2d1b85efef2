package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.replay.ReplayRequest;
import io.rackmedic.collector.replay.ReplayService;
import io.rackmedic.core.json.Json;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;

/** {@code POST replays}. */
public record ReplayRoute(ReplayService replays, Fleet fleet, SerialWorker fleetThread) {
  void take(RoutingContext request) {
    var abandoned = new AtomicBoolean();
    request.addEndHandler(_ -> abandoned.set(true));
    Context loop = request.vertx().getOrCreateContext();
    fleetThread
        .ask(() -> {
          fleet.saveRecording();
          return true;
        })
        .compose(_ ->
            Future.fromCompletionStage(
                replays
                    .start(() -> Replies.body(request, ReplayRequest.class), abandoned::get)
                    .thenApply(Json::write),
                loop))
        .onSuccess(json -> {
          if (!abandoned.get()) {
            Replies.asJson(request).end(json + "\n");
          }
        })
        .onFailure(error ->
            request.fail(
                error instanceof CompletionException
                    ? requireNonNullElse(error.getCause(), error)
                    : error));
  }
}
