package io.rackmedic.collector.policy;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment.Phase;
import io.rackmedic.core.node.Hold;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Begins and ends holds, whether they were set at the collector or on the node itself. */
final class Holds {
  private Holds() {}

  static void lapse(Draft node) {
    if (node.hold != null && !node.hold.until().isAfter(node.now())) {
      endHold(node, "the hold lapsed");
    }
    // While the node is connected, its own clock decides.
    if (node.localHold != null
        && node.session == null
        && !node.localHold.until().isAfter(node.now())) {
      node.localHold = null;
    }
  }

  static void hold(Draft node, Hold hold) {
    node.hold = hold;
    outrankOrder(node);
    node.note(HistoryEntry.Type.HELD, describe(hold));
    node.needsGuidance = true;
  }

  static void heedLocalHold(Draft node, @Nullable Hold hold) {
    if (!Objects.equals(hold, node.localHold)) {
      node.note(
          hold == null ? HistoryEntry.Type.RELEASED : HistoryEntry.Type.HELD,
          "on the node itself" + (hold == null ? "" : ", " + describe(hold)));
      node.localHold = hold;
      if (hold != null) {
        outrankOrder(node);
      }
    }
  }

  static void release(Draft node, String author) {
    node.attempts = List.of();
    // The end of a routine hold must not bring back what someone has declined.
    node.faults = node.faults.changing(_ -> node.hold == null, fault -> fault.withDeclined(false));
    Treatments.startAfresh(node, author + " has it start again");
    endHold(node, "by " + author);
  }

  private static void outrankOrder(Draft node) {
    if (node.chart != null
        && (node.chart.orderedBy != null || node.chart.phase == Phase.RETURNING)) {
      node.chart.heldSinceOrder = true;
    }
  }

  private static String describe(Hold hold) {
    return "by "
        + hold.author()
        + " until "
        + hold.until().truncatedTo(ChronoUnit.SECONDS)
        + ": "
        + hold.reason();
  }

  static void endHold(Draft node, String how) {
    node.hold = null;
    node.note(HistoryEntry.Type.RELEASED, how);
    node.needsGuidance = true;
  }
}
