package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.store.StoredToken;
import io.rackmedic.core.api.Role;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.function.Function;

/** Lets a request through if its token's role allows it: viewers read, admins also act. */
record Authorizer(Function<String, Optional<StoredToken>> tokens) {
  private static final String CALLER = "caller";

  void admit(RoutingContext request) {
    admit(request, Role.VIEWER);
  }

  void admitAlerts(RoutingContext request) {
    admit(request, Role.ALERTS);
  }

  /** Lets in an admin, and this other role. */
  private void admit(RoutingContext request, Role other) {
    StoredToken token =
        tokens
            .apply(secret(request))
            .filter(found -> !found.role().enrols() && found.role() != Role.NODE)
            .orElse(null);
    String needed = "an admin or " + other.word() + " token";
    if (token == null) {
      request.response().putHeader("WWW-Authenticate", "Bearer");
      Replies.error(
          request,
          401,
          "This needs 'Authorization: Bearer TOKEN' with " + needed + " of this collector.");
    } else if (token.role() != Role.ADMIN && token.role() != other) {
      Replies.error(request, 403, "This needs " + needed + ".");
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

  /** The name under which the caller's changes are recorded. */
  static String author(RoutingContext request) {
    return caller(request).name();
  }

  /** The token or job key that came with the request, or an empty text. */
  static String secret(RoutingContext request) {
    return Tokens.bearer(request.request().getHeader("Authorization"));
  }
}
