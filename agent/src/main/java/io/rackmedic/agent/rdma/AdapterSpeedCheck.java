package io.rackmedic.agent.rdma;

import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.pci.PciSetup;
import io.rackmedic.agent.pci.PcieSpeed;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds adapters on a slow PCIe link. Unlike a GPU, an adapter does not slow it when idle. */
public final class AdapterSpeedCheck implements Check {
  @Override
  public String name() {
    return "adapter-speed";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    PciSetup setup = snapshot.get(PciSetup.class);
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);
    // The functions of a card share its link.
    var cards = new TreeMap<String, String>();
    setup.adapters().forEach(address -> cards.putIfAbsent(PciDevice.slotOf(address), address));
    cards.forEach((card, address) -> {
      PcieSpeed speed = setup.speeds().get(address);
      List<RdmaPort> ports =
          rdma.serving().stream().filter(port -> port.card().equals(card)).toList();
      if (speed == null || ports.isEmpty()) {
        result.cannotClear(address, "the PCIe speed of " + address + " cannot be judged now");
      } else if (speed.isSlow()) {
        raise(address, speed, ports, snapshot, result);
      }
    });
  }

  private static void raise(
      String address,
      PcieSpeed speed,
      List<RdmaPort> ports,
      Snapshot snapshot,
      CheckResult result) {
    double needed = ports.stream().mapToDouble(port -> bestRate(port, snapshot)).max().orElse(0);
    Optional<Double> carried =
        snapshot
            .get(PciBus.class)
            .at(address)
            .map(PciDevice::link)
            .map(link -> speed.gigabits(link.lanes()))
            .filter(gigabits -> gigabits < needed);
    boolean couldBeFaster =
        snapshot.get(PciSetup.class).knowsSlot(speed)
            || isSlowerThanOtherRails(speed, ports, snapshot);
    result.raise(
        FindingKind.PCIE_SLOW,
        carried.isPresent() && couldBeFaster ? Severity.DEGRADED : Severity.INFO,
        address,
        "the PCIe link of "
            + ports.getFirst().adapter().name()
            + " runs at "
            + speed.describe()
            + carried
                .map(gigabits ->
                    "; that carries %d of its port's %d Gb/s"
                        .formatted(Math.round(gigabits), Math.round(needed)))
                .orElse(""),
        (couldBeFaster ? "" : "Nothing, if the slot is of an older generation. ") + speed.advice());
  }

  /** A port that goes down does not make the link fast enough. */
  private static double bestRate(RdmaPort port, Snapshot snapshot) {
    Baseline.KnownPort known = snapshot.baseline().ports().get(port.identity());
    return Math.max(port.gbps(), known == null ? 0 : known.rateGbps());
  }

  /** Where the slot cannot be seen, the other rails show what it should allow. */
  private static boolean isSlowerThanOtherRails(
      PcieSpeed speed, List<RdmaPort> ports, Snapshot snapshot) {
    Rails rails = Rails.of(snapshot.get(RdmaPorts.class));
    Map<String, PcieSpeed> speeds = snapshot.get(PciSetup.class).speeds();
    return ports.stream().anyMatch(rails.ports()::contains)
        && rails
            .usual(rail ->
                Optional.ofNullable(rail.adapter().pci()).map(speeds::get).map(PcieSpeed::current))
            .filter(usual -> speed.current() < usual.value())
            .filter(usual -> Rails.severityOfLacking(usual, snapshot).isFault())
            .isPresent();
  }
}
