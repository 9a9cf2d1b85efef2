package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.metrics.DcgmScrapes;
import io.rackmedic.collector.metrics.Meters;
import io.rackmedic.collector.metrics.Scrape;
import io.rackmedic.core.text.BadInputException;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code /metrics} and {@code /metrics/dcgm}, whole or a shard at a time, and the list of shards
 * for Prometheus's HTTP service discovery.
 */
record MetricsRoutes(
    FleetView fleetView, Meters meters, MetricsSettings settings, Streams streams) {
  private static final String HEALTH = "health";
  private static final String DCGM = "/metrics/dcgm";

  private record TargetGroup(List<String> targets, Map<String, String> labels) {}

  void mount(Router root, Authorizer gate) {
    if (settings.protect()) {
      Stream.of("/metrics", "/metrics/targets", DCGM, DCGM + "/targets")
          .forEach(path -> root.get(path).handler(gate::admit));
    }
    var dcgm = new DcgmScrapes();
    root.get("/metrics").handler(this::scrape);
    root.get("/metrics/targets").handler(this::targets);
    root.get(DCGM).handler(request -> send(request, dcgm.of(nodesWithReadings(request))));
    root.get(DCGM + "/targets")
        .handler(request ->
            Replies.json(request, shards(request, Map.of("__metrics_path__", DCGM)).toList()));
  }

  private void scrape(RoutingContext request) {
    String shard = request.queryParams().get("shard");
    send(
        request,
        shard == null || shard.equals(HEALTH)
            ? Scrape.ofFleet(fleetView, meters, shard == null && !settings.healthOnly())
            : Scrape.ofDevices(nodesWithReadings(request)));
  }

  private Stream<FleetView.Entry> nodesWithReadings(RoutingContext request) {
    String shard = request.queryParams().get("shard");
    if (shard == null) {
      return settings.healthOnly() ? Stream.empty() : fleetView.all().stream();
    }
    if (shard.equals(HEALTH)) {
      return Stream.empty();
    }
    if (!shard.matches("\\d{1,3}")) {
      throw new BadInputException("'shard' is 'health' or a number. /metrics/targets lists them.");
    }
    // One that has gone is empty, since Prometheus learns of that only later.
    return Scrape.shard(fleetView, Integer.parseInt(shard), shardCount());
  }

  private int shardCount() {
    return settings.healthOnly() ? 0 : settings.shards();
  }

  private void send(RoutingContext request, Scrape scrape) {
    request.response().putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    streams.send(request, scrape);
  }

  /** Alerts need all health series under one set of labels, so those have no shard. */
  private void targets(RoutingContext request) {
    TargetGroup health = target(request, Map.of("__param_shard", HEALTH));
    Replies.json(request, Stream.concat(Stream.of(health), shards(request, Map.of())).toList());
  }

  private Stream<TargetGroup> shards(RoutingContext request, Map<String, String> common) {
    return IntStream.range(0, shardCount())
        .mapToObj(Integer::toString)
        .map(shard -> {
          var labels = new HashMap<>(common);
          labels.putAll(Map.of("__param_shard", shard, "shard", shard));
          return target(request, labels);
        });
  }

  /** At the address by which Prometheus has reached us. */
  private static TargetGroup target(RoutingContext request, Map<String, String> own) {
    var labels = new HashMap<>(own);
    if (request.request().isSSL()) {
      labels.put("__scheme__", "https");
    }
    String here =
        requireNonNullElse(
            request.request().getHeader("Host"), request.request().localAddress().toString());
    return new TargetGroup(List.of(here), labels);
  }
}
