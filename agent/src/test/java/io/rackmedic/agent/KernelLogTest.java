package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.KernelLog;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.log.XidClass;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernel log on a running node: what is raised, and what it takes to clear it. */
class KernelLogTest {
  private static final String GPU = SimulatedGpus.address(0);
  private static final String XID = "NVRM: Xid (PCI:0000:18:00): ";

  private final AgentHarness harness = new AgentHarness(1, 1);
  private final SimulatedHost host = harness.host;

  private List<String> findingsAfter(Duration sinceStart) {
    host.kernel().setUptime(Duration.ofDays(10).plus(sinceStart));
    return harness.run(5).findings();
  }

  @Test
  void aRecordThatIsNotReadToItsEndIsABlindSpotThatHidesNoFault() {
    harness.start();
    log("x".repeat(22_000) + XID + "79, gone").run(5);
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
    assertThat(harness.report().blindSpots()).singleElement().asString().contains("16 KiB");

    assertThat(log(XID + "119, Timeout").run(5).faults())
        .containsExactly("active gpu-xid 119 " + GPU);
  }

  private AgentHarness log(String message) {
    host.kernel().log(message);
    return harness.run(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "NVRM: Xid (PCI:0000:18:00): 119, pid=1, name=a, Timeout | failed gpu-xid 119 0000:18:00.0",
        "NVRM: Xid (PCI:0000:18:00): 31, pid=1, name=a, MMU Fault | info gpu-xid 31 0000:18:00.0",
        "nvidia-nvswitch0: SXid (PCI:0000:c4:00.0): 20034, Fatal, Link 3 | failed nvswitch-sxid"
            + " 20034 0000:c4:00.0",
        "NVRM: GPU 0000:18:00.0: GPU has fallen off the bus. | failed gpu-lost 0000:18:00.0",
        "NVRM: GPU 0000:18:00.0: RmInitAdapter failed! (0x62:0x40:1860) | failed gpu-init-failed"
            + " 0000:18:00.0",
        "NVRM: API mismatch: the client has the version 1 | info driver-mismatch nvidia",
        "NVRM: The NVIDIA probe routine was not called for 1 device(s). | info driver-conflict"
            + " nvidia",
        "nvidia_peermem: Unknown symbol ib_register_peer_memory_client (err -2) | info"
            + " module-rejected nvidia_peermem",
        "amdgpu 0000:43:00.0: amdgpu: ring sdma0 timeout, signaled seq=1 | degraded gpu-hang"
            + " 0000:43:00.0",
        "amdgpu 0000:43:00.0: amdgpu: qcm fence wait loop timeout expired | degraded gpu-hang"
            + " 0000:43:00.0",
        "mlx5_core 0000:1a:00.1: Port module event[error]: module 1, Cable error, Bus stuck | info"
            + " hca-cable 0000:1a:00.1",
        "mlx5_core 0000:05:00.0: ACCESS_REG(0x805) timeout. Will cause a leak of a command resource"
            + " | info hca-error 0000:05:00.0",
        "amdgpu 0000:43:00.0: amdgpu: [gfxhub0] retry page fault | info gpu-app-fault 0000:43:00.0",
        "mlx5_core 0000:1a:00.0: device's health compromised - reached miss count | failed"
            + " hca-error 0000:1a:00.0",
        "mlx5_core 0000:1a:00.0: Port module event[error]: module 0, Cable error, High Temperature"
            + " | degraded hca-hot 0000:1a:00.0",
        "mlx5_core 0000:1a:00.0: Port module event[error]: module 0, Cable error, Bus stuck |"
            + " degraded hca-cable 0000:1a:00.0",
        "mlx5_core 0000:1a:00.0: Detected insufficient power on the PCIe slot (27W). | info"
            + " hca-power 0000:1a:00.0",
        "nvidia 0000:18:00.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer"
            + " | failed pcie-error 0000:18:00.0",
        "nvidia 0000:18:00.0: PCIe Bus Error: severity=Corrected, type=Physical Layer | info"
            + " pcie-error 0000:18:00.0"
      })
  void aMessageIsRaisedAtOnceAndAgesOutOnANodeThatWorks(String message, String finding) {
    assertThat(harness.start().findings()).isEmpty();
    assertThat(log(message).findings()).containsExactly(finding);
    assertThat(findingsAfter(Duration.ofMinutes(9))).containsExactly(finding);
    assertThat(findingsAfter(Duration.ofMinutes(61))).allMatch(left -> left.startsWith("info"));
    assertThat(findingsAfter(Duration.ofHours(25))).isEmpty();
  }

