package io.rackmedic.collector.job;

import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One active port's counters at one moment. */
record PortSample(String node, Port port, double bytes, double errors) {
  /** These rise at the bad link alone. Timeouts and retries rise at its sound peers too. */
  private static final Set<String> OF_THE_LINK =
      Set.of(
          "symbol_error", "link_error_recovery", "port_rcv_errors", "local_link_integrity_errors");

  static Stream<PortSample> read(String node, List<Port> ports, SeriesTable readings) {
    List<SeriesTable.Reading> bytes =
        Stream.of(Metric.PORT_RECEIVED_BYTES, Metric.PORT_TRANSMITTED_BYTES)
            .flatMap(metric -> readings.read(metric).stream())
            .toList();
    List<SeriesTable.Reading> errors =
        readings.read(Metric.PORT_ERRORS).stream()
            .filter(reading -> OF_THE_LINK.contains(reading.labels().getOrDefault("counter", "")))
            .toList();
    return ports.stream()
        .filter(Port::isActive)
        .map(port -> new PortSample(node, port, sum(bytes, port), sum(errors, port)));
  }

  private static double sum(List<SeriesTable.Reading> readings, Port port) {
    Predicate<SeriesTable.Reading> its =
        reading ->
            port.name().equals(reading.labels().get("device") + "/" + reading.labels().get("port"));
    return readings.stream().filter(its).mapToDouble(SeriesTable.Reading::value).sum();
  }

  List<String> key() {
    return List.of(node, port.name());
  }

  /** Rails are all alike. Any other port is like the one of its name on the other nodes. */
  String sort() {
    return port.rail() != null ? "" : port.name();
  }

  double gbps() {
    return port.rateGbps() == null ? Double.NaN : port.rateGbps().doubleValue();
  }
}
