package io.rackmedic.collector.policy;

import static java.util.Objects.requireNonNull;

import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.WaitingRepair;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.trial.TestResult;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Secrets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides. It does no I/O and reads no clock, so the same inputs always give the same step. */
public record Policy(Site site, Limits limits) {
  private static final Duration APPROVAL_LASTS = Duration.ofHours(1);

  /** A node's next state, and what must be done to get there. */
  public record Decision(NodeState state, List<Effect> effects) {}

  public Decision step(NodeState state, Input input, Circumstances around) {
    var node = new Draft(state, around);
    if (node.hold != null && !node.hold.until().isAfter(node.now())) {
      endHold(node, "the hold lapsed");
    }
    take(node, input, state.waiting());
    Repairs.followUp(node);
    if (node.repair == null && node.reservation == null) {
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

  private static void take(Draft node, Input input, List<WaitingRepair> shown) {
    switch (input) {
      case Input.Approved(String author, String plan) -> approve(node, author, plan, shown);
      case Input.Heard(AgentMessage message) -> Bookkeeping.hear(node, message);
      case Input.Disconnected() -> node.session = null;
      case Input.Tick() -> {}
      case Input.Judged judged -> Bookkeeping.judge(node, node.judged.after(judged));
      case Input.Reserved(Reservation reservation) -> node.reservation = reservation;
      case Input.Examined examined -> Testing.order(node, examined);
      case Input.Excused(String orderId) -> node.send(new CollectorMessage.Cancel(orderId));
      case Input.Tested(TestResult result) -> Testing.record(node, result);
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
        Bookkeeping.judge(node, node.judged.accepting(NodeFacts.of(node.inventory)));
        node.note(HistoryEntry.Type.ACCEPTED, "by " + author + ": what the node has now is normal");
        node.send(node.guidance());
        // Its last report still asks for what has just been given up.
        node.session = node.session == null ? null : node.session.overtaken();
      }
    }
  }

  private static void approve(
      Draft node, String author, @Nullable String plan, List<WaitingRepair> shown) {
    WaitingRepair proposed =
        shown.stream()
            .filter(
                waiting -> waiting.plan() != null && (plan == null || plan.equals(waiting.plan())))
            .findFirst()
            .orElseThrow(() ->
                new BadInputException(
                    (plan == null
                            ? "Nothing on " + node.name + " waits for approval."
                            : "That plan no longer waits for approval.")
                        + " See 'rackmedic status "
                        + node.name
                        + "'."));
    node.approval =
        new NodeRecord.Approval(requireNonNull(proposed.plan()), node.now().plus(APPROVAL_LASTS));
    node.note(HistoryEntry.Type.APPROVED, proposed.action().title() + ", by " + author);
  }

  /** It changes with the evidence and the boot, so that an approval covers only what was shown. */
  private static String planOf(Draft node, Remedy remedy) {
    return Secrets.hash(node.bootId + Json.write(remedy)).substring(0, 8);
  }

  private static void endHold(Draft node, String how) {
    node.hold = null;
    node.note(HistoryEntry.Type.RELEASED, how);
    node.send(node.guidance());
  }

  /** Orders the first remedy that no guard objects to. One at a time runs on a node. */
  private void choose(Draft node, NodeReport report) {
    var waiting = new ArrayList<WaitingRepair>();
    List<Remedy> remedies = Remedy.forFaults(report.findings(), report.blindSpots());
    NodeRecord.Approval approval = node.approval;
    if (approval != null
        && (approval.until().isBefore(node.now())
            || remedies.stream()
                .noneMatch(remedy -> planOf(node, remedy).equals(approval.plan())))) {
      node.approval = null;
    }
    for (Remedy remedy : remedies) {
      String plan = remedy.action().type().isHarmless() ? "" : planOf(node, remedy);
      boolean approved = node.approval != null && node.approval.plan().equals(plan);
      Optional<WaitingRepair> objection =
          Guard.firstObjection(
              new Guard.Candidate(
                  node.name,
                  remedy.action(),
                  plan,
                  approved,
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
        node.approval = approved ? null : node.approval;
      }
    }
    node.waiting = List.copyOf(waiting);
  }
}
