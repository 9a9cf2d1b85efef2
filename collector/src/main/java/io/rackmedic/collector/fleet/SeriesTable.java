package io.rackmedic.collector.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.Protocol;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's readings: label text rendered once, and values in an array. It never changes. */
public final class SeriesTable {
  public static final SeriesTable EMPTY = of("", List.of());

  private final byte[][] labels;
  private final int[][] idsByMetric;
  private final double[] values;

  private SeriesTable(byte[][] labels, int[][] idsByMetric, double[] values) {
    this.labels = labels;
    this.idsByMetric = idsByMetric;
    this.values = values;
  }

  /** Metrics and labels that are not in the catalogue are passed over, and so are repeats. */
  private static SeriesTable of(String node, List<Series> series) {
    byte[][] labels = new byte[series.size()][];
    var ids = new EnumMap<Metric, List<Integer>>(Metric.class);
    var seen = new HashSet<String>();
    for (int id = 0; id < series.size(); id++) {
      Metric metric = Metric.named(series.get(id).metric()).orElse(null);
      String text = metric == null ? "" : render(node, metric, series.get(id).labels());
      if (metric != null && seen.add(metric + text)) {
        labels[id] = text.getBytes(UTF_8);
        ids.computeIfAbsent(metric, _ -> new ArrayList<>()).add(id);
      }
    }
    double[] values = new double[series.size()];
    Arrays.fill(values, Double.NaN);
    return new SeriesTable(
        labels,
        Stream.of(Metric.values())
            .map(
                metric -> ids.getOrDefault(metric, List.of()).stream().mapToInt(id -> id).toArray())
            .toArray(int[][]::new),
        values);
  }

  private static String render(String node, Metric metric, Map<String, String> given) {
    var pairs = new ArrayList<>(List.of("node", node));
    metric.labels().stream()
        .filter(name -> !given.getOrDefault(name, "").isEmpty())
        .forEach(name -> pairs.addAll(List.of(name, requireNonNull(given.get(name)))));
    return Exposition.labels(pairs);
  }

  public SeriesTable updated(String node, AgentMessage.Readings readings)
      throws MalformedException {
    if (readings.series() != null && readings.series().size() > Protocol.MOST_SERIES) {
      throw new MalformedException(
          "a node may have at most " + Protocol.MOST_SERIES + " series", null);
    }
    SeriesTable base = readings.series() == null ? this : of(node, readings.series());
    double[] changed = base.values.clone();
    for (int i = 0; i < readings.ids().size(); i++) {
      int id = readings.ids().get(i);
      if (id < 0 || id >= changed.length) {
        throw new MalformedException("series " + id + " was never declared", null);
      }
      changed[id] = readings.values().get(i);
    }
    return new SeriesTable(base.labels, base.idsByMetric, changed);
  }

  /** The value of a metric whose last label is the GPU. */
  @SuppressWarnings("EnumOrdinal")
  public @Nullable Double ofGpu(Metric metric, String pci) {
    String ending = Exposition.labels(List.of("gpu", pci)).substring(1);
    return IntStream.of(idsByMetric[metric.ordinal()])
        .filter(id -> Double.isFinite(values[id]) && new String(labels[id], UTF_8).endsWith(ending))
        .mapToObj(id -> values[id])
        .findFirst()
        .orElse(null);
  }

  /** Appends this node's lines of one metric. */
  @SuppressWarnings("EnumOrdinal") // An index into an array built from the same enum.
  public void write(Metric metric, byte[] name, ByteArrayOutputStream out) {
    for (int id : idsByMetric[metric.ordinal()]) {
      if (Double.isFinite(values[id])) {
        out.writeBytes(name);
        out.writeBytes(labels[id]);
        out.writeBytes(Exposition.number(values[id]).getBytes(ISO_8859_1));
        out.write('\n');
      }
    }
  }
}
