package io.rackmedic.collector.policy.fault;

import io.rackmedic.collector.policy.node.Hardware;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Scores;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.node.Inventory;
import java.util.HashMap;
import java.util.Map;

/** Follows where each GPU and adapter is, so that a part keeps its scores when it is moved. */
public final class MovedParts {
  private static final int MAX_KEPT = 256;

  private MovedParts() {}

  public static void takeInventory(Transaction tx, Inventory reported) {
    Hardware before = tx.node().hardware();
    // The census tells by the reference whether it has changed.
    boolean same = reported.equals(before.inventory());
    if (same && !before.parts().isEmpty()) {
      return;
    }
    // A GPU that has fallen off the bus no longer says who it is.
    var parts = new HashMap<>(before.parts().size() < MAX_KEPT ? before.parts() : Map.of());
    parts.putAll(reported.identities());
    parts.forEach((device, part) -> {
      if (!before.parts().containsValue(part)) {
        bringScores(tx, device, part);
      }
    });
    tx.set(
        new Hardware(same ? before.inventory() : reported, before.baseline(), Map.copyOf(parts)));
  }

  private static void bringScores(Transaction tx, String device, String part) {
    var subject = new Scores.Subject(part, true);
    NodeState home = tx.fleet().formerHome(subject).orElse(null);
    if (home != null
        && !home.name().equals(tx.node().name())
        && !(home.isUp() && home.inventory().identities().containsValue(part))) {
      Scoring.inherit(tx, subject, home);
      tx.note(
          HistoryEntry.Type.PART_MOVED,
          "%s is %s, which had faults in %s and keeps its score. See 'rackmedic history %3$s'."
              .formatted(device, part, home.name()));
    }
  }
}
