package io.rackmedic.agent.pci;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.util.HashMap;
import java.util.Map;

/** Finds adapters on a narrow PCIe link. Unlike a GPU, an adapter does not narrow it when idle. */
public final class PcieLinkCheck implements Check {
  public static final String ADVICE =
      "When the node is next idle, power-cycle it. If that does not help, reseat the card and check"
          + " its riser.";

  @Override
  public String name() {
    return "pcie-link";
  }

  /** For the baseline. */
  public static Map<String, Integer> lanes(Snapshot snapshot) {
    var lanes = new HashMap<String, Integer>();
    snapshot
        .find(PciBus.class)
        .ifPresent(bus ->
            bus.serving(PciDevice.Kind.MELLANOX_ADAPTER)
                .forEach(adapter -> {
                  if (adapter.link() != null) {
                    lanes.put(key(adapter), adapter.link().lanes());
                  }
                }));
    return lanes;
  }

  /** What replays mean, for any vendor's GPU. */
  public static void replays(
      CheckResult result, String gpu, long lastHour, Map<Threshold, Integer> thresholds) {
    Threshold.PCIE_REPLAYS
        .exceededBy(lastHour, thresholds)
        .ifPresent(evidence ->
            result.raise(FindingKind.PCIE_REPLAYS, Severity.DEGRADED, gpu, evidence, ADVICE));
  }

  private static String key(PciDevice device) {
    return Baseline.Count.PCIE_LANES.keyFor(device.address());
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (PciDevice adapter : snapshot.get(PciBus.class).serving(PciDevice.Kind.MELLANOX_ADAPTER)) {
      PciDevice.Link link = adapter.link();
      int had = snapshot.baseline().most().getOrDefault(key(adapter), 0);
      if (link == null) {
        if (had > 0) {
          result.cannotTell(
              adapter.address(), "the PCIe link of " + adapter.address() + " cannot be read");
        }
      } else if (link.lanes() < had) {
        result.raise(
            FindingKind.PCIE_NARROW,
            Severity.DEGRADED,
            adapter.address(),
            "the adapter's PCIe link is x" + link.lanes() + ", and was x" + had + " before",
            ADVICE);
      } else if (link.lanes() < Math.min(link.mostLanes(), link.slotLanes())) {
        result.raise(
            FindingKind.PCIE_NARROW,
            Severity.INFO,
            adapter.address(),
            "its PCIe link is x"
                + link.lanes()
                + ", though card and slot allow x"
                + Math.min(link.mostLanes(), link.slotLanes()),
            "Nothing, if the slot is wired that way. Otherwise reseat the card.");
      }
    }
  }
}
