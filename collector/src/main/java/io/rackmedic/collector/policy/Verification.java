package io.rackmedic.collector.policy;

import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What fresh readings say about the faults of a treatment. */
sealed interface Verification {
  /** These are not in the readings: a test, or quiet, is what ends them. */
  Set<FindingKind> BEYOND_READINGS =
      Set.of(
          FindingKind.PORT_FLAPPING,
          FindingKind.GPU_TEST_FAILED,
          FindingKind.LINK_TEST_FAILED,
          FindingKind.REPEAT_OFFENDER,
          FindingKind.NODE_DEAD);

  /** An alert of any kind ends when it is resolved. */
  static boolean isBeyondReadings(Finding fault) {
    return !OutsideAlert.isFrom(fault) && BEYOND_READINGS.stream().anyMatch(fault::is);
  }

  /** Nothing of them is left to see. */
  record Recovered() implements Verification {}

  /** They are still there. */
  record Faulty(String why) implements Verification {}

  /** Nothing can be concluded. */
  record Unseen(String why) implements Verification {}

  static Verification of(Draft node, Chart chart) {
    List<Finding> open = stillOpen(node, chart).filter(fault -> !isBeyondReadings(fault)).toList();
    if (!open.isEmpty()) {
      return ofOpen(node, chart, open);
    }
    Optional<Finding> comingUp = node.failureInGrace();
    if (comingUp.isPresent()) {
      return new Unseen(
          comingUp.get().title() + " may still come right after the boot or the repair");
    }
    return chart.tests.contains(TestKind.LINK) ? ofPorts(node, chart) : new Recovered();
  }

  /** Only a fault that is seen now, and is the node's own, says that a step has failed. */
  private static Verification ofOpen(Draft node, Chart chart, List<Finding> open) {
    Finding first = open.getFirst();
    return open.stream()
        .filter(fault ->
            fault.isActiveFault() && (chart.isApproved() || !node.faults.isInIncident(fault)))
        .findFirst()
        .<Verification>map(fault -> new Faulty(fault.title() + " is still there"))
        .orElse(
            new Unseen(
                first.isActiveFault()
                    ? first.title() + " is part of an incident"
                    : "the node cannot see whether " + first.title() + " is still there"));
  }

  static Stream<Finding> stillOpen(Draft node, Chart chart) {
    return node.openFaults().filter(fault -> fault.isAmong(chart.evidence));
  }

  /** By their states too, because the agent takes a while to believe a finding. */
  private static Verification ofPorts(Draft node, Chart chart) {
    if (node.inventory.traits() != null && !node.inventory.traits().portsRead()) {
      return new Unseen("the ports cannot be read");
    }
    for (Finding fault : chart.evidence) {
      boolean aboutPort = Action.ResetPort.isPort(fault.device());
      if ((aboutPort || fault.is(FindingKind.HCA_MISSING))
          && chart.orderedBy == null
          && node.inventory.ports().stream()
              .noneMatch(port ->
                  List.of(port.name(), port.device()).contains(fault.device())
                      || fault.device().equals(port.pci()))) {
        return new Faulty(fault.device() + " is gone");
      }
    }
    for (Port port : portsToTest(node, chart)) {
      if (port.state().equals("DOWN")) {
        List<Finding> found =
            node.openFaults()
                .filter(
                    fault -> fault.is(FindingKind.PORT_DOWN) && fault.device().equals(port.name()))
                .toList();
        return found.isEmpty()
            ? new Unseen(port.name() + " is DOWN, and may be training")
            : ofOpen(node, chart, found);
      }
      if (!port.isActive()) {
        return new Unseen(
            port.name()
                + (port.isUnread()
                    ? " cannot be read"
                    : " has its link, and waits for a subnet manager"));
      }
    }
    return new Recovered();
  }

  /**
   * With none under suspicion the test takes all that are in use, and they too need time to train.
   */
  private static List<Port> portsToTest(Draft node, Chart chart) {
    List<Port> suspects = Planner.ports(node, chart.evidence);
    return !suspects.isEmpty()
        ? suspects
        : node.inventory.ports().stream()
            .filter(port -> !Planner.isSpare(node, port))
            .filter(port ->
                node.baseline.ports().values().stream()
                        .anyMatch(known -> known.name().equals(port.name()))
                    || node.findings.stream()
                        .anyMatch(finding ->
                            finding.is(FindingKind.PORT_DOWN)
                                && finding.device().equals(port.name())))
            .toList();
  }
}
