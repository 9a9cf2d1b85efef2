package io.rackmedic.agent.pci;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.core.text.PciAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the switch ports above some devices, and reads their ACS. */
final class SwitchPorts {
  private static final int PCI_EXPRESS = 0x10;
  private static final int ACS = 0x0d;
  private static final int ROOT_PORT = 4;
  private static final int UPSTREAM_PORT = 5;
  private static final int MOST_LEVELS = 16;

  private final HostFiles files;
  // What each bridge is never changes, so a later look reads one register of a switch port.
  private final Map<String, Layout> layouts = new HashMap<>();

  private record Bridge(String address, String id) {}

  private record Layout(boolean downstream, @Nullable Integer acsOffset) {}

  SwitchPorts(HostFiles files) {
    this.files = files;
  }

  List<SwitchPort> above(List<String> devices) {
    var beneath = new LinkedHashMap<Bridge, List<String>>();
    for (String device : devices) {
      Stream.iterate(
              parentOf(device),
              Optional::isPresent,
              bridge -> parentOf(bridge.orElseThrow().address()))
          .limit(MOST_LEVELS)
          .flatMap(Optional::stream)
          .forEach(bridge -> beneath.computeIfAbsent(bridge, _ -> new ArrayList<>()).add(device));
    }
    return beneath.entrySet().stream()
        .flatMap(entry -> read(entry.getKey(), List.copyOf(entry.getValue())).stream())
        .sorted(Comparator.comparing(SwitchPort::address))
        .toList();
  }

  /** A device's folder is inside that of the bridge above it. */
  private Optional<Bridge> parentOf(String address) {
    Map<String, String> parent =
        Numbers.table(files.optionalText(PciBus.DEVICES + address + "/../uevent").orElse(""), '=');
    String id = parent.getOrDefault("PCI_ID", "").toLowerCase(Locale.ROOT);
    return Optional.ofNullable(parent.get("PCI_SLOT_NAME"))
        .filter(PciAddress::isValid)
        .filter(_ -> id.matches("\\p{XDigit}{4}:\\p{XDigit}{4}"))
        .map(found -> new Bridge(found, id));
  }

  private Optional<SwitchPort> read(Bridge bridge, List<String> devices) {
    Layout layout = layouts.get(bridge.address());
    if (layout != null && !layout.downstream()) {
      return Optional.empty();
    }
    var unread = Optional.of(new SwitchPort(bridge.address(), bridge.id(), devices, null));
    if (PciSource.isAsleep(files, bridge.address())) {
      return unread;
    }
    try {
      var config = new ConfigSpace(files, bridge.address());
      if (layout == null) {
        layout = layoutOf(bridge, config);
        layouts.put(bridge.address(), layout);
      }
      if (!layout.downstream()) {
        return Optional.empty();
      }
      Integer offset = layout.acsOffset();
      int acs = offset == null ? 0 : config.register(offset + 4) >>> 16;
      return Optional.of(new SwitchPort(bridge.address(), bridge.id(), devices, acs));
    } catch (IOException e) {
      return unread;
    }
  }

  /** What passes a root port goes through the processor, whatever its ACS says. */
  private static Layout layoutOf(Bridge bridge, ConfigSpace config) throws IOException {
    boolean downstream =
        !isOfProcessor(bridge)
            && config
                .capabilityHeader(PCI_EXPRESS)
                .map(header -> (header >> 20) & 0xf)
                .filter(type -> type != ROOT_PORT && type != UPSTREAM_PORT)
                .isPresent();
    return new Layout(downstream, downstream ? config.extendedCapability(ACS).orElse(null) : null);
  }

  /** Intel's, AMD's and Hygon's bridges are root ports, or lead to one device inside a package. */
  private static boolean isOfProcessor(Bridge bridge) {
    return Stream.of("8086:", "1022:", "1002:", "1d94:").anyMatch(bridge.id()::startsWith);
  }
}
