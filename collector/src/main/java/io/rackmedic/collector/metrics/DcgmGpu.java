package io.rackmedic.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.collector.fleet.Exposition;
import io.rackmedic.collector.fleet.Lines;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.reading.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** One GPU's labels as dcgm-exporter has them, and where its readings are in its node's table. */
final class DcgmGpu {
  private static final byte[] END_OF_LABELS = "} ".getBytes(UTF_8);
  private static final List<String> OWNER_LABELS =
      List.of("container", "namespace", "pod", "hpc_job");
  private static final int MOST_TERMS =
      DcgmField.ALL.stream().mapToInt(field -> field.terms().size()).max().orElseThrow();

  /** These bound what a node that claims thousands can make the collector hold and write. */
  private static final int MAX_GPUS = 64;

  private static final int MAX_OWNERS = 32;

  /** From the opening brace on, once for each owner. */
  private final List<byte[]> labels;

  private final short[] slots = new short[DcgmField.ALL.size() * MOST_TERMS];

  private DcgmGpu(String pci, List<byte[]> labels, SeriesTable table) {
    this.labels = labels;
    for (int field = 0; field < DcgmField.ALL.size(); field++) {
      int place = field * MOST_TERMS;
      for (DcgmField.Term term : DcgmField.ALL.get(field).terms()) {
        String label = term.label();
        slots[place++] =
            label == null ? table.slot(term.metric(), pci) : table.slot(term.metric(), pci, label);
      }
    }
  }

  /** A node's NVIDIA GPUs. They hold no reference to the table. */
  static List<DcgmGpu> allOf(String node, SeriesTable table) {
    List<Map<String, String>> gpus =
        having(labelsOf(table, Metric.GPU_INFO), "vendor", "nvidia").stream()
            .filter(info -> info.containsKey("gpu"))
            .sorted(Comparator.comparing(info -> info.getOrDefault("gpu", "")))
            .limit(MAX_GPUS)
            .toList();
    String driver =
        having(labelsOf(table, Metric.SOFTWARE_INFO), "component", "nvidia-driver").stream()
            .map(software -> software.getOrDefault("version", ""))
            .findFirst()
            .orElse("");
    List<Map<String, String>> owners = labelsOf(table, Metric.GPU_OWNER);
    return IntStream.range(0, gpus.size())
        .mapToObj(place -> {
          String pci = gpus.get(place).getOrDefault("gpu", "");
          String identity = identity(node, gpus.get(place), place, driver);
          return new DcgmGpu(pci, withOwners(identity, having(owners, "gpu", pci)), table);
        })
        .toList();
  }

  private static List<Map<String, String>> labelsOf(SeriesTable table, Metric metric) {
    return table.read(metric).stream().map(SeriesTable.Reading::labels).toList();
  }

  private static List<Map<String, String>> having(
      List<Map<String, String>> all, String name, String value) {
    return all.stream().filter(labels -> value.equals(labels.get(name))).toList();
  }

  /** A lost GPU has no index, but must still show its Xid. NVML counts in the bus's order. */
  private static String identity(String node, Map<String, String> info, int place, String driver) {
    String index = info.getOrDefault("index", Integer.toString(place));
    String pci = info.getOrDefault("gpu", "").toUpperCase(Locale.ROOT);
    return "{"
        + Exposition.label("gpu", index)
        + label("UUID", info.getOrDefault("uuid", ""))
        + label("pci_bus_id", "0".repeat(Math.max(0, 8 - pci.indexOf(':'))) + pci)
        + label("device", "nvidia" + index)
        + label("modelName", info.getOrDefault("model", ""))
        + label("Hostname", node)
        + label("hostname", node)
        + label("instance", node)
        + label("DCGM_FI_DRIVER_VERSION", driver);
  }

  private static List<byte[]> withOwners(String identity, List<Map<String, String>> owners) {
    var all = new ArrayList<byte[]>();
    for (Map<String, String> owner : owners.stream().limit(MAX_OWNERS).toList()) {
      var text = new StringBuilder(identity);
      OWNER_LABELS.forEach(name -> text.append(label(name, owner.getOrDefault(name, ""))));
      all.add(text.toString().getBytes(UTF_8));
    }
    return all.isEmpty() ? List.of(identity.getBytes(UTF_8)) : List.copyOf(all);
  }

  private static String label(String name, String value) {
    return value.isEmpty() ? "" : "," + Exposition.label(name, value);
  }

  /** Appends its lines of the field at this place in {@link DcgmField#ALL}, if it has a value. */
  void write(int place, byte[] name, SeriesTable table, Lines out) {
    DcgmField field = DcgmField.ALL.get(place);
    double sum = 0;
    for (int term = 0; term < field.terms().size(); term++) {
      sum += field.terms().get(term).sign() * table.value(slots[place * MOST_TERMS + term]);
    }
    double value = field.unit().of(sum);
    for (int owner = 0; owner < labels.size() && Double.isFinite(value); owner++) {
      out.add(name);
      out.add(labels.get(owner));
      if (field.name().equals(DcgmField.XID.name())) {
        String code = Exposition.number(value);
        out.add(
            label("err_code", code) + label("err_msg", value == 0 ? "No Error" : "Xid " + code));
      }
      out.add(END_OF_LABELS);
      out.end(value);
    }
  }
}
