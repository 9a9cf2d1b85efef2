package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node's part in tests: it is reserved, given orders, and has its results recorded. */
final class Testing {
  private Testing() {}

  /** Why a test's order must wait; null if it need not, or the node is not reserved. */
  static @Nullable String whyNotReady(Draft node) {
    Reservation reservation = node.reservation;
    if (reservation == null) {
      return null;
    }
    if (node.isOutOfTouch()) {
      return "it has not been heard steadily";
    }
    if (node.repair != null || node.freshReport().isEmpty()) {
      return "a repair or a test is still running there";
    }
    Optional<String> unasked =
        node.anyHold()
            .map(hold -> "it is on hold by " + hold.author())
            .or(node::foreignHand)
            .filter(_ -> !reservation.ordered());
    return unasked
        .or(() -> Idleness.schedulerTrouble(node))
        .or(() -> Idleness.whyNot(node, node.wish.claim(), reservation.ordered()))
        .or(() ->
            Optional.of("the collector cannot write to its database")
                .filter(_ -> !node.around.storeWorks()))
        .orElse(null);
  }

  static void order(Draft node, Input.TestOrdered input) {
    Reservation reservation = requireNonNull(node.reservation);
    node.note(HistoryEntry.Type.TEST_STARTED, input.why());
    node.order(
        input.orderId(), input.action(), reservation.ordered() ? reservation.author() : null);
    node.errand = input.orderId();
  }

  static void cancel(Draft node, String orderId) {
    node.send(new CollectorMessage.Cancel(orderId));
  }

  static void record(Draft node, TestResult result) {
    node.remember(
        HistoryEntry.note(
                node.name,
                node.now(),
                HistoryEntry.Type.TEST_ENDED,
                (result.test() + " " + result.device()).strip()
                    + " "
                    + result.verdict().word()
                    + ": "
                    + result.summary())
            .about(result));
    Bookkeeping.judge(node, node.judged.after(result));
  }
}
