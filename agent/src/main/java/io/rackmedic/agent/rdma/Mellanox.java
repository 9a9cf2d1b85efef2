package io.rackmedic.agent.rdma;

import io.rackmedic.agent.kernel.Modules;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.action.KernelModule;

/** What the PCI identity of a ConnectX adapter tells. */
final class Mellanox {
  private static final int ETHERNET_CLASS = 0x0200;
  private static final int LAST_MLX4_ID = 0x1010;
  private static final int FIRST_MLX4_ID = 0x1002;

  private Mellanox() {}

  /** ConnectX-3 and before. */
  static boolean isMlx4(PciDevice adapter) {
    int id = adapter.deviceId();
    return "mlx4_core".equals(adapter.driver())
        || (adapter.driver() == null
            && ((id >= FIRST_MLX4_ID && id <= LAST_MLX4_ID) || id >> 12 == 6));
  }

  /** One in Ethernet mode may be a plain NIC, unless it has had an active RDMA port. */
  static boolean isMeantForRdma(PciDevice adapter, Snapshot snapshot) {
    return (adapter.pciClass() >> 8 != ETHERNET_CLASS
            && !(isMlx4(adapter) && adapter.pciClass() >> 8 == 0x0280 && isPlainNic(snapshot)))
        || snapshot.baseline().ports().keySet().stream()
            .anyMatch(port -> port.startsWith(adapter.address() + "/"));
  }

  /** A ConnectX-3 shows the same class in both modes. */
  private static boolean isPlainNic(Snapshot snapshot) {
    Modules modules = snapshot.get(Modules.class);
    return modules.listed().contains("mlx4_en") && !modules.has(KernelModule.MLX4_IB);
  }
}
