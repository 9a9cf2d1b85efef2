package io.rackmedic.agent.burn;

import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Texts;
import java.util.EnumMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;

/** What NVML has shown of one GPU during a burn. Any thread may use it. */
final class BurnReadings {
  /** A moment of throttling, as when the load begins, is no fault. */
  private static final double OFTEN = 0.1;

  private final NvmlGpu before;
  private final Map<NvmlValue, LongSummaryStatistics> seen = new EnumMap<>(NvmlValue.class);
  private long readings;
  private long tooHot;
  private long slowedDown;

  BurnReadings(NvmlGpu before) {
    this.before = before;
  }

  synchronized void take(NvmlGpu gpu) {
    gpu.values()
        .forEach((name, value) ->
            seen.computeIfAbsent(name, _ -> new LongSummaryStatistics()).accept(value));
    gpu.get(NvmlValue.CLOCK_EVENT_REASONS)
        .ifPresent(reasons -> {
          readings++;
          tooHot += (reasons & GpuTrends.THERMAL) == 0 ? 0 : 1;
          slowedDown += (reasons & GpuTrends.SLOWDOWN_REASONS) == 0 ? 0 : 1;
        });
  }

  /** Adds the figures, and judges a result that has passed so far. */
  synchronized TestResult judge(TestResult given) {
    var figures = new EnumMap<Figure, Double>(Figure.class);
    of(NvmlValue.MILLIWATTS).ifPresent(it -> figures.put(Figure.WATTS, it.getAverage() / 1000));
    of(NvmlValue.LIMIT_MILLIWATTS)
        .ifPresent(it -> figures.put(Figure.LIMIT_WATTS, (double) it.getMin() / 1000));
    of(NvmlValue.CELSIUS)
        .ifPresent(it -> figures.put(Figure.HIGHEST_CELSIUS, (double) it.getMax()));
    of(NvmlValue.MEMORY_CELSIUS)
        .ifPresent(it -> figures.put(Figure.HIGHEST_MEMORY_CELSIUS, (double) it.getMax()));
    of(NvmlValue.SM_MEGAHERTZ).ifPresent(it -> figures.put(Figure.MEGAHERTZ, it.getAverage()));
    riseOf(NvmlValue.ECC_CORRECTED)
        .ifPresent(rise -> figures.put(Figure.CORRECTED_ERRORS, (double) rise));
    TestResult result = given;
    for (Map.Entry<Figure, Double> figure : figures.entrySet()) {
      result = result.with(figure.getKey(), figure.getValue());
    }
    return result.verdict() == TestVerdict.PASSED ? withVerdict(result) : result;
  }

  private TestResult withVerdict(TestResult result) {
    long uncorrected = riseOf(NvmlValue.ECC_UNCORRECTED).orElse(0L);
    if (uncorrected > 0) {
      return result.judged(
          TestVerdict.FAILED, "its memory had " + Texts.count(uncorrected, "uncorrected error"));
    }
    if ((double) slowedDown > Math.max(1, OFTEN * (double) readings)) {
      String why =
          2 * tooHot >= slowedDown
              ? "throttled for heat"
              : "slowed down by its hardware or its power supply";
      return result.judged(
          TestVerdict.DOUBTFUL,
          "it was " + why + " in " + slowedDown + " of " + readings + " readings");
    }
    return result;
  }

  private Optional<LongSummaryStatistics> of(NvmlValue name) {
    return Optional.ofNullable(seen.get(name));
  }

  private Optional<Long> riseOf(NvmlValue counter) {
    return before.get(counter).flatMap(first -> of(counter).map(later -> later.getMax() - first));
  }
}
