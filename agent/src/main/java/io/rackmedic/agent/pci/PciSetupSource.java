package io.rackmedic.agent.pci;

import io.rackmedic.agent.host.Change;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.sense.Interval;
import io.rackmedic.agent.sense.Source;
import io.rackmedic.agent.sense.SourceContext;
import io.rackmedic.core.text.PciAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads ACS, the IOMMU's mode and link speeds, once a minute and when devices come or go. */
public final class PciSetupSource implements Source<PciSetup> {
  private static final Duration INTERVAL = Duration.ofMinutes(1);
  private static final String RDMA_DEVICES = "/sys/class/infiniband";

  private final HostFiles files;
  private final PciRoles roles;
  private final PciSource bus;
  private final SwitchPorts switchPorts;
  private final Interval interval;
  private @Nullable PciSetup last;

  public PciSetupSource(HostFiles files, PciRoles roles, SourceContext context) {
    this.files = files;
    this.roles = roles;
    this.bus = new PciSource(files, roles);
    this.switchPorts = new SwitchPorts(files);
    this.interval = new Interval(INTERVAL, context.uptime());
  }

  @Override
  public String name() {
    return "pci-setup";
  }

  @Override
  public Class<PciSetup> type() {
    return PciSetup.class;
  }

  @Override
  public Cadence cadence() {
    return Cadence.TELEMETRY;
  }

  @Override
  public Set<Change> changes() {
    return Set.of(Change.DEVICES);
  }

  @Override
  public void invalidateCaches() {
    interval.expire();
  }

  @Override
  public PciSetup read() throws IOException {
    if (interval.isDue() || last == null) {
      try {
        last = look(last == null ? Platform.read(files) : last.platform());
      } catch (IOException e) {
        // Otherwise the next read would pass the earlier look off as fresh.
        interval.expire();
        throw e;
      }
    }
    return last;
  }

  private PciSetup look(Platform platform) throws IOException {
    PciBus found = bus.read();
    List<String> gpus =
        found.gpus().stream()
            .filter(gpu -> gpu.servesHost() && !found.isForConsole(gpu))
            .map(PciDevice::address)
            .toList();
    List<String> adapters = adapters(found);
    List<String> devices = Stream.concat(gpus.stream(), adapters.stream()).toList();
    var speeds = new HashMap<String, PcieSpeed>();
    for (String address : devices) {
      if (!PciSource.isAsleep(files, address)) {
        PcieSpeed.read(files, address, last == null ? null : last.speeds().get(address))
            .ifPresent(speed -> speeds.put(address, speed));
      }
    }
    return new PciSetup(
        platform,
        gpus,
        adapters,
        platform == Platform.X86_BARE_METAL && !gpus.isEmpty() && devices.size() > 1
            ? switchPorts.above(devices)
            : List.of(),
        translated(gpus),
        Map.copyOf(speeds));
  }

  /** Those on the bus too, since their RDMA devices are gone while the driver restarts. */
  private List<String> adapters(PciBus found) {
    Stream<String> ofOtherVendors =
        files.optionalList(RDMA_DEVICES).stream()
            .flatMap(name -> files.linkName(RDMA_DEVICES + "/" + name + "/device").stream())
            .filter(PciAddress::isValid)
            .filter(address -> found.at(address).isEmpty() && !roles.isVirtualFunction(address));
    return Stream.concat(
            found.serving(PciDevice.Kind.MELLANOX_ADAPTER).stream().map(PciDevice::address),
            ofOtherVendors)
        .distinct()
        .sorted()
        .toList();
  }

  /** With no IOMMU a device has no group. An old kernel does not show a group's type. */
  private @Nullable List<String> translated(List<String> gpus) {
    var translated = new ArrayList<String>();
    for (String gpu : gpus) {
      String group = PciBus.DEVICES + gpu + "/iommu_group";
      Optional<String> type = files.value(group + "/type");
      if (type.isEmpty() && files.exists(group)) {
        return null;
      }
      if (type.orElse("").startsWith("DMA")) {
        translated.add(gpu);
      }
    }
    return List.copyOf(translated);
  }
}
