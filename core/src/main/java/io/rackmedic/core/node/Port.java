package io.rackmedic.core.node;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** An RDMA port. Whatever could not be read is absent. */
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
    @Nullable String firmware) {
  /** The state of a port whose state could not be read. */
  public static final String UNREAD = "UNKNOWN";

  public boolean isUnread() {
    return state.equals(UNREAD);
  }

  public boolean isActive() {
    return state.startsWith("ACTIVE");
  }
}
