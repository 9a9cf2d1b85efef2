package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.core.node.Rail;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows the GID table of one Ethernet port, and the network interface behind it. */
final class GidTable {
  private static final String NET = "/sys/class/net/";
  private static final Pattern GID = Pattern.compile("\\p{XDigit}{4}(:\\p{XDigit}{4}){7}");
  private static final Pattern UNUSABLE = Pattern.compile("[0:]*|fe[89ab].*");
  private static final String IPV4_PREFIX = "0000:0000:0000:0000:0000:ffff:";
  private static final Pattern INTERFACE = Pattern.compile("\\w[\\w.@+-]{0,14}");
  private static final int MOST_ENTRIES = 1024;
  // A table has hundreds of entries, and the kernel fills the first that is free.
  private static final int USUAL_ENTRIES = 16;

  private final HostFiles files;
  private final String device;
  private final int port;
  private final String folder;
  private @Nullable Entry chosen;
  private RocePorts.@Nullable Setup last;

  private record Entry(int index, String gid, Rail.Address address, boolean isOwn) {}

  GidTable(HostFiles files, String device, int port) {
    this.files = files;
    this.device = device;
    this.port = port;
    this.folder = Adapter.portFolder(device, port);
  }

  /**
   * Empty if the port has no table.
   *
   * @param thorough search all of it, even if the GID that was found last is still there
   */
  Optional<RocePorts.Setup> read(boolean thorough) {
    if (!thorough && last != null && chosen != null && gidAt(chosen.index()).equals(chosen.gid())) {
      String name = last.networkInterface();
      return Optional.of(new RocePorts.Setup(name, mtuOf(name), last.gid()));
    }
    if (gidAt(0).isEmpty()) {
      return Optional.empty();
    }
    String name = networkInterface().orElse(null);
    List<Entry> entries =
        name == null
            ? List.of()
            : routable(name, thorough || chosen != null ? MOST_ENTRIES : USUAL_ENTRIES);
    chosen =
        entries.stream()
            .filter(Entry::isOwn)
            .max(Comparator.comparing(Entry::address).thenComparingInt(entry -> -entry.index()))
            .orElse(null);
    RocePorts.Gid gid =
        chosen != null
            ? new RocePorts.Gid(chosen.address(), chosen.index())
            : name == null || !entries.isEmpty() || isEnslaved(name) ? null : RocePorts.Gid.NONE;
    last = new RocePorts.Setup(name, mtuOf(name), gid);
    return Optional.of(last);
  }

  /** The RoCE v2 entries that come from an address, up to the first that cannot be bettered. */
  private List<Entry> routable(String networkInterface, int mostEntries) {
    var entries = new ArrayList<Entry>();
    for (int index = 0; index < mostEntries; index++) {
      String gid = gidAt(index);
      if (gid.isEmpty()) {
        break;
      }
      if (!UNUSABLE.matcher(gid).matches()
          && files.value(folder + "gid_attrs/types/" + index).orElse("").equals("RoCE v2")) {
        var address = gid.startsWith(IPV4_PREFIX) ? Rail.Address.IPV4 : Rail.Address.IPV6;
        boolean own = ownerOf(index).filter(owner -> isOn(owner, networkInterface)).isPresent();
        entries.add(new Entry(index, gid, address, own));
        if (own && address == Rail.Address.IPV4) {
          break;
        }
      }
    }
    return entries;
  }

  /** Empty past the end of the table. An entry that is not in use reads as zeros. */
  private String gidAt(int index) {
    return files.value(folder + "gids/" + index).filter(GID.asMatchPredicate()).orElse("");
  }

  private Optional<String> ownerOf(int index) {
    return files.value(folder + "gid_attrs/ndevs/" + index).filter(INTERFACE.asMatchPredicate());
  }

  /** A VLAN of the host's is. A pod's interface is in the table too, and comes and goes. */
  private boolean isOn(String owner, String networkInterface) {
    return owner.equals(networkInterface)
        || files.exists(NET + owner + "/lower_" + networkInterface);
  }

  /** The first entry names it, or its bond. A bond's standby has no entries. */
  private Optional<String> networkInterface() {
    String ofDevice = Adapter.CLASS + "/" + device + "/device/net";
    return ownerOf(0)
        .or(() ->
            files.optionalList(ofDevice).stream()
                .filter(INTERFACE.asMatchPredicate())
                .filter(name -> files.number(NET + name + "/dev_port").orElse(0L) == port - 1)
                .findFirst())
        .filter(name -> files.exists(NET + name));
  }

  /** In a VRF, an interface keeps its own addresses. */
  private boolean isEnslaved(String name) {
    return files
        .linkName(NET + name + "/master")
        .filter(master ->
            !files.optionalText(NET + master + "/uevent").orElse("").contains("DEVTYPE=vrf"))
        .isPresent();
  }

  private @Nullable Integer mtuOf(@Nullable String name) {
    return name == null
        ? null
        : files
            .value(NET + name + "/mtu")
            .flatMap(text -> Numbers.small(text, 1 << 20))
            .orElse(null);
  }
}
