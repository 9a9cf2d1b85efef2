package io.rackmedic.core.job;

import io.rackmedic.core.job.JobReport.Addresses;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells which of a job's nodes a log or NCCL means by a host name or an address. */
public record NodeDirectory(List<Addresses> nodes) {
  private static final String LINK_LOCAL = "fe80::";

  /** IPv6 inverts this bit of the GUID from which it makes an address. */
  private static final long UNIVERSAL_BIT = 1L << 57;

  /** A node, and one of its ports if the name tells which. */
  public record Place(String node, @Nullable String port) {}

  /** Empty unless exactly one node fits. */
  public Optional<Place> find(String named) {
    String name = named.toLowerCase(Locale.ROOT).replaceFirst("^::ffff:", "");
    String host = firstLabel(name);
    return only(node -> node.node().equalsIgnoreCase(name) || node.ips().contains(name))
        .or(() -> byGuid(name))
        .or(() -> only(node -> !host.matches("\\d+") && firstLabel(node.node()).equals(host)))
        // As in gpu07-ib0, for the node's address on another network.
        .or(() -> only(node -> host.matches("\\Q" + firstLabel(node.node()) + "\\E-[a-z]+\\d*")));
  }

  private static String firstLabel(String name) {
    return name.toLowerCase(Locale.ROOT).split("\\.", 2)[0];
  }

  private Optional<Place> only(Predicate<Addresses> fits) {
    List<Addresses> found = nodes.stream().filter(fits).limit(2).toList();
    return found.size() == 1
        ? Optional.of(new Place(found.getFirst().node(), null))
        : Optional.empty();
  }

  /** An InfiniBand port's GID, and its link-local IPv6 address, end in its GUID. */
  private Optional<Place> byGuid(String address) {
    Optional<Long> wanted =
        address.startsWith(LINK_LOCAL)
            ? number(address.substring(LINK_LOCAL.length()))
            : Optional.empty();
    for (Addresses node : wanted.isEmpty() ? List.<Addresses>of() : nodes) {
      for (Map.Entry<String, String> port : node.portsByGuid().entrySet()) {
        if (number(port.getKey())
            .filter(guid -> (guid | UNIVERSAL_BIT) == (wanted.orElseThrow() | UNIVERSAL_BIT))
            .isPresent()) {
          return Optional.of(new Place(node.node(), port.getValue()));
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<Long> number(String groups) {
    if (!groups.matches("\\p{XDigit}{1,4}(:\\p{XDigit}{1,4}){0,3}")) {
      return Optional.empty();
    }
    long value = 0;
    for (String group : groups.split(":", -1)) {
      value = value << 16 | Long.parseLong(group, 16);
    }
    return Optional.of(value);
  }
}
