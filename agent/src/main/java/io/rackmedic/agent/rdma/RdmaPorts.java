package io.rackmedic.agent.rdma;

import static java.util.Objects.requireNonNullElse;

import io.rackmedic.agent.sense.Samples;
import io.rackmedic.agent.sense.Snapshot;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import io.rackmedic.core.reading.Metric;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Every RDMA device of the node, and their ports. */
public record RdmaPorts(List<Adapter> adapters, List<RdmaPort> ports) {
  private static final double BYTES_PER_GIGABIT = 1e9 / 8;

  public List<RdmaPort> serving() {
    return ports.stream().filter(RdmaPort::servesHost).toList();
  }

  /** Those that are active or have been. The others are spares. */
  public List<RdmaPort> inUse(Baseline baseline) {
    return serving().stream()
        .filter(port -> port.isActive() || baseline.ports().containsKey(port.identity()))
        .toList();
  }

  /** Whether this PCI function has an RDMA device. */
  boolean hasDeviceAt(String address) {
    return adapters.stream().anyMatch(device -> address.equals(device.pci()));
  }

  /** The ports for the inventory, which are those that jobs use. */
  List<Port> describe(Map<String, Rail> rails) {
    return serving().stream()
        .map(port ->
            new Port(
                port.adapter().name(),
                port.number(),
                port.state() == null ? Port.UNREAD : port.state().name(),
                port.physical() == null ? null : port.physical().label(),
                port.rate() == null ? null : port.rate().decimal(),
                port.addressing().linkLayer(),
                port.addressing().lid(),
                port.addressing().smLid(),
                port.adapter().pci(),
                port.adapter().firmware(),
                port.adapter().guid(),
                port.interfaceUp(),
                rails.get(port.name())))
        .toList();
  }

  /** The active ports, as a baseline remembers them. */
  public Map<String, Baseline.KnownPort> active() {
    var known = new HashMap<String, Baseline.KnownPort>();
    for (RdmaPort port : serving()) {
      if (port.isActive()) {
        PortRate rate = requireNonNullElse(port.rate(), new PortRate(0, 0));
        known.put(
            port.identity(),
            new Baseline.KnownPort(port.name(), rate.gbps(), rate.lanes(), port.adapter().guid()));
      }
    }
    return known;
  }

  public static void export(Snapshot snapshot, Samples samples) {
    RdmaPorts rdma = snapshot.get(RdmaPorts.class);
    rdma.adapters.forEach(adapter ->
        samples.put(
            Metric.RDMA_DEVICE_INFO,
            1,
            adapter.name(),
            adapter.pci(),
            adapter.model(),
            adapter.firmware(),
            adapter.guid()));
    rdma.ports.forEach(port -> export(port, samples));
  }

  private static void export(RdmaPort port, Samples samples) {
    String device = port.adapter().name();
    String number = Integer.toString(port.number());
    samples.put(
        Metric.PORT_INFO,
        1,
        device,
        number,
        port.addressing().linkLayer(),
        port.state() == null ? null : port.state().name(),
        port.physical() == null ? null : port.physical().label());
    if (port.state() != null) {
      samples.putFlag(Metric.PORT_ACTIVE, port.isActive(), device, number);
    }
    if (port.physical() != null) {
      samples.putFlag(
          Metric.PORT_LINK_UP, port.physical() == PhysicalState.LINK_UP, device, number);
    }
    if (port.rate() != null) {
      samples.put(Metric.PORT_RATE, port.rate().gbps() * BYTES_PER_GIGABIT, device, number);
    }
    if (port.addressing().lid() != null) {
      samples.put(Metric.PORT_LID, port.addressing().lid(), device, number);
    }
    if (port.addressing().smLid() != null) {
      samples.put(Metric.PORT_SM_LID, port.addressing().smLid(), device, number);
    }
  }
}
