package io.rackmedic.agent.rdma;

import io.rackmedic.agent.kernel.ModuleCheck;
import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.Severity;
import java.util.EnumMap;
import java.util.List;

/** The modules that a node's RDMA adapters need. */
public final class RdmaModules {
  private static final List<KernelModule> NEEDED_ONCE_HAD =
      List.of(
          KernelModule.IB_UMAD, KernelModule.RDMA_CM, KernelModule.RDMA_UCM, KernelModule.IB_IPOIB);

  private RdmaModules() {}

  public static List<ModuleCheck.Required> needs(Snapshot snapshot) {
    var needs = new EnumMap<KernelModule, ModuleCheck.Required>(KernelModule.class);
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);
    for (PciDevice adapter : snapshot.get(PciBus.class).serving(PciDevice.Kind.MELLANOX_ADAPTER)) {
      if (Mellanox.isMeantForRdma(adapter, snapshot)) {
        driverNeeds(adapter, rdma, snapshot)
            .forEach(need -> needs.putIfAbsent(need.module(), need));
      }
    }

    boolean infiniBand = rdma.serving().stream().anyMatch(RdmaPort::isInfiniBand);
    if (infiniBand
        || rdma.serving().stream().anyMatch(port -> port.isActive() && !port.isIncidental())
        || (!rdma.serving().isEmpty() && hasHad(snapshot, KernelModule.IB_UVERBS))) {
      needs.put(
          KernelModule.IB_UVERBS,
          new ModuleCheck.Required(
              KernelModule.IB_UVERBS,
              Severity.FAILED,
              "jobs cannot use the RDMA ports without it",
              null));
    }
    if (infiniBand) {
      needs.put(
          KernelModule.IB_UMAD,
          new ModuleCheck.Required(
              KernelModule.IB_UMAD,
              Severity.DEGRADED,
              "InfiniBand's diagnostics and subnet manager need it",
              null));
    }
    if (!rdma.serving().isEmpty()) {
      NEEDED_ONCE_HAD.stream()
          .filter(module -> hasHad(snapshot, module))
          .forEach(module ->
              needs.putIfAbsent(
                  module,
                  new ModuleCheck.Required(
                      module, Severity.DEGRADED, "this node had it loaded before", null)));
    }
    return List.copyOf(needs.values());
  }

  private static List<ModuleCheck.Required> driverNeeds(
      PciDevice adapter, RdmaPorts rdma, Snapshot snapshot) {
    KernelModule core = Mellanox.isMlx4(adapter) ? KernelModule.MLX4_CORE : KernelModule.MLX5_CORE;
    KernelModule verbs = Mellanox.isMlx4(adapter) ? KernelModule.MLX4_IB : KernelModule.MLX5_IB;
    // A driver that is at work and is not listed is built into the kernel.
    boolean coreBuiltIn =
        adapter.driver() != null && !snapshot.get(Modules.class).listed().contains(core.word());
    boolean working = rdma.hasDeviceAt(adapter.address());
    String why = "the adapter " + adapter.address() + " needs it";
    if (coreBuiltIn) {
      return working
          ? List.of()
          : List.of(new ModuleCheck.Required(verbs, Severity.FAILED, why, null));
    }
    return List.of(
        new ModuleCheck.Required(core, Severity.FAILED, why, null),
        new ModuleCheck.Required(verbs, Severity.FAILED, why, core));
  }

  private static boolean hasHad(Snapshot snapshot, KernelModule module) {
    return snapshot.baseline().modules().contains(module.word());
  }
}
