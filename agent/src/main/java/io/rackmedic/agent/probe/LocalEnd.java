package io.rackmedic.agent.probe;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.agent.nvidia.NvidiaDriver;
import io.rackmedic.agent.nvidia.NvidiaDriverSource;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.rdma.Adapter;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.text.PciAddress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link test, with what only its own node can know.
 *
 * @param gidIndex on Ethernet, where it differs from host to host
 * @param gpuUuid the GPU whose memory to use, if any
 */
record LocalEnd(LinkEnd end, @Nullable Integer gidIndex, @Nullable String gpuUuid, boolean isEfa) {
  private static final String IPV4_GID = "0000:0000:0000:0000:0000:ffff:";
  private static final int MAX_SWITCH_LEVELS = 2;

  static LocalEnd resolve(HostFiles files, LinkEnd end, boolean gpuMemory) throws IOException {
    boolean efa = Adapter.hasDriver(files, end.device(), "efa");
    // EFA is addressed by its one GID.
    Integer gid =
        efa
            ? Integer.valueOf(0)
            : files.value(folder(end) + "link_layer").orElse("").equals("Ethernet")
                ? gidIndex(files, folder(end))
                : null;
    return new LocalEnd(
        end, gid, gpuMemory ? nearestGpu(files, end.device()).orElse(null) : null, efa);
  }

  static String folder(LinkEnd end) {
    return Adapter.portFolder(end.device(), end.port());
  }

  /** RoCE v2 before v1, and IPv4 before IPv6 before link-local, so that it can be routed. */
  private static Integer gidIndex(HostFiles files, String folder) throws IOException {
    Integer best = null;
    int bestRank = -1;
    for (int index :
        files.list(folder + "gids").stream()
            .flatMap(name -> Numbers.small(name, 1023).stream())
            .sorted()
            .toList()) {
      String gid = files.value(folder + "gids/" + index).orElse("");
      if (!gid.matches("(fe80)?[0:]*")) {
        int rank =
            (files.value(folder + "gid_attrs/types/" + index).orElse("").contains("v2") ? 4 : 0)
                + (gid.startsWith(IPV4_GID) ? 2 : gid.startsWith("fe80") ? 0 : 1);
        best = rank > bestRank ? Integer.valueOf(index) : best;
        bestRank = Math.max(rank, bestRank);
      }
    }
    if (best == null) {
      throw new IOException("the port has no GID: its network interface has no address");
    }
    return best;
  }

  /**
   * Only one behind the adapter's own PCIe switch: across the processor, a sound link looks slow.
   */
  private static Optional<String> nearestGpu(HostFiles files, String device) throws IOException {
    Optional<String> adapter = files.linkName(Adapter.CLASS + "/" + device + "/device");
    if (adapter.isEmpty() || !files.exists("/sys/module/nvidia_peermem")) {
      return Optional.empty();
    }
    List<NvidiaDriver.DriverGpu> gpus = new NvidiaDriverSource(files).read().gpus();
    for (int level = 1; level <= MAX_SWITCH_LEVELS; level++) {
      // A switch is two folders: its upstream port, and a downstream port for each device.
      String upstream = PciBus.DEVICES + adapter.get() + "/../..".repeat(level);
      Set<String> near =
          files.exists(upstream + "/vendor")
              ? beneath(files, upstream, 2 * MAX_SWITCH_LEVELS).collect(Collectors.toSet())
              : Set.of();
      Optional<String> uuid =
          gpus.stream()
              .filter(gpu -> near.contains(gpu.pci()) && !gpu.excluded())
              .flatMap(gpu -> Optional.ofNullable(gpu.uuid()).stream())
              .findFirst();
      if (uuid.isPresent()) {
        return uuid;
      }
    }
    return Optional.empty();
  }

  private static Stream<String> beneath(HostFiles files, String folder, int depth) {
    return depth == 0
        ? Stream.empty()
        : files.optionalList(folder).stream()
            .filter(PciAddress::isValid)
            .flatMap(address ->
                Stream.concat(
                    Stream.of(address), beneath(files, folder + "/" + address, depth - 1)));
  }
}
