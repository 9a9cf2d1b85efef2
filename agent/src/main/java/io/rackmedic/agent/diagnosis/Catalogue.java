package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.kernel.DeviceNodeCheck;
import io.rackmedic.agent.kernel.ModuleCheck;
import io.rackmedic.agent.kernel.ModulesSource;
import io.rackmedic.agent.nvidia.GpuBindingCheck;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.nvidia.NvidiaGpus;
import io.rackmedic.agent.nvidia.NvidiaModules;
import io.rackmedic.agent.nvidia.NvmlCheck;
import io.rackmedic.agent.nvidia.NvmlSource;
import io.rackmedic.agent.pci.GpuPresenceCheck;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.rdma.PortCounters;
import io.rackmedic.agent.rdma.PortCountersSource;
import io.rackmedic.agent.rdma.PortStateCheck;
import io.rackmedic.agent.rdma.RdmaModules;
import io.rackmedic.agent.rdma.RdmaNodes;
import io.rackmedic.agent.rdma.RdmaNodesSource;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.rdma.RdmaPortsSource;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.HangCheck;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.core.action.DeviceFamily;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Every source, check and exporter. A new one is a file in its subject's package and a line here.
 */
public final class Catalogue {
  private static final List<ModuleCheck> MODULES =
      List.of(
          new ModuleCheck("nvidia-modules", NvidiaModules::needs),
          new ModuleCheck("rdma-modules", RdmaModules::needs));

  private static final List<DeviceNodeCheck> DEVICE_NODES =
      List.of(
          new DeviceNodeCheck(
              DeviceFamily.NVIDIA, snapshot -> snapshot.get(NvidiaDriver.class).nodes()),
          new DeviceNodeCheck(
              DeviceFamily.NVIDIA_UVM, snapshot -> snapshot.get(NvidiaDriver.class).nodes()),
          new DeviceNodeCheck(
              DeviceFamily.NVSWITCH, snapshot -> snapshot.get(NvidiaDriver.class).nodes()),
          new DeviceNodeCheck(
              DeviceFamily.RDMA, snapshot -> snapshot.get(RdmaNodes.class).nodes()));

  private Catalogue() {}

  /**
   * New sources for one host.
   *
   * @param held whether the node is on hold, asked from worker threads
   */
  public static List<Source<?>> sources(Host host, BooleanSupplier held) {
    HostFiles files = host.files();
    var roles = new PciRoles(files);
    return List.of(
        new PciSource(files, roles),
        new ModulesSource(files),
        new NvidiaDriverSource(files),
        new NvmlSource(files, host.nvml(), held),
        new RdmaPortsSource(files, roles),
        new RdmaNodesSource(files),
        new PortCountersSource(files, roles));
  }

  /** Where two checks raise the same finding at the same severity, the earlier one's is shown. */
  static List<Check> checks() {
    var checks = new ArrayList<Check>(MODULES);
    checks.addAll(DEVICE_NODES);
    checks.addAll(
        List.of(
            new HangCheck(),
            new GpuPresenceCheck(),
            new GpuBindingCheck(),
            new NvmlCheck(),
            new PortStateCheck()));
    return List.copyOf(checks);
  }

  static List<BiConsumer<Snapshot, Samples>> exporters() {
    var exporters =
        new ArrayList<BiConsumer<Snapshot, Samples>>(
            List.of(
                ModuleCheck::exportKnown,
                NvidiaGpus::export,
                RdmaPorts::export,
                PortCounters::export));
    MODULES.forEach(check -> exporters.add(check::export));
    DEVICE_NODES.forEach(check -> exporters.add(check::export));
    return List.copyOf(exporters);
  }
}
