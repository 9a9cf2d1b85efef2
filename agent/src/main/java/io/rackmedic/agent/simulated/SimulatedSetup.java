package io.rackmedic.agent.simulated;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.nvidia.ImexChannels;
import io.rackmedic.agent.pci.PciBus;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * RoCE, PCIe bridges, the IOMMU and IMEX for a simulated host. A bridge is found by a path with
 * {@code ..} in it, so a host that has bridges cannot be copied to a folder.
 */
public record SimulatedSetup(SimulatedHost host) {
  /** What Linux sets on every port once an IOMMU is on: validation, both redirects, forwarding. */
  public static final int ACS_ON = 0x1d;

  public static final int IMEX_MAJOR = 234;

  private static final String NET = "/sys/class/net/";
  private static final int GID_ENTRIES = 32;
  private static final String NO_GID = "0000:0000:0000:0000:0000:0000:0000:0000";
  private static final int ACS_OFFSET = 0xf24;
  private static final int ROOT_PORT = 4;
  private static final int UPSTREAM_PORT = 5;
  private static final int DOWNSTREAM_PORT = 6;

  public static String interfaceName(int port) {
    return "eth" + port;
  }

  /** Puts the first ports into Ethernet mode, each with an MTU of 4200 and an IPv4 address. */
  public SimulatedSetup useRoce(int ports) {
    for (int port = 0; port < ports; port++) {
      String name = interfaceName(port);
      files().put(SimulatedPorts.folder(port) + "link_layer", "Ethernet");
      files().put("/sys/class/infiniband/mlx5_" + port + "/device/net/" + name + "/dev_port", 0);
      files().put(NET + name + "/type", 1);
      files().put(NET + name + "/flags", "0x1003");
      setMtu(port, 4200);
      clearGids(port, 0);
      addGid(
          port, name, String.format(Locale.ROOT, "fe80:0000:0000:0000:0202:c9ff:fe00:%04x", port));
      addIpv4(port, name);
    }
    return this;
  }

  public void setMtu(int port, int mtu) {
    files().put(NET + interfaceName(port) + "/mtu", mtu);
  }

  /** Gives an address to the port's own interface, or to one on top of it. */
  public void addIpv4(int port, String networkInterface) {
    addGid(
        port,
        networkInterface,
        String.format(Locale.ROOT, "0000:0000:0000:0000:0000:ffff:c000:02%02x", 10 + port));
  }

  public void addIpv6(int port, String networkInterface) {
    addGid(
        port,
        networkInterface,
        String.format(Locale.ROOT, "2001:0db8:0000:0000:0000:0000:0000:%04x", 10 + port));
  }

  /** As mlx5 does: once for each version of RoCE, in the first entries that are free. */
  private void addGid(int port, String networkInterface, String gid) {
    String folder = SimulatedPorts.folder(port);
    for (String type : List.of("IB/RoCE v1", "RoCE v2")) {
      int index =
          IntStream.range(0, GID_ENTRIES)
              .filter(each -> files().value(folder + "gids/" + each).orElse("").equals(NO_GID))
              .findFirst()
              .orElseThrow();
      files().put(folder + "gids/" + index, gid);
      files().put(folder + "gid_attrs/types/" + index, type);
      files().put(folder + "gid_attrs/ndevs/" + index, networkInterface);
    }
  }

  /** As when a DHCP lease runs out. The link-local GIDs stay. */
  public void removeAddresses(int port) {
    clearGids(port, 2);
  }

  private void clearGids(int port, int first) {
    String folder = SimulatedPorts.folder(port);
    for (int index = first; index < GID_ENTRIES; index++) {
      files().put(folder + "gids/" + index, NO_GID);
      files().putUnreadable(folder + "gid_attrs/types/" + index, "Invalid argument");
      files().putUnreadable(folder + "gid_attrs/ndevs/" + index, "Invalid argument");
    }
  }

  /** Returns the new interface's name. */
  public String addVlan(int port, int vlan) {
    String name = interfaceName(port) + "." + vlan;
    files().putLink(NET + name + "/lower_" + interfaceName(port), interfaceName(port));
    return name;
  }

  /** Makes the port a bond's standby, which has no GID at all. */
  public void enslave(int port, String bond) {
    files().putLink(NET + interfaceName(port) + "/master", bond);
    files().put(NET + bond + "/uevent", "DEVTYPE=bond\nINTERFACE=" + bond);
    clearGids(port, 0);
  }

  /**
   * Puts each of the first GPUs behind a PCIe switch of its own, together with the adapter of its
   * number. Every link runs at 32 GT/s.
   */
  public SimulatedSetup addSwitches(int count, int acs) {
    for (int index = 0; index < count; index++) {
      String root = address(0x15, index, 1);
      String upstream = address(0x16, index, 0);
      addBridge(root, 0x8086, 0x352a, ROOT_PORT, ACS_ON);
      addBridge(upstream, 0x1000, 0xc030, UPSTREAM_PORT, 0);
      attach(upstream, root);
      for (String port : List.of(gpuPort(index), adapterPort(index))) {
        addBridge(port, 0x1000, 0xc030, DOWNSTREAM_PORT, acs);
        attach(port, upstream);
      }
      attach(SimulatedGpus.address(index), gpuPort(index));
      attach(SimulatedPorts.address(index), adapterPort(index));
    }
    return this;
  }

