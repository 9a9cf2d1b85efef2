package io.rackmedic.agent.work;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlSample;
import io.rackmedic.agent.host.NvmlUsage;
import io.rackmedic.agent.sense.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the owners of the processes that NVML last listed. It calls no driver, so it goes on when a
 * GPU hangs. A process is looked up once, and after that costs one small file at each reading.
 */
public final class GpuOwnersSource implements Source<GpuOwners> {
  private record GpuProcess(String pid, String start) {}

  private final HostFiles files;
  private final Nvml lastSample;
  private final Map<String, List<GpuProcess>> processesByGpu = new HashMap<>();
  private final Map<GpuProcess, Optional<Owner>> owners = new HashMap<>();
  private final Map<String, String> gpuByUuid = new HashMap<>();
  private @Nullable NvmlSample seen;
  private String checkpoint = "";
  private List<String> podLogs = List.of();
  private List<KubeletFiles.Allocation> allocations = List.of();

  /** The given NVML must answer with its last sample, and make no call. */
  public GpuOwnersSource(HostFiles files, Nvml lastSample) {
    this.files = files;
    this.lastSample = lastSample;
  }

  @Override
  public String name() {
    return "owners";
  }

  @Override
  public Class<GpuOwners> type() {
    return GpuOwners.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.MEDIUM;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // An old sample's ids may be other processes' by now.
  public GpuOwners read() {
    NvmlSample sample = lastSample.sample(List.of());
    if (sample != seen) {
      seen = sample;
      sample.gpus().forEach(this::note);
    }
    processesByGpu.replaceAll((_, known) -> known.stream().filter(this::lives).toList());
    owners.keySet().retainAll(processesByGpu.values().stream().flatMap(List::stream).toList());

    var byGpu = new HashMap<String, List<Owner>>();
    processesByGpu.forEach((pci, processes) ->
        byGpu.put(pci, new ArrayList<>(processes.stream().flatMap(this::ownerOf).toList())));
    addPodsWithoutProcess(byGpu);
    byGpu.values().removeIf(List::isEmpty);
    byGpu.replaceAll(
        (_, all) -> all.stream().distinct().sorted(Comparator.comparing(Owner::toString)).toList());
    return new GpuOwners(Map.copyOf(byGpu));
  }

  /** Only a list that was read replaces the one before. */
  private void note(NvmlGpu gpu) {
    String uuid = gpu.uuid();
    if (uuid != null) {
      gpuByUuid.values().remove(gpu.pci());
      gpuByUuid.put(uuid, gpu.pci());
    }
    Optional.ofNullable(gpu.usage())
        .map(NvmlUsage::pids)
        .ifPresent(
            pids -> processesByGpu.put(gpu.pci(), pids.stream().flatMap(this::process).toList()));
  }

  private Stream<GpuProcess> process(String pid) {
    return ProcessOwners.startOf(files, pid).map(start -> new GpuProcess(pid, start)).stream();
  }

  private boolean lives(GpuProcess known) {
    return process(known.pid()).anyMatch(known::equals);
  }

  private Stream<Owner> ownerOf(GpuProcess process) {
    return owners.computeIfAbsent(process, _ -> ProcessOwners.of(files, process.pid())).stream();
  }

  private void addPodsWithoutProcess(Map<String, List<Owner>> byGpu) {
    rereadAllocations();
    var running = new HashMap<String, Boolean>();
    for (KubeletFiles.Allocation given : allocations) {
      String pci = gpuByUuid.get(given.gpuUuid());
      if (pci != null
          && running.computeIfAbsent(given.podUid(), uid -> KubeletFiles.isRunning(files, uid))) {
        List<Owner> known = byGpu.computeIfAbsent(pci, _ -> new ArrayList<>());
        if (known.stream().noneMatch(owner -> owner.id().equals(given.pod().id()))) {
          known.add(given.pod());
        }
      }
    }
  }

  private void rereadAllocations() {
    String text = files.optionalText(KubeletFiles.CHECKPOINT).orElse("");
    List<String> logs = text.isEmpty() ? List.of() : files.optionalList("/var/log/pods");
    if (!text.equals(checkpoint) || !logs.equals(podLogs)) {
      checkpoint = text;
      podLogs = logs;
      allocations = text.isEmpty() ? List.of() : KubeletFiles.allocations(text, logs);
    }
  }
}
