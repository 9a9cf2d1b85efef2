package io.rackmedic.collector.testing;

import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.LinkEnd;
import java.util.Objects;

/** A port of a node. */
record PortAt(String node, Port port) {
  /** Unlike the record, it stays the same when the port's state changes. */
  String key() {
    return node + " " + port.name();
  }

  double rate() {
    return port.rateGbps() == null ? 0 : port.rateGbps().doubleValue();
  }

  /** Up to QDR, InfiniBand spends two bits in ten on its encoding. */
  double dataRate() {
    return "InfiniBand".equals(port.linkLayer()) && rate() <= 40 ? rate() * 0.8 : rate();
  }

  /** As far as a node can tell. Two fabrics whose subnet managers have the same LID look alike. */
  boolean sharesFabricWith(PortAt other) {
    return Objects.equals(port.linkLayer(), other.port.linkLayer())
        && Objects.equals(port.smLid(), other.port.smLid());
  }

  LinkEnd serving() {
    return new LinkEnd(port.device(), port.port(), null, null);
  }

  LinkEnd calling(PortAt server, String address) {
    Integer lid = server.port.lid();
    return new LinkEnd(
        port.device(), port.port(), address, lid != null && LinkEnd.isLid(lid) ? lid : null);
  }
}
