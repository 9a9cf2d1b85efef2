package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.FileStatus;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.nvidia.ImexChannels;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedSetup;
import io.rackmedic.core.node.Traits;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The IMEX channel of a node in a multi-node NVLink domain. */
class ImexTest {
  private static final String MISSING = "imex-channel-missing " + ImexChannels.FOLDER;

  private final AgentHarness harness = new AgentHarness(4, 0);
  private final SimulatedHost host = harness.host;
  private final SimulatedSetup setup = new SimulatedSetup(host).useGb200(4);

  private void makeFolder(String path) {
    host.files().putStatus(path, FileStatus.of(FileStatus.Type.DIRECTORY));
  }

  @Test
  void aTrayInARackNeedsOne() {
    assertRaisedAndCleared(
        harness,
        setup::removeImexChannels,
        "degraded " + MISSING,
        () -> setup.makeImexChannel(SimulatedSetup.IMEX_MAJOR));
    assertThat(harness.everReported().getFirst().advice())
        .contains("mknod -m 666 /dev/nvidia-caps-imex-channels/channel0 c 234 0");
    assertThat(harness.report().inventory().traits().values())
        .containsEntry(Traits.IMEX_CHANNEL, "true");
  }

  @Test
  void oneWithAnEarlierMajorIsNoUseAndAHoldDoesNotHideThat() {
    setup.makeImexChannel(SimulatedSetup.IMEX_MAJOR + 1);
    harness.start().hold();
    assertThat(harness.runUntilDebounced().faults()).containsExactly("active " + MISSING);
  }

  @Test
  void aDriverThatHasBeenToldToHaveNoChannelsGetsOtherAdvice() {
    host.kernel().load("nvidia", Map.of("nvidia", SimulatedGpus.MAJOR));
    assertThat(harness.check().findings())
        .singleElement()
        .satisfies(finding -> assertThat(finding.advice()).contains("NVreg_ImexChannelCount"));
  }

  @Test
  void aMachineWithNoFabricNeedsNone() {
    setup.removeImexChannels();
    IntStream.range(0, 4).forEach(gpu -> host.gpus().set(gpu, NvmlValue.FABRIC_STATE, 0));
    assertThat(harness.checkedFindings()).isEmpty();
  }

  @Test
  void anH100BehindItsOwnSwitchesNeedsNone() {
    setup.removeImexChannels();
    host.gpus().loadDriver();
    assertThat(harness.checkedFindings()).isEmpty();
  }

  @Test
  void withoutNvmlTheModelAloneIsOnlyAHint() {
    setup.removeImexChannels();
    host.gpus().failLibraryWith(NvmlCode.NO_LIBRARY);
    assertThat(harness.checkedFindings()).containsExactly("info " + MISSING);
  }

  @Test
  void kubernetesMakesThemOnDemand() {
    setup.removeImexChannels();
    makeFolder("/var/lib/kubelet");
    assertThat(harness.checkedFindings()).containsExactly("info " + MISSING);
    makeFolder("/var/lib/kubelet/plugins/compute-domain.nvidia.com");
    assertThat(harness.checkedFindings()).isEmpty();
  }

  @Test
  void slurmMakesThemInsideEachJob() {
    setup.removeImexChannels();
    makeFolder(ImexChannels.FOLDER);
    assertThat(harness.checkedFindings()).containsExactly("info " + MISSING);
    host.files().put("/proc/900/comm", "slurmd");
    assertThat(harness.checkedFindings()).isEmpty();
  }
}
