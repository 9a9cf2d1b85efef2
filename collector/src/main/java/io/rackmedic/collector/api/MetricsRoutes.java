package io.rackmedic.collector.api;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.collector.fleet.FleetView;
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
 * {@code /metrics}, whole or a shard at a time, and the list of shards for Prometheus's HTTP
 * service discovery.
 */
record MetricsRoutes(
    FleetView fleetView, Meters meters, MetricsSettings settings, Streams streams) {
  private static final String HEALTH = "health";

  private record TargetGroup(List<String> targets, Map<String, String> labels) {}

  void mount(Router root, Authorizer gate) {
    if (settings.protect()) {
      root.get("/metrics").handler(gate::admit);
      root.get("/metrics/targets").handler(gate::admit);
    }
    root.get("/metrics").handler(this::scrape);
    root.get("/metrics/targets").handler(this::targets);
  }

  private void scrape(RoutingContext request) {
    String shard = request.queryParams().get("shard");
    Scrape scrape;
    if (shard == null || shard.equals(HEALTH)) {
      scrape = Scrape.ofFleet(fleetView, meters, shard == null && !settings.healthOnly());
    } else if (shard.matches("\\d{1,3}")) {
      // One that has gone is empty, since Prometheus learns of that only later.
      scrape =
          Scrape.ofShard(
              fleetView, Integer.parseInt(shard), settings.healthOnly() ? 0 : settings.shards());
    } else {
      throw new BadInputException("'shard' is 'health' or a number. /metrics/targets lists them.");
    }
    request.response().putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    streams.send(request, scrape);
  }

  /**
   * At the address by which Prometheus has reached us. Alerts need all health series under one set
   * of labels, so those have no shard.
   */
  private void targets(RoutingContext request) {
    List<String> here =
        List.of(
            requireNonNullElse(
                request.request().getHeader("Host"), request.request().localAddress().toString()));
    Replies.json(
        request,
        Stream.concat(
                Stream.of(new TargetGroup(here, labels(request, Map.of("__param_shard", HEALTH)))),
                IntStream.range(0, settings.healthOnly() ? 0 : settings.shards())
                    .mapToObj(Integer::toString)
                    .map(shard ->
                        new TargetGroup(
                            here, labels(request, Map.of("__param_shard", shard, "shard", shard)))))
            .toList());
  }

  private static Map<String, String> labels(RoutingContext request, Map<String, String> own) {
    var all = new HashMap<>(own);
    if (request.request().isSSL()) {
      all.put("__scheme__", "https");
    }
    return all;
  }
}
