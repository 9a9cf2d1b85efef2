package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.policy.machine.Outcomes;
import io.rackmedic.collector.policy.machine.TreatmentEvents;
import io.rackmedic.collector.policy.machine.TreatmentMachine;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.node.Hold;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Begins and ends holds, whether they were set at the collector or on the node itself. */
public final class HoldChanges {
  private HoldChanges() {}

  public static void lapse(Transaction tx) {
    Hold central = tx.node().holds().central();
    if (central != null && !central.until().isAfter(tx.now())) {
      end(tx, "the hold lapsed");
    }
    // While the node is connected, its own clock decides.
    Hold local = tx.node().holds().local();
    if (local != null
        && tx.node().connection().session() == null
        && !local.until().isAfter(tx.now())) {
      tx.set(new NodeState.Holds(tx.node().holds().central(), null));
    }
  }

  static void hold(Transaction tx, Hold hold) {
    tx.set(new NodeState.Holds(hold, tx.node().holds().local()));
    tx.note(HistoryEntry.Type.HELD, describe(hold));
    tx.sendGuidance();
    TreatmentEvents.held(tx);
  }

  static void takeLocalHold(Transaction tx, @Nullable Hold hold) {
    if (Objects.equals(hold, tx.node().holds().local())) {
      return;
    }
    tx.set(new NodeState.Holds(tx.node().holds().central(), hold));
    if (hold == null) {
      tx.note(HistoryEntry.Type.RELEASED, "on the node itself");
    } else {
      tx.note(HistoryEntry.Type.HELD, "on the node itself, " + describe(hold));
      TreatmentEvents.held(tx);
    }
  }

  /** Also gives the node its attempts back, and has a treatment that was given up start again. */
  static void release(Transaction tx, String author) {
    NodeState node = tx.node();
    tx.set(node.repairs().withAttempts(List.of()));
    // The end of a routine hold must not bring back what someone has declined.
    tx.set(node.faults().declining(_ -> node.holds().central() == null, false));
    if (node.isIn(Phase.GivenUp.class)) {
      TreatmentMachine.apply(tx, Outcomes.close(tx, author + " restarted it"));
    }
    end(tx, "by " + author);
  }

  static void end(Transaction tx, String how) {
    tx.set(new NodeState.Holds(null, tx.node().holds().local()));
    tx.note(HistoryEntry.Type.RELEASED, how);
    tx.sendGuidance();
  }

  private static String describe(Hold hold) {
    return "by %s until %s: %s"
        .formatted(hold.author(), hold.until().truncatedTo(ChronoUnit.SECONDS), hold.reason());
  }
}
