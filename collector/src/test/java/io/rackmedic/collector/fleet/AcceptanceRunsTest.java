package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AcceptanceRunsTest extends FleetTestBase {
  private FakeRack rack;

  @BeforeEach
  void addNodes() {
    harness.policy = FleetSettings.rules(PolicySettings.DEFAULT).policy();
    rack = new FakeRack(harness.start(), "n[1-4]");
  }

  private static TestRequest acceptance(String duration) {
    return TestRequest.of(TestRequest.Kind.ACCEPTANCE, "n[1-4]").lasting(duration);
  }

  private AcceptanceReport stored(String id) {
    try (var archive = new HistoryReader(harness.database)) {
      return archive.operations().find(OperationTable.Kind.ACCEPTANCE, id).orElseThrow();
    }
  }

  private List<String> verdicts(String id) {
    return stored(id).nodes().stream().map(node -> node.verdict().word()).toList();
  }

  private void runUntilStage(String id, int done) {
    for (int second = 0; second < 100 && stored(id).summary().stagesDone() < done; second++) {
      rack.run(1);
    }
    assertThat(stored(id).summary().stagesDone()).isGreaterThanOrEqualTo(done);
  }

  @Test
  void soundNodesPassEveryStageAndAreReservedThroughout() {
    String id = rack.start(acceptance("90m").against("gpu: {count: 2}", null));
    while (rack.view(id).verdict() == null) {
      assertThat(rack.nodes.keySet())
          .allMatch(node -> harness.view(node).careOrNone().testedFor() != null);
      rack.run(1);
    }
    assertThat(verdicts(id)).containsOnly("passed");
    assertThat(rack.nodes.get("n1").orders())
        .extracting(CollectorMessage.Order::action)
        .filteredOn(Action.TestBurn.class::isInstance)
        .hasSize(2)
        .containsOnly(new Action.TestBurn(List.of(), 2700));
    assertThat(stored(id).nodes().getFirst().results().stream().map(TestResult::test).distinct())
        .containsExactly("profile", "gpu", "burn", "copies", "link", "nccl", "cabling", "health");
    assertThat(harness.view("n1").careOrNone().testedFor()).isNull();
  }

  @Test
  void aNewCollectorGoesOnWithTheStageThatWasRunning() {
    rack.wrongUnderLoad.add("n3");
    String id = rack.start(acceptance("10m"));
    runUntilStage(id, 3);
    rack.wrongUnderLoad.clear();

    harness.restartAfter(Duration.ofMinutes(2));
    harness.run(30);
    assertThat(rack.view(id).activity())
        .containsExactly("stage 4 of 8, copies", "waiting for the agents of n[1-4]");
    assertThat(harness.view("n1").careOrNone().testedFor()).isEqualTo("ops");
    rack.reconnect();
    rack.finish(id);

    assertThat(verdicts(id)).containsExactly("passed", "passed", "failed", "passed");
    assertThat(rack.actionsOn("n1")).containsOnlyOnce("test-gpus", "test-burn", "test-copies");
    harness.start();
    assertThat(harness.fleet.tests().find(id, 0)).isEmpty();
  }

  @Test
  void aLostConnectionRepeatsTheStageAndABootFailsTheNode() {
    String id = rack.start(acceptance("10m"));
    runUntilStage(id, 2);
    Stream.of("n1", "n2", "n3").forEach(node -> rack.nodes.get(node).hangUp());
    rack.run(30);
    rack.connect("n1", "boot");
    rack.connect("n2", "another boot");
    rack.finish(id);

    assertThat(verdicts(id)).containsExactly("passed", "failed", "unknown", "passed");
    assertThat(harness.view("n2").faults())
        .extracting(Finding::title)
        .containsExactly("acceptance-failed boot");
    assertThat(stored(id).nodes().get(2).dropped()).contains("fell silent");
  }

  @Test
  void aFailedNodeEndsItsRoundAndIsNotBurntAgain() {
    rack.wrongUnderLoad.add("n1");
    rack.finish(rack.start(acceptance("3h")));
    assertThat(rack.actionsOn("n1"))
        .containsExactly("test-gpus", "test-burn", "test-copies", "test-link");
  }

  @Test
  void aHoldDropsANodeAndAStopEndsItAllWithNoPass() {
    String id = rack.start(acceptance("3h"));
    runUntilStage(id, 2);
    harness.fleet.command(
        Set.of("n1"), new Input.Held(new Hold("ada", "work", harness.now().plusSeconds(999))));
    runUntilStage(id, 5);
    assertThat(harness.view("n1").careOrNone().testedFor()).isNull();
    harness.fleet.setAutomation(true, "ada", "");
    assertThat(stored(id).summary().endedEarly()).isEqualTo("all automation was stopped");
    assertThat(verdicts(id)).containsOnly("unknown");
  }

  @Test
  void anUnmetProfileAndACableOffItsPlanFailAndAreTreated() {
    rack.switches.put("n2", "b");
    List<TestRequest.PlannedCable> plan =
        Stream.of("n1", "n2", "n3")
            .map(node ->
                new TestRequest.PlannedCable(
                    node, "mlx5_0", node.equals("n3") ? "0xA" : "LEAF-A", 1))
            .toList();
    assertThat(FakeRack.notPassed(rack.finish(rack.start(acceptance("5s").against(null, plan)))))
        .containsExactly("n2 mlx5_0/1 failed", "n4  unknown");
    assertThat(
            FakeRack.notPassed(
                rack.finish(rack.start(acceptance("5s").against("gpu: {count: 8}", null)))))
        .hasSize(4)
        .contains("n1 gpu.count failed");
    assertThat(harness.view("n1").careOrNone().treatment().ladder()).isEqualTo("failed-test");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1s | | lasts from 5s",
        "4d | | to 3d",
        "1h | gpu: {cuont: 8} | cuont",
        "1h | nccl: {withinNode: 400 Gb/s} | not a bus bandwidth"
      })
  void aBadRequestReservesNothing(String duration, String profile, String complaint) {
    assertThatThrownBy(() -> rack.start(acceptance(duration).against(profile, null)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(complaint);
    assertThat(harness.view("n1").careOrNone().testedFor()).isNull();
  }
}
