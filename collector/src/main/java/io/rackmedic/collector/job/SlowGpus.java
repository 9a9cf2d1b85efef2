package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.reading.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the GPUs that lag the job's other busy GPUs of their model. Ranks may do unequal work, so
 * low use accuses none.
 */
final class SlowGpus {
  /** Sound GPUs under one load differ by up to a tenth. */
  private static final double SLOW_CLOCK = 0.85;

  private static final double MORE_WORK = 1.15;

  private enum Sign {
    CLOCK,
    THROTTLED,
    MEMORY_CLOCK,
    PCIE_LANES,
    NVLINKS
  }

  private final List<GpuSample> group;
  private final Map<Metric, Fellows> fellows = new EnumMap<>(Metric.class);
  private final long capped;
  private final long throttled;

  private SlowGpus(List<GpuSample> group) {
    this.group = group;
    capped = group.stream().filter(gpu -> gpu.heldBy().contains(GpuSample.POWER_CAP)).count();
    throttled = group.stream().filter(gpu -> !throttling(gpu).isEmpty()).count();
  }

  /** A sign counts if both samples show it. */
  static Stream<Suspect> between(JobSample before, JobSample after) {
    Map<List<String>, Map<Sign, String>> earlier = signs(before);
    Map<List<String>, Map<Sign, String>> later = signs(after);
    return after.gpus().values().stream()
        .flatMap(gpu -> {
          var lasting = new ArrayList<String>();
          later
              .getOrDefault(gpu.key(), Map.of())
              .forEach((sign, text) -> {
                if (earlier.getOrDefault(gpu.key(), Map.of()).containsKey(sign)) {
                  lasting.add(gpu.name() + " " + text + ".");
                }
              });
          return lasting.isEmpty()
              ? Stream.empty()
              : Stream.of(new Suspect(gpu.node(), gpu.gpu().pci(), Confidence.POSSIBLE, lasting));
        });
  }

  private static Map<List<String>, Map<Sign, String>> signs(JobSample sample) {
    var signs = new LinkedHashMap<List<String>, Map<Sign, String>>();
    sample.gpus().values().stream()
        .filter(GpuSample::isBusy)
        .collect(Collectors.groupingBy(gpu -> requireNonNullElse(gpu.gpu().model(), "")))
        .values()
        .stream()
        .filter(group -> group.size() > 1)
        .map(SlowGpus::new)
        .forEach(alike -> alike.group.forEach(gpu -> signs.put(gpu.key(), alike.signsOf(gpu))));
    return signs;
  }

  private Map<Sign, String> signsOf(GpuSample gpu) {
    var signs = new EnumMap<Sign, String>(Sign.class);
    if (isBelow(gpu, Metric.GPU_SM_CLOCK, SLOW_CLOCK) && !paysForMoreWork(gpu)) {
      String limit =
          isBelow(gpu, Metric.GPU_POWER_LIMIT, 1)
              ? ". Its power limit is " + beside(gpu, Metric.GPU_POWER_LIMIT, 1, "W")
              : "";
      signs.put(Sign.CLOCK, "runs at " + beside(gpu, Metric.GPU_SM_CLOCK, 1e6, "MHz") + limit);
    }
    if (!throttling(gpu).isEmpty() && 2 * throttled <= group.size()) {
      signs.put(
          Sign.THROTTLED,
          "is throttled (" + throttling(gpu) + "), unlike most of the job's other GPUs");
    }
    if (isBelow(gpu, Metric.GPU_MEMORY_CLOCK, SLOW_CLOCK)) {
      signs.put(
          Sign.MEMORY_CLOCK,
          "has a memory clock of " + beside(gpu, Metric.GPU_MEMORY_CLOCK, 1e6, "MHz"));
    }
    if (isBelow(gpu, Metric.GPU_PCIE_LANES, 1)) {
      signs.put(Sign.PCIE_LANES, "has " + beside(gpu, Metric.GPU_PCIE_LANES, 1, "PCIe lanes"));
    }
    if (isBelow(gpu, Metric.GPU_NVLINKS_ACTIVE, 1)) {
      signs.put(Sign.NVLINKS, "has " + beside(gpu, Metric.GPU_NVLINKS_ACTIVE, 1, "NVLinks up"));
    }
    return signs;
  }

  /** A sound GPU slows down at its power limit when it has more to do than the others. */
  private boolean paysForMoreWork(GpuSample gpu) {
    return gpu.heldBy().contains(GpuSample.POWER_CAP)
        && !isBelow(gpu, Metric.GPU_POWER_LIMIT, 1)
        && (2 * capped <= group.size()
            || gpu.get(Metric.GPU_TENSOR_ACTIVE)
                > MORE_WORK * usual(gpu, Metric.GPU_TENSOR_ACTIVE));
  }

  private static String throttling(GpuSample gpu) {
    var reasons = new TreeSet<>(gpu.heldBy());
    reasons.remove(GpuSample.POWER_CAP);
    return String.join(", ", reasons);
  }

  private boolean isBelow(GpuSample gpu, Metric metric, double share) {
    return gpu.get(metric) < share * usual(gpu, metric);
  }

  private double usual(GpuSample gpu, Metric metric) {
    return fellows
        .computeIfAbsent(metric, _ -> new Fellows(group, each -> each.get(metric)))
        .medianBeside(gpu.get(metric));
  }

  private String beside(GpuSample gpu, Metric metric, double scale, String unit) {
    return String.format(
        Locale.ROOT,
        "%,.0f %s, against %,.0f for the job's other GPUs",
        gpu.get(metric) / scale,
        unit,
        usual(gpu, metric) / scale);
  }
}
