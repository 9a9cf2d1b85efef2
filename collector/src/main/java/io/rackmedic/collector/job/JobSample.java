package io.rackmedic.collector.job;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.collector.fleet.SeriesTable;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The readings of a running job's GPUs and ports at one moment, by node and device.
 *
 * @param unread its nodes of which that could not be had
 */
record JobSample(
    Duration takenAt,
    Map<List<String>, GpuSample> gpus,
    Map<List<String>, PortSample> ports,
    List<String> unread) {
  static JobSample take(JobRun run, FleetView fleet, Duration now) {
    var sample =
        new JobSample(now, new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
    for (String name : run.nodeNames()) {
      FleetView.Entry node = fleet.entry(name).filter(entry -> entry.view().up()).orElse(null);
      Optional<List<Gpu>> its = node == null ? Optional.empty() : gpusOf(run, node);
      if (node == null || its.isEmpty()) {
        sample.unread.add(name);
        continue;
      }
      GpuSample.read(name, its.get(), node.readings())
          .forEach(gpu -> sample.gpus.put(gpu.key(), gpu));
      PortSample.read(name, node.inventory().ports(), node.readings())
          .forEach(port -> sample.ports.put(port.key(), port));
    }
    return sample;
  }

  /** An older agent does not say who has a GPU, so the job must have its node to itself. */
  private static Optional<List<Gpu>> gpusOf(JobRun run, FleetView.Entry node) {
    List<Gpu> all = node.inventory().gpus();
    List<SeriesTable.Reading> owners = node.readings().read(Metric.GPU_OWNER);
    if (owners.isEmpty()) {
      SchedulerStatus status = node.view().careOrNone().scheduler();
      return Optional.of(all)
          .filter(_ ->
              status != null && status.jobs().stream().allMatch(job -> job.id().equals(run.id())));
    }
    Set<String> owned =
        owners.stream()
            .map(SeriesTable.Reading::labels)
            .filter(labels ->
                run.isCalled(
                    labels.getOrDefault(
                        "hpc_job", labels.get("namespace") + "/" + labels.get("pod"))))
            .map(labels -> labels.getOrDefault("gpu", ""))
            .collect(Collectors.toSet());
    return Optional.of(all.stream().filter(gpu -> owned.contains(gpu.pci())).toList());
  }
}
