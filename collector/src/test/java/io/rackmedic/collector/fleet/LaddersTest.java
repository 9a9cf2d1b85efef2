package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.SavedCapture;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.testing.TestVerdict;
import java.util.ArrayList;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaddersTest extends HealingTestBase {
  @Test
  void aGpuIsResetTestedAndReturned() {
    open(1, AUTO);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(n1);
    assertThat(n1.ordered)
        .extracting(Action::type)
        .containsExactly(ActionType.RESET_GPU, ActionType.TEST_GPUS);
    assertThat(n1.ordered.getFirst().target()).isEqualTo(FakeNode.GPU);
    assertThat(harness.outcomes()).containsExactly(Outcome.REPAIRED);
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aResetThatDoesNotCureItIsFollowedByACaptureAndAReboot() {
    open(1, AUTO + REBOOTS);
    n1.curedBy(ActionType.REBOOT).has(FakeNode.XID);
    untilBack(n1);
    assertThat(n1.ordered)
        .extracting(Action::type)
        .containsExactly(
            ActionType.RESET_GPU, ActionType.SAVE_CAPTURE, ActionType.REBOOT, ActionType.TEST_GPUS);
    assertThat(n1.care().scores().get("offences node"))
        .as("our own reboot is no offence")
        .isLessThan(1.1);
  }

  @Test
  void theCaptureIsOnTheCollectorsDiskBeforeTheNodeReboots() {
    open(1, AUTO + REBOOTS);
    var saved = new ArrayList<String>();
    n1.effects.put(
        ActionType.REBOOT,
        () -> {
          try (var archive = new HistoryReader(harness.database)) {
            archive.capture("n1").map(SavedCapture::zip).ifPresent(saved::add);
          }
        });
    until(n1.has(FakeNode.XID), Treatment.Phase.QUARANTINED);
    assertThat(saved).containsExactly("UEsDBBQA");
  }

  @Test
  void aGpuThatNothingCuresStaysInQuarantine() {
    open(1, AUTO + REBOOTS);
    n1.has(FakeNode.XID);
    until(n1, Treatment.Phase.QUARANTINED);
    n1.recover();
    restart();
    minutes(30);
    assertThat(n1.repairs()).containsExactly("reset-gpu", "save-capture", "reboot");
    assertThat(n1.care().needsPerson()).contains("gpu-xid");
    assertThat(queue.drains.get("n1")).contains("quarantined");
  }

  @Test
  void aFailedSelfTestOutweighsCleanReadings() {
    open(1, AUTO + REBOOTS);
    n1.testVerdict = TestVerdict.FAILED;
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).containsExactly("reset-gpu", "save-capture", "reboot");
  }

  @Test
  void aSelfTestThatCannotTellNeitherReturnsTheNodeNorRebootsIt() {
    open(1, AUTO + REBOOTS);
    n1.testVerdict = TestVerdict.UNKNOWN;
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(35);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertThat(queue.drains).containsKey("n1");
    assertThat(n1.care().needsPerson()).contains("could not tell");

    minutes(330);
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.QUARANTINED);
    int orders = n1.ordered.size();
    minutes(20);
    assertThat(n1.ordered).as("it is not tried without end").hasSize(orders);
  }

  @Test
  void anUnresponsiveGpuIsResetUnaskedOnlyIfItHasEverAnswered() {
    open(2, AUTO + BRISK);
    Finding fault = FakeNode.fault("gpu-unresponsive", Severity.FAILED, FakeNode.GPU);
    n1.baseline =
        Baseline.EMPTY.withKnownGpus(
            Map.of(FakeNode.GPU, new Baseline.KnownGpu("GPU-1", null, null, null)));
    seconds(2);

    fakeNodes.values().forEach(node -> node.curedBy(ActionType.RESET_GPU).has(fault));
    minutes(3);

    assertThat(n1.repairs()).containsExactly("reset-gpu");
    assertThat(node(2).repairs()).isEmpty();
    assertThat(node(2).guard()).isEqualTo("approval");
  }

  @Test
  void aRebootWaitsForAnApprovalUnlessItIsSwitchedOn() {
    open(1, AUTO + BRISK);
    n1.curedBy(ActionType.REBOOT).has(FakeNode.XID);
    minutes(30);
    assertThat(n1.repairs()).contains("reset-gpu").doesNotContain("reboot");
    assertThat(n1.care().needsPerson()).contains("approve");

    command(n1, new Input.Approved("ada", null));
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu", "save-capture", "reboot");
  }

  @Test
  void aNodeWhoseOwnSettingsForbidRebootsIsQuarantinedInstead() {
    open(1, AUTO + REBOOTS);
    n1.allowed.remove(ActionType.REBOOT);
    restart();
    n1.has(FakeNode.XID);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).contains("reset-gpu").doesNotContain("reboot");
  }

  @Test
  void aDriverMismatchIsReloadedAndThenRebooted() {
    open(1, AUTO + REBOOTS);
    n1.curedBy(ActionType.REBOOT).has(FakeNode.MISMATCH);
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reload-gpu-driver", "save-capture", "reboot");
    assertThat(n1.ordered.getLast().type()).isEqualTo(ActionType.TEST_GPUS);
  }

  @Test
  void aMissingSubnetManagerRestartsNoDriver() {
    open(2, AUTO);
    n1.has(FakeNode.noManager(0));
    minutes(30);
    assertThat(n1.ordered).isEmpty();
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aPortThatComesUpToNoSubnetManagerGetsNoFurtherStep() {
    open(2, AUTO + BRISK);
    n1.effects.put(ActionType.RESET_PORT, () -> n1.findings.set(0, FakeNode.noManager(0)));
    n1.has(FakeNode.down(0));
    minutes(10);
    assertThat(n1.care().waitsFor().reason()).contains("subnet manager");

    n1.recover();
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-port");
  }

  @Test
  void aRefusedStepIsSkippedWithoutSpendingAnAttempt() {
    open(2, AUTO + "treatments: {perNodeDaily: 1, fleetHourly: 1}");
    n1.answers.put(ActionType.RESET_PORT, ActionResult.refused("it is an Ethernet port"));
    n1.curedBy(ActionType.RESTART_OPENIBD).has(FakeNode.down(0));
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-port", "restart-openibd");
    assertThat(harness.outcomes()).containsExactly(Outcome.REFUSED, Outcome.REPAIRED);
  }

  @Test
  void aStepThatIsOnlyPutOffIsTriedAgain() {
    open(1, AUTO + REBOOTS);
    n1.answers.put(ActionType.RESET_GPU, ActionResult.deferred("dkms is running"));
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(2);
    n1.answers.clear();
    untilBack(n1);
    assertThat(n1.repairs()).containsOnly("reset-gpu");
    assertThat(harness.outcomes()).startsWith(Outcome.REFUSED).endsWith(Outcome.REPAIRED);
  }

  @Test
  void aSitesOwnStepsReplaceTheBuiltInOnes() {
    open(2, AUTO + BRISK + "ladders: {port: {steps: [restart-openibd]}}");
    n1.has(FakeNode.down(0));
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.repairs()).containsExactly("restart-openibd");
  }

  @Test
  void aBriefDipInTheGpusOnOfferIsNoFault() {
    open(1, AUTO);
    queue.gpusOffered.put("n1", 0);
    minutes(1);
    queue.gpusOffered.put("n1", 1);
    minutes(5);
    assertThat(n1.history(HistoryEntry.Type.FINDING_RAISED)).isEmpty();
  }

  @Test
  void aFailedGpuNeedNotBeOffered() {
    open(1, BRISK);
    n1.has(FakeNode.XID);
    queue.gpusOffered.put("n1", 0);
    minutes(1);
    assertThat(n1.kinds()).containsExactly("gpu-xid");
  }

  @Test
  void gpusThatAreNotOfferedGetDeviceNodesThenThePluginAndTheKubeletOnlyOnApproval() {
    open(1, AUTO + BRISK);
    queue.gpusOffered.put("n1", 0);
    minutes(5);
    assertThat(harness.repairs())
        .extracting(repair -> repair.action().type())
        .containsExactly(
            ActionType.MAKE_DEVICE_NODES,
            ActionType.MAKE_DEVICE_NODES,
            ActionType.RESTART_DEVICE_PLUGIN);
    assertThat(queue.pluginRestarts).containsExactly("n1");
    assertThat(n1.guard()).isEqualTo("approval");
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void theKubeletIsRestartedWhereThatIsSwitchedOn() {
    open(1, AUTO + "treatments: {settle: 10s, kubeletRestarts: true}");
    n1.effects.put(ActionType.RESTART_KUBELET, () -> queue.gpusOffered.put("n1", 1));
    queue.gpusOffered.put("n1", 0);
    minutes(5);
    assertThat(n1.repairs()).endsWith("restart-kubelet");
    assertThat(harness.outcomes()).endsWith(Outcome.REPAIRED);
    assertThat(n1.kinds()).isEmpty();
    assertThat(n1.history(HistoryEntry.Type.DRAINING)).isEmpty();
  }
}
