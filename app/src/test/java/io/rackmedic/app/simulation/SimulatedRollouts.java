package io.rackmedic.app.simulation;

import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.text.BadInputException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The rollouts that operators run, the script that those run, and the rules for both. */
final class SimulatedRollouts {
  static final Action.RunScript SCRIPT = new Action.RunScript("upgrade", 600);

  /** On these the script fails whenever it runs. */
  final Set<String> failing = new HashSet<>();

  /** How often it has run on each. */
  final Map<String, Integer> runs = new HashMap<>();

  private final World world;
  private final Set<String> treatmentsSeen = new HashSet<>();
  private final Set<String> treatmentsWithScript = new HashSet<>();

  /** The nodes on which it has failed, with the treatment in which it did. */
  private final Map<String, String> halfUpgraded = new HashMap<>();

  SimulatedRollouts(World world) {
    this.world = world;
  }

  void injectFaults() {
    if (!world.setup.rollouts()) {
      return;
    }
    if (world.byChance(0.005)) {
      world.operator.drain(Setup.NODES.get(world.random.nextInt(Setup.NODES.size())));
    }
    if (world.byChance(0.1)) {
      world
          .openRollout()
          .ifPresentOrElse(
              id -> change(id, world.byChance(0.15) ? Rollout.Verb.PAUSE : Rollout.Verb.RESUME),
              () -> start("n[1-9]", world.random.nextBoolean(), world.random.nextInt(2)));
    }
  }

  void start(String nodes, boolean reboot, int canaries) {
    var request =
        new RolloutRequest(
            nodes,
            SCRIPT.script(),
            null,
            reboot,
            "gpu: {count: 2}",
            9,
            canaries,
            null,
            1,
            null,
            null,
            null);
    command(request, () -> world.fleet.rollouts().start(request, "ops"));
  }

  void change(String id, Rollout.Verb verb) {
    command(verb, () -> world.fleet.rollouts().change(id, verb, "ops"));
  }

  /** Cancels the open rollout, so that the fleet can recover. */
  void cancel() {
    if (world.setup.rollouts()) {
      world.openRollout().ifPresent(id -> change(id, Rollout.Verb.CANCEL));
    }
  }

  private void command(Object what, Supplier<Object> change) {
    try {
      world.fleet.durably(change);
      world.log(HistoryEntry.FLEET, "operator: rollout " + what);
    } catch (BadInputException | StoreException e) {
      world.log(HistoryEntry.FLEET, "refused: " + e.getMessage());
    }
  }

  private Optional<Treatment> treatmentOf(String node) {
    return world.view(node).map(view -> view.careOrNone().treatment());
  }

  private Optional<Treatment> upgradeOf(String node) {
    return treatmentOf(node)
        .filter(treatment ->
            treatment.ladder().equals(Treatment.ROLLOUT) && treatment.orderedBy() != null);
  }

  /** What a rollout does to a node, an operator has ordered. */
  void noteBegun() {
    for (String node : world.fleet == null ? List.<String>of() : Setup.NODES) {
      if (upgradeOf(node).isPresent()) {
        world.referee.facts(node).commands.ordered = true;
        world.referee.facts(node).commands.operatorIntervened = true;
      }
    }
  }

  /** Returns whether it has worked. */
  boolean runScript(String node) {
    world.referee.disrupted(node, ActionType.RUN_SCRIPT);
    runs.merge(node, 1, Integer::sum);
    String treatment = treatmentOf(node).map(Treatment::id).orElse("");
    world.referee.require(treatmentsWithScript.add(treatment), "script-repeated", node, treatment);
    boolean fails = failing.contains(node) || world.byChance(0.1);
    if (fails) {
      world.referee.count("script-failed");
      halfUpgraded.put(node, treatment);
    }
    return !fails;
  }

  void returned(String node) {
    halfUpgraded.computeIfPresent(
        node,
        (_, treatment) -> world.referee.facts(node).commands.returnsUntested ? null : treatment);
    world.referee.require(
        !halfUpgraded.containsKey(node),
        "half-upgraded",
        node,
        "given back after its script had failed");
  }

  /** Call it once after each step. */
  void check() {
    noteBegun();
    // An operator's order opens another treatment, and they then answer for the node.
    halfUpgraded
        .entrySet()
        .removeIf(each ->
            treatmentOf(each.getKey())
                .filter(now -> !now.id().equals(each.getValue()))
                .isPresent());
    Set<String> underWay =
        Setup.NODES.stream()
            .filter(node -> upgradeOf(node).isPresent())
            .collect(Collectors.toSet());
    long out =
        Setup.NODES.stream()
            .filter(node ->
                underWay.contains(node)
                    || treatmentOf(node).filter(SimulatedRollouts::isBeingHealed).isPresent())
            .count();
    for (String node : underWay) {
      if (treatmentsSeen.add(upgradeOf(node).orElseThrow().id())) {
        world.referee.count("upgrade-begun");
        world.referee.require(
            underWay.size() < Setup.MAX_OUT,
            "rollout-limit",
            node,
            "no place is left for a repair: " + underWay);
        world.referee.require(out <= Setup.MAX_OUT, "rollout-limit", node, out + " nodes are out");
      }
    }
  }

  /** One that a person has taken over, or that is dead, may go past the limit. */
  private static boolean isBeingHealed(Treatment treatment) {
    return treatment.keepsNodeOut()
        && treatment.phase() != Treatment.Phase.QUARANTINED
        && treatment.evidence().stream().noneMatch(fault -> fault.is(FindingKind.NODE_DEAD));
  }
}
