package io.rackmedic.collector.fleet;

import static io.rackmedic.core.api.TestRequest.Kind.FABRIC;
import static io.rackmedic.core.api.TestRequest.Kind.LINK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.testing.Figure;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkTestsTest extends FleetTestBase {
  private FakeFabric fabric;

  @BeforeEach
  void makeFabric() {
    fabric = new FakeFabric(harness);
  }

  private List<String> findings(String node) {
    return harness.view(node).findings().stream()
        .map(finding -> finding.shownSeverity().word() + " " + finding.title())
        .toList();
  }

  @Test
  void aNodesOwnPortsPairUpAndTieUpNoOther() {
    assertThat(fabric.add("a,b", 4).test(LINK, "a", null))
        .hasSize(4)
        .allMatch(line -> line.startsWith("a ") && line.endsWith("passed"));
    assertThat(fabric.meetings)
        .containsExactly("a mlx5_0/1 > a mlx5_1/1", "a mlx5_2/1 > a mlx5_3/1");
    assertThat(harness.view("a").tests().getFirst().figure(Figure.SHARE_OF_RATE)).contains(0.975);
    assertThat(harness.start().view("a").tests()).as("results outlast a restart").hasSize(4);
  }

  @Test
  void theBlameFallsOnASlowSubjectAndAPassClearsIt() {
    fabric.add("a,b,c", 1).gbps.put("a mlx5_0/1", 190.0);
    assertThat(fabric.test(LINK, "a", null))
        .contains("a mlx5_0/1 failed")
        .filteredOn(line -> line.endsWith("failed"))
        .hasSize(1);
    assertThat(findings("a")).containsExactly("degraded link-test-failed mlx5_0/1");
    assertThat(harness.view("a").findings().getFirst().evidence())
        .contains("190.0 Gb/s, 48% of 400 Gb/s");
    assertThat(findings("b")).isEmpty();

    fabric.gbps.clear();
    fabric.test(LINK, "a", null);
    assertThat(findings("a")).isEmpty();
  }

  @Test
  void theBlameFallsOnASlowPartner() {
    fabric.add("a,b,c", 1).gbps.put("b mlx5_0/1", 190.0);
    assertThat(fabric.test(LINK, "a", "b")).contains("a mlx5_0/1 passed", "b mlx5_0/1 failed");
    assertThat(findings("a")).isEmpty();
  }

  @Test
  void withNoSecondPartnerItIsRepeatedAndNobodyIsBlamed() {
    fabric.add("a,b", 1).gbps.put("b mlx5_0/1", 190.0);
    assertThat(fabric.test(LINK, "a", null)).containsExactly("a mlx5_0/1 doubtful");
    assertThat(fabric.meetings).hasSize(2);
    assertThat(Stream.of("a", "b").flatMap(node -> findings(node).stream())).isEmpty();
  }

  @Test
  void whenEveryPairIsSlowTheCheckIsDoubted() {
    fabric
        .add("n[1-6]", 1)
        .nodes
        .keySet()
        .forEach(node -> fabric.gbps.put(node + " mlx5_0/1", 190.0));
    assertThat(fabric.test(FABRIC, "n[1-6]", null))
        .hasSize(6)
        .allMatch(line -> line.endsWith("doubtful"));
  }

  @Test
  void oneNodeCannotCondemnAnotherWithAllItsPorts() {
    fabric.add("a", 1).add("liar", 4);
    IntStream.range(0, 4).forEach(port -> fabric.gbps.put("liar mlx5_" + port + "/1", 1.0));
    fabric.test(FABRIC, "a,liar", null);
    assertThat(findings("a")).isEmpty();
  }

  @Test
  void aPortOnAFabricOfItsOwnIsNotBlamedForReachingNobody() {
    fabric.add("a", 3).gbps.put("a mlx5_2/1", 0.0);
    assertThat(fabric.test(LINK, "a", null))
        .containsExactlyInAnyOrder("a mlx5_0/1 passed", "a mlx5_1/1 passed", "a mlx5_2/1 doubtful");
    assertThat(fabric.add("b", 3).test(LINK, "a", null))
        .as("one other node's word is not enough")
        .contains("a mlx5_2/1 doubtful");
    assertThat(fabric.add("c", 3).test(LINK, "a", null))
        .as("but it must reach its like on two")
        .contains("a mlx5_2/1 failed");
  }

  @Test
  void risingErrorsBlameOnlyTheirOwnEnd() {
    fabric.add("a,b,c", 1).ownFaults.put("b mlx5_0/1", "symbol_error rose by 7 during the test");
    TestRun run = fabric.finish(fabric.start(LINK, "a", "b", "10m"));
    assertThat(run.results())
        .extracting(entry -> entry.node() + " " + entry.result().verdict().word())
        .contains("a passed", "b failed");
    assertThat(((Action.TestLink) fabric.nodes.get("a").orders().getFirst().action()).soakSeconds())
        .isEqualTo(600);
  }

  @Test
  void loopbackIsTheLastResortSaysSoAndIsNoSoak() {
    fabric.working.add("busy");
    fabric.add("a,busy,held", 1);
    harness.fleet.command(
        Set.of("held"), new Input.Held(new Hold("ops", "work", harness.now().plusSeconds(9999))));
    TestResult result =
        fabric.finish(fabric.start(LINK, "a", null, null)).results().getFirst().result();
    assertThat(result.verdict()).isEqualTo(TestVerdict.PASSED);
    assertThat(result.summary()).endsWith("it never crossed the cable");
    assertThat(fabric.finish(fabric.start(LINK, "a", null, "1m")).verdict())
        .isEqualTo(TestVerdict.UNKNOWN);
    assertThat(fabric.meetings).containsExactly("a mlx5_0/1 > a mlx5_0/1");
  }

  @Test
  void aPartnerThatRefusesIsPassedOverAndASubjectThatDoesIsUnknown() {
    fabric
        .add("a,b,c", 1)
        .refusals
        .put("b", "ib_write_bw is not installed: it comes with the package perftest");
    assertThat(fabric.test(LINK, "a", null))
        .containsExactly("a mlx5_0/1 passed", "c mlx5_0/1 passed");
    TestResult result =
        fabric.finish(fabric.start(LINK, "b", null, null)).results().getFirst().result();
    assertThat(result.verdict()).isEqualTo(TestVerdict.UNKNOWN);
    assertThat(result.summary()).contains("package perftest");
    assertThat(harness.view("b").health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aPortThatIsDownFailsWithNoPartnerAndASpareIsLeftOut() {
    fabric
        .add("a", List.of(FakeFabric.port(0, "ACTIVE", 400), FakeFabric.port(1, "DOWN", 10)))
        .add("b", 1);
    assertThat(fabric.test(LINK, "a", null)).doesNotContain("a mlx5_1/1 failed");
    assertThat(fabric.test(LINK, "a", null, "mlx5_1")).containsExactly("a mlx5_1/1 failed");
    assertThatThrownBy(() -> fabric.test(LINK, "a", null, "mlx5_7"))
        .hasMessageContaining("no port 'mlx5_7'");
  }

  @Test
  void aFastPortIsNotPassedForKeepingUpWithASlowOne() {
    fabric
        .add("fast", 1)
        .add("slow", List.of(FakeFabric.port(0, "ACTIVE", 100)))
        .gbps
        .put("slow mlx5_0/1", 97.0);
    assertThat(fabric.test(LINK, "slow", "fast")).containsExactly("slow mlx5_0/1 passed");
    assertThat(fabric.test(LINK, "fast", "slow")).containsExactly("fast mlx5_0/1 unknown");
  }

  @Test
  void cancellingOrLosingOneEndStopsTheOtherAndFreesBoth() {
    fabric.add("a,b", 1);
    String id = fabric.start(LINK, "a", "b", "10m");
    assertThatThrownBy(() -> fabric.start(LINK, "b", null, null))
        .hasMessageContaining("taking part in a test");
    harness.fleet.durably(() -> harness.fleet.tests().cancel(id, "ops"));
    assertThat(fabric.view(id).verdict()).isEqualTo(TestVerdict.UNKNOWN);
    assertThat(fabric.nodes.get("b").told).last().isInstanceOf(CollectorMessage.Cancel.class);

    fabric.start(LINK, "a", "b", "10m");
    fabric.nodes.get("b").hangUp();
    harness.run(1);
    assertThat(fabric.nodes.get("a").told)
        .last()
        .isEqualTo(new CollectorMessage.Cancel(fabric.nodes.get("a").orders().getLast().id()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void aSweepRunsInParallelAndNamesExactlyTheSlowPorts(int seed) {
    var random = new SplittableRandom(seed);
    int size = random.nextInt(7, 12);
    fabric.add("n[1-" + size + "]", 4);
    random
        .ints(random.nextInt(4), 0, 4 * size)
        .forEach(port -> fabric.gbps.put("n" + (1 + port / 4) + " mlx5_" + port % 4 + "/1", 100.0));

    List<String> results = fabric.test(FABRIC, "n[1-" + size + "]", null);
    assertThat(results)
        .hasSize(4 * size)
        .filteredOn(line -> !line.endsWith("passed"))
        .containsExactlyInAnyOrderElementsOf(
            fabric.gbps.keySet().stream().map(port -> port + " failed").toList());
    assertThat(fabric.mostAtOnce).isEqualTo(size / 2 * 2);
    assertThat(fabric.meetings)
        .as("each stays on its rail")
        .allMatch(meeting -> meeting.matches("\\w+ (\\S+) > \\w+ \\1"));
  }

  @Test
  void aSoundPortThatMeetsTwoSlowOnesGetsAThirdPartner() {
    var rack = new FakeFabric(harness).add("m[1-6]", 1);
    rack.gbps.put("m4 mlx5_0/1", 190.0);
    String id = rack.start(TestRequest.Kind.FABRIC, "m[1-6]", null, null);
    rack.answerOrders();
    // It has just passed, and is the next partner of m3, which has met m4.
    rack.gbps.put("m1 mlx5_0/1", 190.0);
    assertThat(FakeRack.notPassed(rack.finish(id))).containsExactly("m4 mlx5_0/1 failed");
    assertThat(rack.meetings).filteredOn(meeting -> meeting.contains("m3")).hasSize(3);
  }

  @Test
  void aNodeThatLeavesBeforeItsTurnFailsNoTestOnTheCollectorsMachine() {
    harness.onLoopback = true;
    String id = fabric.add("a,b,c", 1).start(FABRIC, "a,b,c", null, null);
    fabric.nodes.remove("c").hangUp();
    assertThat(FakeRack.notPassed(fabric.finish(id))).containsExactly("c mlx5_0/1 unknown");
    assertThat(harness.fleet.view().internalErrors()).isZero();
  }
}
