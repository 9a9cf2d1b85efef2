package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.wire.AgentMessage;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides. It does no I/O and reads no clock, so the same inputs always give the same step. */
public record Policy(Site site, Limits limits) {
  /** A node's next state, and what must be done to get there. */
  public record Decision(NodeState state, List<Effect> effects) {}

  public Decision step(NodeState state, Input input, Circumstances around) {
    var node = new Draft(state, around);
    if (node.hold != null && !node.hold.until().isAfter(node.now())) {
      endHold(node, "the hold lapsed");
    }
    take(node, input);
    Repairs.followUp(node);
    if (node.repair == null) {
      node.freshReport().ifPresent(report -> choose(node, report));
    }
    if (node.waiting.isEmpty()
        && node.repair == null
        && node.session != null
        && node.freshReport().isEmpty()) {
      // Between an event and its report nothing is decided, and nothing has stopped waiting.
      node.waiting = state.waiting();
    }
    return new Decision(node.state(), List.copyOf(node.effects));
  }

  private static void take(Draft node, Input input) {
    switch (input) {
      case Input.Heard(AgentMessage message) -> Bookkeeping.hear(node, message);
      case Input.Disconnected() -> node.session = null;
      case Input.Tick() -> {}
      case Input.Held(Hold hold) -> {
        node.hold = hold;
        node.note(
            HistoryEntry.Type.HELD,
            "by "
                + hold.author()
                + " until "
                + hold.until().truncatedTo(ChronoUnit.SECONDS)
                + ": "
                + hold.reason());
        node.send(node.guidance());
      }
      case Input.Released(String author) -> {
        node.attempts = List.of();
        endHold(node, "by " + author);
      }
      case Input.Accepted(String author) -> {
        node.baseline = node.baseline.accepted();
        node.note(HistoryEntry.Type.ACCEPTED, "by " + author + ": what the node has now is normal");
        node.send(node.guidance());
        // Its last report still asks for what has just been given up.
        node.session = node.session == null ? null : node.session.overtaken();
      }
    }
  }

  private static void endHold(Draft node, String how) {
    node.hold = null;
    node.note(HistoryEntry.Type.RELEASED, how);
    node.send(node.guidance());
  }

  /** Orders the first remedy that no guard objects to. One at a time runs on a node. */
  private void choose(Draft node, NodeReport report) {
    var waiting = new ArrayList<WaitingRepair>();
    for (Remedy remedy : Remedy.forFaults(report.findings(), report.blindSpots())) {
      Optional<WaitingRepair> objection =
          Guard.firstObjection(
              new Guard.Candidate(
                  node.name,
                  remedy.action(),
                  node.hold,
                  node.attempts,
                  requireNonNull(node.session).actions(),
                  report,
                  site.automationFor(node.name, remedy.action().type()),
                  limits,
                  node.around));
      if (objection.isPresent()) {
        waiting.add(objection.get());
      } else if (node.repair == null) {
        Repairs.order(node, remedy);
      }
    }
    node.waiting = List.copyOf(waiting);
  }
}
