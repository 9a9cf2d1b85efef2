package io.rackmedic.agent.pci;

import org.jspecify.annotations.Nullable;

/**
 * A GPU, an NVSwitch or an RDMA adapter on the bus.
 *
 * @param driver the driver that is bound to it
 * @param answers false if its configuration space reads all ones; null if that was not read
 */
public record PciDevice(
    String address,
    Kind kind,
    int deviceId,
    int pciClass,
    Role role,
    @Nullable String driver,
    @Nullable Boolean answers,
    @Nullable Link link) {
  /**
   * The width of its PCIe link.
   *
   * @param slotLanes the most that the port above it has, or 0 if that is not known
   */
  public record Link(int lanes, int mostLanes, int slotLanes) {}

  /** What a device is. */
  public enum Kind {
    NVIDIA_GPU,
    AMD_GPU,
    HYGON_DCU,
    NVSWITCH,
    MELLANOX_ADAPTER;

    boolean isGpu() {
      return this == NVIDIA_GPU || this == AMD_GPU || this == HYGON_DCU;
    }
  }

  /** What a function is there for. Only a normal one can be at fault. */
  public enum Role {
    NORMAL,
    VIRTUAL_FUNCTION,
    NVSWITCH_BRIDGE,
    /** An RDMA device that only carries another's management packets, as ConnectX-8's smi does. */
    MANAGEMENT
  }

  public boolean isDisplayCard() {
    return pciClass >> 8 == 0x0300;
  }

  /** Handed to a virtual machine, and so none of the host's business. */
  public boolean isPassedThrough() {
    return driver != null
        && (driver.contains("vfio") || driver.equals("pci-stub") || driver.equals("pciback"));
  }

  /** Whether the host's own jobs are meant to use it. */
  public boolean servesHost() {
    return role == Role.NORMAL && !isPassedThrough();
  }

  /** The address without its function number. */
  public static String slotOf(String address) {
    return address.substring(0, Math.max(0, address.lastIndexOf('.')));
  }
}
