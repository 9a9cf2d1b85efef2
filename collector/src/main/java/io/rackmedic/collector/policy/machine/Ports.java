package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Traits;
import io.rackmedic.core.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which of a node's ports a treatment is about. */
final class Ports {
  private Ports() {}

  /** The ports in use that the faults are about, by themselves or by their adapter. */
  static List<Port> behind(NodeState node, List<Finding> faults) {
    return inUse(node)
        .filter(port -> faults.stream().anyMatch(fault -> isAbout(node, fault, port)))
        .toList();
  }

  private static boolean isAbout(NodeState node, Finding fault, Port port) {
    var known = node.hardware().baseline().ports();
    boolean used = port.isActive() || known.containsKey(fault.device() + "/" + port.port());
    return fault.device().equals(port.name()) || (port.isOn(fault.device()) && used);
  }

  /** With none under suspicion a link test takes all that are in use. */
  static List<Port> toTest(NodeState node, List<Finding> faults) {
    List<Port> suspects = behind(node, faults);
    Predicate<Port> known =
        port -> node.hardware().hasEverHad(port) || foundDown(node, port).isPresent();
    return suspects.isEmpty() ? inUse(node).filter(known).toList() : suspects;
  }

  private static Stream<Port> inUse(NodeState node) {
    return node.inventory().ports().stream().filter(port -> !isSpare(node, port));
  }

  /** Down, and accepted or ignored as that. */
  private static boolean isSpare(NodeState node, Port port) {
    boolean accepted =
        node.hardware().baseline().generation() > 0 && !node.hardware().hasEverHad(port);
    Optional<FaultStatus> status = foundDown(node, port).map(Finding::status);
    return port.isDown() && status.map(FaultStatus.IGNORED::equals).orElse(accepted);
  }

  private static Optional<Finding> foundDown(NodeState node, Port port) {
    return node.reported().findings().stream().filter(finding -> isDown(finding, port)).findFirst();
  }

  static boolean isDown(Finding finding, Port port) {
    return finding.is(FindingKind.PORT_DOWN) && finding.device().equals(port.name());
  }

  /**
   * Only a person, or the adapter in self-defence, disables an InfiniBand port, and a repair would
   * undo that.
   */
  static boolean isDisabledOnPurpose(NodeState node, List<Finding> faults) {
    return faults.stream()
        .filter(fault -> fault.is(FindingKind.PORT_DOWN) || fault.is(FindingKind.PORT_FLAPPING))
        .anyMatch(fault ->
            behind(node, List.of(fault)).stream().anyMatch(port -> isDisabled(port, fault)));
  }

  /** A RoCE port is also Disabled for lack of a carrier, which an older agent cannot tell apart. */
  private static boolean isDisabled(Port port, Finding fault) {
    return "Disabled".equals(port.physicalState())
        && (port.interfaceUp() != null
            ? !port.interfaceUp()
            : fault.is(FindingKind.PORT_DOWN) || !"Ethernet".equals(port.linkLayer()));
  }

  /** Where the cables of the treatment's ports run, for whoever must replace one. */
  static String cables(Transaction tx) {
    var text = new StringBuilder();
    for (Port port : behind(tx.node(), tx.treatment().evidence())) {
      Optional<String> farEnd =
          tx.site()
              .topology()
              .farEnd(port)
              .map(far -> "port " + far.port() + " of switch " + far.switchName());
      text.append(". The cable runs from " + tx.node().name() + " " + port.name() + " to ");
      text.append(farEnd.orElse("a switch that is not known: set topology.ibnetdiscover"));
      Optional.ofNullable(tx.node().inventory().traits())
          .map(traits -> traits.values().get(Traits.CABLES + port.name()))
          .ifPresent(cable -> text.append(". It is " + Texts.clip(cable, 150)));
    }
    return text.toString();
  }
}
