package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.Check;
import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Rail;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds active RoCE ports that lack the GID of an address, or have it at an unusual index. */
public final class RoceGidCheck implements Check {
  private static final List<Rail.Address> BY_RANK = List.of(Rail.Address.values());

  @Override
  public String name() {
    return "roce-gid";
  }

  /** For the baseline: the best kind of address that each active port has a GID for. */
  public static Map<String, Integer> ranks(Snapshot snapshot) {
    RocePorts roce = snapshot.find(RocePorts.class).orElse(new RocePorts(Map.of()));
    var ranks = new HashMap<String, Integer>();
    snapshot.find(RdmaPorts.class).stream()
        .flatMap(rdma -> rdma.serving().stream())
        .filter(port -> port.isActive() && port.isMeantForRdma())
        .forEach(port ->
            roce.gidOf(port)
                .filter(gid -> gid.index() != null)
                .ifPresent(gid -> ranks.put(key(port), BY_RANK.indexOf(gid.address()))));
    return ranks;
  }

  /** Names move between adapters, and accepting a fault goes by the name at the key's end. */
  private static String key(RdmaPort port) {
    return Baseline.Count.ROCE_GID.keyFor(port.identity() + " " + port.name());
  }

  @Override
  public void examine(Snapshot snapshot, CheckResult result) {
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);

    RocePorts roce = snapshot.get(RocePorts.class);
    Rails rails = Rails.of(rdma);
    for (RdmaPort port : roce.judgeable(rdma, snapshot, result)) {
      RocePorts.Gid gid = roce.gidOf(port).orElse(null);
      if (gid == null) {
        continue;
      }
      int had = snapshot.baseline().most().getOrDefault(key(port), 0);
      boolean isRail = rails.ports().contains(port);
      if (BY_RANK.indexOf(gid.address()) < had && had < BY_RANK.size()) {
        boolean jobsFail = isRail && rails.spanSeveralCards() && gid.index() == null;
        result.raise(
            FindingKind.ROCE_GID_LOST,
            jobsFail ? Severity.FAILED : Severity.DEGRADED,
            port.name(),
            lacks(BY_RANK.get(had), port, roce) + "; it had one before",
            restore(port, roce)
                + " If the address was removed on purpose, run 'rackmedic accept NODE "
                + port.name()
                + "'.");
      } else if (isRail) {
        compareAddress(port, gid, rails, snapshot, result);
        compareIndex(port, gid, rails, roce, result);
      }
    }
  }

  private static void compareAddress(
      RdmaPort port, RocePorts.Gid gid, Rails rails, Snapshot snapshot, CheckResult result) {
    RocePorts roce = snapshot.get(RocePorts.class);
    rails
        .usual(rail -> roce.gidOf(rail).map(RocePorts.Gid::address))
        .filter(usual -> gid.address().compareTo(usual.value()) < 0)
        .ifPresent(usual ->
            result.raise(
                FindingKind.ROCE_GID_MISSING,
                Rails.severityOfLacking(usual, snapshot),
                port.name(),
                lacks(usual.value(), port, roce) + "; " + usual.share() + " have one",
                restore(port, roce)));
  }

  /** NCCL finds the index by itself from 2.21 on, so only some sites' jobs fail on this. */
  private static void compareIndex(
      RdmaPort port, RocePorts.Gid gid, Rails rails, RocePorts roce, CheckResult result) {
    rails
        .usual(rail ->
            roce.gidOf(rail)
                .filter(other -> other.address() == gid.address())
                .map(RocePorts.Gid::index))
        .filter(usual -> !usual.value().equals(gid.index()))
        .ifPresent(usual ->
            result.raise(
                FindingKind.ROCE_GID_INDEX,
                Severity.INFO,
                port.name(),
                "its RoCE v2 GID is at index %d, and at index %d on %s"
                    .formatted(gid.index(), usual.value(), usual.share()),
                "Jobs that set NCCL_IB_GID_INDEX may fail on this port. Leave that unset with"
                    + " NCCL 2.21 or later. Or, when the node is idle, run 'ip addr flush dev "
                    + roce.interfaceOf(port)
                    + " scope global' and add the addresses again as on the other rails."));
  }

  private static String lacks(Rail.Address address, RdmaPort port, RocePorts roce) {
    return "the port is active, but has no RoCE v2 GID for an %s address on %s"
        .formatted(address == Rail.Address.IPV4 ? "IPv4" : "IPv6", roce.interfaceOf(port));
  }

  private static String restore(RdmaPort port, RocePorts roce) {
    return "The GID comes from the interface's IP address. Look at 'ip addr show dev %1$s', and apply its configuration again, as with 'networkctl reconfigure %1$s' or 'nmcli device connect %1$s'."
        .formatted(roce.interfaceOf(port));
  }
}
