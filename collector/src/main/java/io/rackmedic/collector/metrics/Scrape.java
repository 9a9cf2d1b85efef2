package io.rackmedic.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.fleet.Exposition;
import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.Lines;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.reading.Metric;
import io.vertx.core.buffer.Buffer;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** One scrape, produced a chunk at a time so that its size costs no memory and stalls nobody. */
public final class Scrape implements Iterator<Buffer> {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final String INCIDENT_NODES = "rackmedic_incident_nodes";

  record Family(String header, BiConsumer<Node, Lines> writer) {}

  record Node(NodeView view, boolean tested, SeriesTable readings) {}

  private static final List<Family> HEALTH =
      Stream.of(NodeMetric.values()).map(Scrape::family).toList();
  private static final List<Family> DEVICES =
      Stream.concat(
              Stream.of(TestMetric.values()).map(Scrape::family).map(Scrape::ifTested),
              Stream.of(Metric.values()).map(Scrape::family))
          .toList();
  private static final List<Family> ALL = Stream.concat(HEALTH.stream(), DEVICES.stream()).toList();

  private final List<Family> families;
  private final List<Node> nodes;
  private final Lines chunk = new Lines();
  private int family;
  private int node;

  Scrape(List<Family> families, Stream<FleetView.Entry> entries) {
    this.families = families;
    this.nodes =
        entries
            .map(entry -> new Node(entry.view(), !entry.view().tests().isEmpty(), entry.readings()))
            .toList();
  }

  /** The collector's own series and each node's health, with or without those of its devices. */
  public static Scrape ofFleet(FleetView fleetView, Meters meters, boolean withDevices) {
    var scrape = new Scrape(withDevices ? ALL : HEALTH, fleetView.all().stream());
    scrape.chunk.add(meters.scrape());
    scrape.chunk.add(incidents(fleetView));
    return scrape;
  }

  /** The series of these nodes' devices. */
  public static Scrape ofDevices(Stream<FleetView.Entry> nodes) {
    return new Scrape(DEVICES, nodes);
  }

  /** A node's shard goes by its name alone, so it never moves. */
  public static Stream<FleetView.Entry> shard(FleetView fleetView, int shard, int shards) {
    return fleetView.all().stream()
        .filter(entry -> shard < shards && checksum(entry.view().name()) % shards == shard);
  }

  private static long checksum(String name) {
    var checksum = new CRC32();
    checksum.update(name.getBytes(UTF_8));
    return checksum.getValue();
  }

  /** By its id, an incident stays one alert while what it shares widens. */
  private static String incidents(FleetView fleetView) {
    return Exposition.header(INCIDENT_NODES, "The nodes in an open incident.")
        + fleetView.incidents().stream()
            .map(open ->
                INCIDENT_NODES
                    + Exposition.labels(
                        List.of(
                            "incident",
                            open.incident().id(),
                            "symptom",
                            open.incident().symptom(),
                            "shared",
                            open.incident().shared()))
                    + open.nodes().size()
                    + "\n")
            .collect(joining());
  }

  /** Each line once: two Xids on one GPU share a series. */
  private static Family family(NodeFamily metric) {
    return new Family(
        Exposition.header(metric.metricName(), metric.help()),
        (node, out) -> {
          List<String> lines = metric.lines(node.view()).toList();
          (lines.size() > 1 ? new LinkedHashSet<>(lines) : lines).forEach(out::add);
        });
  }

  private static Family ifTested(Family family) {
    return new Family(
        family.header(),
        (node, out) -> {
          if (node.tested()) {
            family.writer().accept(node, out);
          }
        });
  }

  private static Family family(Metric metric) {
    byte[] name = metric.metricName().getBytes(UTF_8);
    return new Family(
        Exposition.header(metric.metricName(), metric.help()),
        (node, out) -> node.readings().write(metric, name, out));
  }

  @Override
  public boolean hasNext() {
    return family < families.size();
  }

  /** The format wants each metric's lines together, so this goes by metric and then by node. */
  @Override
  public Buffer next() {
    while (hasNext() && chunk.size() < CHUNK_BYTES) {
      if (node == 0) {
        chunk.add(families.get(family).header());
      }

      if (node < nodes.size()) {
        families.get(family).writer().accept(nodes.get(node), chunk);
      }
      if (++node >= nodes.size()) {
        node = 0;
        family++;
      }
    }
    return chunk.take();
  }
}
