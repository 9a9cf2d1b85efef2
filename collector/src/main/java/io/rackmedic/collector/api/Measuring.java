package io.rackmedic.collector.api;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.api.Measurements;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers a node's readings, and holds its tested ports against the rest of the fleet's. */
final class Measuring {
  private Measuring() {}

  private record Kind(long rateGbps, String path, boolean simulated) {}

  private record Tested(String node, TestResult test, double gbps, Kind kind) {}

  /** It looks at every port of the fleet, so keep it off an event loop. */
  static Measurements of(FleetView.Entry node, List<FleetView.Entry> fleet) {
    List<Tested> own =
        tested(node.view()).sorted(Comparator.comparing(port -> port.test().device())).toList();
    List<Tested> all =
        own.isEmpty()
            ? List.of()
            : fleet.stream()
                .flatMap(other -> tested(other.view()))
                .sorted(Comparator.comparingDouble(Tested::gbps))
                .toList();
    return new Measurements(
        node.view().gpus().stream().map(gpu -> ofGpu(gpu.pci(), node.readings())).toList(),
        own.stream()
            .map(port ->
                new Measurements.OfPort(
                    port.test().device(),
                    port.gbps(),
                    (double) port.kind().rateGbps(),
                    port.test(),
                    peers(port, all)))
            .toList());
  }

  private static Measurements.OfGpu ofGpu(String pci, SeriesTable readings) {
    return new Measurements.OfGpu(
        pci,
        readings.ofGpu(Metric.GPU_TEMPERATURE, pci),
        readings.ofGpu(Metric.GPU_POWER, pci),
        readings.ofGpu(Metric.GPU_UTILIZATION, pci),
        readings.ofGpu(Metric.GPU_MEMORY_USED, pci));
  }

  /** The rate is the test's own, because a port that is down now has none. */
  private static Stream<Tested> tested(NodeView node) {
    return node.tests().stream()
        .filter(test -> test.is(TestKind.LINK))
        .flatMap(test -> {
          double share = test.figure(Figure.SHARE_OF_RATE).orElse(0.0);
          double gbps =
              Math.min(
                  test.figure(Figure.WRITE_GBPS).orElse(0.0),
                  test.figure(Figure.READ_GBPS).orElse(0.0));
          return share <= 0
              ? Stream.<Tested>empty()
              : Stream.of(
                  new Tested(
                      node.name(),
                      test,
                      gbps,
                      new Kind(
                          Math.round(gbps / share),
                          test.facts().getOrDefault(TestResult.PATH, ""),
                          node.simulated())));
        });
  }

  private static Measurements.@Nullable Spread peers(Tested port, List<Tested> slowestFirst) {
    double[] gbps =
        slowestFirst.stream()
            .filter(other ->
                other.kind().equals(port.kind())
                    && !(other.node().equals(port.node())
                        && other.test().device().equals(port.test().device())))
            .mapToDouble(Tested::gbps)
            .toArray();
    int last = gbps.length - 1;
    return gbps.length == 0
        ? null
        : new Measurements.Spread(
            gbps.length, gbps[last / 10], gbps[last / 2], gbps[last - last / 10]);
  }
}
