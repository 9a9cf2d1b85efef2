package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Rail;
import java.util.Optional;

/**
 * Finds a RoCE rail whose packets are of another size than the other rails'. Interfaces with MTUs
 * of 4200 and 9000 do not differ in that.
 */
public final class RoceMtuCheck implements Check {
  @Override
  public String name() {
    return "roce-mtu";
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);
    RocePorts roce = snapshot.get(RocePorts.class);
    Rails rails = Rails.of(rdma);
    Optional<Rails.Usual<Integer>> usual = rails.usual(roce::rdmaMtuOf);
    for (RdmaPort port : roce.judgeable(rdma, snapshot, result)) {
      Integer mtu = roce.of(port).map(RocePorts.Setup::mtu).orElse(null);
      if (mtu == null) {
        result.cannotClear(port.name(), "the MTU of " + port.name() + " cannot be read");
      } else if (rails.ports().contains(port)
          && usual.isPresent()
          && Rail.rdmaMtu(mtu) != usual.get().value()) {
        raise(port, mtu, usual.get(), rails, snapshot, result);
      }
    }
  }

  private static void raise(
      RdmaPort port,
      int mtu,
      Rails.Usual<Integer> usual,
      Rails rails,
      Snapshot snapshot,
      CheckResult result) {
    RocePorts roce = snapshot.get(RocePorts.class);
    int ofOthers =
        rails.ports().stream()
            .flatMap(rail -> roce.of(rail).map(RocePorts.Setup::mtu).stream())
            .filter(other -> Rail.rdmaMtu(other) == usual.value())
            .findFirst()
            .orElseThrow();
    result.raise(
        FindingKind.ROCE_MTU,
        // The two ends agree on the smaller size, so a larger one costs nothing.
        mtu < ofOthers ? Rails.severityOfLacking(usual, snapshot) : Severity.INFO,
        port.name(),
        "%s has an MTU of %d, so RDMA packets carry %d bytes; they carry %d on %s"
            .formatted(
                roce.interfaceOf(port), mtu, Rail.rdmaMtu(mtu), usual.value(), usual.share()),
        "When the node is idle, run 'ip link set dev %s mtu %d', and put that into the network's configuration. The switch port must allow it too."
            .formatted(roce.interfaceOf(port), ofOthers));
  }
}
