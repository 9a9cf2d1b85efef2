package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Service;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What burns, copies and idle tests lead to. */
class LoadTestsTest extends FleetTestBase {
  private final InMemoryScheduler scheduler = new InMemoryScheduler(Hostlist.expand("n[1-6]"));
  private FakeRack rack;

  private void start(String... settings) {
    var values =
        new HashMap<>(Map.of("treatments.mostOutShare", "50%", "treatments.probation", "5s"));
    Stream.of(settings)
        .map(line -> line.split(": ", 2))
        .forEach(pair -> values.put(pair[0], pair[1]));
    FleetConfig rules = FleetSettings.rules(new PolicySettings(values, Map.of()));
    harness.policy = rules.policy();
    harness.tests = rules.tests();
    harness.scheduler = scheduler;
    rack = new FakeRack(harness.start(), "n[1-6]");
    rack.run(2);
  }

  private Treatment treatmentOf(String node) {
    return harness.view(node).careOrNone().treatment();
  }

  private List<String> inIdleTests() {
    return rack.nodes.keySet().stream()
        .filter(node -> harness.view(node).careOrNone().testedFor() != null)
        .toList();
  }

  @Test
  void aWholeNodeThatIsSlowerThanTheFleetIsDoubtful() {
    start();
    rack.compute.put("n6", 0.85);
    assertThat(FakeRack.notPassed(rack.test(TestRequest.Kind.BURN, "n6")))
        .as("it has no peers yet")
        .isEmpty();
    assertThat(FakeRack.notPassed(rack.test(TestRequest.Kind.BURN, "n[1-3]"))).isEmpty();
    assertThat(FakeRack.notPassed(rack.test(TestRequest.Kind.BURN, "n6")))
        .hasSize(2)
        .allMatch(result -> result.endsWith("doubtful"));
  }

  @Test
  void onlyABurnAnswersForAFailedOne() {
    start("automation: auto");
    rack.wrongUnderLoad.add("n1");
    rack.test(TestRequest.Kind.BURN, "n1");
    rack.test(TestRequest.Kind.GPU, "n1");
    assertThat(harness.view("n1").faults())
        .extracting(Finding::kind)
        .containsExactly("burn-test-failed");
    assertThat(treatmentOf("n1").phase()).isEqualTo(Treatment.Phase.QUARANTINED);

    harness.fleet.command(Set.of("n1"), new Input.Returned("ops", false));
    rack.run(20);
    assertThat(rack.actionsOn("n1")).endsWith("test-gpus", "test-copies", "test-burn");
    assertThat(treatmentOf("n1").phase()).isEqualTo(Treatment.Phase.QUARANTINED);

    rack.wrongUnderLoad.clear();
    harness.fleet.command(Set.of("n1"), new Input.Returned("ops", false));
    rack.run(30);
    assertThat(treatmentOf("n1")).isNull();
  }

  @Test
  void copiesFollowTheSelfTestAfterAReset() {
    start();
    harness.fleet.command(Set.of("n1"), new Input.Ordered("ops", ActionType.RESET_GPU, List.of()));
    rack.run(30);
    assertThat(rack.actionsOn("n1")).containsExactly("reset-gpu", "test-gpus", "test-copies");
    assertThat(treatmentOf("n1")).isNull();
  }

  @ParameterizedTest
  @CsvSource({"auto, true", "contain, true", "assist, false"})
  void aPortAt48PercentIsTreatedAtItsLevelAndNoJobSlipsIn(String automation, boolean staysOut) {
    start("automation: " + automation);
    rack.network.put("n2", 0.48);
    assertThat(FakeRack.notPassed(rack.test(TestRequest.Kind.FABRIC, "n[1-4]")))
        .containsExactly("n2 mlx5_0/1 failed");
    for (int second = 0; second < 25; second++) {
      assertThat(scheduler.drains.containsKey("n2")).isTrue();
      rack.run(1);
    }
    rack.run(20);
    assertThat(treatmentOf("n2").ladder()).isEqualTo("port");
    assertThat(scheduler.drains.containsKey("n2")).isEqualTo(staysOut);
  }

  @Test
  void aGpuThatGetsSlowerShowsUntilItRecovers() {
    start();
    for (int test = 0; test < 30; test++) {
      rack.compute.put("n1", 1 - test * 0.003);
      rack.test(TestRequest.Kind.BURN, "n1");
      assertThat(harness.view("n1").findings()).hasSize(test < 26 ? 0 : 2);
    }
    assertThat(harness.view("n1").findings().getFirst().evidence())
        .isEqualTo(
            "it reached 817.5 TFLOPS in its first burn tests, and 751.1 TFLOPS in its latest");
    assertThat(harness.view("n1").health()).isEqualTo(Health.HEALTHY);
    rack.compute.clear();
    IntStream.range(0, 2).forEach(_ -> rack.test(TestRequest.Kind.BURN, "n1"));
    assertThat(harness.view("n1").findings()).isEmpty();
  }

