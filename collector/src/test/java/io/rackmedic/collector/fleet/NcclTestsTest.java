package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.text.Hostlist;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NcclTestsTest extends FleetTestBase {
  private static List<String> test(FakeRack rack) {
    return FakeRack.notPassed(
        rack.test(TestRequest.Kind.NCCL, Hostlist.compress(rack.nodes.keySet())));
  }

  @ParameterizedTest
  @ValueSource(strings = {"n01", "n38", "n64"})
  void oneSlowNodeAmong64IsFoundInFourRounds(String slow) {
    var rack = new FakeRack(harness, "n[01-64]");
    rack.network.put(slow, 0.6);
    assertThat(test(rack)).containsExactly(slow + " across-nodes failed");
    assertThat(rack.rounds)
        .extracting(List::size)
        .as("alone, in pairs, the bad pair's two again, and the rest together")
        .containsExactly(64, 64, 4, 63);
    assertThat(harness.view(slow).faults())
        .extracting(Finding::title)
        .containsExactly("nccl-test-failed across-nodes");
  }

  @Test
  void whicheverFewAreSlowJustThoseFail() {
    var random = new SplittableRandom(1);
    var rack = new FakeRack(harness, "n[01-16]");
    for (int trial = 0; trial < 40; trial++) {
      List<String> nodes = List.copyOf(rack.nodes.keySet()).subList(0, 3 + random.nextInt(14));
      rack.network.clear();
      random
          .ints(Math.max(1, nodes.size() / 5), 0, nodes.size())
          .forEach(index -> rack.network.put(nodes.get(index), random.nextDouble(0.2, 0.65)));
      assertThat(FakeRack.notPassed(rack.test(TestRequest.Kind.NCCL, Hostlist.compress(nodes))))
          .as("%s of %d", rack.network, nodes.size())
          .containsExactlyInAnyOrderElementsOf(
              rack.network.keySet().stream().map(node -> node + " across-nodes failed").toList());
    }
  }

  @Test
  void twoNodesCannotTellWhichIsSlow() {
    var rack = new FakeRack(harness, "n[1-2]");
    rack.network.put("n1", 0.5);
    TestRun run =
        rack.finish(
            rack.start(
                TestRequest.of(TestRequest.Kind.NCCL, "n[1-2]")
                    .against("nccl: {acrossNodes: 300 GB/s}", null)));
    assertThat(FakeRack.notPassed(run))
        .containsExactly("n1 across-nodes doubtful", "n2 across-nodes doubtful");
  }

  @Test
  void aFloorThatNobodyReachesBlamesNobody() {
    var rack = new FakeRack(harness, "n[1-6]");
    TestRun run =
        rack.finish(
            rack.start(
                TestRequest.of(TestRequest.Kind.NCCL, "n[1-6]")
                    .against("nccl: {acrossNodes: 900}", null)));
    assertThat(FakeRack.notPassed(run)).hasSize(6).allMatch(result -> result.endsWith("doubtful"));
  }

  @Test
  void aFabricThatHasFallenBackToTcpDoesNotPass() {
    var rack = new FakeRack(harness, "n[1-4]");
    rack.shareOfGroup = _ -> 0.01;
    assertThat(test(rack)).hasSize(4).allMatch(result -> result.endsWith("across-nodes doubtful"));
  }

  @Test
  void aNodeThatIsSlowByItselfTwiceFailsAndGetsNoPartner() {
    var rack = new FakeRack(harness, "n[1-5]");
    rack.nvlink.put("n3", 0.7);
    assertThat(test(rack)).containsExactly("n3 within-node failed");
    assertThat(rack.actionsOn("n3")).hasSize(2);
  }

  @Test
  void aMissingLibraryOrAClosedPortIsNamedAndRaisesNothing() {
    var rack = new FakeRack(harness, "n[1-6]");
    rack.withoutNccl.add("n2");
    rack.firewalled.add("n4");
    assertThat(test(rack)).containsExactly("n2 within-node unknown", "n4 across-nodes doubtful");
    assertThat(rack.nodes.keySet()).allMatch(node -> harness.view(node).faults().isEmpty());
  }

  @Test
  void halvesPlaceWhatPairsDoNotShow() {
    var rack = new FakeRack(harness, "n[01-16]");
    rack.shareOfGroup = group -> group.containsAll(Set.of("n12", "n13")) ? 0.3 : 1;
    TestRun run = rack.test(TestRequest.Kind.NCCL, "n[01-16]");
    assertThat(FakeRack.notPassed(run)).hasSize(8).contains("n09 all-nodes doubtful");
    assertThat(run.results().getLast().result().summary())
        .contains("n[09-12] and n[13-16] each do well alone");
  }
}
