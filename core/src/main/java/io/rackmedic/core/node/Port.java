package io.rackmedic.core.node;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * An RDMA port. Whatever could not be read is absent.
 *
 * @param interfaceUp for an Ethernet port that is down, whether its network interface is meant to
 *     be up
 */
public record Port(
    String device,
    int port,
    String state,
    @Nullable String physicalState,
    @Nullable BigDecimal rateGbps,
    @Nullable String linkLayer,
    @Nullable Integer lid,
    @Nullable Integer smLid,
    @Nullable String pci,
    @Nullable String firmware,
    @Nullable String guid,
    @Nullable Boolean interfaceUp) {
  /** The state of a port whose state could not be read. */
  public static final String UNREAD = "UNKNOWN";

  /** As in {@code mlx5_0/1}. */
  public String name() {
    return device + "/" + port;
  }

  public boolean isUnread() {
    return state.equals(UNREAD);
  }

  public boolean isActive() {
    return state.startsWith("ACTIVE");
  }
}
