package io.rackmedic.agent.diagnosis;

import io.rackmedic.agent.amd.AmdCheck;
import io.rackmedic.agent.amd.AmdGpus;
import io.rackmedic.agent.amd.AmdNodes;
import io.rackmedic.agent.amd.AmdNodesSource;
import io.rackmedic.agent.amd.AmdSource;
import io.rackmedic.agent.bmc.BmcReading;
import io.rackmedic.agent.cable.CableReadings;
import io.rackmedic.agent.container.ContainerCheck;
import io.rackmedic.agent.container.ContainerSource;
import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.UnitState;
import io.rackmedic.agent.kernel.DeviceNodeCheck;
import io.rackmedic.agent.kernel.InstalledFilesSource;
import io.rackmedic.agent.kernel.MachineInfo;
import io.rackmedic.agent.kernel.ModuleCheck;
import io.rackmedic.agent.kernel.ModulesSource;
import io.rackmedic.agent.log.KernelLogCheck;
import io.rackmedic.agent.log.KernelLogSource;
import io.rackmedic.agent.log.LogCatalogue;
import io.rackmedic.agent.log.LogReading;
import io.rackmedic.agent.nvidia.AbandonedCallCheck;
import io.rackmedic.agent.nvidia.GpuMemoryCheck;
import io.rackmedic.agent.nvidia.GpuStateCheck;
import io.rackmedic.agent.nvidia.GpuTrends;
import io.rackmedic.agent.nvidia.ImexCheck;
import io.rackmedic.agent.nvidia.LibraryVersionCheck;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.nvidia.NvidiaGpus;
import io.rackmedic.agent.nvidia.NvidiaModules;
import io.rackmedic.agent.nvidia.NvlinkCheck;
import io.rackmedic.agent.nvidia.NvmlCheck;
import io.rackmedic.agent.nvidia.NvmlSource;
import io.rackmedic.agent.nvidia.UnresponsiveGpuCheck;
import io.rackmedic.agent.nvidia.UsageReadings;
import io.rackmedic.agent.pci.AcsCheck;
import io.rackmedic.agent.pci.GpuBindingCheck;
import io.rackmedic.agent.pci.GpuPresenceCheck;
import io.rackmedic.agent.pci.IommuCheck;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.pci.PciSetupSource;
import io.rackmedic.agent.pci.PciSource;
import io.rackmedic.agent.pci.PcieLinkCheck;
import io.rackmedic.agent.probe.ProbeCheck;
import io.rackmedic.agent.probe.ScriptResults;
import io.rackmedic.agent.rdma.AdapterCheck;
import io.rackmedic.agent.rdma.AdapterSpeedCheck;
import io.rackmedic.agent.rdma.IpoibCheck;
import io.rackmedic.agent.rdma.IpoibSource;
import io.rackmedic.agent.rdma.PortCounters;
import io.rackmedic.agent.rdma.PortCountersSource;
import io.rackmedic.agent.rdma.PortErrorCheck;
import io.rackmedic.agent.rdma.PortRateCheck;
import io.rackmedic.agent.rdma.PortStateCheck;
import io.rackmedic.agent.rdma.RailDownCheck;
import io.rackmedic.agent.rdma.RdmaModules;
import io.rackmedic.agent.rdma.RdmaNodes;
import io.rackmedic.agent.rdma.RdmaNodesSource;
import io.rackmedic.agent.rdma.RdmaPorts;
import io.rackmedic.agent.rdma.RdmaPortsSource;
import io.rackmedic.agent.rdma.RoceGidCheck;
import io.rackmedic.agent.rdma.RoceMtuCheck;
import io.rackmedic.agent.rdma.RoceSource;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.HangCheck;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.agent.service.JobDaemonCheck;
import io.rackmedic.agent.service.JobDaemonsSource;
import io.rackmedic.agent.service.ServiceCheck;
import io.rackmedic.agent.service.ServicesSource;
import io.rackmedic.agent.system.CapacityCheck;
import io.rackmedic.agent.system.CapacitySource;
import io.rackmedic.agent.system.FilesystemCheck;
import io.rackmedic.agent.system.Filesystems;
import io.rackmedic.agent.system.FilesystemsSource;
import io.rackmedic.agent.system.MemoryErrorCheck;
import io.rackmedic.agent.system.MemoryErrors;
import io.rackmedic.agent.system.MemoryErrorsSource;
import io.rackmedic.agent.system.MountCheck;
import io.rackmedic.agent.system.NvmeCheck;
import io.rackmedic.agent.system.NvmeDrives;
import io.rackmedic.agent.system.NvmeSource;
import io.rackmedic.agent.tool.ToolCheck;
import io.rackmedic.agent.work.GpuOwners;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.node.Baseline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Every source, check and exporter. A new one is a file in its subject's package and a line here.
 */
public final class Catalogue {
  private static final List<ModuleCheck> MODULES =
      List.of(
          new ModuleCheck("nvidia-modules", NvidiaModules::needs),
          new ModuleCheck("amd-modules", AmdGpus::neededModules),
          new ModuleCheck("rdma-modules", RdmaModules::needs));