  /** Puts a device straight on a root port, with ACS on. */
  public void addRootPort(String address, String device) {
    addBridge(address, 0x1def, 0xe101, ROOT_PORT, ACS_ON);
    attach(device, address);
  }

  /** The switch port above a GPU. */
  public static String gpuPort(int index) {
    return address(0x17, index, 0);
  }

  public static String adapterPort(int index) {
    return address(0x17, index, 1);
  }

  private static String address(int firstBus, int index, int device) {
    return String.format(Locale.ROOT, "0000:%02x:%02x.0", firstBus + 0x10 * index, device);
  }

  /** Sets the ACS control word on both ports of one switch. */
  public void setAcs(int index, int acs) {
    for (String port : List.of(gpuPort(index), adapterPort(index))) {
      addBridge(port, 0x1000, 0xc030, DOWNSTREAM_PORT, acs);
    }
  }

  private void addBridge(String address, int vendor, int device, int type, int acs) {
    String home = host.kernel().addPciDevice(address, vendor, device, 0x060400, "pcieport");
    ByteBuffer config = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
    config.putInt(0, device << 16 | vendor).putInt(4, 0x0010_0406).putInt(8, 0x0604_0000);
    // The ordinary list has power management, then PCI Express. The extended one has AER, then ACS.
    config.put(0x0e, (byte) 1).put(0x34, (byte) 0x40).putInt(0x40, 0x0003_6801);
    config.putInt(0x68, type << 20 | 0x0002_0010);
    config.putInt(0x100, (type == UPSTREAM_PORT ? 0 : ACS_OFFSET << 20) | 0x0001_0001);
    config.putInt(ACS_OFFSET, 0x0001_000d).putInt(ACS_OFFSET + 4, acs << 16 | 0x5f);
    files().putBytes(home + "config", config.array());
    files()
        .put(
            home + "uevent",
            String.format(
                Locale.ROOT,
                "DRIVER=pcieport\nPCI_CLASS=60400\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=%s",
                vendor,
                device,
                address));
  }

  private void attach(String device, String bridge) {
    files()
        .put(
            PciBus.DEVICES + device + "/../uevent",
            files().optionalText(PciBus.DEVICES + bridge + "/uevent").orElseThrow().strip());
    setSpeed(device, 32, 32);
  }

  /**
   * Sets the speed of the link of a card that can do 32 GT/s.
   *
   * @param slot the most that its slot can do, or 0 if no slot is to be seen
   */
  public void setSpeed(String device, double gigatransfers, double slot) {
    String home = PciBus.DEVICES + device + "/";
    files().put(home + "current_link_speed", gigatransfers + " GT/s PCIe");
    files().put(home + "max_link_speed", "32.0 GT/s PCIe");
    files().remove(home + "../max_link_speed");
    if (slot > 0) {
      files().put(home + "../max_link_speed", slot + " GT/s PCIe");
    }
  }

  /** Sets the type of a GPU's IOMMU group: DMA, DMA-FQ or identity. */
  public void setIommu(int gpu, String type) {
    files().put(PciBus.DEVICES + SimulatedGpus.address(gpu) + "/iommu_group/type", type);
  }

  public void runInVirtualMachine() {
    files().put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu sse2 hypervisor avx2");
  }

  /** Makes the first GPUs those of a GB200 tray that has joined its rack, with one IMEX channel. */
  public SimulatedSetup useGb200(int gpus) {
    files().put("/proc/sys/kernel/arch", "aarch64");
    host.kernel()
        .load(
            "nvidia",
            Map.of(
                "nvidia", SimulatedGpus.MAJOR,
                "nvidiactl", SimulatedGpus.MAJOR,
                "nvidia-caps-imex-channels", IMEX_MAJOR));
    for (int gpu = 0; gpu < gpus; gpu++) {
      String file = "/proc/driver/nvidia/gpus/" + SimulatedGpus.address(gpu) + "/information";
      String text = files().optionalText(file).orElseThrow();
      files().put(file, text.strip().replace(SimulatedGpus.MODEL, "Simulated GB200"));
      host.gpus().set(gpu, NvmlValue.FABRIC_STATE, 3);
    }
    makeImexChannel(IMEX_MAJOR);
    return this;
  }

  public void makeImexChannel(int major) {
    host.kernel().makeNode(ImexChannels.FOLDER + "/channel0", major, 0);
  }

  public void removeImexChannels() {
    files().remove(ImexChannels.FOLDER);
  }

  private MemoryFiles files() {
    return host.files();
  }
}
