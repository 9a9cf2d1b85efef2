package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.testing.TestVerdict;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlappingTest extends HealingTestBase {
  @ParameterizedTest
  @CsvSource({"0, 0", "300, 300", "0, 600", "600, 0", "1, 599"})
  void threeFlapsInTenMinutesRaiseItHoweverTheyAreSpaced(int firstGap, int secondGap) {
    open(1, "");
    n1.flap(1);
    seconds(firstGap);
    n1.flap(1);
    seconds(secondGap);
    assertThat(n1.kinds()).isEmpty();

    n1.flap(1);

    assertThat(n1.view().findings())
        .extracting(Finding::kind, Finding::device)
        .containsExactly(tuple("port-flapping", FakeNode.PORT));
  }

  @Test
  void flapsBetweenTwoPollsAllCount() {
    open(1, "");
    n1.flap(3);
    assertThat(n1.kinds()).containsExactly("port-flapping");
  }

  @Test
  void aFlapEachHourNeverRaisesIt() {
    open(1, AUTO);
    for (int hour = 0; hour < 6; hour++) {
      n1.flap(1);
      minutes(60);
    }
    assertThat(n1.history(HistoryEntry.Type.FLAPPED)).hasSize(6);
    assertThat(n1.history(HistoryEntry.Type.FINDING_RAISED)).isEmpty();
    assertThat(n1.ordered).isEmpty();
  }

  @Test
  void itClearsOnlyAtTheLowerThreshold() {
    open(1, "flapping: {halfLife: 1m, raiseAt: 3.5, clearAt: 1}");
    n1.flap(4);
    seconds(115);
    assertThat(n1.kinds()).containsExactly("port-flapping");
    seconds(10);
    assertThat(n1.kinds()).isEmpty();
    assertThat(n1.phase()).as("the proposal lapses with it").isNull();

    n1.flap(1);
    assertThat(n1.kinds()).as("between the thresholds it is not raised again").isEmpty();
  }

  @Test
  void theScoreSurvivesARestart() {
    open(1, "");
    n1.flap(2);
    restart();
    n1.flap(1);
    assertThat(n1.kinds()).containsExactly("port-flapping");
  }

  @Test
  void flapsUnderAHoldDoNotCount() {
    open(1, "");
    command(n1, new Input.Held(Hold.of("ada", "recabling", "1h", harness.now())));
    n1.flap(5);
    command(n1, new Input.Released("ada"));
    assertThat(n1.kinds()).isEmpty();
    assertThat(n1.care().scores()).isEmpty();
  }

  @Test
  void aFlappingPortWaitsForItsJobAndIsResetSoakedAndReturnedWithNoScore() {
    open(2, AUTO);
    giveJob(n1);
    n1.flap(3);
    minutes(100);
    assertThat(queue.drains.get("n1")).contains("port-flapping");
    assertThat(n1.ordered).isEmpty();

    queue.jobs.clear();
    until(n1, Treatment.Phase.PROBATION);
    assertThat(n1.ordered.getFirst()).isEqualTo(new Action.ResetPort(List.of(FakeNode.PORT)));
    assertThat(n1.ordered)
        .filteredOn(Action.TestLink.class::isInstance)
        .extracting(test -> ((Action.TestLink) test).soakSeconds())
        .contains(600);
    assertThat(queue.drains).containsKey("n1");

    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-port");
    assertThat(queue.drains).isEmpty();
    assertThat(n1.kinds()).isEmpty();
    assertThat(n1.care().scores()).doesNotContainKey("flaps " + FakeNode.PORT);
  }

  @Test
  void aPortThatOurOwnRepairTakesDownHasTimeToTrainAndGetsNoScore() {
    open(2, AUTO);
    n1.effects.put(ActionType.RESTART_OPENIBD, () -> n1.findings.add(FakeNode.down(1)));
    command(n1, new Input.Ordered("ada", ActionType.RESTART_OPENIBD, List.of()));
    minutes(1);
    assertThat(n1.guard()).isEqualTo("settling");
    n1.recover();
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("restart-openibd");
    assertThat(n1.care().scores()).isEmpty();
  }

  @Test
  void aFlapOnProbationLeadsToTheNextStep() {
    open(2, AUTO);
    n1.flap(3);
    until(n1, Treatment.Phase.PROBATION);
    minutes(9);
    n1.flap(1);
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-port", "restart-openibd");
    assertThat(harness.outcomes()).containsExactly(Outcome.FAILED, Outcome.REPAIRED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "offending: {raiseAt: 9}"})
  void relapsesClimbTheLadderToAQuarantineThatNamesBothEndsOfTheCable(String offending) {
    open(2, AUTO + BRISK + cabled(2, (_, adapter) -> 7 + adapter) + offending);
    n1.flap(3);
    untilBack(n1);
    restart();
    n1.flap(3);
    untilBack(n1);
    n1.flap(3);
    until(n1, Treatment.Phase.QUARANTINED);
    minutes(1);

    assertThat(n1.repairs()).containsExactly("reset-port", "restart-openibd");
    assertThat(n1.care().needsPerson()).contains("n1 mlx5_0/1", "port 1 of switch leaf7");
    assertThat(queue.drains.get("n1")).contains("quarantined");
  }

  @Test
  void aPortThatFailsEverySoakIsQuarantined() {
    open(2, AUTO);
    n1.testVerdict = TestVerdict.FAILED;
    n1.cables.put("cables.mlx5_0/1", "ACME X-400, serial number A1B2C3");
    n1.flap(3);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).containsExactly("reset-port", "restart-openibd");
    assertThat(n1.care().needsPerson())
        .contains("n1 mlx5_0/1", "topology.ibnetdiscover", "serial number A1B2C3");
  }

  @Test
  void aNodeWhoseFaultsKeepReturningIsQuarantinedAsARepeatOffender() {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(n1);
    n1.curedBy(ActionType.RELOAD_GPU_DRIVER).has(FakeNode.MISMATCH);
    untilBack(n1);
    assertThat(n1.kinds()).isEmpty();

    n1.flap(3);
    until(n1, Treatment.Phase.QUARANTINED);

    assertThat(n1.care().needsPerson()).contains("repeat-offender");
    assertThat(n1.repairs()).containsExactly("reset-gpu", "reload-gpu-driver");
  }

  @Test
  void anAdapterTakesItsFlapsToAnotherNode() {
    open(2, "");
    n1.flap(2);
    long moved = n1.firstGuid;
    n1.firstGuid = FakeNode.guid(9, 0);
    seconds(1);
    restart();
    node(2).firstGuid = moved;
    seconds(1);

    node(2).flap(1);
    n1.flap(1);

    assertThat(node(2).kinds()).containsExactly("port-flapping");
    assertThat(node(2).history(HistoryEntry.Type.PART_MOVED))
        .singleElement()
        .asString()
        .contains("n1");
    assertThat(n1.kinds()).as("its new adapter starts afresh").isEmpty();
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "GPU-spare")
  void aGpuTakesItsOffencesToAnotherNodeWhetherOrNotItIsReplaced(String replacement) {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(n1);

    n1.gpuUuid = replacement;
    seconds(1);
    node(2).gpuUuid = "GPU-1";
    seconds(1);

    assertThat(node(2).care().scores()).containsOnlyKeys("offences " + FakeNode.GPU);
    assertThat(node(2).history(HistoryEntry.Type.PART_MOVED))
        .singleElement()
        .asString()
        .contains("GPU-1", "n1");
  }

  @Test
  void aGpuWithNoUuidIsKnownByItsSerialNumber() {
    open(2, AUTO + BRISK);
    nodes(1, 2).forEach(node -> node.gpuUuid = null);
    n1.gpuSerial = "1650123";
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(n1);

    n1.shutDown();
    node(2).gpuSerial = "1650123";
    seconds(1);

    assertThat(node(2).care().scores()).containsOnlyKeys("offences " + FakeNode.GPU);
  }

  @Test
  void aPartThatIsStillAtHomeHasNotMoved() {
    open(2, "");
    n1.flap(2);
    node(2).firstGuid = n1.firstGuid;
    seconds(1);
    assertThat(node(2).care().scores()).isEmpty();
    assertThat(n1.care().scores()).containsKey("flaps " + FakeNode.PORT);
  }
}
