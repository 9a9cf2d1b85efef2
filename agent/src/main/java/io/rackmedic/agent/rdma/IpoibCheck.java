package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;

/** Finds IPoIB interfaces that have been given an address and cannot use it. */
public final class IpoibCheck implements Check {
  @Override
  public String name() {
    return "ipoib";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    for (Ipoib.Interface ipoib : snapshot.get(Ipoib.class).interfaces()) {
      if (ipoib.hasAddress() && !ipoib.up()) {
        result.raise(
            FindingKind.IPOIB_DOWN,
            Severity.DEGRADED,
            ipoib.name(),
            "the interface has an IP address, but is down",
            "Bring it up with 'rackmedic check --fix' or 'ip link set " + ipoib.name() + " up'.");
      } else if (ipoib.hasAddress()
          && !ipoib.carrier()
          && snapshot.get(RdmaPorts.class).ports().stream()
              .anyMatch(port -> port.isActive() && port.identity().equals(ipoib.port()))) {
        result.raise(
            FindingKind.IPOIB_NO_CARRIER,
            Severity.DEGRADED,
            ipoib.name(),
            "the port is active, but the interface has no carrier",
            "It cannot join its multicast group: check its partition key and MTU in the subnet"
                + " manager.");
      }
    }
  }
}
