package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.CollectorMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a logged fault's status is when NVML cannot be read, and what an accept forgets. */
class LoggedFaultStatusTest {
  private static final String GPU = SimulatedGpus.address(0);
  private static final String XID = "NVRM: Xid (PCI:0000:18:00): ";
  private static final String MISMATCH = "NVRM: API mismatch: the client has the version 1";

  private final AgentHarness harness = new AgentHarness(1, 1);
  private final SimulatedHost host = harness.host;

  enum Blindness {
    HOLD,
    LIBRARY_ERROR,
    GPU_ERROR,
    SLOW_START,
    HANG
  }

  /** Starts the agent, or starts it again, so that it gets no word from NVML. */
  private void startBlind(Blindness blindness) throws IOException {
    var first = new ArrayList<Runnable>();
    switch (blindness) {
      case HOLD ->
          harness.storage.write(
              LocalHold.FILE,
              Json.write(new Hold("ada", "work", harness.now().plus(Duration.ofDays(1)))));
      case LIBRARY_ERROR -> host.gpus().failLibraryWith(NvmlCode.UNKNOWN_ERROR);
      case GPU_ERROR -> host.gpus().failWith(0, NvmlCode.UNKNOWN_ERROR);
      case SLOW_START, HANG ->
          // The agent's first task ends orphaned tests, and its second reads NVML.
          harness.workers =
              task -> {
                first.add(task);
                if (first.size() != 2) {
                  task.run();
                }
              };
    }
    harness.start().run(blindness == Blindness.HANG ? 70 : 10);
    assertThat(harness.report().blindSpots()).anyMatch(spot -> spot.check().equals("nvml"));
  }

  private AgentHarness at(Duration later) {
    host.kernel().setUptime(Duration.ofDays(10).plus(later));
    return harness.run(15);
  }

  private void assertNeverFailed() {
    assertThat(harness.everReported()).noneMatch(fault -> fault.shownSeverity() == Severity.FAILED);
  }

  @ParameterizedTest
  @EnumSource
  void whatIsOverStaysOver(Blindness blindness) throws IOException {
    host.kernel().log(XID + "119, Timeout");
    host.kernel().log(MISMATCH);
    harness.start();
    at(Duration.ofMinutes(61));
    harness.received.clear();
    startBlind(blindness);
    assertNeverFailed();
    assertThat(harness.faults()).contains("over driver-mismatch nvidia", "over gpu-xid 119 " + GPU);
    assertThat(harness.checkBesideAgent().health()).isNotEqualTo(Health.FAILED);

    host.kernel().log(XID + "119, Timeout");
    assertThat(harness.run(1).faults()).contains("active gpu-xid 119 " + GPU);
  }

  @ParameterizedTest
  @EnumSource
  void whatWasNeverJudgedIsOnlyABlindSpot(Blindness blindness) throws IOException {
    host.kernel().log(XID + "119, Timeout");
    host.kernel().log(MISMATCH);
    host.kernel().setUptime(Duration.ofDays(10).plusHours(2));
    startBlind(blindness);
    assertNeverFailed();
    assertThat(harness.report().blindSpots())
        .anyMatch(spot -> spot.check().equals("kernel-log") && GPU.equals(spot.device()));

    host.kernel().log(XID + "48, Double bit");
    assertThat(harness.run(1).faults()).contains("active gpu-xid 48 " + GPU);
  }

  @Test
  void aContainersMismatchUnderAHoldOrWithNoLibraryIsNoFault() {
    harness.start().hold();
    host.kernel().log(MISMATCH);
    assertThat(harness.run(15).faults()).isEmpty();
    harness.release();
    assertThat(harness.faults()).containsExactly("over driver-mismatch nvidia");

    host.gpus().failLibraryWith(NvmlCode.NO_LIBRARY);
    harness.run(15);
    host.kernel().log(MISMATCH);
    harness.run(15);
    assertNeverFailed();

    host.gpus().failLibraryWith(NvmlCode.VERSION_MISMATCH);
    assertThat(harness.runUntilDebounced().faults())
        .containsExactly("active driver-mismatch nvidia");
  }

  @ParameterizedTest
  @EnumSource(names = {"LIBRARY_ERROR", "GPU_ERROR", "HANG"})
  void anActiveFaultStaysActiveForAsLongAsItsGpuDoesNotAnswer(Blindness blindness)
      throws IOException {
    host.kernel().log(XID + "119, Timeout");
    startBlind(blindness);
    assertThat(at(Duration.ofDays(3)).faults()).contains("active gpu-xid 119 " + GPU);
  }

