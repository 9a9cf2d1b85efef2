package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.TreatmentState;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.TestKind;
import java.util.List;
import java.util.Optional;

/** What fresh readings say about the faults of a treatment. */
sealed interface Verification {

  /** Nothing of them is left to see. */
  record Recovered() implements Verification {}

  /** They are still there. */
  record Faulty(String why) implements Verification {}

  /** Nothing can be concluded. */
  record Unseen(String why) implements Verification {}

  /** An alert of any kind ends when it is resolved. */
  static boolean isBeyondReadings(Finding fault) {
    return !OutsideAlert.isFrom(fault) && fault.isOfAKind(FindingKind::isBeyondReadings);
  }

  static Verification of(Transaction tx) {
    List<Finding> open =
        tx.node().faultsUnderTreatment().stream()
            .filter(fault -> !isBeyondReadings(fault))
            .toList();
    if (!open.isEmpty()) {
      return ofOpen(tx, open);
    }
    Optional<Finding> comingUp = tx.node().failureInGrace();
    if (comingUp.isPresent()) {
      return new Unseen(comingUp.get().title() + " may still clear after the boot or the repair");
    }
    return Upgrades.doubt(tx)
        .orElseGet(() ->
            tx.treatment().tests().kinds().contains(TestKind.LINK) ? ofPorts(tx) : new Recovered());
  }

  /** Only a fault that is seen now, and is the node's own, says that a step has failed. */
  private static Verification ofOpen(Transaction tx, List<Finding> open) {
    for (Finding fault : open) {
      if (fault.isActiveFault()
          && (tx.treatment().isApproved() || !tx.node().faults().isInIncident(fault))) {
        return new Faulty(fault.title() + " is still there");
      }
    }
    Finding first = open.getFirst();
    return new Unseen(
        first.isActiveFault() ? first.title() + " is part of an incident" : cannotSee(first));
  }

  static String cannotSee(Finding fault) {
    return "the node cannot see whether " + fault.title() + " is still there";
  }

  /** By their states too, because the agent takes a while to believe a finding. */
  private static Verification ofPorts(Transaction tx) {
    Inventory inventory = tx.node().inventory();
    TreatmentState treatment = tx.treatment();
    if (inventory.traits() != null && !inventory.traits().portsRead()) {
      return new Unseen("the ports cannot be read");
    }
    for (Finding fault : treatment.evidence()) {
      String device = fault.device();
      if ((Action.ResetPort.isPort(device) || fault.is(FindingKind.HCA_MISSING))
          && !treatment.isOrdered()
          && inventory.ports().stream()
              .noneMatch(port -> port.name().equals(device) || port.isOn(device))) {
        return new Faulty(device + " is gone");
      }
    }
    for (Port port : Ports.toTest(tx.node(), treatment.evidence())) {
      if (port.isDown()) {
        var found = tx.node().openFaults(fault -> Ports.isDown(fault, port));
        return found.isEmpty()
            ? new Unseen(port.name() + " is DOWN, and may be training")
            : ofOpen(tx, found);
      }
      if (!port.isActive()) {
        String why =
            port.isUnread() ? "cannot be read" : "has its link, and waits for a subnet manager";
        return new Unseen(port.name() + " " + why);
      }
    }
    return new Recovered();
  }
}
