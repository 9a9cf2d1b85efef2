package io.rackmedic.collector.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.Protocol;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One node's readings, in the order of their metrics: label text rendered once, and values in an
 * array. Its connection changes the values in place, so a scrape may see some of an update.
 */
public final class SeriesTable {
  private static final int METRICS = Metric.values().length;

  /** Most label texts are the same on every node, and are kept once. A clash only costs a copy. */
  private static final AtomicReferenceArray<byte @Nullable []> SHARED =
      new AtomicReferenceArray<>(1 << 14);

  private static final short PASSED_OVER = -1;

  /** Most nodes have the same series, and a scrape is quicker the less memory it visits. */
  private static volatile @Nullable SeriesTable latest;

  public static final SeriesTable EMPTY = new SeriesTable("", List.of());

  private final byte[] nodeLabel;
  private final byte[][] otherLabels;
  private final short[] firstSlotOfMetric;
  private final short[] slotOfId;
  private final double[] values;

  private record Declared(int id, Metric metric, String labels) {}

  /** Metrics and labels that are not in the catalogue are passed over, and so are repeats. */
  @SuppressWarnings("EnumOrdinal") // An index into an array of the same enum's length.
  private SeriesTable(String node, List<Series> series) {
    short[] firstSlots = new short[METRICS + 1];
    var declared = new ArrayList<Declared>();
    var seen = new HashSet<List<Object>>();
    for (int id = 0; id < series.size(); id++) {
      Metric metric = Metric.named(series.get(id).metric()).orElse(null);
      String labels = metric == null ? "" : render(metric, series.get(id).labels());
      if (metric != null && seen.add(List.of(metric, labels))) {
        declared.add(new Declared(id, metric, labels));
        firstSlots[metric.ordinal() + 1]++;
      }
    }
    declared.sort(Comparator.comparing(Declared::metric));
    for (int metric = 0; metric < METRICS; metric++) {
      firstSlots[metric + 1] += firstSlots[metric];
    }
    SeriesTable other = latest;
    firstSlotOfMetric =
        other != null && Arrays.equals(other.firstSlotOfMetric, firstSlots)
            ? other.firstSlotOfMetric
            : firstSlots;
    nodeLabel = ("{" + Exposition.label("node", node)).getBytes(UTF_8);
    otherLabels = declared.stream().map(each -> shared(each.labels())).toArray(byte[][]::new);
    slotOfId = new short[series.size()];
    Arrays.fill(slotOfId, PASSED_OVER);
    for (int slot = 0; slot < declared.size(); slot++) {
      slotOfId[declared.get(slot).id()] = (short) slot;
    }
    values = new double[declared.size()];
    Arrays.fill(values, Double.NaN);
  }

  private static String render(Metric metric, Map<String, String> given) {
    var text = new StringBuilder();
    for (String name : metric.labels()) {
      String value = given.getOrDefault(name, "");
      if (!value.isEmpty()) {
        text.append(',').append(Exposition.label(name, value));
      }
    }
    return text.append("} ").toString();
  }

  private static byte[] shared(String labels) {
    byte[] bytes = labels.getBytes(UTF_8);
    int place = labels.hashCode() & (SHARED.length() - 1);
    byte[] known = SHARED.get(place);
    if (known != null && Arrays.equals(known, bytes)) {
      return known;
    }
    SHARED.set(place, bytes);
    return bytes;
  }

  /** This table, or a new one if the series are declared anew. */
  public SeriesTable updated(String node, AgentMessage.Readings readings)
      throws MalformedException {
    if (readings.series() != null && readings.series().size() > Protocol.MAX_SERIES) {
      throw new MalformedException(
          "a node may have at most " + Protocol.MAX_SERIES + " series", null);
    }
    SeriesTable table = readings.series() == null ? this : new SeriesTable(node, readings.series());
    if (readings.series() != null) {
      latest = table;
    }
    for (int i = 0; i < readings.ids().size(); i++) {
      int id = readings.ids().get(i);
      if (id < 0 || id >= table.slotOfId.length) {
        throw new MalformedException("series " + id + " was never declared", null);
      }
      if (table.slotOfId[id] != PASSED_OVER) {
        table.values[table.slotOfId[id]] = readings.values().get(i);
      }
    }
    return table;
  }

  /** The value of a metric that has one series for each GPU. */
  public @Nullable Double ofGpu(Metric metric, String pci) {
    return read(metric).stream()
        .filter(reading -> pci.equals(reading.labels().get("gpu")))
        .map(Reading::value)
        .findFirst()
        .orElse(null);
  }

  /** One series, by its labels other than the node. */
  public record Reading(Map<String, String> labels, double value) {}

  /** The present values of one metric. */
  @SuppressWarnings("EnumOrdinal")
  public List<Reading> read(Metric metric) {
    return IntStream.range(
            firstSlotOfMetric[metric.ordinal()], firstSlotOfMetric[metric.ordinal() + 1])
        .mapToObj(slot ->
            new Reading(Exposition.parseLabels(new String(otherLabels[slot], UTF_8)), values[slot]))
        .filter(reading -> Double.isFinite(reading.value()))
        .toList();
  }

  /** Where {@link #value} finds a series for as long as this table lives, even if it has none. */
  @SuppressWarnings("EnumOrdinal")
  public short slot(Metric metric, String... labels) {
    byte[] wanted = render(metric, metric.series(labels).labels()).getBytes(UTF_8);
    int end = firstSlotOfMetric[metric.ordinal() + 1];
    for (short slot = firstSlotOfMetric[metric.ordinal()]; slot < end; slot++) {
      if (Arrays.equals(otherLabels[slot], wanted)) {
        return slot;
      }
    }
    return PASSED_OVER;
  }

  /** NaN if there is none. */
  public double value(short slot) {
    return slot == PASSED_OVER ? Double.NaN : values[slot];
  }

  /** Appends this node's lines of one metric. */
  @SuppressWarnings("EnumOrdinal")
  public void write(Metric metric, byte[] name, Lines out) {
    int end = firstSlotOfMetric[metric.ordinal() + 1];
    for (int slot = firstSlotOfMetric[metric.ordinal()]; slot < end; slot++) {
      double value = values[slot];
      if (Double.isFinite(value)) {
        out.add(name);
        out.add(nodeLabel);
        out.add(otherLabels[slot]);
        out.end(value);
      }
    }
  }
}
