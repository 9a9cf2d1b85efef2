package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciRoles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An RDMA device. A software one has no PCI address.
 *
 * @param ports the port numbers
 */
public record Adapter(
    String name,
    @Nullable String pci,
    PciDevice.Role role,
    @Nullable String model,
    @Nullable String firmware,
    @Nullable String guid,
    List<Integer> ports) {
  static final String CLASS = "/sys/class/infiniband";

  static Adapter read(HostFiles files, PciRoles roles, String name) {
    String home = CLASS + "/" + name + "/";
    String pci =
        files.linkName(home + "device").filter(PciBus.ADDRESS.asMatchPredicate()).orElse(null);
    return new Adapter(
        name,
        pci,
        pci == null ? PciDevice.Role.NORMAL : roles.ofAdapter(pci),
        files.value(home + "hca_type").orElse(null),
        files.value(home + "fw_ver").orElse(null),
        files.value(home + "node_guid").orElse(null),
        files.optionalList(home + "ports").stream()
            .flatMap(port -> Numbers.small(port, 255).stream())
            .sorted()
            .toList());
  }

  String portFolder(int port) {
    return CLASS + "/" + name + "/ports/" + port + "/";
  }
}