  private static final List<DeviceNodeCheck> DEVICE_NODES =
      List.of(
          new DeviceNodeCheck(
              DeviceFamily.NVIDIA, snapshot -> snapshot.get(NvidiaDriver.class).nodes()),
          new DeviceNodeCheck(
              DeviceFamily.NVIDIA_UVM, snapshot -> snapshot.get(NvidiaDriver.class).nodes()),
          new DeviceNodeCheck(
              DeviceFamily.NVSWITCH, snapshot -> snapshot.get(NvidiaDriver.class).nodes()),
          new DeviceNodeCheck(DeviceFamily.AMD, snapshot -> snapshot.get(AmdNodes.class).nodes()),
          new DeviceNodeCheck(
              DeviceFamily.RDMA, snapshot -> snapshot.get(RdmaNodes.class).nodes()));

  private Catalogue() {}

  /** New sources for one host. */
  public static List<Source<?>> sources(
      Host host,
      SourceContext context,
      KernelLogSource kernelLog,
      GpuTrends gpuTrends,
      Supplier<ScriptResults> scripts,
      Supplier<Baseline> baseline,
      DiagnosisRules rules) {
    HostFiles files = host.files();
    var roles = new PciRoles(files);
    return List.of(
        new NvmlSource(files, host.nvml(), context, gpuTrends),
        kernelLog,
        new PciSource(files, roles),
        new PciSetupSource(files, roles, context),
        new ModulesSource(files),
        new InstalledFilesSource(files),
        new NvidiaDriverSource(files),
        new AmdSource(files, new PciSource(files, roles), context),
        new AmdNodesSource(files),
        new RdmaPortsSource(files, roles, Set.of()),
        new RdmaNodesSource(files),
        new PortCountersSource(files, roles, context),
        new IpoibSource(files),
        new RoceSource(files, roles, context),
        new ServicesSource(files, new PciSource(files, roles)),
        new ContainerSource(files),
        new MemoryErrorsSource(files, context),
        new CapacitySource(files, context.uptime()),
        new NvmeSource(files, context, baseline),
        new FilesystemsSource(files, context, rules.mountsOrDefault()),
        new JobDaemonsSource(
            files, unit -> UnitState.of(unit, host.control()), context.uptime(), baseline),
        MachineInfo.source(files),
        ScriptResults.source(scripts));
  }

  /** Where two checks raise the same finding at the same severity, the earlier one's is shown. */
  static List<Check> checks(DiagnosisRules rules) {
    Map<Threshold, Integer> thresholds = rules.thresholds();
    var checks = new ArrayList<Check>(MODULES);
    checks.addAll(DEVICE_NODES);
    checks.addAll(
        List.of(
            new HangCheck(),
            new AbandonedCallCheck(),
            new GpuPresenceCheck(),
            new GpuBindingCheck(),
            new PcieLinkCheck(),
            new AcsCheck(),
            new IommuCheck(),
            new LibraryVersionCheck(),
            new NvmlCheck(),
            new UnresponsiveGpuCheck(),
            new GpuMemoryCheck(thresholds),
            new GpuStateCheck(thresholds),
            new NvlinkCheck(thresholds),
            new ImexCheck(),
            new AmdCheck(thresholds),
            new AdapterCheck(),
            new PortStateCheck(),
            new PortRateCheck(),
            new RailDownCheck(),
            new RoceGidCheck(),
            new RoceMtuCheck(),
            new AdapterSpeedCheck(),
            new PortErrorCheck(thresholds),
            new IpoibCheck(),
            new ToolCheck(CableReadings.CHECK, CableReadings.class),
            new ToolCheck(BmcReading.CHECK, BmcReading.class),
            new ServiceCheck(),
            new ContainerCheck(),
            new MemoryErrorCheck(thresholds),
            new CapacityCheck(),
            new NvmeCheck(),
            new FilesystemCheck(),
            new MountCheck(rules.mountsOrDefault()),
            new JobDaemonCheck(),
            new ProbeCheck(),
            new AgentCheck(),
            new KernelLogCheck(new LogCatalogue(rules.log()))));
    return List.copyOf(checks);
  }

  static List<BiConsumer<Snapshot, Samples>> exporters() {
    var exporters =
        new ArrayList<BiConsumer<Snapshot, Samples>>(
            List.of(
                ModuleCheck::exportKnown,
                NvidiaGpus::export,
                UsageReadings::export,
                AmdGpus::export,
                RdmaPorts::export,
                PortCounters::export,
                CableReadings::export,
                BmcReading::export,
                ServiceCheck::export,
                JobDaemonCheck::export,
                MemoryErrors::export,
                NvmeDrives::export,
                Filesystems::export,
                ScriptResults::export,
                AgentCheck::export,
                LogReading::export,
                LogReading::exportLastXids,
                GpuOwners::export));
    MODULES.forEach(check -> exporters.add(check::export));
    DEVICE_NODES.forEach(check -> exporters.add(check::export));
    return List.copyOf(exporters);
  }
}
