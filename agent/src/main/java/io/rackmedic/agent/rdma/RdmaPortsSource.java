package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.sense.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the state of every port in {@code /sys/class/infiniband}. */
public final class RdmaPortsSource implements Source<RdmaPorts> {
  // On mlx5 each file is a firmware command, so what rarely changes is rarely read.
  private static final int READS_BETWEEN_INVENTORIES = 10;
  private static final int READS_BETWEEN_IDENTITIES = 60;

  private final HostFiles files;
  private final PciRoles roles;
  private final Set<String> stuck;
  private RdmaPorts last = new RdmaPorts(List.of(), List.of());
  private long reads;
  private volatile String reading = "rdma";

  /**
   * A source of all ports.
   *
   * @param stuck adapters whose ports are listed with nothing known, because reading them hangs
   */
  public RdmaPortsSource(HostFiles files, PciRoles roles, Set<String> stuck) {
    this.stuck = stuck;
    this.files = files;
    this.roles = roles;
  }

  @Override
  public String name() {
    return "rdma-ports";
  }

  @Override
  public Class<RdmaPorts> type() {
    return RdmaPorts.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.FAST;
  }

  /** Nothing in the kernel's broadcasts announces an InfiniBand port's state. */
  @Override
  public Set<Change> changes() {
    return Set.of(Change.DEVICES);
  }

  @Override
  public Activity activity() {
    return new Activity(reading, "reading the state of " + reading, 1);
  }

  @Override
  public Optional<Source<?>> without(List<String> ports) {
    return Adapter.behind(ports).map(adapters -> new RdmaPortsSource(files, roles, adapters));
  }

  @Override
  public void invalidateCaches() {
    reads = 0;
  }

  @Override
  public RdmaPorts read() throws IOException {
    List<String> names = files.list(Adapter.CLASS);
    boolean identify =
        reads % READS_BETWEEN_IDENTITIES == 0
            || !names.equals(last.adapters().stream().map(Adapter::name).toList())
            || last.adapters().stream().anyMatch(adapter -> adapter.ports().isEmpty());
    boolean inventory = reads++ % READS_BETWEEN_INVENTORIES == 0 || identify;
    List<Adapter> adapters =
        identify
            ? names.stream().map(name -> Adapter.read(files, roles, name)).toList()
            : last.adapters();
    var earlier = new HashMap<String, RdmaPort>();
    if (!inventory) {
      last.ports().forEach(port -> earlier.put(port.name(), port));
    }
    var ports = new ArrayList<RdmaPort>();
    for (Adapter adapter : adapters) {
      // Those of a management device are the planes of the adapter's own port.
      for (int number :
          adapter.role() == PciDevice.Role.MANAGEMENT ? List.<Integer>of() : adapter.ports()) {
        reading = adapter.name() + "/" + number;
        ports.add(readPort(adapter, number, earlier.get(reading)));
      }
    }
    reading = "rdma";
    last = new RdmaPorts(adapters, List.copyOf(ports));
    return last;
  }

  private RdmaPort readPort(Adapter adapter, int number, @Nullable RdmaPort earlier) {
    if (stuck.contains(adapter.name())) {
      return new RdmaPort(
          adapter, number, null, null, null, new RdmaPort.Addressing(null, null, null), null);
    }
    String folder = adapter.portFolder(number);
    PortState state = files.value(folder + "state").flatMap(PortState::parse).orElse(null);
    // A link that stays up keeps its rate. One that has trained again unseen shows at the next
    // inventory.
    if (earlier != null
        && earlier.isActive()
        && earlier.state() == state
        && earlier.rate() != null
        && earlier.physical() != null) {
      return earlier;
    }
    PhysicalState physical = numbered(folder + "phys_state", PhysicalState.values());
    PortRate rate =
        state != null && state.isActive()
            ? files.value(folder + "rate").flatMap(PortRate::parse).orElse(null)
            : null;
    RdmaPort.Addressing addressing =
        earlier != null && earlier.state() == state ? earlier.addressing() : readAddressing(folder);
    return new RdmaPort(
        adapter,
        number,
        state,
        physical,
        rate,
        addressing,
        (state == PortState.DOWN && "Ethernet".equals(addressing.linkLayer()))
            ? isInterfaceUp(folder)
            : null);
  }

  /** The port is Disabled both with no carrier and after "ip link set down". IFF_UP tells which. */
  private @Nullable Boolean isInterfaceUp(String folder) {
    return files
        .value(folder + "gid_attrs/ndevs/0")
        .flatMap(name -> files.number("/sys/class/net/" + name + "/flags"))
        .map(flags -> (flags & 1) != 0)
        .orElse(null);
  }

  private RdmaPort.Addressing readAddressing(String folder) {
    String layer =
        files
            .value(folder + "link_layer")
            .filter(List.of("InfiniBand", "Ethernet", "Unknown")::contains)
            .orElse(null);
    return "Ethernet".equals(layer) || "Unknown".equals(layer)
        ? new RdmaPort.Addressing(layer, null, null)
        : new RdmaPort.Addressing(layer, lid(folder + "lid"), lid(folder + "sm_lid"));
  }

  private @Nullable Integer lid(String file) {
    return files.value(file).flatMap(text -> Numbers.small(text, Integer.MAX_VALUE)).orElse(null);
  }

  /** A file such as {@code 4: ACTIVE}. The words differ between kernels; the numbers do not. */
  private <E> @Nullable E numbered(String file, E[] byNumber) {
    return files
        .value(file)
        .filter(text -> text.indexOf(':') == 1)
        .flatMap(text -> Numbers.small(text.substring(0, 1), byNumber.length - 1))
        .map(number -> byNumber[number])
        .orElse(null);
  }
}
