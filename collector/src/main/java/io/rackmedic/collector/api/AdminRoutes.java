package io.rackmedic.collector.api;

import static io.rackmedic.collector.api.Authorizer.author;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.fleet.Fleet;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.policy.fault.Acceptance;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.Accepted;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Released;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The routes by which an operator acts. Each change is recorded under the token's name. */
public record AdminRoutes(Fleet fleet, Tokens tokens, SerialWorker fleetThread, Clock clock) {

  void mount(Router api) {
    api.post("/holds").handler(Authorizer::adminsOnly).handler(this::hold);
    api.post("/releases").handler(Authorizer::adminsOnly).handler(this::release);
    api.post("/acceptances").handler(Authorizer::adminsOnly).handler(this::accept);
    api.post("/acknowledgements").handler(Authorizer::adminsOnly).handler(this::acknowledge);
    api.post("/approvals").handler(Authorizer::adminsOnly).handler(this::approve);
    api.post("/rejections").handler(Authorizer::adminsOnly).handler(this::reject);
    api.post("/repairs").handler(Authorizer::adminsOnly).handler(this::repair);
    api.post("/drains").handler(Authorizer::adminsOnly).handler(this::drain);
    api.post("/tickets").handler(Authorizer::adminsOnly).handler(this::ticket);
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
    Requests.NewHold wanted = Replies.body(request, Requests.NewHold.class);
    Set<String> nodes = Hostlist.expandSome(wanted.nodes());
    Hold hold = Hold.of(author(request), wanted.reason(), wanted.duration(), clock.now());
    command(request, nodes, null, new Input.Held(hold));
  }

  private void release(RoutingContext request) {
    Requests.Release release = Replies.body(request, Requests.Release.class);
    Set<String> nodes = Hostlist.expandSome(release.nodes());
    boolean all = Boolean.TRUE.equals(release.all());
    if (all && release.hold() != null) {
      throw new BadInputException("Name one hold or all of them, not both.");
    }
    var input = new Input.Released(author(request), release.hold(), all);
    ifUnchanged(
        request,
        nodes,
        release.stateId(),
        () -> {
          Map<String, List<HoldView>> ended = byNode(nodes, node -> new ArrayList<>(node.holds()));
          List<NodeView> after = fleet.command(nodes, input);
          after.forEach(node -> requireNonNull(ended.get(node.name())).removeAll(node.holds()));
          return new Released(after, ended);
        });
  }

  private void approve(RoutingContext request) {
    Requests.Approval approval = Replies.body(request, Requests.Approval.class);
    Set<String> nodes = Hostlist.expandSome(approval.node());
    Preconditions.requireOneNode(nodes, approval.plan(), "A plan's id");
    command(
        request, nodes, approval.stateId(), new Input.Approved(author(request), approval.plan()));
  }

  private void reject(RoutingContext request) {
    Requests.Rejection rejection = Replies.body(request, Requests.Rejection.class);
    Set<String> nodes = Hostlist.expandSome(rejection.nodes());
    Preconditions.requireOneNode(nodes, rejection.plan(), "A plan's id");
    command(
        request, nodes, rejection.stateId(), new Input.Rejected(author(request), rejection.plan()));
  }

  private void accept(RoutingContext request) {
    Requests.Acceptance acceptance = Replies.body(request, Requests.Acceptance.class);
    Set<String> nodes = Hostlist.expandSome(acceptance.nodes());
    List<String> faults = acceptance.faults();
    var input = new Input.Accepted(author(request), faults);
    ifUnchanged(
        request,
        nodes,
        acceptance.stateId(),
        () -> {
          Map<String, List<Finding>> accepted =
              byNode(
                  nodes,
                  node -> Acceptance.select(node.name(), node.findings(), node.gpus(), faults));
          return new Accepted(fleet.command(nodes, input), accepted);
        });
  }

  private void acknowledge(RoutingContext request) {
    Requests.Acknowledgement body = Replies.body(request, Requests.Acknowledgement.class);
    var input = new Input.Acknowledged(author(request), body.reason());
    command(request, Hostlist.expandSome(body.nodes()), body.stateId(), input);
  }

  private void repair(RoutingContext request) {
    Requests.NewRepair body = Replies.body(request, Requests.NewRepair.class);
    var input = new Input.Ordered(author(request), body.action(), body.targets());
    command(request, Hostlist.expandSome(body.nodes()), body.stateId(), input);
  }

  private void drain(RoutingContext request) {
    Requests.Drain body = Replies.body(request, Requests.Drain.class);
    command(
        request,
        Hostlist.expandSome(body.nodes()),
        body.stateId(),
        new Input.Drained(author(request), body.reason()));
  }

  private void ticket(RoutingContext request) {
    Requests.NewTicket body = Replies.body(request, Requests.NewTicket.class);
    var input = new Input.Ticketed(author(request), body.number(), body.devices());
    command(request, Set.of(Hostlist.requireName(body.node())), body.stateId(), input);
  }

  private void giveBack(RoutingContext request) {
    Requests.Return body = Replies.body(request, Requests.Return.class);
    var input = new Input.Returned(author(request), Boolean.TRUE.equals(body.untested()));
    command(request, Hostlist.expandSome(body.nodes()), body.stateId(), input);
  }

  private void forget(RoutingContext request) {
    Set<String> nodes = Hostlist.expandSome(Replies.body(request, Requests.Nodes.class).nodes());
    String author = author(request);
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
    String author = author(request);
    String reason = Texts.clip(requireNonNullElse(wanted.reason(), ""), 400);
    Replies.later(
        request,
        fleetThread.ask(() -> {
          if (!wanted.stopped()) {
            Preconditions.requireStop(fleet.view().summary().automation(), wanted.since());
          }
          var _ = fleet.setAutomation(wanted.stopped(), author, reason);
          return fleet.view().summary().automationWithLevel();
        }));
  }

  private void command(
      RoutingContext request, Set<String> nodes, @Nullable String stateId, Input input) {
    ifUnchanged(
        request, nodes, stateId, () -> new NodeView.Page(fleet.command(nodes, input), null));
  }

  private void ifUnchanged(
      RoutingContext request,
      Set<String> nodes,
      @Nullable String stateId,
      Supplier<Object> change) {
    Replies.later(
        request,
        fleetThread.ask(() -> {
          Preconditions.requireState(fleet.view(), nodes, stateId);
          return change.get();
        }));
  }

  private <T> Map<String, T> byNode(Set<String> names, Function<NodeView, T> part) {
    var parts = new TreeMap<String, T>();
    names.forEach(
        name -> fleet.view().find(name).ifPresent(node -> parts.put(name, part.apply(node))));
    return parts;
  }

  private void createToken(RoutingContext request) {
    Requests.NewToken wanted = Replies.body(request, Requests.NewToken.class);
    String author = author(request);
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
    String author = author(request);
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
