package io.rackmedic.collector.policy.machine;

import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.node.Effect;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.Repairs;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.node.Upgrade;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.Finding;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Orders a repair and records how it ended, for a treatment and a remedy alike. */
public final class RepairRecords {
  private static final int MAX_REFUSALS_KEPT = 3;
  private static final int MAX_FINDINGS_KEPT = 32;

  private RepairRecords() {}

  /** Orders the plan's next step. */
  public static void order(
      Transaction tx, Plan plan, @Nullable String treatment, @Nullable String orderedBy) {
    NodeState node = tx.node();
    Action action = plan.nextStep();
    List<Finding> faults = plan.evidence().stream().limit(MAX_FINDINGS_KEPT).toList();
    String id = tx.context().nextId();
    long epoch = tx.context().epoch();
    var repair =
        Repair.ordered(id, node.name(), action, faults, node.bootId(), epoch, tx.now(), treatment)
            .forRollout(
                treatment == null
                    ? null
                    : node.upgradeUnderWay().map(Upgrade::rollout).orElse(null));
    store(tx, repair);
    String summary = action.title() + (orderedBy == null ? "" : ", by " + orderedBy);
    tx.remember(tx.entry(tx.now(), HistoryEntry.Type.REPAIR_ORDERED, summary).about(repair));
    if (action.type().isSchedulers()) {
      tx.add(new Effect.RestartDevicePlugin(repair.id()));
    } else if (action instanceof Action.PowerCycle) {
      PowerCycles.begin(tx);
    } else {
      tx.order(repair.id(), action, orderedBy);
    }
    if (action instanceof Action.Reboot) {
      tx.set(node.connection().withLeftAt(tx.now()));
    }
  }

  /** Stores the repair that is under way. */
  static void store(Transaction tx, Repair repair) {
    tx.set(tx.node().repairs().withRunning(repair));
    tx.add(new Effect.Store(repair));
  }

  /** Records the outcome, and counts the attempt. */
  public static void conclude(Transaction tx, Repair repair, Outcome outcome, String detail) {
    Repair ended = repair.ended(outcome, detail, tx.now());
    Action action = repair.action();
    tx.add(new Effect.Store(ended));
    String summary = action.title() + " " + outcome.word() + ": " + detail;
    tx.remember(tx.entry(tx.now(), HistoryEntry.Type.REPAIR_ENDED, summary).about(ended));
    Repairs repairs = tx.node().repairs();
    var attempts = new ArrayList<>(repairs.attempts());
    attempts.removeIf(attempt -> !attempt.endedAt().plus(Limits.FAILURE_WINDOW).isAfter(tx.now()));
    // A rollout uses up no allowance, but must back off and give up like any other order.
    if (repair.rollout() == null || outcome == Outcome.REFUSED || outcome == Outcome.INTERRUPTED) {
      attempts.add(
          new Repairs.Attempt(action.title(), action.type().isDisruptive(), outcome, tx.now()));
    }
    // Refusals are free, so nothing else bounds their number. A few are kept, to back off by.
    repairs = repairs.withAttempts(List.copyOf(attempts));
    var refusals = repairs.attemptsAt(action).filter(Repairs.Attempt::wasRefused).toList();
    if (refusals.size() > MAX_REFUSALS_KEPT) {
      attempts.remove(refusals.getFirst());
    }
    Repair running = repair.equals(repairs.running()) ? null : repairs.running();
    tx.set(repairs.withAttempts(List.copyOf(attempts)).withRunning(running));
  }
}
