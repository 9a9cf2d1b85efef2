package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.Role;
import io.vertx.ext.web.RoutingContext;

/** Lets a request through if its token's role allows it: viewers read, admins also act. */
record Gate(Tokens tokens) {
  private static final String CALLER = "caller";

  void admit(RoutingContext request) {
    StoredToken token =
        tokens
            .identify(Tokens.bearer(request.request().getHeader("Authorization")))
            .filter(found -> found.role() == Role.ADMIN || found.role() == Role.VIEWER)
            .orElse(null);
    if (token == null) {
      request.response().putHeader("WWW-Authenticate", "Bearer");
      Replies.error(
          request,
          401,
          "This needs 'Authorization: Bearer TOKEN' with an admin or viewer token of this"
              + " collector.");
    } else {
      request.put(CALLER, token).next();
    }
  }

  static void adminsOnly(RoutingContext request) {
    if (caller(request).role() == Role.ADMIN) {
      request.next();
    } else {
      Replies.error(request, 403, "This needs an admin token.");
    }
  }

  static StoredToken caller(RoutingContext request) {
    return requireNonNull(request.get(CALLER));
  }
}
