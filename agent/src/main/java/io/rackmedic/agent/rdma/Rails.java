package io.rackmedic.agent.rdma;

import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.pci.PciSetup;
import io.rackmedic.agent.pci.PcieSpeed;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The ports that carry the jobs' traffic between nodes: of the groups of like active ports, the one
 * with the most bandwidth. Storage and management ports are of another card or rate, or fewer.
 */
public record Rails(List<RdmaPort> ports) {
  private static final int LEAST_IN_AGREEMENT = 3;
  private static final double CLEAR_MAJORITY = 0.75;

  /** The value that most rails have, and how many of those that were read have it. */
  record Usual<V>(V value, int agree, int of) {
    /** As in {@code 7 of the node's 8 rails}. */
    String share() {
      return agree + " of the node's " + of + " rails";
    }
  }

  private record Group(RdmaPort.Model model, double gbps) {}

  public static Rails of(RdmaPorts rdma) {
    var groups = new LinkedHashMap<Group, List<RdmaPort>>();
    for (RdmaPort port : rdma.serving()) {
      if (port.isActive() && port.rate() != null) {
        groups
            .computeIfAbsent(new Group(port.model(), port.gbps()), _ -> new ArrayList<>())
            .add(port);
      }
    }
    return new Rails(
        groups.values().stream()
            .max(
                Comparator.<List<RdmaPort>>comparingDouble(group -> bandwidth(group, rdma))
                    .thenComparing(group -> group.getFirst().isInfiniBand())
                    .thenComparingDouble(group -> group.getFirst().gbps()))
            .orElse(List.of()));
  }

  /** With the like ports that are down, so that a pulled cable does not make others the rails. */
  private static double bandwidth(List<RdmaPort> group, RdmaPorts rdma) {
    long down =
        rdma.serving().stream()
            .filter(port -> !port.isActive() && new Rails(group).hasOneLike(port))
            .count();
    return (group.size() + Math.min(down, group.size())) * group.getFirst().gbps();
  }

  /** The second port of a card is a spare where only first ports are cabled. */
  boolean hasOneLike(RdmaPort port) {
    return ports.stream()
        .anyMatch(rail ->
            rail.model().equals(port.model()) && rail.placeOnCard().equals(port.placeOnCard()));
  }

  /** The ports of one card are as likely to be the node's front end. */
  boolean spanSeveralCards() {
    return ports.stream().filter(RdmaPort::isMeantForRdma).map(RdmaPort::card).distinct().count()
        > 1;
  }

  /** Empty unless at least two rails, and at least half, agree. In a tie the greater value wins. */
  <V extends Comparable<V>> Optional<Usual<V>> usual(Function<RdmaPort, Optional<V>> reading) {
    List<V> values = ports.stream().flatMap(port -> reading.apply(port).stream()).toList();
    return values.stream()
        .distinct()
        .map(value -> new Usual<>(value, Collections.frequency(values, value), values.size()))
        .max(Comparator.<Usual<V>>comparingInt(Usual::agree).thenComparing(Usual::value))
        .filter(usual -> spanSeveralCards() && usual.agree > 1 && 2 * usual.agree >= usual.of);
  }

  /**
   * How sure it is that a rail which lacks the usual value is at fault. Where the others alone make
   * a set for the GPUs, as 8 of 9 do for 8, the odd one may be a storage port of the same model.
   */
  static Severity severityOfLacking(Usual<?> usual, Snapshot snapshot) {
    int gpus = snapshot.get(PciBus.class).gpus().size();
    boolean mayBeExtra = isSetFor(gpus, usual.agree) && !isSetFor(gpus, usual.of);
    return usual.agree >= LEAST_IN_AGREEMENT
            && usual.agree >= CLEAR_MAJORITY * usual.of
            && !mayBeExtra
        ? Severity.DEGRADED
        : Severity.INFO;
  }

  private static boolean isSetFor(int gpus, int ports) {
    return gpus > 0 && (ports % gpus == 0 || gpus % ports == 0);
  }

  /** The ports for the inventory, with the set-up of those that are rails. */
  public static List<Port> describe(Snapshot snapshot) {
    RdmaPorts rdma = snapshot.find(RdmaPorts.class).orElse(null);
    if (rdma == null) {
      return List.of();
    }
    var rails = new HashMap<String, Rail>();
    of(rdma).ports.forEach(port -> rails.put(port.name(), describe(port, snapshot)));
    return rdma.describe(rails);
  }

  private static Rail describe(RdmaPort port, Snapshot snapshot) {
    Optional<RocePorts.Setup> roce = snapshot.find(RocePorts.class).flatMap(all -> all.of(port));
    Optional<RocePorts.Gid> gid = roce.map(RocePorts.Setup::gid);
    String pci = port.adapter().pci();
    return new Rail(
        roce.map(RocePorts.Setup::mtu).orElse(null),
        gid.map(found -> found.address().word()).orElse(null),
        gid.map(RocePorts.Gid::index).orElse(null),
        snapshot
            .find(PciSetup.class)
            .map(setup -> pci == null ? null : setup.speeds().get(pci))
            .map(PcieSpeed::current)
            .orElse(null));
  }
}
