package io.rackmedic.collector.job;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One reading of some like devices, with which each of them is compared. */
final class Fellows {
  private final double[] sorted;

  <T> Fellows(List<T> devices, ToDoubleFunction<T> reading) {
    sorted = devices.stream().mapToDouble(reading).filter(Double::isFinite).sorted().toArray();
  }

  /** The median of all but one that has this value. Not a number if there is no other. */
  double medianBeside(double own) {
    int others = sorted.length - 1;
    int at = Arrays.binarySearch(sorted, own);
    if (at < 0 || others == 0) {
      return Double.NaN;
    }
    int lower = (others - 1) / 2;
    int upper = others / 2;
    return (sorted[lower < at ? lower : lower + 1] + sorted[upper < at ? upper : upper + 1]) / 2;
  }
}
