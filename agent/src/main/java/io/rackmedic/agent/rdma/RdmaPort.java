package io.rackmedic.agent.rdma;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.pci.PciDevice;
import org.jspecify.annotations.Nullable;

/**
 * One port. Whatever could not be read is null.
 *
 * @param rate only while the port is active: otherwise the file holds a placeholder
 * @param interfaceUp only while an Ethernet port is down
 */
public record RdmaPort(
    Adapter adapter,
    int number,
    @Nullable PortState state,
    @Nullable PhysicalState physical,
    @Nullable PortRate rate,
    Addressing addressing,
    @Nullable Boolean interfaceUp) {
  private static final int LEAST_RAIL_GBPS = 200;

  /** What changes only when the state does. LIDs are InfiniBand's alone. */
  public record Addressing(
      @Nullable String linkLayer, @Nullable Integer lid, @Nullable Integer smLid) {}

  /** What ports that serve the same purpose have in common. */
  record Model(@Nullable String chip, @Nullable String board, @Nullable String linkLayer) {}

  Model model() {
    return new Model(adapter.model(), adapter.board(), addressing.linkLayer());
  }

  /** The same for all ports of one card. */
  String card() {
    return adapter.pci() == null ? adapter.name() : PciDevice.slotOf(adapter.pci());
  }

  /** Its PCI function and port number, as in {@code .1/1}. */
  String placeOnCard() {
    return identity().substring(card().length());
  }

  /** 0 unless it is active. */
  public double gbps() {
    return rate == null ? 0 : rate.gbps();
  }

  /** As in {@code mlx5_0/1}. */
  public String name() {
    return adapter.name() + "/" + number;
  }

  /** By PCI address where there is one, because udev may rename a device. */
  public String identity() {
    return requireNonNullElse(adapter.pci(), adapter.name()) + "/" + number;
  }

  public boolean isActive() {
    return state != null && state.isActive();
  }

  public boolean isInfiniBand() {
    return "InfiniBand".equals(addressing.linkLayer());
  }

  /** The link is up, and nothing has configured the port. RoCE needs no subnet manager. */
  public boolean awaitsSubnetManager() {
    return (state == PortState.INIT || state == PortState.ARMED)
        && (isInfiniBand() || addressing.linkLayer() == null);
  }

  /** Intel's and Broadcom's Ethernet drivers add an RDMA device that, as a rule, nobody uses. */
  boolean isIncidental() {
    return "Ethernet".equals(addressing.linkLayer())
        && adapter.pci() != null
        && !requireNonNullElse(adapter.model(), "").startsWith("MT");
  }

  /** Nobody fits a NIC of that rate to leave its RDMA unused. */
  boolean isMeantForRdma() {
    return !isIncidental() || gbps() >= LEAST_RAIL_GBPS;
  }

  /** Neither a virtual function nor an NVSwitch bridge. */
  public boolean servesHost() {
    return adapter.role() == PciDevice.Role.NORMAL;
  }
}
