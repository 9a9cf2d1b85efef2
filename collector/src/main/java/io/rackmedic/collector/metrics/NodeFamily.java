package io.rackmedic.collector.metrics;

import io.rackmedic.collector.fleet.Exposition;
import io.rackmedic.core.api.NodeView;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A metric that the collector writes for each node from what it knows of it. */
public interface NodeFamily {
  String name();

  String help();

  Stream<String> lines(NodeView node);

  default String metricName() {
    return "rackmedic_" + name().toLowerCase(Locale.ROOT);
  }

  /** The labels are names and values in turn. One with no value is left out. */
  default String line(NodeView node, double value, String... labels) {
    var pairs = new ArrayList<>(List.of("node", node.name()));
    for (int i = 0; i < labels.length; i += 2) {
      if (!labels[i + 1].isEmpty()) {
        pairs.addAll(List.of(labels[i], labels[i + 1]));
      }
    }
    return metricName() + Exposition.labels(pairs) + Exposition.number(value) + "\n";
  }
}
