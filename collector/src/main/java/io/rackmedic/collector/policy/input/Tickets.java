package io.rackmedic.collector.policy.input;

import static java.util.stream.Collectors.joining;

import io.rackmedic.collector.policy.node.Maintenance;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Parts;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Ticket;
import io.rackmedic.core.node.Part;
import io.rackmedic.core.text.Texts;

/** An operator's case with the vendor. */
final class Tickets {
  private Tickets() {}

  /** The node then waits for a part. One that is in service is drained for that. */
  static void record(Transaction tx, Input.Ticketed order) {
    NodeState node = tx.node();
    Refusals.requireShortText(order.number(), "Give the ticket's number");
    var ticket =
        new Ticket(
            order.number(), order.author(), tx.now(), Parts.inQuestion(node, order.devices()));
    String reason = Texts.clip("ticket " + order.number(), 400);
    if (!node.isKeptOut() || node.isIn(Phase.Returning.class)) {
      OperatorOrders.drain(tx, order.author(), reason);
    }
    OperatorAnswers.acknowledge(tx, order.author(), reason);
    tx.set(node.maintenance().withParts(ticket, node.maintenance().swaps()));
    String parts =
        ticket.parts().stream()
            .map(part -> "the %s at %s (%s)".formatted(part.kind(), part.device(), part.label()))
            .collect(joining(", "));
    tx.note(
        HistoryEntry.Type.TICKET,
        "%s, by %s, for %s"
            .formatted(
                order.number(),
                order.author(),
                parts.isEmpty() ? "the node" : Texts.clip(parts, 1000)));
  }

  static void noteReturn(Transaction tx) {
    Maintenance maintenance = tx.node().maintenance();
    String swaps = maintenance.swaps().stream().map(Part.Swap::describe).collect(joining("; "));
    if (!swaps.isEmpty()) {
      tx.log(swaps);
    }
    if (maintenance.ticket() != null) {
      String what = swaps.isEmpty() ? "no GPU, adapter or cable is seen to be new" : swaps;
      tx.note(HistoryEntry.Type.TICKET, maintenance.ticket().number() + ", at the return: " + what);
    }
  }
}
