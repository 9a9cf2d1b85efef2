package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.core.text.PciAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An RDMA device. A software one has no PCI address.
 *
 * @param board the card's type, of which one chip has several
 * @param ports the port numbers
 */
public record Adapter(
    String name,
    @Nullable String pci,
    PciDevice.Role role,
    @Nullable String model,
    @Nullable String board,
    @Nullable String firmware,
    @Nullable String guid,
    List<Integer> ports) {
  public static final String CLASS = "/sys/class/infiniband";

  static Adapter read(HostFiles files, PciRoles roles, String name) {
    String home = CLASS + "/" + name + "/";
    Adapter found = locate(files, roles, name);
    return new Adapter(
        name,
        found.pci,
        found.role,
        files.value(home + "hca_type").orElse(null),
        files.value(home + "board_id").orElse(null),
        files.value(home + "fw_ver").orElse(null),
        files.value(home + "node_guid").orElse(null),
        found.ports);
  }

  /** Without its model, board, firmware and GUID. */
  static Adapter locate(HostFiles files, PciRoles roles, String name) {
    String home = CLASS + "/" + name + "/";
    String pci = files.linkName(home + "device").filter(PciAddress::isValid).orElse(null);
    return new Adapter(
        name,
        pci,
        pci == null
            ? PciDevice.Role.NORMAL
            : isForManagement(files, name, pci) ? PciDevice.Role.MANAGEMENT : roles.ofAdapter(pci),
        null,
        null,
        null,
        null,
        files.optionalList(home + "ports").stream()
            .flatMap(port -> Numbers.small(port, 255).stream())
            .sorted()
            .toList());
  }

  /**
   * Sysfs does not show a device's type. One for management shares its PCI function with the
   * adapter, and alone of the two gets no verbs device. OFED calls it smi.
   */
  private static boolean isForManagement(HostFiles files, String name, String pci) {
    if (name.startsWith("smi")) {
      return true;
    }
    String verbs = PciBus.DEVICES + pci + "/infiniband_verbs";
    List<String> withVerbs =
        files.optionalList(PciBus.DEVICES + pci + "/infiniband").size() < 2
            ? List.of()
            : files.optionalList(verbs).stream()
                .flatMap(node -> files.value(verbs + "/" + node + "/ibdev").stream())
                .toList();
    return !withVerbs.isEmpty() && !withVerbs.contains(name);
  }

  /**
   * The adapters behind the ports on which calls are stuck. Empty if leaving them out would not
   * help: a call is stuck on something other than a port, or on an adapter that was left out
   * already.
   */
  static Optional<Set<String>> behind(List<String> ports) {
    Set<String> names =
        ports.stream()
            .filter(port -> port.contains("/"))
            .map(port -> port.substring(0, port.indexOf('/')))
            .collect(Collectors.toSet());
    return names.size() == ports.size() ? Optional.of(names) : Optional.empty();
  }

  String portFolder(int port) {
    return portFolder(name, port);
  }

  /** Whether the RDMA device's PCI function is bound to this driver. */
  public static boolean hasDriver(HostFiles files, String device, String driver) {
    return files
        .linkName(CLASS + "/" + device + "/device")
        .flatMap(pci -> files.linkName(PciBus.DEVICES + pci + "/driver"))
        .equals(Optional.of(driver));
  }

  /** In sysfs, with a slash. */
  public static String portFolder(String device, int port) {
    return CLASS + "/" + device + "/ports/" + port + "/";
  }
}
