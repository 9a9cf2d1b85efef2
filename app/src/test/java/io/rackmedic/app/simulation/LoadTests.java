package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.List;

/** Faults that only a test shows, the acceptances that operators run, and the rules for both. */
final class LoadTests {
  private static final String IDLE = "the idle tests";

  private final World world;

  LoadTests(World world) {
    this.world = world;
  }

  void injectFaults() {
    if (!world.setup.testsUnderLoad()) {
      return;
    }
    for (Machine machine : world.machines()) {
      if (machine.power() == Machine.Power.ON && world.byChance(0.003)) {
        machine.hardware.add(
            world.random.nextBoolean()
                ? new Fault(Fault.Kind.WRONG_UNDER_LOAD, null)
                : new Fault(Fault.Kind.SLOW_UNDER_LOAD, ActionType.RESET_PORT));
      }
    }
    if (world.byChance(0.03)) {
      int first = world.random.nextInt(Setup.NODES.size() - 3);
      accept(Setup.NODES.subList(first, first + 4));
    }
  }

  private void accept(List<String> nodes) {
    world.log(HistoryEntry.FLEET, "operator: acceptance of " + nodes);
    try {
      world.fleet.durably(() ->
          world
              .fleet
              .tests()
              .start(
                  TestRequest.of(TestRequest.Kind.ACCEPTANCE, Hostlist.compress(nodes))
                      .lasting("2h"),
                  "ops"));
      world.referee.count("acceptance");
    } catch (BadInputException | StoreException e) {
      world.log(HistoryEntry.FLEET, "refused: " + e.getMessage());
    }
  }

  /** What no test has found yet would never be mended. */
  void endTrouble() {
    world
        .machines()
        .forEach(
            machine -> machine.hardware.remove(fault -> fault.kind.source == Fault.Source.TEST));
  }

  void recorded(String node, TestResult result) {
    if (result.verdict() != TestVerdict.FAILED) {
      return;
    }
    Hardware hardware = world.machine(node).hardware;
    NodeFacts facts = world.referee.facts(node);
    if (result.is(TestKind.BURN)) {
      world.referee.count("burn-failed");
      hardware.faults().stream()
          .filter(fault -> fault.kind == Fault.Kind.WRONG_UNDER_LOAD)
          .forEach(fault -> fault.hasFailedTest = true);
    } else if (result.is(TestKind.NCCL) || result.is(TestKind.HEALTH)) {
      boolean slow =
          hardware.allFaults.stream().anyMatch(fault -> fault.kind == Fault.Kind.SLOW_UNDER_LOAD);
      world.referee.require(
          result.is(TestKind.NCCL) ? slow : facts.boots > 0, "sound-blamed", node, result);
      // Only a person ends these.
      facts.failedTests.add(result.kind().orElseThrow());
      facts.failedAttempts++;
    }
  }

  /** A test that nobody asked for is about to run. */
  void ordered(String node, CollectorMessage.Order order) {
    if (isInIdleTest(node)) {
      world.referee.count("idle-test");
      world.referee.require(!node.equals(Setup.OBSERVED), Guard.OBSERVE, node, order);
      world.referee.require(!world.referee.facts(node).commands.held, Guard.HOLD, node, order);
      // Each may have a partner.
      world.referee.require(
          Setup.NODES.stream().filter(this::isInIdleTest).count() <= 2 * Setup.IDLE_TESTS,
          "idle-tests",
          node,
          "too many at once");
    }
  }

  private boolean isInIdleTest(String node) {
    return world.view(node).filter(view -> IDLE.equals(view.careOrNone().testedFor())).isPresent();
  }
}
