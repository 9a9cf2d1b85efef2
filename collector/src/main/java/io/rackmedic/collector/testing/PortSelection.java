package io.rackmedic.collector.testing;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.testing.LinkEnd;
import java.util.List;
import java.util.stream.Stream;

/** Which of a node's ports take part. */
final class PortSelection {
  private PortSelection() {}

  /** Those that were named, or else those that are active or should be. Spares are left out. */
  static List<PortAt> subjects(NodeState node, List<String> named) {
    return ports(node)
        .filter(at ->
            named.isEmpty()
                ? at.port().isActive()
                    || node.findings().stream()
                        .anyMatch(finding ->
                            finding.device().equals(at.port().name())
                                && (finding.is(FindingKind.PORT_DOWN)
                                    || finding.is(FindingKind.PORT_NO_SM)))
                    || node.hardware().baseline().ports().values().stream()
                        .anyMatch(known -> known.name().equals(at.port().name()))
                : named.contains(at.port().name()) || named.contains(at.port().device()))
        .toList();
  }

  /** An earlier test's failure does not bar a port: this run may be the one to clear it. */
  static List<PortAt> partners(NodeState node) {
    return node.isUp()
        ? ports(node)
            .filter(at ->
                at.port().isActive()
                    && node.reported().findings().stream()
                        .noneMatch(finding ->
                            finding.isOpenFault() && finding.device().equals(at.port().name())))
            .toList()
        : List.of();
  }

  private static Stream<PortAt> ports(NodeState node) {
    return node.inventory().ports().stream()
        .filter(port -> LinkEnd.isPort(port.device(), port.port()))
        .map(port -> new PortAt(node.name(), port));
  }
}
