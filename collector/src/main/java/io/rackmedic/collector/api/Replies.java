package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.api.ApiError;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.UnavailableException;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Every answer of the API is JSON, and every error has one shape. */
final class Replies {
  private static final Logger LOG = Logger.getLogger(Replies.class.getName());

  private Replies() {}

  static void json(RoutingContext request, Object body) {
    if (!request.response().ended() && !request.response().closed()) {
      asJson(request).end(Json.write(body) + "\n");
    }
  }

  static HttpServerResponse asJson(RoutingContext request) {
    return request
        .response()
        .putHeader("Content-Type", "application/json")
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Cache-Control", "no-store");
  }

  static <T> void later(RoutingContext request, Future<T> body) {
    body.onSuccess(answer -> json(request, answer)).onFailure(request::fail);
  }

  /** Answers 404 with the message if there is no such thing. */
  static <T> void found(RoutingContext request, Future<Optional<T>> body, String otherwise) {
    found(request, body, answer -> json(request, answer), otherwise);
  }

  /** The same, where the caller writes the answer. */
  static <T> void found(
      RoutingContext request, Future<Optional<T>> body, Consumer<T> send, String otherwise) {
    body.onFailure(request::fail)
        .onSuccess(found -> found.ifPresentOrElse(send, () -> error(request, 404, otherwise)));
  }

  static String noSuchNode(String name) {
    return "No node is called '" + Texts.clip(name, 100) + "'.";
  }

  static void error(RoutingContext request, int status, String message) {
    if (!request.response().headWritten()) {
      request.response().setStatusCode(status);
      json(request, new ApiError(message));
    }
  }

  static void mountErrors(Router root) {
    root.route().failureHandler(Replies::failure);
    root.errorHandler(400, request -> error(request, 400, "The request is malformed."));
    root.errorHandler(
        404, request -> error(request, 404, "There is no such route. /openapi.yaml lists them."));
    root.errorHandler(405, request -> error(request, 405, "This route does not take that method."));
  }

  private static void failure(RoutingContext request) {
    switch (request.failure()) {
      case ConflictException stale -> error(request, 409, String.valueOf(stale.getMessage()));
      case BadInputException mistake -> error(request, 400, String.valueOf(mistake.getMessage()));
      case StoreException trouble ->
          error(request, 503, "The collector's database is failing: " + trouble.getMessage() + ".");
      case UnavailableException trouble ->
          error(request, 503, String.valueOf(trouble.getMessage()));
      case RejectedExecutionException _, TimeoutException _ ->
          error(request, 503, "The collector is busy. The request may still take effect.");
      case null, default -> {
        if (request.statusCode() / 100 == 4) {
          error(
              request,
              request.statusCode(),
              request.statusCode() == 413
                  ? "The request is too large."
                  : "The request is malformed.");
        } else if (!request.response().closed()) {
          LOG.log(Level.SEVERE, "Internal error in " + request.request().path(), request.failure());
          error(request, 500, "Internal error. See the collector's log.");
        }
      }
    }
  }

  static <T> T body(RoutingContext request, Class<T> type) {
    try {
      return Json.read(requireNonNullElse(request.body().asString("UTF-8"), ""), type);
    } catch (MalformedException e) {
      throw new BadInputException("The request's body is not valid: " + e.getMessage(), e);
    }
  }
}
