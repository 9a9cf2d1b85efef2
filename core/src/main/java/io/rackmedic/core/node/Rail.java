package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
import io.rackmedic.core.text.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The set-up of a port that carries the jobs' traffic between nodes. Whatever could not be read, or
 * does not apply to InfiniBand, is absent.
 *
 * @param interfaceMtu the MTU of its network interface
 * @param gid an {@link Address}'s word, or one that only a newer agent knows
 * @param gidIndex where that GID is in the port's table
 * @param pcieGeneration the speed of its adapter's PCIe link
 */
public record Rail(
    @Nullable Integer interfaceMtu,
    @Nullable String gid,
    @Nullable Integer gidIndex,
    @Nullable Integer pcieGeneration) {
  /** The sizes that an RDMA packet's payload can have, largest first. */
  public static final List<Integer> RDMA_MTUS = List.of(4096, 2048, 1024, 512, 256);

  // What Linux leaves room for: GRH, UDP, BTH, the XRC and atomic headers, and the checksum.
  private static final int HEADER_BYTES = 96;

  /**
   * The kind of IP address that a RoCE v2 GID comes from, worst first: NCCL looks for IPv4 by
   * default. A link-local address does not count. Baselines store the position.
   */
  public enum Address implements Word {
    NONE,
    IPV6,
    IPV4
  }

  public Rail {
    gid = Bounds.optionalName(gid);
  }

  /** The MTU that RoCE gets on an interface, or 0 if the interface's is too small for any. */
  public static int rdmaMtu(int interfaceMtu) {
    return RDMA_MTUS.stream()
        .filter(mtu -> mtu + HEADER_BYTES <= interfaceMtu)
        .findFirst()
        .orElse(0);
  }
}
