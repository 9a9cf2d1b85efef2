package io.rackmedic.agent.rdma;

import io.rackmedic.agent.sense.CheckResult;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.node.Rail;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the Ethernet ports are set up for RoCE.
 *
 * @param byName by names such as {@code mlx5_0/1}, for the ports whose GID table could be read
 */
public record RocePorts(Map<String, Setup> byName) {
  /**
   * One port.
   *
   * @param networkInterface null if the host does not have it, as when a pod has taken it
   * @param gid null if it has no address of the host's own and needs none, because a bond, a bridge
   *     or pods use the port
   */
  public record Setup(
      @Nullable String networkInterface, @Nullable Integer mtu, @Nullable Gid gid) {}

  /**
   * The RoCE v2 GID that jobs would use.
   *
   * @param index null if there is none
   */
  public record Gid(Rail.Address address, @Nullable Integer index) {
    static final Gid NONE = new Gid(Rail.Address.NONE, null);
  }

  /**
   * The active ports that were read. A fault of another port that is in use stays as it is, since
   * an interface that is down may have lost its addresses.
   */
  List<RdmaPort> judgeable(RdmaPorts rdma, Snapshot snapshot, CheckResult result) {
    var ports = new ArrayList<RdmaPort>();
    for (RdmaPort port : rdma.serving()) {
      if (port.isActive() && port.rate() != null && of(port).isPresent()) {
        ports.add(port);
      } else if (!port.isInfiniBand() && snapshot.baseline().ports().containsKey(port.identity())) {
        result.cannotClear(
            port.name(), "the RoCE set-up of " + port.name() + " cannot be judged now");
      }
    }
    return ports;
  }

  Optional<Setup> of(RdmaPort port) {
    return Optional.ofNullable(byName.get(port.name()));
  }

  Optional<Gid> gidOf(RdmaPort port) {
    return of(port).map(Setup::gid);
  }

  /** The largest packet that RDMA can send, which is less than the interface's MTU. */
  Optional<Integer> rdmaMtuOf(RdmaPort port) {
    return of(port).map(Setup::mtu).map(Rail::rdmaMtu);
  }

  String interfaceOf(RdmaPort port) {
    return of(port).map(Setup::networkInterface).orElse("INTERFACE");
  }
}
