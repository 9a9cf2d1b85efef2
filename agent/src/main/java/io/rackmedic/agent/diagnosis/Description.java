package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.amd.AmdGpus;
import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.nvidia.NvidiaGpus;
import io.rackmedic.agent.nvidia.NvlinkCheck;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PcieLinkCheck;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.UnreadException;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.reading.Series;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a node has, as opposed to what is wrong with it. */
public final class Description {
  private static final List<BiConsumer<Snapshot, Samples>> EXPORTERS = Catalogue.exporters();

  private Description() {}

  public static Inventory inventory(Snapshot snapshot) {
    var versions = new TreeMap<>(NvidiaGpus.versions(snapshot));
    snapshot.find(Modules.class).ifPresent(modules -> versions.putAll(modules.versions()));
    return new Inventory(
        Stream.concat(NvidiaGpus.list(snapshot).stream(), AmdGpus.list(snapshot).stream()).toList(),
        snapshot.find(RdmaPorts.class).map(RdmaPorts::describe).orElse(List.of()),
        versions);
  }

  /** The snapshot's baseline, grown by whatever the node has now. */
  public static Baseline baseline(Snapshot snapshot) {
    Set<String> gpus =
        snapshot.find(PciBus.class).stream()
            .flatMap(bus -> bus.gpus().stream())
            .map(PciDevice::address)
            .collect(Collectors.toSet());
    var most = new HashMap<>(NvlinkCheck.activeLinks(snapshot));
    most.putAll(PcieLinkCheck.lanes(snapshot));
    return snapshot
        .baseline()
        .merge(
            new Baseline(
                snapshot.baseline().generation(),
                gpus,
                snapshot.find(RdmaPorts.class).map(RdmaPorts::active).orElse(Map.of()),
                snapshot.find(Modules.class).map(Modules::watched).orElse(Set.of()),
                most));
  }

  public static Map<Series, Double> readings(Snapshot snapshot, Inventory inventory) {
    var samples = new Samples();
    inventory
        .versions()
        .forEach((component, version) -> samples.put(Metric.SOFTWARE_INFO, 1, component, version));
    for (Gpu gpu : inventory.gpus()) {
      samples.put(
          Metric.GPU_INFO,
          1,
          gpu.pci(),
          gpu.vendor(),
          gpu.model(),
          gpu.uuid(),
          gpu.serial(),
          gpu.arch(),
          gpu.firmware(),
          gpu.index() == null ? null : gpu.index().toString());
    }
    for (BiConsumer<Snapshot, Samples> exporter : EXPORTERS) {
      try {
        exporter.accept(snapshot, samples);
      } catch (UnreadException e) {
        // A source that cannot be read loses its series: a frozen value would look healthy.
      }
    }
    return samples.values();
  }
}
