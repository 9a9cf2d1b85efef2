package io.rackmedic.core.api;

import io.rackmedic.core.testing.TestResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of {@code GET nodes/NAME/measurements}. */
public record Measurements(List<OfGpu> gpus, List<OfPort> ports) {
  /** A GPU's latest readings. A silent node has none. */
  public record OfGpu(
      String pci,
      @Nullable Double celsius,
      @Nullable Double watts,
      @Nullable Double utilization,
      @Nullable Double memoryUsedBytes) {}

  /**
   * A port's latest tested bandwidth.
   *
   * @param gbps the lower of write and read
   * @param rateGbps what it was held against
   * @param peers the fleet's other ports that were tested at that rate, over the same kind of path
   */
  public record OfPort(
      String port, double gbps, double rateGbps, TestResult test, @Nullable Spread peers) {}

  /** Bandwidths in Gb/s. Eight in ten are from {@code low} to {@code high}. */
  public record Spread(int count, double low, double median, double high) {}
}
