package io.rackmedic.agent.repair;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.Numbers;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What would be stranded if the RDMA drivers went away.
 *
 * @param wholeStack true for openibd, which also takes every ConnectX Ethernet interface and the
 *     core modules
 */
record RdmaDependents(HostFiles files, boolean wholeStack) {
  private static final String NET = "/sys/class/net";
  private static final List<String> STORAGE_MODULES =
      List.of(
          "ib_iser",
          "ib_isert",
          "ib_srp",
          "ib_srpt",
          "nvme_rdma",
          "nvmet_rdma",
          "rpcrdma",
          "xprtrdma",
          "svcrdma");

  /** Their servers are not in the mount table, so nothing shows that they keep off the fabric. */
  private static final Set<String> PARALLEL_FILESYSTEMS =
      Set.of("gpfs", "beegfs", "wekafs", "panfs", "fuse.daos");

  private static final Set<String> NETWORK_FILESYSTEMS =
      Set.of("nfs", "nfs4", "lustre", "ceph", "cifs", "smb3", "fuse.glusterfs");
  private static final Pattern OWN_MODULE =
      Pattern.compile(
          "(ib|iw|rdma|mlx\\w*)_\\w+|mlx\\w+|rpcrdma|nvmet?_rdma|smc|efa|irdma|bnxt_re|nvidia_peermem");
  private static final Pattern IPV4 =
      Pattern.compile("\\b(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\b");

  private static final Pattern IPV6 =
      Pattern.compile("(?:\\[|addr=)(\\p{XDigit}*:[\\p{XDigit}:]+)");

  /** An IPv4 route, with its numbers in the byte order of {@code /proc/net/route}. */
  private record Route(String networkInterface, long destination, long mask) {}

  private record Route6(String networkInterface, BigInteger destination, int length) {
    boolean leadsTo(BigInteger address) {
      return address.xor(destination).bitLength() <= 128 - length;
    }
  }

  Optional<String> find() throws IOException {
    Set<String> interfaces = interfaces();
    List<Route> routes = routes();
    Optional<String> mount = mounts(interfaces, routes);
    return mount.or(() -> defaultRoute(interfaces, routes)).or(this::modules);
  }

  /** Those that go with the drivers, and the bonds, bridges and VLANs above them. */
  private Set<String> interfaces() throws IOException {
    var going =
        new ArrayDeque<>(
            files.list(NET).stream()
                .filter(name ->
                    files.value(NET + "/" + name + "/type").orElse("").equals("32")
                        || (wholeStack
                            && files
                                .linkName(NET + "/" + name + "/device/driver")
                                .orElse("")
                                .startsWith("mlx")))
                .toList());
    var all = new HashSet<String>();
    while (!going.isEmpty()) {
      String name = going.remove();
      if (all.add(name)) {
        files.optionalList(NET + "/" + name).stream()
            .filter(entry -> entry.startsWith("upper_"))
            .forEach(entry -> going.add(entry.substring("upper_".length())));
      }
    }
    return all;
  }

  private List<Route> routes() throws IOException {
    return files
        .text("/proc/net/route")
        .lines()
        .skip(1)
        .map(Texts::words)
        .filter(row -> row.size() >= 8)
        .flatMap(row ->
            Numbers.parse("0x" + row.get(1))
                .flatMap(to ->
                    Numbers.parse("0x" + row.get(7))
                        .map(mask -> new Route(row.getFirst(), to, mask)))
                .stream())
        .toList();
  }

  private Stream<Route6> routes6() {
    return files
        .optionalText("/proc/net/ipv6_route")
        .orElse("")
        .lines()
        .map(Texts::words)
        .filter(row ->
            row.size() >= 10
                && row.get(0).matches("\\p{XDigit}{32}")
                && row.get(1).matches("\\p{XDigit}{2}"))
        .map(row ->
            new Route6(
                row.getLast(), new BigInteger(row.get(0), 16), Integer.parseInt(row.get(1), 16)));
  }

  private Optional<String> interfaceTowards(String ipv6) {
    try {
      var address = new BigInteger(1, Inet6Address.ofLiteral(ipv6).getAddress());
      return routes6()
          .filter(route -> route.leadsTo(address))
          .max(Comparator.comparingInt(Route6::length))
          .map(Route6::networkInterface);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private Optional<String> defaultRoute(Set<String> interfaces, List<Route> routes) {
    Stream<String> ipv6 =
        routes6().filter(route -> route.length() == 0).map(Route6::networkInterface);
    return Stream.concat(
            routes.stream().filter(route -> route.mask() == 0).map(Route::networkInterface), ipv6)
        .filter(interfaces::contains)
        .findFirst()
        .map(name -> "the default route goes through " + name);
  }

  /** The first process has the host's mounts, which an agent in a container does not. */
  private Optional<String> mounts(Set<String> interfaces, List<Route> routes) throws IOException {
    return files
        .text(files.exists("/proc/1/mounts") ? "/proc/1/mounts" : "/proc/mounts")
        .lines()
        .map(Texts::words)
        .filter(row -> row.size() >= 4)
        .filter(row ->
            PARALLEL_FILESYSTEMS.contains(row.get(2))
                || (NETWORK_FILESYSTEMS.contains(row.get(2))
                    && usesAdapters(row.get(0) + " " + row.get(3), interfaces, routes)))
        .findFirst()
        .map(row ->
            "the " + row.get(2) + " filesystem at " + row.get(1) + " depends on the adapters");
  }

  private boolean usesAdapters(
      String sourceAndOptions, Set<String> interfaces, List<Route> routes) {
    return sourceAndOptions.contains("@o2ib")
        || sourceAndOptions.matches(".*[ ,=]rdma6?(,.*)?")
        || IPV6.matcher(sourceAndOptions)
            .results()
            .flatMap(address -> interfaceTowards(address.group(1)).stream())
            .anyMatch(interfaces::contains)
        || IPV4.matcher(sourceAndOptions)
            .results()
            .anyMatch(address -> {
              long number =
                  IntStream.rangeClosed(1, 4)
                      .mapToLong(part -> Long.parseLong(address.group(part)) << (8 * (part - 1)))
                      .sum();
              return routes.stream()
                  .filter(route -> (number & route.mask()) == route.destination())
                  .max(Comparator.comparingInt(route -> Long.bitCount(route.mask())))
                  .filter(route -> interfaces.contains(route.networkInterface()))
                  .isPresent();
            });
  }

  private Optional<String> modules() {
    if (files.exists("/sys/module/ko2iblnd")) {
      return Optional.of("Lustre's ko2iblnd is loaded");
    }
    Optional<String> storage =
        STORAGE_MODULES.stream()
            .filter(module -> files.number("/sys/module/" + module + "/refcnt").orElse(0L) > 0)
            .findFirst()
            .map(module -> "the module " + module + " is in use");
    // openibd does not look for these, and stops half-way with the adapters gone.
    return storage.or(() ->
        (wholeStack
                ? Stream.of("ib_core", "ib_uverbs", "rdma_cm", "mlx5_core", "mlx5_ib")
                : Stream.of("mlx5_ib"))
            .flatMap(module ->
                files.optionalList("/sys/module/" + module + "/holders").stream()
                    .filter(OWN_MODULE.asMatchPredicate().negate())
                    .map(holder -> "the module " + holder + " holds " + module))
            .findFirst());
  }
}