  @Test
  void aFaultThatAgesUnderAHoldIsUnconfirmedUntilTheGpuIsRead() {
    host.kernel().log(XID + "119, Timeout");
    harness.start().hold();
    assertThat(at(Duration.ofHours(2)).faults()).containsExactly("unconfirmed gpu-xid 119 " + GPU);
    host.kernel().log(XID + "48, Double bit");
    assertThat(harness.start().faults())
        .containsExactly("active gpu-xid 48 " + GPU, "unconfirmed gpu-xid 119 " + GPU);

    host.gpus().set(0, NvmlValue.RECOVERY_ACTION, 1);
    harness.release();
    assertThat(harness.faults()).contains("active gpu-xid 119 " + GPU);
  }

  @Test
  void whatDoesNotMatterHereIsIgnoredAndWhatIsTooRareIsInformation() {
    harness.start();
    host.kernel().log("mlx5_core 0000:05:00.0: device's health compromised - reached miss count");
    host.kernel().log("NVRM: The NVIDIA probe routine was not called for 1 device(s).");
    host.kernel().log("nvidia 0000:18:00.0: PCIe Bus Error: severity=Corrected, type=Physical");
    assertThat(harness.run(1).faults())
        .containsExactly("ignored driver-conflict nvidia", "ignored hca-error 0000:05:00.0");
    assertThat(harness.report().findings().getLast())
        .returns(Severity.INFO, Finding::severity)
        .matches(found ->
            found.evidence().endsWith("(it counts as a fault when it is logged 100 times in 10m)"));
  }

  @Test
  void oneMoreMessageNeitherEndsNorProlongsABurst() {
    String corrected = "nvidia 0000:18:00.0: PCIe Bus Error: severity=Corrected, type=Physical";
    harness.start();
    IntStream.range(0, 100).forEach(_ -> host.kernel().log(corrected));
    harness.run(1);
    at(Duration.ofMinutes(30));
    host.kernel().log(corrected);
    assertThat(harness.run(1).faults()).containsExactly("active pcie-error " + GPU);
    assertThat(at(Duration.ofMinutes(61)).faults()).containsExactly("over pcie-error " + GPU);
  }

  @Test
  void anAcceptForgetsWhatItNamesAndTheNextReportShowsIt() {
    host.kernel().log(XID + "119, Timeout");
    host.kernel().log(XID + "48, Double bit");
    harness.start().received.clear();
    harness.remembered = Baseline.EMPTY.accepted();
    harness.accept(new Finding.Key("gpu-xid", GPU, 119));
    harness.run(1);
    assertThat(AgentHarness.titles(harness.everReported()))
        .containsExactly("failed gpu-xid 48 " + GPU);
    assertThat(harness.start().faults()).containsExactly("active gpu-xid 48 " + GPU);

    harness.run(5).received.clear();
    harness.accept();
    assertThat(harness.run(1).faults()).containsExactly("active gpu-xid 48 " + GPU);

    harness.send(new CollectorMessage.Guidance(harness.remembered.accepted(), null, null));
    assertThat(harness.run(1).faults()).isEmpty();
  }

  @Test
  void aLostGpuIsUnconfirmedUnderAHoldAndClearsAsTheHoldEnds() {
    host.gpus().failWith(0, NvmlCode.GPU_LOST);
    harness.start().hold();
    host.gpus().failWith(0, NvmlCode.SUCCESS);
    assertThat(harness.run(30).faults()).containsExactly("unconfirmed gpu-lost " + GPU);
    harness.release();
    assertThat(harness.faults()).isEmpty();
    assertThat(harness.report().blindSpots()).isEmpty();
  }

  @Test
  void anAcceptDropsAnUnconfirmedFaultButNotOneThatIsStillRead() {
    var lost = new Finding.Key("gpu-lost", GPU, null);
    host.gpus().failWith(0, NvmlCode.GPU_LOST);
    harness.start().accept(lost);
    assertThat(harness.run(1).faults()).containsExactly("active gpu-lost " + GPU);
    harness.hold();
    harness.accept(lost);
    assertThat(harness.run(1).faults()).isEmpty();
  }
}
