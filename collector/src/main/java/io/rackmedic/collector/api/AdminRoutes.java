package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Durations;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.time.Clock;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Set;
import java.util.function.Function;

/** The routes by which an operator acts. Each change is recorded under the token's name. */
public record AdminRoutes(Fleet fleet, Tokens tokens, SerialWorker fleetThread, Clock clock) {
  private static final int LONGEST_REASON = 400;

  void mount(Router api) {
    api.post("/holds").handler(Gate::adminsOnly).handler(this::hold);
    api.post("/releases")
        .handler(Gate::adminsOnly)
        .handler(request -> command(request, Input.Released::new));
    api.post("/acceptances")
        .handler(Gate::adminsOnly)
        .handler(request -> command(request, Input.Accepted::new));
    api.post("/approvals").handler(Gate::adminsOnly).handler(this::approve);
    api.get("/tokens")
        .handler(Gate::adminsOnly)
        .handler(request -> Replies.json(request, new TokenView.Page(tokens.list())));
    api.post("/tokens").handler(Gate::adminsOnly).handler(this::createToken);
    api.delete("/tokens/:role/:name").handler(Gate::adminsOnly).handler(this::revokeToken);
  }

  private void hold(RoutingContext request) {
    Requests.NewHold hold = Replies.body(request, Requests.NewHold.class);
    Duration duration = Durations.parse(hold.duration());
    if (hold.reason().isBlank() || hold.reason().length() > LONGEST_REASON) {
      throw new BadInputException(
          "A hold needs a reason of 1 to " + LONGEST_REASON + " characters.");
    }
    if (duration.isZero()) {
      throw new BadInputException("A hold must last longer than 0s.");
    }
    command(
        request,
        author -> new Input.Held(new Hold(author, hold.reason(), clock.now().plus(duration))));
  }

  private void command(RoutingContext request, Function<String, Input> byAuthor) {
    Set<String> nodes = Hostlist.expand(Replies.body(request, Requests.Nodes.class).nodes());
    if (nodes.isEmpty()) {
      throw new BadInputException("Name at least one node.");
    }
    Input input = byAuthor.apply(Gate.caller(request).name());
    Replies.later(request, fleetThread.ask(() -> new NodeView.Page(fleet.command(nodes, input))));
  }

  private void approve(RoutingContext request) {
    Requests.Approval approval = Replies.body(request, Requests.Approval.class);
    var input = new Input.Approved(Gate.caller(request).name(), approval.plan());
    Replies.later(
        request,
        fleetThread.ask(() -> new NodeView.Page(fleet.command(Set.of(approval.node()), input))));
  }

  private void createToken(RoutingContext request) {
    Requests.NewToken wanted = Replies.body(request, Requests.NewToken.class);
    Replies.later(request, fleetThread.ask(() -> tokens.create(wanted.role(), wanted.name())));
  }

  private void revokeToken(RoutingContext request) {
    Role role = Word.parse(Role.class, requireNonNull(request.pathParam("role")));
    String name = requireNonNull(request.pathParam("name"));
    String author = Gate.caller(request).name();
    Replies.later(
        request,
        fleetThread.ask(() -> {
          TokenView revoked = tokens.revoke(role, name);
          if (role == Role.NODE) {
            fleet.disconnect(name, "this node's credential was revoked");
            fleet.note(name, HistoryEntry.Type.REVOKED, "its credential was revoked by " + author);
          }
          return revoked;
        }));
  }
}
