package io.rackmedic.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.fleet.Exposition;
import io.rackmedic.collector.fleet.FleetBoard;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.reading.Metric;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** One scrape, produced a chunk at a time so that its size costs no memory and stalls nobody. */
public final class Scrape {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final String INCIDENT_NODES = "rackmedic_incident_nodes";

  private record Family(String header, BiConsumer<Node, ByteArrayOutputStream> writer) {}

  private record Node(NodeView view, SeriesTable readings) {}

  private static final List<Family> FAMILIES =
      Stream.concat(
              Stream.<NodeFamily>concat(
                      Stream.of(NodeMetric.values()), Stream.of(TestMetric.values()))
                  .map(Scrape::family),
              Stream.of(Metric.values()).map(Scrape::family))
          .toList();

  private final List<Node> nodes;
  private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
  private int family;
  private int node;

  public Scrape(FleetBoard board, Meters meters) {
    nodes = board.all().stream().map(entry -> new Node(entry.view(), entry.readings())).toList();
    chunk.writeBytes(meters.scrape().getBytes(UTF_8));
    chunk.writeBytes(incidents(board).getBytes(UTF_8));
  }

  /** By its id, an incident stays one alert while what it shares widens. */
  private static String incidents(FleetBoard board) {
    return Exposition.header(INCIDENT_NODES, "The nodes in an open incident.")
        + board.incidents().stream()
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
        (node, out) ->
            out.writeBytes(
                metric.lines(node.view()).distinct().collect(joining()).getBytes(UTF_8)));
  }

  private static Family family(Metric metric) {
    byte[] name = metric.metricName().getBytes(UTF_8);
    return new Family(
        Exposition.header(metric.metricName(), metric.help()),
        (node, out) -> node.readings().write(metric, name, out));
  }

  public boolean hasNext() {
    return family < FAMILIES.size();
  }

  /** The format wants each metric's lines together, so this goes by metric and then by node. */
  public byte[] next() {
    while (hasNext() && chunk.size() < CHUNK_BYTES) {
      if (node == 0) {
        chunk.writeBytes(FAMILIES.get(family).header().getBytes(UTF_8));
      }
      if (node < nodes.size()) {
        FAMILIES.get(family).writer().accept(nodes.get(node), chunk);
      }
      if (++node >= nodes.size()) {
        node = 0;
        family++;
      }
    }
    byte[] bytes = chunk.toByteArray();
    chunk.reset();
    return bytes;
  }
}
