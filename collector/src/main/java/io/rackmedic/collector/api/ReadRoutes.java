package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.FleetBoard;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.store.Archive;
import io.rackmedic.core.api.FactsView;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** The routes that only read. */
public record ReadRoutes(FleetBoard board, Archive archive, SerialWorker archiveThread) {
  private static final int USUAL_PAGE = 100;
  private static final int LARGEST_PAGE = 1000;

  void mount(Router api) {
    api.get("/nodes")
        .handler(request ->
            chosen(
                request,
                nodes -> new NodeView.Page(nodes.stream().map(FleetBoard.Entry::view).toList())));
    api.get("/facts")
        .handler(request ->
            chosen(
                request,
                nodes -> new FactsView.Page(nodes.stream().map(ReadRoutes::facts).toList())));
    api.get("/nodes/:name").handler(request -> named(request, node -> Replies.json(request, node)));
    api.get("/nodes/:name/history")
        .handler(request ->
            named(
                request,
                node ->
                    page(request, (before, limit) -> archive.history(node.name(), before, limit))));
    api.get("/repairs").handler(request -> page(request, archive::repairs));
  }

  private void chosen(RoutingContext request, Function<List<FleetBoard.Entry>, Object> answer) {
    String hostlist = request.queryParams().get("nodes");
    List<FleetBoard.Entry> nodes =
        hostlist == null
            ? board.all()
            : Hostlist.expand(hostlist).stream()
                .flatMap(name -> board.entry(name).stream())
                .toList();
    if (hostlist != null && nodes.isEmpty()) {
      notFound(request, hostlist);
    } else {
      Replies.json(request, answer.apply(nodes));
    }
  }

  private static FactsView facts(FleetBoard.Entry entry) {
    NodeView node = entry.view();
    return new FactsView(
        node.name(),
        node.up(),
        node.health(),
        node.hold() == null,
        NodeFacts.of(entry.inventory()));
  }

  private void named(RoutingContext request, Consumer<NodeView> found) {
    String name = requireNonNull(request.pathParam("name"));
    board.find(name).ifPresentOrElse(found, () -> notFound(request, name));
  }

  private static void notFound(RoutingContext request, String name) {
    Replies.error(request, 404, "No node is called '" + Texts.clip(name, 100) + "'.");
  }

  private void page(RoutingContext request, BiFunction<Long, Integer, Object> query) {
    long before = number(request, "before", Long.MAX_VALUE, Long.MAX_VALUE);
    int limit = (int) number(request, "limit", USUAL_PAGE, LARGEST_PAGE);
    Replies.later(request, archiveThread.ask(() -> query.apply(before, limit)));
  }

  static long number(RoutingContext request, String name, long otherwise, long most) {
    String text = request.queryParams().get(name);
    if (text == null) {
      return otherwise;
    }
    if (text.matches("[1-9]\\d{0,17}") && Long.parseLong(text) <= most) {
      return Long.parseLong(text);
    }
    throw new BadInputException(
        "'"
            + name
            + "' must be a whole number from 1"
            + (most == Long.MAX_VALUE ? " up." : " to " + most + "."));
  }
}