  @Test
  void ageAloneDoesNotClearAFatalXid() {
    harness.start().host.gpus().failLibraryWith(NvmlCode.NO_LIBRARY);
    log(XID + "119, Timeout").run(10);
    assertThat(findingsAfter(Duration.ofDays(3))).containsExactly("failed gpu-xid 119 " + GPU);

    assertThat(harness.reboot().findings()).isEmpty();
  }

  @Test
  void anOldXidOnAGpuThatWorksIsNoFault() {
    host.kernel().log(XID + "119, Timeout");
    host.kernel().setUptime(Duration.ofDays(10).plusHours(15));
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void onADriverThatCannotSayWhetherItHasRecoveredAnXidLastsLongerAndAsLongAsItsMemoryErrors() {
    host.gpus().unset(0, NvmlValue.RECOVERY_ACTION);
    harness.start();
    log(XID + "95, Uncontained");
    assertThat(findingsAfter(Duration.ofHours(11))).containsExactly("failed gpu-xid 95 " + GPU);
    assertThat(findingsAfter(Duration.ofHours(13))).containsExactly("info gpu-xid 95 " + GPU);
    host.gpus().set(0, NvmlValue.ECC_UNCORRECTED, 1);
    assertThat(harness.check().findings())
        .extracting(Finding::shownSeverity)
        .contains(Severity.FAILED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        XID + "54, Auxiliary power",
        "nvidia-nvswitch0: SXid (PCI:0000:c4:00.0): 23001, Fatal, Link 1",
        "NVRM: x: uvm encountered global fatal error 0x60, requiring os reboot to recover."
      })
  void neitherAResetNorTimeEndsWhatNeedsMore(String message) {
    harness.start();
    log(message);
    log(XID + "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)");
    assertThat(findingsAfter(Duration.ofDays(3))).singleElement().asString().startsWith("failed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        XID + "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)",
        "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  570.1"
      })
  void aResetOrAReloadEndsTheFaultUntilItReturns(String recovery) {
    harness.start();
    log(XID + "95, Uncontained");
    log(XID + "154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)");
    assertThat(log(recovery).findings()).allMatch(finding -> finding.startsWith("info"));
    assertThat(log(XID + "95, Uncontained").findings()).contains("failed gpu-xid 95 " + GPU);
  }

  @Test
  void aBurstOfApplicationFaultsNeverTakesANodeOut() {
    harness.start();
    IntStream.range(0, 500)
        .forEach(_ -> host.kernel().log(XID + "13, pid=1, name=a, Graphics Exception"));
    assertThat(harness.run(1).findings()).containsExactly("info gpu-xid 13 " + GPU);
    assertThat(harness.reading(Metric.XIDS, GPU, "13")).contains(500.0);
    assertThat(harness.events()).hasSize(1);
  }

  @Test
  void anOperatorCanReclassACodeByCountAndWindow() {
    var overrides =
        List.of(
            new LogSettings.CodeOverride(109, XidClass.APP, 1, Duration.ZERO),
            new LogSettings.CodeOverride(31, XidClass.RESET, 3, Duration.ofMinutes(1)));
    harness.config =
        harness.config.withRules(
            new DiagnosisRules(
                Duration.ZERO,
                Duration.ZERO,
                List.of(),
                Map.of(),
                new LogSettings(overrides, List.of(), false)));
    harness.start();
    log(XID + "109, CTX SWITCH TIMEOUT");
    IntStream.range(0, 4).forEach(_ -> log(XID + "31, MMU Fault").run(40));
    assertThat(harness.findings())
        .containsExactly("info gpu-xid 31 " + GPU, "info gpu-xid 109 " + GPU);
    log(XID + "31, MMU Fault");
    assertThat(log(XID + "31, MMU Fault").findings()).startsWith("failed gpu-xid 31 " + GPU);
  }

  @Test
  void linesFromUserSpaceAndTextInsideOtherLinesDoNotCount() {
    host.kernel().log(12, XID + "79, GPU has fallen off the bus.");
    host.kernel().log("audit: type=1400 name=\"" + XID + "79, GPU has fallen off the bus.\"");
    assertThat(harness.start().findings()).isEmpty();

    harness.config =
        harness.config.withRules(
            new DiagnosisRules(
                Duration.ZERO,
                Duration.ZERO,
                List.of(),
                Map.of(),
                new LogSettings(List.of(), List.of(), true)));
    assertThat(harness.start().findings()).containsExactly("failed gpu-xid 79 " + GPU);
  }

  @Test
  void aLogThatCannotBeReadIsUnknownOnlyWhereThereIsHardware() {
    var bare = new AgentHarness(0, 0);
    Stream.of(harness, bare)
        .forEach(
            each -> each.host.files().putUnreadable(KernelLog.PATH, "Operation not permitted"));
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
    assertThat(bare.check().health()).isEqualTo(Health.HEALTHY);
  }
}
