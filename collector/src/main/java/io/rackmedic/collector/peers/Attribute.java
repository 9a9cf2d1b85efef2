package io.rackmedic.collector.peers;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;

/** What nodes of the same hardware should agree on. Each is named like the profile's key for it. */
public enum Attribute {
  GPU_COUNT("gpu.count"),
  GPU_MEMORY("gpu.memory"),
  NVLINKS("gpu.nvlink"),
  ACTIVE_PORTS("rdma.activePorts"),
  PORT_RATES("rdma.rate"),
  GPU_DRIVER("gpu.driver"),
  GPU_FIRMWARE("gpu.firmware"),
  ADAPTER_FIRMWARE("rdma.firmware"),
  OFED("rdma.ofed"),
  MTU("rdma.mtu"),
  GID("rdma.gid"),
  GID_INDEX("rdma.gidIndex"),
  RAIL_PCIE_GENERATION("rdma.pcieGeneration"),
  GPU_PCIE_GENERATION(Traits.GPU_PCIE_GENERATION),
  IMEX_CHANNEL(Traits.IMEX_CHANNEL),
  ACS_REDIRECT(Traits.ACS_REDIRECT),
  IOMMU_TRANSLATION(Traits.IOMMU_TRANSLATION);

  /**
   * A node's value.
   *
   * @param amount for what jobs miss when there is less of it; 0 for a version or a setting
   */
  public record Reading(String text, double amount) {}

  private final String key;

  Attribute(String key) {
    this.key = key;
  }

  /** Whether it comes with a driver or firmware, and so differs while a rollout is half done. */
  boolean isSetByUpgrades() {
    return switch (this) {
      case GPU_COUNT, NVLINKS, ACTIVE_PORTS, PORT_RATES -> false;
      default -> true;
    };
  }

  public String key() {
    return key;
  }

  /** Empty if it cannot be read, or does not apply. */
  public Optional<Reading> of(NodeFacts node) {
    List<Gpu> gpus = requireNonNullElse(node.gpus(), List.of());
    Optional<List<Port>> active =
        Optional.ofNullable(node.ports())
            .filter(ports -> ports.stream().noneMatch(Port::isUnread))
            .map(_ -> node.activePorts());
    return switch (this) {
      case GPU_COUNT ->
          Optional.ofNullable(node.gpus())
              .map(all -> new Reading(Texts.count(all.size(), "GPU"), all.size()));
      case GPU_MEMORY ->
          each(gpus, device -> Optional.ofNullable(device.memoryBytes()))
              .map(Collections::min)
              .map(bytes -> Math.round(bytes / 0x1p30))
              .map(size -> new Reading(size + " GiB on a GPU", size.doubleValue()));
      case NVLINKS ->
          each(gpus, gpu -> Optional.ofNullable(node.nvlinks().get(gpu.pci())))
              .map(Collections::min)
              .map(links -> new Reading(Texts.count(links, "NVLink") + " up on a GPU", links));
      case ACTIVE_PORTS ->
          active.map(ports -> new Reading(Texts.count(ports.size(), "active port"), ports.size()));
      case PORT_RATES ->
          each(active.orElse(List.of()), device -> Optional.ofNullable(device.rateGbps()))
              .map(rates ->
                  new Reading(
                      Texts.tally(
                          rates.stream()
                              .sorted(Comparator.reverseOrder())
                              .map(rate -> rate.toPlainString() + " Gb/s")),
                      rates.stream().mapToDouble(BigDecimal::doubleValue).sum()));
      case GPU_DRIVER ->
          Optional.ofNullable(
                  node.versions()
                      .getOrDefault("nvidia-driver", node.versions().get("amdgpu-driver")))
              .map(version -> new Reading("driver " + version, 0));
      case GPU_FIRMWARE ->
          each(gpus, device -> Optional.ofNullable(device.firmware()))
              .map(versions -> versions("GPU firmware ", versions));
      case ADAPTER_FIRMWARE ->
          each(
                  requireNonNullElse(node.ports(), List.of()),
                  device -> Optional.ofNullable(device.firmware()))
              .map(versions -> versions("adapter firmware ", versions));
      case OFED ->
          Optional.ofNullable(node.versions().get("ofed"))
              .map(version -> new Reading("OFED " + version, 0));
      case MTU ->
          ofMostRails(node, rail -> Optional.ofNullable(rail.interfaceMtu()).map(Rail::rdmaMtu))
              .map(mtu -> new Reading("an RDMA MTU of " + mtu, mtu));
      case GID ->
          ofMostRails(node, rail -> Optional.ofNullable(rail.gid()))
              .map(gid ->
                  gid.equals(Rail.Address.NONE.word())
                      ? new Reading("rails with no RoCE v2 GID", 0)
                      : new Reading("RoCE v2 GIDs for " + gid, 1));
      case GID_INDEX ->
          ofMostRails(node, rail -> Optional.ofNullable(rail.gidIndex()))
              .map(index -> new Reading("RoCE v2 GIDs at index " + index, 0));
      case RAIL_PCIE_GENERATION ->
          ofMostRails(node, rail -> Optional.ofNullable(rail.pcieGeneration()))
              .map(generation -> new Reading("rails on PCIe Gen" + generation, generation));
      case GPU_PCIE_GENERATION ->
          Optional.ofNullable(node.traits().get(key))
              .map(generation -> new Reading("a slowest GPU link of PCIe Gen" + generation, 0));
      case IMEX_CHANNEL -> setting(node, "an IMEX channel", "no IMEX channel");
      case ACS_REDIRECT -> setting(node, "ACS redirect on", "ACS redirect off");
      case IOMMU_TRANSLATION -> setting(node, "a translating IOMMU", "no translating IOMMU");
    };
  }

  private Optional<Reading> setting(NodeFacts node, String ifTrue, String ifFalse) {
    return switch (node.traits().getOrDefault(key, "")) {
      case "true" -> Optional.of(new Reading(ifTrue, 0));
      case "false" -> Optional.of(new Reading(ifFalse, 0));
      default -> Optional.empty();
    };
  }

  /**
   * A rail that differs from the node's others is for the agent to report. A lone port may be no
   * more than the node's management network.
   */
  private static <V> Optional<V> ofMostRails(NodeFacts node, Function<Rail, Optional<V>> value) {
    return each(node.rails(), value)
        .filter(values -> values.size() > 1)
        .flatMap(values ->
            values.stream()
                .distinct()
                .filter(one -> 2 * Collections.frequency(values, one) > values.size())
                .findFirst());
  }

  private static Reading versions(String what, List<String> versions) {
    return new Reading(what + String.join(" and ", new TreeSet<>(versions)), 0);
  }

  /** Every device's value, if there are devices and each has one. */
  private static <D, V> Optional<List<V>> each(List<D> devices, Function<D, Optional<V>> value) {
    List<V> values = devices.stream().flatMap(device -> value.apply(device).stream()).toList();
    return values.isEmpty() || values.size() < devices.size()
        ? Optional.empty()
        : Optional.of(values);
  }
}
