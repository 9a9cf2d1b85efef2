package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNull;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SerialWorker;
import io.rackmedic.collector.replay.TimeRange;
import io.rackmedic.collector.store.HistoryFilter;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.api.Explanation;
import io.rackmedic.core.api.FactsView;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Remediation;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.time.Clock;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes that only read. */
public record ReadRoutes(
    FleetView fleetView, HistoryReader archive, SerialWorker archiveThread, Clock clock) {
  private static final Duration RATED_OVER = Duration.ofDays(30);

  void mount(Router api, Streams streams) {
    api.get("/nodes").handler(request -> chosen(request, streams, FleetView.Entry::view));
    api.get("/facts").handler(request -> chosen(request, streams, ReadRoutes::facts));
    api.get("/nodes/:name").handler(request -> named(request, node -> Replies.json(request, node)));
    api.get("/nodes/:name/explanation")
        .handler(request ->
            named(request, node -> Replies.json(request, Explanation.of(node, clock.now()))));
    api.get("/nodes/:name/history").handler(this::history);
    api.get("/nodes/:name/measurements").handler(this::measurements);
    // It holds the node's kernel log, which is root's to read.
    api.get("/nodes/:name/capture").handler(Authorizer::adminsOnly).handler(this::capture);
    api.get("/history")
        .handler(request -> {
          String job = request.queryParams().get("job");
          Set<String> nodes = narrowedTo(request);
          if (job != null && !nodes.isEmpty()) {
            throw new BadInputException("Give 'nodes' or 'job', not both.");
          }
          HistoryFilter filter = filter(request, nodes, job);
          page(request, (before, limit) -> archive.history(filter, before, limit));
        });
    api.get("/incidents")
        .handler(request ->
            Replies.json(
                request,
                Paging.byKey(
                    request,
                    fleetView.incidents(),
                    open -> open.incident().id(),
                    Incident.Page::new)));
    new AcceptanceRoutes(archive, archiveThread).mount(api);
    api.get("/automation")
        .handler(request -> Replies.json(request, fleetView.summary().automationWithLevel()));
    api.get("/success-rates")
        .handler(request ->
            Replies.later(
                request,
                archiveThread.ask(() -> archive.successRates(clock.now().minus(RATED_OVER)))));
    api.get("/repairs")
        .handler(request -> {
          Set<String> nodes = narrowedTo(request);
          page(request, (before, limit) -> archive.repairs(nodes, before, limit));
        });
  }

  private HistoryFilter filter(RoutingContext request, Set<String> nodes, @Nullable String job) {
    Function<String, Optional<String>> given =
        name -> Optional.ofNullable(request.queryParams().get(name));
    Instant now = clock.now();
    Optional<String> until = given.apply("until");
    return new HistoryFilter(
        nodes,
        job,
        given
            .apply("since")
            .map(since -> TimeRange.parse(since, until.orElse(null), now).since())
            .orElse(null),
        until.map(text -> TimeRange.moment("until", text, now)).orElse(null),
        given.apply("kind").map(HistoryEntry::kinds).orElse(Set.of()));
  }

  /** None stands for all. */
  private static Set<String> narrowedTo(RoutingContext request) {
    String hostlist = request.queryParams().get("nodes");
    Set<String> nodes = hostlist == null ? Set.of() : Hostlist.expand(hostlist);
    if (hostlist != null && (nodes.isEmpty() || nodes.size() > HistoryReader.MAX_NODES)) {
      throw new BadInputException("Name 1 to " + HistoryReader.MAX_NODES + " nodes.");
    }
    return nodes;
  }

  private void measurements(RoutingContext request) {
    String name = requireNonNull(request.pathParam("name"));
    fleetView
        .entry(name)
        .ifPresentOrElse(
            node ->
                Replies.later(
                    request, archiveThread.ask(() -> Measuring.of(node, fleetView.all()))),
            () -> notFound(request, name));
  }

  private record Chosen(List<FleetView.Entry> nodes, @Nullable String next) {}

  private void chosen(
      RoutingContext request, Streams streams, Function<FleetView.Entry, Object> view) {
    String hostlist = request.queryParams().get("nodes");
    List<FleetView.Entry> nodes =
        hostlist == null
            ? fleetView.all()
            : Hostlist.expand(hostlist).stream()
                .flatMap(name -> fleetView.entry(name).stream())
                .toList();
    if (hostlist != null && nodes.isEmpty()) {
      notFound(request, hostlist);
    } else {
      Chosen page = Paging.byKey(request, nodes, node -> node.view().name(), Chosen::new);
      streams.sendNodes(request, page.nodes(), view, page.next());
    }
  }

  /** A node that was forgotten still has one. */
  private void history(RoutingContext request) {
    String name = requireNonNull(request.pathParam("name"));
    long before = Paging.before(request);
    int limit = Paging.limit(request);
    HistoryFilter filter = filter(request, Set.of(name), null);
    archiveThread
        .ask(() -> archive.history(filter, before, limit))
        .onFailure(request::fail)
        .onSuccess(page -> {
          if (page.history().isEmpty()
              && filter.equals(HistoryFilter.of(Set.of(name)))
              && fleetView.find(name).isEmpty()) {
            notFound(request, name);
          } else {
            Replies.json(request, page);
          }
        });
  }

  private void capture(RoutingContext request) {
    String name = requireNonNull(request.pathParam("name"));
    Replies.found(
        request,
        archiveThread.ask(() -> archive.capture(name)),
        "No capture of '"
            + Texts.clip(name, 100)
            + "' is saved. 'rackmedic repair NODE save-capture' takes one.");
  }

  private static FactsView facts(FleetView.Entry entry) {
    NodeView node = entry.view();
    Remediation care = node.careOrNone();
    return new FactsView(
        node.name(),
        node.up(),
        node.health(),
        node.hold() == null
            && !care.isOutOfService()
            && care.testedFor() == null
            && (care.scheduler() == null
                || (care.scheduler().known() && care.scheduler().foreign() == null)),
        node.simulated(),
        NodeFacts.of(entry.inventory()));
  }

  private void named(RoutingContext request, Consumer<NodeView> found) {
    String name = requireNonNull(request.pathParam("name"));
    fleetView.find(name).ifPresentOrElse(found, () -> notFound(request, name));
  }

  private static void notFound(RoutingContext request, String name) {
    Replies.error(request, 404, Replies.noSuchNode(name));
  }

  private void page(RoutingContext request, BiFunction<Long, Integer, Object> query) {
    long before = Paging.before(request);
    int limit = Paging.limit(request);
    Replies.later(request, archiveThread.ask(() -> query.apply(before, limit)));
  }
}