  @Test
  void idleNodesAreLeftAloneByDefault() {
    start("automation: auto");
    rack.run(60);
    assertThat(rack.rounds).isEmpty();
  }

  @Test
  void theLongestUntestedGoFirstAFewAtATime() {
    start(
        "tests.idle.every: 5m",
        "tests.idle.run: [burn]",
        "overrides: [{nodes: n6, automation: observe}]");
    rack.test(TestRequest.Kind.BURN, "n1");
    rack.run(250);
    assertThat(rack.rounds)
        .containsExactly(
            List.of("n1 test-burn"),
            List.of("n2 test-burn", "n3 test-burn"),
            List.of("n4 test-burn", "n5 test-burn"));
    rack.run(70);
    assertThat(rack.rounds.get(3)).startsWith("n1 test-burn");
  }

  @Test
  void anIdleTestGivesWayToAWaitingJob() {
    start("tests.idle.every: 1h");
    scheduler.awaited = _ -> true;
    rack.run(40);
    assertThat(rack.rounds).isEmpty();

    scheduler.awaited = "n1"::equals;
    harness.fleet.sweepScheduler();
    harness.run(10);
    assertThat(inIdleTests()).containsExactly("n2", "n3");
    scheduler.awaited = _ -> true;
    harness.fleet.sweepScheduler();
    harness.run(10);
    assertThat(inIdleTests()).isEmpty();
  }

  @Test
  void aFirstIdleBurnThatFailsAsksBeforeItDrains() {
    start("automation: auto", "tests.idle.every: 5m", "tests.idle.run: [burn]");
    rack.wrongUnderLoad.add("n1");
    rack.run(100);
    assertThat(harness.view("n1").careOrNone().waitsFor().guard()).isEqualTo("approval");
    rack.wrongUnderLoad.add("n2");
    rack.run(300);
    assertThat(treatmentOf("n2").phase()).isEqualTo(Treatment.Phase.QUARANTINED);
  }

  @Test
  void copiesFollowARestartOfFabricManagerOnceTheNodeIsIdle() {
    start("automation: auto");
    rack.findings.put(
        "n1",
        List.of(
            new Finding(
                "service-down",
                Severity.FAILED,
                Service.NVIDIA_FABRICMANAGER.word(),
                null,
                "",
                "",
                "services")));
    rack.report("n1");
    rack.findings.clear();
    rack.run(120);
    assertThat(rack.actionsOn("n1")).containsExactly("start-service", "test-copies");
  }

  @Test
  void nodesThatFailAnOrderedTestAlikeStayDrainedAndAreNotReturnedUnchecked() {
    start("automation: contain");
    rack.finish(
        rack.start(
            TestRequest.of(TestRequest.Kind.ACCEPTANCE, "n[1-5]")
                .against("gpu: {count: 9}", null)));
    rack.run(200);
    assertThat(scheduler.drains).containsOnlyKeys("n1", "n2", "n3", "n4", "n5");

    harness.fleet.command(Set.of("n1"), new Input.Drained("ops", "a look"));
    assertThatThrownBy(() -> harness.fleet.command(Set.of("n1"), new Input.Returned("ops", false)))
        .hasMessageContaining("Run 'rackmedic test acceptance' on it until it passes");
    String again = rack.start(TestRequest.of(TestRequest.Kind.ACCEPTANCE, "n1"));
    rack.finish(again);
    assertThat(rack.view(again).verdict())
        .as("the profile was not checked again")
        .isEqualTo(TestVerdict.FAILED);
  }

  @Test
  void aWrongResultCountsAlthoughNoTestWaitsForIt() {
    start();
    TestResult wrong = TestResult.of(TestKind.BURN, "0000:18:00.0", TestVerdict.FAILED, "wrong");
    rack.nodes
        .get("n1")
        .event(
            new Event.Result(
                "of-an-earlier-collector",
                new ActionResult(ActionResult.Status.RAN, "", List.of(), List.of(wrong), null)));
    assertThat(harness.view("n1").faults())
        .extracting(Finding::kind)
        .containsExactly("burn-test-failed");
  }

  @Test
  void aFloorAcrossNodesIsNotMetByOneNodeAlone() {
    start();
    String id =
        rack.start(
            TestRequest.of(TestRequest.Kind.ACCEPTANCE, "n1")
                .against("nccl: {acrossNodes: 900 GB/s}", null));
    rack.finish(id);
    assertThat(rack.view(id).verdict()).isEqualTo(TestVerdict.UNKNOWN);
  }
}
