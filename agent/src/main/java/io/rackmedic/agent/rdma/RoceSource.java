package io.rackmedic.agent.rdma;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciRoles;
import io.rackmedic.agent.sense.Interval;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the GID and the MTU of every Ethernet port. The kernel answers from its own tables, so no
 * file here waits for the adapter's firmware.
 */
public final class RoceSource implements Source<RocePorts> {
  private static final Duration BETWEEN_SEARCHES = Duration.ofMinutes(5);

  private final HostFiles files;
  private final PciRoles roles;
  private final Interval searches;
  private List<String> devices = List.of();
  private Map<String, GidTable> tables = Map.of();

  public RoceSource(HostFiles files, PciRoles roles, SourceContext context) {
    this.files = files;
    this.roles = roles;
    this.searches = new Interval(BETWEEN_SEARCHES, context.uptime());
  }

  @Override
  public String name() {
    return "roce";
  }

  @Override
  public Class<RocePorts> type() {
    return RocePorts.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  /** Not interfaces, which change with every pod that starts. */
  @Override
  public Set<Change> changes() {
    return Set.of(Change.DEVICES);
  }

  @Override
  public void invalidateCaches() {
    searches.expire();
  }

  @Override
  public RocePorts read() throws IOException {
    List<String> names = files.list(Adapter.CLASS);
    boolean thorough = searches.isDue() || !names.equals(devices);
    if (thorough) {
      devices = names;

      tables = findTables(names);
    }
    var ports = new HashMap<String, RocePorts.Setup>();
    tables.forEach(
        (name, table) -> table.read(thorough).ifPresent(setup -> ports.put(name, setup)));
    return new RocePorts(Map.copyOf(ports));
  }

  private Map<String, GidTable> findTables(List<String> names) {
    var found = new HashMap<String, GidTable>();
    for (String name : names) {
      Adapter adapter = Adapter.locate(files, roles, name);
      for (int port :
          adapter.role() == PciDevice.Role.NORMAL ? adapter.ports() : List.<Integer>of()) {
        if (files.value(adapter.portFolder(port) + "link_layer").orElse("").equals("Ethernet")) {
          found.put(name + "/" + port, new GidTable(files, name, port));
        }
      }
    }
    return found;
  }
}
