package io.rackmedic.collector.metrics;

import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The latest result for each of a node's devices, as series. They stay until the next test. */
public enum TestMetric implements NodeFamily {
  TEST_RESULT("The verdict of the latest test of a device, always 1."),
  TEST_TIMESTAMP_SECONDS("When that test ended."),
  LINK_TEST_BANDWIDTH_BYTES_PER_SECOND("Average bandwidth in the port's latest test."),
  LINK_TEST_RATE_RATIO("The lower bandwidth as a share of the port's rate."),
  LINK_TEST_LATENCY_SECONDS(
      "Typical latency in the port's latest test; for ping, the average round trip."),
  GPU_TEST_BANDWIDTH_BYTES_PER_SECOND("Bandwidth of copies in the GPU's latest self-test."),
  BURN_TEST_FLOPS("Operations a second in the GPU's latest burn."),
  COPY_TEST_BANDWIDTH_BYTES_PER_SECOND(
      "Median bandwidth of the GPU's latest copies to and from the node's others, whichever is"
          + " lower."),
  NCCL_TEST_BUS_BANDWIDTH_BYTES_PER_SECOND("Bus bandwidth of the node's latest all-reduce.");

  private final String help;

  TestMetric(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }

  @Override
  public Stream<String> lines(NodeView node) {
    return node.tests().stream().flatMap(test -> lines(node, test));
  }

  private Stream<String> lines(NodeView node, TestResult test) {
    return switch (this) {
      case TEST_RESULT ->
          Stream.of(
              line(
                  node,
                  1,
                  "test",
                  test.test(),
                  "device",
                  test.device(),
                  "verdict",
                  test.verdict().word()));
      case TEST_TIMESTAMP_SECONDS ->
          Optional.ofNullable(test.at()).stream()
              .map(at ->
                  line(
                      node,
                      (double) at.getEpochSecond(),
                      "test",
                      test.test(),
                      "device",
                      test.device()));
      case LINK_TEST_BANDWIDTH_BYTES_PER_SECOND ->
          ofPort(node, test, 1e9 / 8, Map.of("write", Figure.WRITE_GBPS, "read", Figure.READ_GBPS));
      case BURN_TEST_FLOPS -> speed(node, test, TestKind.BURN, "gpu", 1e12);
      case COPY_TEST_BANDWIDTH_BYTES_PER_SECOND -> speed(node, test, TestKind.COPIES, "gpu", 1e9);
      case NCCL_TEST_BUS_BANDWIDTH_BYTES_PER_SECOND ->
          speed(node, test, TestKind.NCCL, "path", 1e9);
      case LINK_TEST_RATE_RATIO -> ofPort(node, test, 1, Map.of("", Figure.SHARE_OF_RATE));
      case LINK_TEST_LATENCY_SECONDS ->
          ofPort(
              node,
              test,
              1e-6,
              Map.of(
                  "write",
                  Figure.WRITE_LATENCY,
                  "read",
                  Figure.READ_LATENCY,
                  "ping",
                  Figure.PING_LATENCY));
      case GPU_TEST_BANDWIDTH_BYTES_PER_SECOND ->
          !test.is(TestKind.GPU)
              ? Stream.empty()
              : new TreeMap<>(
                      Map.of(
                          "device-to-device",
                          Figure.DEVICE_TO_DEVICE,
                          "host-to-device",
                          Figure.HOST_TO_DEVICE,
                          "device-to-host",
                          Figure.DEVICE_TO_HOST))
                  .entrySet().stream()
                      .flatMap(copy ->
                          test.figure(copy.getValue()).stream()
                              .map(value ->
                                  line(
                                      node,
                                      Math.rint(value * 1e9),
                                      "gpu",
                                      test.device(),
                                      "direction",
                                      copy.getKey())));
    };
  }

  private Stream<String> speed(
      NodeView node, TestResult test, TestKind kind, String label, double scale) {
    return test
        .speed()
        .filter(_ -> test.is(kind))
        .map(speed -> line(node, Math.rint(speed * scale), label, test.device()))
        .stream();
  }

  /** Labelled like the port's other series, so that they can be joined. */
  private Stream<String> ofPort(
      NodeView node, TestResult test, double scale, Map<String, Figure> byOperation) {
    int slash = test.device().indexOf('/');
    return !test.is(TestKind.LINK) || slash < 0
        ? Stream.empty()
        : new TreeMap<>(byOperation)
            .entrySet().stream()
                .flatMap(each ->
                    test.figure(each.getValue()).stream()
                        .map(value ->
                            line(
                                node,
                                value * scale,
                                "device",
                                test.device().substring(0, slash),
                                "port",
                                test.device().substring(slash + 1),
                                "path",
                                test.facts().getOrDefault(TestResult.PATH, ""),
                                "operation",
                                each.getKey())));
  }
}
