package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two machines have one name and one credential. */
class ClonesTest extends HealingTestBase {
  private void openOn(String machine) {
    prepare(1, AUTO + BRISK);
    n1.machine = machine;
    harness.start();
    n1.connect();
    minutes(1);
  }

  /** It tries as often as an agent does, until it is let in. */
  private void knock(FakeNode copy, int times) {
    for (int time = 0; time < times && (time == 0 || copy.wasTurnedAway()); time++) {
      copy.connect();
      seconds(15);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCloneIsNamedAndNothingIsRepairedUntilItHasGone(boolean machinesHaveIds) {
    openOn(machinesHaveIds ? "original" : null);
    FakeNode copy = n1.copyOn(machinesHaveIds ? "copy" : null);
    knock(copy, 2);
    assertThat(n1.view().findings())
        .singleElement()
        .matches(finding -> finding.is(FindingKind.NODE_CLONED))
        .extracting(Finding::evidence)
        .asString()
        .contains(copy.bootId() + ") asked for it");

    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    knock(copy, 20);
    assertThat(copy.told()).isEmpty();
    assertThat(n1.ordered).isEmpty();
    assertThat(n1.guard()).isEqualTo("cloned");
    assertThat(n1.care().summons()).as("it has failed, so a person is told").isNotNull();
    assertThat(harness.history("n1")).doesNotContain("rebooted", "draining");

    minutes(8);
    assertThat(n1.kinds()).isEmpty();
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void aHarmlessOrderBesideATreatmentOfAClonedNodeIsRefused() {
    openOn("original");
    drainBehindAJob(n1, FakeNode.XID);
    knock(n1.copyOn("copy"), 2);
    n1.ordered.clear();
    var order = new Input.Ordered("ada", ActionType.SAVE_CAPTURE, List.of());
    assertThatThrownBy(() -> command(n1, order))
        .hasMessageContaining("n1 cannot be repaired now: two machines claim the node's name");
    seconds(1);
    assertThat(n1.ordered).isEmpty();
  }

  @Test
  void anOperatorsTestOfAClonedNodeIsRefused() {
    openOn("original");
    knock(n1.copyOn("copy"), 2);
    var request =
        new TestRequest(TestRequest.Kind.GPU, "n1", null, List.of(), null, null, null, null);
    harness.fleet.durably(() -> harness.fleet.tests().start(request, "ops"));
    seconds(30);
    assertThat(n1.ordered).isEmpty();
    assertThat(queue.takesJobs(n1)).isTrue();
    assertThat(n1.history(HistoryEntry.Type.TEST_ENDED))
        .singleElement()
        .asString()
        .contains("two machines claim its name");
  }

  @Test
  void theNodeKeepsItsNameAcrossItsOwnRebootAndTheCollectorsRestart() {
    openOn("original");
    FakeNode copy = n1.copyOn("copy");
    knock(copy, 2);
    n1.shutDown();
    harness.start();
    knock(copy, 12);
    assertThat(copy.wasTurnedAway()).isTrue();
    n1.connect();
    assertThat(n1.wasTurnedAway()).isFalse();
    assertThat(n1.kinds()).containsExactly("node-cloned");
  }

  @Test
  void aCloneThatTookTheNameMeanwhileIsNotRepairedOnceTheNodeIsBack() {
    openOn("original");
    FakeNode copy = n1.copyOn("copy");
    n1.shutDown();
    knock(copy, 1);
    knock(n1, 2);
    assertThat(n1.care().scores()).isEmpty();
    copy.has(FakeNode.XID);
    knock(n1, 8);
    copy.step();
    assertThat(copy.ordered).isEmpty();
    assertThat(n1.kinds()).contains("node-cloned");
  }

  @Test
  void copiesOfARunningMachineAreFoundByTakingTurns() {
    openOn("original");
    n1.connect();
    minutes(1);
    assertThat(n1.kinds()).as("one connection that was lost unnoticed").isEmpty();
    for (int turn = 0; turn < 30; turn++) {
      n1.connect();
      seconds(turn < 5 ? 3 : 20);
    }
    assertThat(n1.history(HistoryEntry.Type.FINDING_RAISED))
        .singleElement()
        .asString()
        .contains("node-cloned");
    assertThat(n1.kinds()).containsExactly("node-cloned");
    minutes(6);
    assertThat(n1.kinds()).isEmpty();
  }

  @Test
  void aNewMainboardKeepsTheNodesHoldAndIsNoOffence() {
    openOn("first");
    n1.crash();
    n1.machine = "second";
    n1.connect();
    assertThat(n1.care().scores()).isEmpty();
    hold(n1);
    n1.crash();
    n1.machine = "third";
    n1.connect();
    minutes(1);
    assertThat(n1.view().up()).isTrue();
    assertThat(n1.view().hold()).isNotNull();
    assertThat(n1.kinds()).isEmpty();
    assertThat(n1.history(HistoryEntry.Type.ENROLLED))
        .hasSize(2)
        .allMatch(summary -> summary.contains("another machine"));
  }

  @Test
  void aNodeThatIsBackBeforeItsCrashWasNoticedIsNoClone() {
    prepare(1, "");
    harness.start();
    harness.connect("n1", "first", List.of()).report().goQuiet();
    harness.run(5);
    FleetHarness.Node early = harness.connect("n1", "second", List.of());
    assertThat(early.closedFor).isNotNull();
    harness.run(20);
    assertThat(harness.connect("n1", "second", List.of()).report().closedFor).isNull();
    harness.run(60);
    assertThat(harness.history("n1")).containsExactly("rebooted");
  }
}
