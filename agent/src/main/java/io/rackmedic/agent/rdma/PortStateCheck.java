package io.rackmedic.agent.rdma;

import io.rackmedic.agent.pci.PciDevice;
import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds ports that should be active and are not. */
public final class PortStateCheck implements Check {
  @Override
  public String name() {
    return "port-state";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    List<RdmaPort> ports = snapshot.get(RdmaPorts.class).serving();
    Map<String, Baseline.KnownPort> known = snapshot.baseline().ports();
    // An operator who has accepted the node as it is has said that its down ports are spares.
    List<RdmaPort> suspect =
        snapshot.baseline().generation() == 0 ? withNoneActive(ports, known.keySet()) : List.of();
    for (RdmaPort port : ports) {
      boolean wasActive = known.containsKey(port.identity());
      if (port.state() == null) {
        result.cannotTell(port.name(), "the state of " + port.name() + " cannot be read");
      } else if (port.awaitsSubnetManager()) {
        result.raise(
            FindingKind.PORT_NO_SM,
            wasActive ? Severity.FAILED : Severity.DEGRADED,
            port.name(),
            "the link is up, but the port stays "
                + port.state()
                + ": no subnet manager has configured it",
            "Check the subnet manager (opensm, UFM or the switch's own) with 'sminfo'. Restarting"
                + " this node's driver will not help.");
      } else if (!port.isActive() && (wasActive || suspect.contains(port))) {
        result.raise(
            FindingKind.PORT_DOWN,
            wasActive && !Boolean.FALSE.equals(port.interfaceUp())
                ? Severity.FAILED
                : Severity.DEGRADED,
            port.name(),
            "the port is "
                + port.state()
                + (port.physical() == null ? "" : " and " + port.physical().label())
                + (wasActive
                    ? "; it has been active before"
                    : "; none of the node's ports of this type is active"),
            advice(port)
                + " If it is down on purpose, run 'rackmedic accept NODE "
                + port.name()
                + "'.");
      }
    }
  }

  /**
   * With no past to go by, a port that is down is a spare unless all are. Several InfiniBand cards
   * are a fabric of their own, for which an active Ethernet NIC does not vouch.
   */
  private static List<RdmaPort> withNoneActive(List<RdmaPort> ports, Set<String> everActive) {
    List<RdmaPort> infiniBand = ports.stream().filter(RdmaPort::isInfiniBand).toList();
    boolean ownFabric =
        infiniBand.stream().map(port -> PciDevice.slotOf(port.identity())).distinct().count() > 1;
    List<RdmaPort> group =
        ownFabric ? infiniBand : ports.stream().filter(port -> !port.isIncidental()).toList();
    return group.stream()
            .allMatch(
                port -> port.state() == PortState.DOWN && !everActive.contains(port.identity()))
        ? group
        : List.of();
  }

  static String advice(RdmaPort port) {
    if (Boolean.FALSE.equals(port.interfaceUp())) {
      return "Its network interface was taken down, so nothing is drained or repaired: bring it up"
          + " with 'ip link'.";
    }
    if (port.physical() != PhysicalState.DISABLED || port.interfaceUp() != null) {
      return "The port gets no signal from the other end: check the cable and the switch port.";
    }
    return port.isInfiniBand()
        ? "It was disabled, by an administrator or by the adapter: find out why, then enable it"
            + " with 'ibportstate'."
        : "Its network interface is down or has no carrier: check 'ip link', then the cable and the"
            + " switch port.";
  }
}
