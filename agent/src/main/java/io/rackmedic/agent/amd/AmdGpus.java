package io.rackmedic.agent.amd;

import io.rackmedic.agent.kernel.ModuleCheck;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.text.Texts;
import java.util.HashMap;
import java.util.List;

/**
 * Every AMD GPU and Hygon DCU of the node.
 *
 * @param topologyHidden whether part of the KFD topology cannot be read, as inside a job's cgroup
 */
public record AmdGpus(List<AmdGpu> gpus, boolean topologyHidden) {
  /** A GPU is listed even when only the PCI bus knows of it. */
  public static List<Gpu> list(Snapshot snapshot) {
    var known = new HashMap<String, Gpu>();
    snapshot
        .find(AmdGpus.class)
        .ifPresent(amd -> amd.gpus.forEach(gpu -> known.put(gpu.pci(), gpu.identity())));
    return snapshot.find(PciBus.class).stream()
        .flatMap(bus -> on(bus).stream())
        .map(device ->
            known.getOrDefault(
                device.address(),
                new Gpu(
                    device.address(),
                    vendor(device),
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    device.driver())))
        .toList();
  }

  static List<PciDevice> on(PciBus bus) {
    return bus.gpus().stream().filter(gpu -> gpu.kind() != PciDevice.Kind.NVIDIA_GPU).toList();
  }

  static String vendor(PciDevice device) {
    return device.kind() == PciDevice.Kind.HYGON_DCU ? "hygon" : "amd";
  }

  public static List<ModuleCheck.Required> neededModules(Snapshot snapshot) {
    PciBus bus = snapshot.get(PciBus.class);
    List<PciDevice> gpus =
        bus.serving(PciDevice.Kind.AMD_GPU).stream().filter(gpu -> !bus.isForConsole(gpu)).toList();
    // One that is bound to the driver proves that it is there, loaded or built in.
    return gpus.isEmpty() || gpus.stream().anyMatch(gpu -> gpu.driver() != null)
        ? List.of()
        : List.of(
            new ModuleCheck.Required(
                KernelModule.AMDGPU,
                Severity.FAILED,
                "the PCI bus has " + Texts.count(gpus.size(), "AMD GPU"),
                null));
  }

  public static void export(Snapshot snapshot, Samples samples) {
    for (AmdGpu gpu : snapshot.get(AmdGpus.class).gpus) {
      gpu.readings().forEach((metric, value) -> samples.put(metric, value, gpu.pci()));
      if (gpu.computeNodes() > 0) {
        samples.put(Metric.GPU_PARTITIONS, gpu.computeNodes(), gpu.pci(), gpu.partitioning());
      }
    }
  }
}
