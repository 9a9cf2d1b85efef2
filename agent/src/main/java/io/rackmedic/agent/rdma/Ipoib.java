package io.rackmedic.agent.rdma;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The node's IP-over-InfiniBand interfaces. */
public record Ipoib(List<Interface> interfaces) {
  /**
   * One interface.
   *
   * @param port the identity of its RDMA port, if that is known
   */
  public record Interface(
      String name, boolean hasAddress, boolean up, boolean carrier, @Nullable String port) {}
}
