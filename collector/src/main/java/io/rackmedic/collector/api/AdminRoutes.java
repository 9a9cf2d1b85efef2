package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.policy.fault.Acceptance;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.Accepted;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Requests;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.TokenView;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.text.Word;
import io.rackmedic.core.time.Clock;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The routes by which an operator acts. Each change is recorded under the token's name. */
public record AdminRoutes(Fleet fleet, Tokens tokens, SerialWorker fleetThread, Clock clock) {

  void mount(Router api) {
    api.post("/holds").handler(Authorizer::adminsOnly).handler(this::hold);
    api.post("/releases")
        .handler(Authorizer::adminsOnly)
        .handler(request -> command(request, Input.Released::new));
    api.post("/acceptances").handler(Authorizer::adminsOnly).handler(this::accept);
    api.post("/acknowledgements").handler(Authorizer::adminsOnly).handler(this::acknowledge);
    api.post("/approvals").handler(Authorizer::adminsOnly).handler(this::approve);
    api.post("/rejections")
        .handler(Authorizer::adminsOnly)
        .handler(request -> command(request, Input.Rejected::new));
    api.post("/repairs").handler(Authorizer::adminsOnly).handler(this::repair);
    api.post("/returns").handler(Authorizer::adminsOnly).handler(this::giveBack);
    api.post("/removals").handler(Authorizer::adminsOnly).handler(this::forget);
    api.post("/automation").handler(Authorizer::adminsOnly).handler(this::setAutomation);
    api.get("/tokens")
        .handler(Authorizer::adminsOnly)
        .handler(request ->
            Replies.json(
                request,
                Paging.byKey(
                    request,
                    tokens.list(),
                    token -> token.role().word() + "/" + token.name(),
                    TokenView.Page::new)));
    api.post("/tokens").handler(Authorizer::adminsOnly).handler(this::createToken);
    api.delete("/tokens/:role/:name").handler(Authorizer::adminsOnly).handler(this::revokeToken);
  }

  private void hold(RoutingContext request) {
    Requests.NewHold hold = Replies.body(request, Requests.NewHold.class);
    command(
        request,
        author -> new Input.Held(Hold.of(author, hold.reason(), hold.duration(), clock.now())));
  }

  private void accept(RoutingContext request) {
    List<String> faults = Replies.body(request, Requests.Acceptance.class).faults();
    Set<String> nodes = nodes(request);
    var input = new Input.Accepted(Authorizer.caller(request).name(), faults);
    Replies.later(
        request,
        fleetThread.ask(() -> {
          var accepted = new TreeMap<String, List<Finding>>();
          nodes.forEach(name ->
              fleet
                  .view()
                  .find(name)
                  .ifPresent(node ->
                      accepted.put(
                          name, Acceptance.select(name, node.findings(), node.gpus(), faults))));
          return new Accepted(fleet.command(nodes, input), accepted);
        }));
  }

  private void acknowledge(RoutingContext request) {
    String reason = Replies.body(request, Requests.Acknowledgement.class).reason();
    command(request, author -> new Input.Acknowledged(author, reason));
  }

  private void repair(RoutingContext request) {
    Requests.NewRepair repair = Replies.body(request, Requests.NewRepair.class);
    command(request, author -> new Input.Ordered(author, repair.action(), repair.targets()));
  }

  private void giveBack(RoutingContext request) {
    boolean untested = Boolean.TRUE.equals(Replies.body(request, Requests.Return.class).untested());
    command(request, author -> new Input.Returned(author, untested));
  }

  private void forget(RoutingContext request) {
    Set<String> nodes = nodes(request);
    String author = Authorizer.caller(request).name();
    Replies.later(
        request,
        fleetThread.ask(() -> {
          fleet.forget(nodes, author);
          for (Role role : List.of(Role.NODE_JOIN, Role.NODE)) {
            nodes.stream()
                .filter(node -> tokens.find(role, node).isPresent())
                .forEach(node -> tokens.revoke(role, node));
          }
          return new Requests.Nodes(Hostlist.compress(nodes));
        }));
  }

  private void setAutomation(RoutingContext request) {
    Requests.Switching wanted = Replies.body(request, Requests.Switching.class);
    String author = Authorizer.caller(request).name();
    Replies.later(
        request,
        fleetThread.ask(() ->
            fleet.setAutomation(
                wanted.stopped(),
                author,
                Texts.clip(requireNonNullElse(wanted.reason(), ""), 400))));
  }

  private static Set<String> nodes(RoutingContext request) {
    return named(Replies.body(request, Requests.Nodes.class).nodes());
  }

  private static Set<String> named(String hostlist) {
    Set<String> nodes = Hostlist.expand(hostlist);
    if (nodes.isEmpty()) {
      throw new BadInputException("Name at least one node.");
    }
    return nodes;
  }

  private void command(RoutingContext request, Function<String, Input> byAuthor) {
    command(request, nodes(request), byAuthor);
  }

  private void command(
      RoutingContext request, Set<String> nodes, Function<String, Input> byAuthor) {
    Input input = byAuthor.apply(Authorizer.caller(request).name());
    Replies.later(
        request, fleetThread.ask(() -> new NodeView.Page(fleet.command(nodes, input), null)));
  }

  private void approve(RoutingContext request) {
    Requests.Approval approval = Replies.body(request, Requests.Approval.class);
    Set<String> nodes = named(approval.node());
    if (approval.plan() != null && nodes.size() > 1) {
      throw new BadInputException(
          "A plan's id is one node's. Leave it out to approve several nodes.");
    }
    command(request, nodes, author -> new Input.Approved(author, approval.plan()));
  }

  private void createToken(RoutingContext request) {
    Requests.NewToken wanted = Replies.body(request, Requests.NewToken.class);
    String author = Authorizer.caller(request).name();
    Replies.later(
        request,
        fleetThread.ask(() ->
            record(
                HistoryEntry.Type.TOKEN_CREATED,
                tokens.create(wanted.role(), wanted.name()),
                author)));
  }

  private TokenView record(HistoryEntry.Type type, TokenView token, String author) {
    fleet.note(
        HistoryEntry.FLEET,
        type,
        "the " + token.role().word() + " token '" + token.name() + "', by " + author);
    return token;
  }

  private void revokeToken(RoutingContext request) {
    Role role = Word.parse(Role.class, requireNonNull(request.pathParam("role")));
    String name = requireNonNull(request.pathParam("name"));
    String author = Authorizer.caller(request).name();
    Replies.later(
        request,
        fleetThread.ask(() -> {
          TokenView revoked = tokens.revoke(role, name);
          if (role == Role.NODE) {
            fleet.disconnect(name, "this node's credential was revoked");
            fleet.note(name, HistoryEntry.Type.REVOKED, "its credential was revoked by " + author);
            return revoked;
          }
          return record(HistoryEntry.Type.TOKEN_REVOKED, revoked, author);
        }));
  }
}
