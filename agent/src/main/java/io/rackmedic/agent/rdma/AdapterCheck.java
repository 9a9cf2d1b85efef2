package io.rackmedic.agent.rdma;

import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds adapters that have no RDMA device. It starts from the PCI bus, which still shows a dead
 * one.
 */
public final class AdapterCheck implements Check {
  private static final String ADVICE =
      "Look for the driver's error in the kernel log, then power-cycle the node.";

  @Override
  public String name() {
    return "adapters";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    PciBus bus = snapshot.get(PciBus.class);
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);
    List<PciDevice> onBus = bus.serving(PciDevice.Kind.MELLANOX_ADAPTER);
    Set<Integer> workingModels =
        onBus.stream()
            .filter(adapter -> rdma.hasDeviceAt(adapter.address()))
            .map(PciDevice::deviceId)
            .collect(Collectors.toSet());
    for (PciDevice adapter : onBus) {
      if (Boolean.FALSE.equals(adapter.answers())) {
        result.raise(
            FindingKind.HCA_MISSING,
            Severity.FAILED,
            adapter.address(),
            "the device does not answer on the PCI bus: its configuration space reads all ones",
            ADVICE);
      } else if (!rdma.hasDeviceAt(adapter.address()) && !isInBond(adapter.address(), rdma)) {
        // In Ethernet mode it may be a plain NIC, unless its driver failed or its twins do RDMA.
        Severity severity =
            Mellanox.isMeantForRdma(adapter, snapshot)
                ? Severity.FAILED
                : adapter.driver() == null || workingModels.contains(adapter.deviceId())
                    ? Severity.DEGRADED
                    : Severity.INFO;
        result.raise(
            FindingKind.HCA_MISSING,
            severity,
            adapter.address(),
            "the adapter is on the PCI bus with "
                + (adapter.driver() == null ? "no driver" : "no RDMA device"),
            severity.isFault() ? ADVICE : "Nothing, if it is only an Ethernet NIC.");
      }
    }
    snapshot
        .baseline()
        .ports()
        .forEach((identity, known) -> {
          String device = identity.substring(0, Math.max(0, identity.lastIndexOf('/')));
          // By GUID too, because the bus can be renumbered.
          boolean present =
              rdma.ports().stream()
                  .anyMatch(port ->
                      port.identity().equals(identity)
                          || (known.guid() != null && known.guid().equals(port.adapter().guid())));
          if (!present && !bus.holds(device)) {
            result.raise(
                FindingKind.HCA_MISSING,
                Severity.FAILED,
                device,
                "the adapter is gone; its port " + known.name() + " was active before",
                ADVICE
                    + " If it was removed on purpose, run 'rackmedic accept NODE "
                    + device
                    + "'.");
          }
        });
  }

  /** With RoCE link aggregation, one device serves all of a card's functions. */
  private static boolean isInBond(String address, RdmaPorts rdma) {
    return rdma.adapters().stream()
        .anyMatch(device ->
            device.name().contains("bond")
                && device.pci() != null
                && PciDevice.slotOf(device.pci()).equals(PciDevice.slotOf(address)));
  }
}
