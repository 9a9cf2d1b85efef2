package io.rackmedic.core.node;

import io.rackmedic.core.text.Bounds;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * An RDMA port. Whatever could not be read is absent.
 *
 * @param interfaceUp for an Ethernet port that is down, whether its network interface is meant to
 *     be up
 * @param rail present if it is one of the ports that carry the jobs' traffic between nodes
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
    @Nullable Boolean interfaceUp,
    @Nullable Rail rail) {
  /** The state of a port whose state could not be read. */
  public static final String UNREAD = "UNKNOWN";

  static final int HIGHEST_GBPS = 1_000_000;

  public Port {
    device = Bounds.name(device);
    state = Bounds.name(state);
    physicalState = Bounds.optionalName(physicalState);
    rateGbps = rateGbps != null && isRate(rateGbps) ? rateGbps : null;
    linkLayer = Bounds.optionalName(linkLayer);
    pci = Bounds.optionalName(pci);
    firmware = Bounds.optionalName(firmware);
    guid = Bounds.optionalName(guid);
  }

  /** One that is no rail. */
  public Port(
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
    this(
        device,
        port,
        state,
        physicalState,
        rateGbps,
        linkLayer,
        lid,
        smLid,
        pci,
        firmware,
        guid,
        interfaceUp,
        null);
  }

  /** The scale comes first: 1e999999999 is short to send, and a gigabyte to print. */
  private static boolean isRate(BigDecimal gbps) {
    return gbps.scale() > -7
        && gbps.scale() < 20
        && gbps.signum() >= 0
        && gbps.doubleValue() <= HIGHEST_GBPS;
  }

  /** As in {@code mlx5_0/1}. */
  public String name() {
    return device + "/" + port;
  }

  public boolean isUnread() {
    return state.equals(UNREAD);
  }

  public boolean isDown() {
    return state.equals("DOWN");
  }

  /** Whether a finding's device is this port's adapter, by its name or by its PCI address. */
  public boolean isOn(String adapter) {
    return adapter.equals(device) || adapter.equals(pci);
  }

  public boolean isActive() {
    return state.startsWith("ACTIVE");
  }
}
