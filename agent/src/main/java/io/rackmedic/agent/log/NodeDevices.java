package io.rackmedic.agent.log;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.system.Mount;
import io.rackmedic.agent.system.MountSettings;
import io.rackmedic.agent.system.MountTable;
import io.rackmedic.core.text.PciAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks up, on a running node, the devices that facts are about. With no such fact it reads
 * nothing.
 */
final class NodeDevices {
  private static final Duration KEPT = Duration.ofSeconds(30);
  private static final Set<String> GPU_DRIVERS = Set.of("nvidia", "amdgpu");
  private static final String BLOCK = "/sys/class/block/";

  private final HostFiles files;
  private final LogCatalogue catalogue;
  private final MountSettings settings;

  // A GPU that the fault takes off the bus has still been one.
  private final Set<String> gpus = new HashSet<>();
  private final Set<String> bridges = new HashSet<>();
  private final Set<String> removable = new HashSet<>();
  private Set<List<String>> asked = Set.of();
  private Duration askedAt = Duration.ZERO;
  private Devices known = Devices.NONE;

  NodeDevices(HostFiles files, LogCatalogue catalogue, MountSettings settings) {
    this.settings = settings;
    this.files = files;
    this.catalogue = catalogue;
  }

  Devices of(List<LogFact> facts, Duration now) {
    var wanted = new HashSet<List<String>>();
    var pci = new HashSet<String>();
    var disks = new HashSet<String>();
    var filesystems = new HashSet<String>();
    for (LogFact fact : facts) {
      LogPattern pattern = catalogue.pattern(fact.rule());
      if (pattern != null && (pattern.on() != null || !pattern.cases().isEmpty())) {
        wanted.add(List.of(fact.rule(), fact.device(), fact.mended().word()));
        (pattern.on() == null ? pci : disks).add(fact.device());
        if (pattern.on() == LogPattern.Storage.FILESYSTEM) {
          filesystems.add(fact.device());
        }
      }
    }
    // Only mounts change while the facts stay the same.
    boolean mountsDue = !filesystems.isEmpty() && now.minus(askedAt).abs().compareTo(KEPT) >= 0;
    boolean changed = !wanted.equals(asked);
    if (changed) {
      lookAtBus(pci);
      lookAtDisks(disks);
    }
    if (changed || mountsDue) {
      asked = wanted;
      askedAt = now;
      known =
          new Devices(
              Set.copyOf(gpus),
              Set.copyOf(bridges),
              true,
              Set.copyOf(removable),
              filesystems.isEmpty() ? null : mountPoints(filesystems));
    }
    return known;
  }

  private void lookAtBus(Set<String> addresses) {
    if (addresses.isEmpty()) {
      return;
    }
    files.optionalList("/sys/bus/pci/devices").stream()
        .filter(address -> PciAddress.isValid(address) && isGpu(address))
        .forEach(gpus::add);
    addresses.stream()
        .filter(address -> PciAddress.isValid(address) && isAboveGpu(address))
        .forEach(bridges::add);
  }

  /** By its driver, which leaves out a GPU that is passed to a VM. */
  private boolean isGpu(String address) {
    return files
        .linkName(PciBus.DEVICES + address + "/driver")
        .filter(GPU_DRIVERS::contains)
        .isPresent();
  }

  private boolean isAboveGpu(String bridge) {
    long first = files.number(PciBus.DEVICES + bridge + "/secondary_bus_number").orElse(0L);
    long last = files.number(PciBus.DEVICES + bridge + "/subordinate_bus_number").orElse(-1L);
    return gpus.stream().anyMatch(gpu -> LoggedAddress.isBehind(gpu, bridge, first, last));
  }

  private void lookAtDisks(Set<String> blockDevices) {
    for (String name : blockDevices) {
      if (name.startsWith("sd")) {
        files
            .number(BLOCK + LoggedDisks.diskOf(name) + "/removable")
            .ifPresent(flag -> {
              if (flag == 1) {
                removable.add(name);
              } else {
                removable.remove(name);
              }
            });
      }
    }
  }

  private @Nullable Map<String, String> mountPoints(Set<String> blockDevices) {
    String table = MountTable.text(files);
    if (table.isBlank()) {
      return known.mountPoints();
    }
    List<Mount> mounts = MountTable.parse(table, settings).mounts();
    var points = new HashMap<String, String>();
    for (String name : blockDevices) {
      // Btrfs shows made-up numbers, and a root filesystem may show a made-up source.
      String numbers = files.value(BLOCK + name + "/dev").orElse("");
      String source =
          files.value(BLOCK + name + "/dm/name").map("/dev/mapper/"::concat).orElse("/dev/" + name);
      mounts.stream()
          .filter(mount -> mount.device().equals(numbers) || mount.source().equals(source))
          .findFirst()
          .map(Mount::point)
          .or(() -> stillMounted(name, mounts))
          .ifPresent(point -> points.put(name, point));
    }
    return Map.copyOf(points);
  }

  /** A disk that has failed may leave sysfs while its filesystem stays mounted. */
  private Optional<String> stillMounted(String name, List<Mount> mounts) {
    return Optional.ofNullable(known.mountPoints())
        .map(before -> before.get(name))
        .filter(_ -> !files.exists(BLOCK + name))
        .filter(point -> mounts.stream().anyMatch(mount -> mount.point().equals(point)));
  }
}
