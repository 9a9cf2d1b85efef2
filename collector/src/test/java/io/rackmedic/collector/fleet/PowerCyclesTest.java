package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.Advice;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestVerdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a node is power-cycled, and what follows. */
class PowerCyclesTest extends PowerTestBase {
  @Test
  void aDeadNodeIsCycledTestedAndReturnedAndNobodyIsPaged() {
    openWithBmcs(3, UNATTENDED);
    die(n1);
    runUntil(() -> n1.care().isDead());
    while (n1.phase() != null) {
      assertThat(n1.care().summons()).isNull();
      seconds(1);
    }

    assertCycledOnceAndBack();
    assertThat(n1.tests()).containsExactly("test-gpus", "test-link");
    assertThat(n1.kinds()).isEmpty();
    assertThat(outcomes()).containsExactly("power-cycle repaired");
    assertThat(harness.repairs().getFirst().steps())
        .extracting(Step::command)
        .containsExactly("power off at bmc:623", "power on at bmc:623");
  }

  @ParameterizedTest
  @ValueSource(strings = {"assist", "contain", "auto"})
  void unlessItIsSwitchedOnOneApprovalIsNeeded(String level) {
    openWithBmcs(3, "automation: " + level + "\n" + ASKED);
    die(n1);
    seconds(30);
    assertPagedInstead("rackmedic approve n1");
    assertThat(n1.care().treatment().plan()).endsWith("power-cycle; gpu and link test");

    command(n1, new Input.Approved("ada", n1.care().waitsFor().plan()));
    assertCycledOnceAndBack();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "actions: [power-cycle], "})
  void underObserveNothingIsSwitched(String actions) {
    openWithBmcs(3, UNATTENDED + "overrides: [{" + actions + "automation: observe}]\n");
    die(n1);
    seconds(30);
    assertPagedInstead("fell silent");
  }

  @Test
  void itFollowsARebootThatDidNotHelp() {
    openWithBmcs(3, UNATTENDED);
    bmc.whenOff =
        () -> {
          die(n1);
          n1.findings.clear();
        };
    n1.has(FakeNode.LOST);

    assertCycledOnceAndBack();
    assertThat(outcomes()).containsExactly("reboot failed", "power-cycle repaired");
  }

  @Test
  void ifItDoesNotHelpEitherTheNodeIsQuarantined() {
    openWithBmcs(3, UNATTENDED);
    n1.has(FakeNode.LOST);
    until(n1, Treatment.Phase.QUARANTINED);

    assertThat(outcomes()).containsExactly("reboot failed", "power-cycle failed");
    assertThat(Advice.of(FakeNode.LOST, n1.care().treatment())).startsWith("A power cycle has not");
  }

  @Test
  void itFollowsARebootThatNeverCameBack() {
    openWithBmcs(3, UNATTENDED);
    n1.hangsInReboot = true;
    n1.curedBy(ActionType.REBOOT).has(FakeNode.LOST);
    runUntil(() -> !n1.isConnected());
    die(n1);
    seconds(80);
    assertThat(bmc.commands).as("the reboot gets its time").isEmpty();

    assertCycledOnceAndBack();
    assertThat(outcomes()).containsExactly("reboot failed", "power-cycle repaired");
  }

  @Test
  void itIsNoWayAroundARebootThatWasSkipped() {
    openWithBmcs(3, UNATTENDED, () -> n1.allowed.remove(ActionType.REBOOT));
    n1.has(FakeNode.LOST);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(bmc.commands).isEmpty();
  }

  @Test
  void aNodeThatDiesInAnotherTreatmentIsCycledAndThatGoesOn() {
    openWithBmcs(3, UNATTENDED + "ladders: {port: {gather: 0s}}\n");
    drainBehindAJob(n1.curedBy(ActionType.RESET_PORT), FakeNode.down(0));
    die(n1);
    queue.jobs.clear();

    assertCycledOnceAndBack();
    assertThat(outcomes()).containsExactly("power-cycle failed", "reset-port repaired");
  }

  @Test
  void aNodeThatComesBackByItselfIsTestedAndNotCycled() {
    openWithBmcs(3, AUTO + ASKED);
    die(n1);
    seconds(30);
    n1.testVerdict = TestVerdict.FAILED;
    n1.effects.put(ActionType.RESET_GPU, () -> n1.testVerdict = TestVerdict.PASSED);
    boot(n1);
    untilBack(n1);
    assertThat(outcomes()).containsExactly("reset-gpu repaired");
  }

  @Test
  void aNodeThatStaysDeadIsCycledOnceAndPagesAndIsTestedWhenItIsBack() {
    openWithBmcs(3, UNATTENDED);
    bmc.whenOn = () -> {};
    die(n1);
    minutes(4);
    assertThat(outcomes()).containsExactly("power-cycle failed");
    assertThat(n1.care().summons().reason()).contains("did not come back from the power-cycle");

    boot(n1);
    assertCycledOnceAndBack();
  }

  @Test
  void aNodeThatDiesAgainWithinADayNeedsAPerson() {
    openWithBmcs(3, UNATTENDED);
    die(n1);
    assertCycledOnceAndBack();
    bmc.commands.clear();

    die(n1);
    seconds(30);
    assertPagedInstead("after power-cycle had seemed to cure it");
  }

  @Test
  void aNodeThatNeedsAPartIsLeftToAPerson() {
    openWithBmcs(3, UNATTENDED);
    harness.fleet.setAutomation(true, "ada", "");
    n1.has(FakeNode.fault("gpu-memory-failed", Severity.FAILED, FakeNode.GPU));
    die(n1);
    harness.fleet.setAutomation(false, "ada", "");
    seconds(30);
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.DRAINING);
    assertPagedInstead("fell silent");
  }

  @Test
  void anOperatorCanOrderItForASilentNodeUnderTheirOwnHold() {
    openWithBmcs(3, ASKED);
    hold(n1);
    die(n1);
    orderPowerCycle(n1);

    assertCycledOnceAndBack();
    assertThat(n1.tests()).containsExactly("test-gpus", "test-link");
  }

  @Test
  void anOrderForARunningNodeWaitsForItsJob() {
    openWithBmcs(3, ASKED);
    giveJob(n1);
    seconds(1);
    orderPowerCycle(n1);
    seconds(20);
    assertThat(n1.guard()).isEqualTo("jobs");

    queue.jobs.clear();
    assertCycledOnceAndBack();
    assertThat(n1.repairs()).as("the agent was asked first").containsExactly("power-cycle");
  }

  @Test
  void withNoBmcInTheSettingsAnOrderIsRefused() {
    open(3, UNATTENDED);
    assertThatThrownBy(() -> orderPowerCycle(n1)).hasMessageContaining("'bmcs' has no BMC for it");
  }
}
