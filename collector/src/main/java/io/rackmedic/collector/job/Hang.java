package io.rackmedic.collector.job;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.job.JobReport.Confidence;
import io.rackmedic.core.job.JobReport.Suspect;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A job whose GPUs are busy and get nothing done, as they do while they wait in a collective.
 *
 * @param idle those that have not begun to wait, as the rank that the others wait for has not
 */
record Hang(int waiting, List<GpuSample> idle) {
  private static final double ALWAYS = 0.9;

  /** NCCL waits on a few multiprocessors. Arithmetic with no tensor cores takes them all. */
  private static final double FEW_MULTIPROCESSORS = 0.35;

  private static final double NO_ACTIVITY = 0.01;

  /** Waiting GPUs poll each other and the host, which is some traffic. */
  private static final double QUIET_GPU_LINK_BYTES = 1e9;

  private static final double QUIET_PORT_BYTES = 1e7;

  /** Empty unless some GPUs wait and none works, in both samples. */
  static Optional<Hang> between(JobSample before, JobSample after) {
    List<GpuSample> idle = after.gpus().values().stream().filter(Hang::isIdle).toList();
    boolean stalled =
        Stream.of(before, after)
            .allMatch(sample ->
                sample.gpus().values().stream().anyMatch(Hang::waits)
                    && sample.gpus().values().stream().allMatch(gpu -> waits(gpu) || isIdle(gpu)));
    double seconds = Math.max(1, after.takenAt().minus(before.takenAt()).toSeconds());
    boolean quiet =
        after.ports().values().stream()
            .allMatch(port ->
                port.bytes() - requireNonNullElse(before.ports().get(port.key()), port).bytes()
                    < QUIET_PORT_BYTES * seconds);
    return stalled && quiet
        ? Optional.of(new Hang(after.gpus().size() - idle.size(), idle))
        : Optional.empty();
  }

  /** Only Hopper and later GPUs tell. */
  static boolean canBeSeenIn(JobSample sample) {
    return sample.gpus().values().stream()
        .filter(GpuSample::isBusy)
        .allMatch(gpu -> gpu.values().containsKey(Metric.GPU_TENSOR_ACTIVE));
  }

  static boolean showsWork(JobSample sample) {
    return sample.gpus().values().stream()
        .anyMatch(gpu ->
            gpu.get(Metric.GPU_TENSOR_ACTIVE) >= NO_ACTIVITY
                || gpu.get(Metric.GPU_MEMORY_ACTIVE) >= NO_ACTIVITY);
  }

  private static boolean waits(GpuSample gpu) {
    return gpu.get(Metric.GPU_UTILIZATION) >= ALWAYS
        && gpu.get(Metric.GPU_SM_ACTIVE) < FEW_MULTIPROCESSORS
        && gpu.get(Metric.GPU_TENSOR_ACTIVE) < NO_ACTIVITY
        && gpu.get(Metric.GPU_MEMORY_ACTIVE) < NO_ACTIVITY
        && Stream.of(Metric.GPU_NVLINK_THROUGHPUT, Metric.GPU_PCIE_THROUGHPUT)
            .noneMatch(link -> gpu.get(link) >= QUIET_GPU_LINK_BYTES);
  }

  private static boolean isIdle(GpuSample gpu) {
    return gpu.get(Metric.GPU_UTILIZATION) < NO_ACTIVITY;
  }

  String describe() {
    return Texts.count(waiting, "GPU")
        + " stayed busy with no tensor, memory or link activity, as when ranks wait for each"
        + " other.";
  }

  /** Where most are idle, they tell nothing. */
  Stream<Suspect> suspects() {
    return idle.stream()
        .filter(_ -> idle.size() <= waiting)
        .map(gpu ->
            Suspect.of(
                gpu.node(),
                gpu.gpu().pci(),
                Confidence.HINT,
                gpu.name() + " is idle while the job's others wait."));
  }
}
