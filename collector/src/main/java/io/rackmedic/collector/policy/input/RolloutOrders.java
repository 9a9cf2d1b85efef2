package io.rackmedic.collector.policy.input;

import io.rackmedic.collector.policy.machine.Planner;
import io.rackmedic.collector.policy.machine.Upgrades;
import io.rackmedic.collector.policy.node.Maintenance;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.policy.node.RolloutOrder;
import io.rackmedic.collector.policy.node.Transaction;
import io.rackmedic.collector.policy.node.Upgrade;
import io.rackmedic.collector.policy.treatment.Phase;
import io.rackmedic.collector.policy.treatment.Plan;
import io.rackmedic.collector.policy.treatment.Tests;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import java.util.List;

/** Takes in a rollout's orders. */
final class RolloutOrders {
  private RolloutOrders() {}

  static void take(Transaction tx, RolloutOrder order) {
    Maintenance maintenance = tx.node().maintenance();
    switch (order) {
      case RolloutOrder.Join(String rollout) ->
          tx.set(
              maintenance.withUpgrade(
                  new Upgrade(rollout, Upgrade.Stage.WAITING, null, null, "", tx.now())));
      case RolloutOrder.Begin begin -> begin(tx, begin);
      case RolloutOrder.Withdraw(String why) -> Upgrades.withdraw(tx, why);
      case RolloutOrder.Fail(String why) -> Upgrades.end(tx, Upgrade.Stage.FAILED, why);
      case RolloutOrder.Leave() -> tx.set(maintenance.withUpgrade(null));
    }
  }

  private static void begin(Transaction tx, RolloutOrder.Begin order) {
    NodeState node = tx.node();
    Upgrade waiting = node.maintenance().upgrade();
    if (waiting == null || node.treatment() != null) {
      throw Refusals.of(node, "%s does not wait for a rollout.");
    }
    OperatorOrders.takeOver(tx, order.author(), true, new Phase.Draining());
    String id = tx.treatment().id();
    tx.set(Plan.of(id, Treatment.ROLLOUT, List.of(), order.steps()));
    tx.set(
        new Tests(
            Planner.testsFor(node, Planner.ALL_TESTS.stream()), 0, Treatment.TestState.NOT_DUE));
    var begun =
        new Upgrade(waiting.rollout(), Upgrade.Stage.UNDER_WAY, id, order.profile(), "", tx.now());
    tx.set(node.maintenance().withUpgrade(begun));
    tx.note(
        HistoryEntry.Type.ORDERED,
        "%s, for rollout %s by %s"
            .formatted(tx.treatment().view().plan(), begun.rollout(), order.author()));
  }
}
