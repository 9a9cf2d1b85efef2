package io.rackmedic.agent.pci;

import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.node.Traits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the PCIe bus is set up around the GPUs and RDMA adapters that the host's own jobs use.
 *
 * @param gpus their addresses
 * @param adapters their addresses
 * @param switchPorts those above them; read on x86 bare metal only
 * @param translated the GPUs whose DMA an IOMMU translates; null if the kernel does not say
 * @param speeds by address, for the links that could be read
 */
public record PciSetup(
    Platform platform,
    List<String> gpus,
    List<String> adapters,
    List<SwitchPort> switchPorts,
    @Nullable List<String> translated,
    Map<String, PcieSpeed> speeds) {

  /** Whether a GPU has another GPU or an adapter to exchange data with. */
  boolean hasPeers() {
    return !gpus.isEmpty() && gpus.size() + adapters.size() > 1;
  }

  /**
   * The ports at which a GPU's traffic could turn towards its peer without going through the
   * processor. Behind NVSwitches, GPUs do not reach each other over PCIe.
   */
  List<SwitchPort> portsBetweenPeers(boolean hasNvswitches) {
    return switchPorts.stream()
        .filter(port ->
            switchPorts.stream()
                .filter(port::isBeside)
                .anyMatch(other ->
                    joins(port, other, hasNvswitches) || joins(other, port, hasNvswitches)))
        .toList();
  }

  private boolean joins(SwitchPort gpuSide, SwitchPort peerSide, boolean hasNvswitches) {
    return gpuSide.devices().stream().anyMatch(gpus::contains)
        && peerSide.devices().stream().anyMatch(peer -> !hasNvswitches || adapters.contains(peer));
  }

  /** A guest's bridges are made up, and say nothing of the real slot. */
  public boolean knowsSlot(PcieSpeed speed) {
    return speed.knowsSlot() && platform != Platform.VIRTUAL_MACHINE;
  }

  /** What profiles and peers compare. */
  public static Map<String, String> traits(Snapshot snapshot) {
    PciSetup setup = snapshot.find(PciSetup.class).orElse(null);
    PciBus bus = snapshot.find(PciBus.class).orElse(null);
    if (setup == null || bus == null) {
      return Map.of();
    }
    var traits = new HashMap<String, String>();
    List<SwitchPort> ports = setup.portsBetweenPeers(bus.hasNvswitches());
    boolean redirects = ports.stream().anyMatch(SwitchPort::redirects);
    if (setup.platform != Platform.X86_BARE_METAL) {
      traits.put(Traits.ACS_REDIRECT, Traits.NOT_APPLICABLE);
    } else if (redirects || ports.stream().allMatch(port -> port.acs() != null)) {
      traits.put(Traits.ACS_REDIRECT, Boolean.toString(redirects));
    }
    if (setup.translated != null) {
      traits.put(Traits.IOMMU_TRANSLATION, Boolean.toString(!setup.translated.isEmpty()));
    }
    return traits;
  }
}
