package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.amd.AmdGpus;
import io.rackmedic.agent.bmc.BmcReading;
import io.rackmedic.agent.cable.CableReadings;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.kernel.MachineId;
import io.rackmedic.agent.kernel.MachineInfo;
import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.nvidia.NvidiaGpus;
import io.rackmedic.agent.nvidia.NvlinkCheck;
import io.rackmedic.agent.nvidia.NvmlReading;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSetup;
import io.rackmedic.agent.pci.PcieLinkCheck;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.rdma.Rails;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.rdma.RoceGidCheck;
import io.rackmedic.agent.sense.MissingReadingException;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.system.HostBaseline;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Traits;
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
public final class NodeDescription {
  private static final List<BiConsumer<Snapshot, Samples>> EXPORTERS = Catalogue.exporters();

  private static final double WORKING_BYTES = 0x1p30;

  private NodeDescription() {}

  public static Inventory inventory(Snapshot snapshot) {
    var versions = new TreeMap<>(NvidiaGpus.versions(snapshot));
    snapshot.find(Modules.class).ifPresent(modules -> versions.putAll(modules.versions()));
    List<Gpu> gpus =
        Stream.concat(NvidiaGpus.list(snapshot).stream(), AmdGpus.list(snapshot).stream()).toList();
    return new Inventory(gpus, Rails.describe(snapshot), versions, traits(snapshot, gpus));
  }

  private static Traits traits(Snapshot snapshot, List<Gpu> gpus) {
    Set<String> usable =
        snapshot
            .find(PciBus.class)
            .map(bus ->
                gpus.stream()
                    .map(Gpu::pci)
                    .filter(pci ->
                        bus.at(pci)
                            .filter(device ->
                                !device.servesHost() || Boolean.FALSE.equals(device.answers()))
                            .isEmpty())
                    .collect(Collectors.toUnmodifiableSet()))
            .orElse(null);
    var nvlinks = new HashMap<String, Integer>();
    gpus.stream().filter(gpu -> !gpu.isNvidia()).forEach(gpu -> nvlinks.put(gpu.pci(), 0));
    snapshot.find(NvmlReading.class).stream()
        .flatMap(nvml -> nvml.gpus().stream())
        .filter(gpu ->
            gpu.code() == NvmlCode.SUCCESS && !gpu.failed().contains(NvmlValue.NVLINKS_ACTIVE))
        .forEach(gpu -> nvlinks.put(gpu.pci(), gpu.activeNvlinks()));
    var values = new HashMap<String, String>();
    values.putAll(PciSetup.traits(snapshot));
    values.putAll(NvidiaGpus.traits(snapshot));
    snapshot.find(ScriptResults.class).ifPresent(scripts -> values.putAll(scripts.traits()));
    snapshot.find(MachineInfo.class).ifPresent(machine -> values.putAll(machine.traits()));
    snapshot.find(CableReadings.class).ifPresent(cables -> values.putAll(cables.traits()));
    snapshot.find(MachineId.class).ifPresent(id -> values.put(Traits.MACHINE, id.value()));
    return new Traits(
        usable,
        snapshot.find(RdmaPorts.class).isPresent(),
        nvlinks,
        snapshot
            .find(Modules.class)
            .map(found ->
                Stream.concat(found.listed().stream(), found.watched().stream())
                    .collect(Collectors.toSet()))
            .orElse(null),
        values);
  }

  /** Whether a job seems to be running: it would hold GPU memory. */
  public static boolean isWorking(Map<Series, Double> readings) {
    return readings.entrySet().stream()
        .anyMatch(reading ->
            reading.getKey().metric().equals(Metric.GPU_MEMORY_USED.metricName())
                && reading.getValue() > WORKING_BYTES);
  }

  /** What the agent can never do here, and what probes have found that the node cannot. */
  public static List<String> limitations(List<String> ofAgent, Snapshot snapshot) {
    return Stream.of(
            ofAgent.stream(),
            snapshot.find(BmcReading.class).flatMap(BmcReading::limitation).stream(),
            snapshot
                .find(AgentCheck.Status.class)
                .flatMap(AgentCheck.Status::whyNoRepairs)
                .stream(),
            snapshot.find(ScriptResults.class).stream()
                .flatMap(scripts -> scripts.limitations().stream()))
        .flatMap(texts -> texts)
        .toList();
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
    most.putAll(RoceGidCheck.ranks(snapshot));
    most.putAll(HostBaseline.counts(snapshot));
    return snapshot
        .baseline()
        .merge(
            new Baseline(
                snapshot.baseline().generation(),
                gpus,
                snapshot.find(RdmaPorts.class).map(RdmaPorts::active).orElse(Map.of()),
                snapshot.find(Modules.class).map(Modules::watched).orElse(Set.of()),
                most,
                NvidiaGpus.known(snapshot),
                HostBaseline.known(snapshot),
                null,
                null));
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
      } catch (MissingReadingException e) {
        // A source that cannot be read loses its series: a frozen value would look healthy.
      }
    }
    return samples.values();
  }
}
