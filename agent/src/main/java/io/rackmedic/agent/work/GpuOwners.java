package io.rackmedic.agent.work;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.reading.Metric;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Who has each GPU. One that no longer answers keeps its owners while their processes live.
 *
 * @param byGpu by PCI address
 */
public record GpuOwners(Map<String, List<Owner>> byGpu) {
  private static final int MAX_SERIES_PER_GPU = 32;

  public List<Owner> on(String pci) {
    return byGpu.getOrDefault(pci, List.of());
  }

  /** Slurm's job ids, and NAMESPACE/POD. */
  public List<String> jobsOn(String pci) {
    return on(pci).stream().map(Owner::id).distinct().toList();
  }

  /** By GPU. The others' jobs are left out, so that a report does not change with every job. */
  public Map<String, List<String>> jobsOnFailed(List<Finding> findings) {
    return findings.stream()
        .filter(Finding::isFailure)
        .map(Finding::device)
        .distinct()
        .filter(byGpu::containsKey)
        .collect(Collectors.toMap(pci -> pci, this::jobsOn));
  }

  public static void export(Snapshot snapshot, Samples samples) {
    snapshot.find(GpuOwners.class).ifPresent(owners -> owners.export(samples));
  }

  private void export(Samples samples) {
    for (String pci : new TreeSet<>(byGpu.keySet())) {
      for (Owner owner : on(pci).stream().limit(MAX_SERIES_PER_GPU).toList()) {
        switch (owner) {
          case Owner.SlurmJob job ->
              samples.put(Metric.GPU_OWNER, 1, pci, job.id(), null, null, null);
          case Owner.Pod pod ->
              samples.put(
                  Metric.GPU_OWNER, 1, pci, null, pod.namespace(), pod.name(), pod.container());
        }
      }
    }
  }
}
