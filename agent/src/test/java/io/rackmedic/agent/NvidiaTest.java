package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedKernel;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** NVIDIA GPUs: raised, not raised on the healthy look-alike, cleared. */
class NvidiaTest {
  private static final String GPU = SimulatedGpus.address(1);
  private static final String HOME = PciBus.DEVICES + GPU + "/";

  private final AgentHarness harness = new AgentHarness(2, 0);
  private final SimulatedHost host = harness.host;

  private void set(NvmlValue name, long value) {
    host.gpus().set(1, name, value);
  }

  private void setLinks(int gpu, long active) {
    host.gpus().set(gpu, NvmlValue.NVLINKS_PRESENT, 0xff);
    host.gpus().set(gpu, NvmlValue.NVLINKS_ACTIVE, active);
  }

  @ParameterizedTest
  @CsvSource({
    "REMAP_PENDING, 1, degraded gpu-memory-pending",
    "RETIREMENT_PENDING, 1, degraded gpu-memory-pending",
    "REMAP_FAILED, 1, failed gpu-memory-failed",
    "SRAM_THRESHOLD_EXCEEDED, 1, failed gpu-memory-failed",
    "PAGES_RETIRED_DOUBLE_BIT, 60, failed gpu-memory-failed",
    "RECOVERY_ACTION, 1, failed gpu-recovery-needed",
    "RECOVERY_ACTION, 5, degraded gpu-recovery-needed",
    "MIG_MODE_PENDING, 1, info gpu-mig",
    "FABRIC_STATE, 2, failed fabric-not-ready"
  })
  void aFlagIsAFindingWhileItIsSet(NvmlValue flag, long value, String finding) {
    set(NvmlValue.ROWS_REMAPPED_UNCORRECTABLE, 3);
    set(NvmlValue.PAGES_RETIRED_SINGLE_BIT, 0);
    set(NvmlValue.PAGES_RETIRED_DOUBLE_BIT, 2);
    assertRaisedAndCleared(
        harness, () -> set(flag, value), finding + " " + GPU, () -> set(flag, 0));
  }

  @ParameterizedTest
  @CsvSource({
    "ECC_CORRECTED, 1000, gpu-ecc-rate",
    "PCIE_REPLAYS, 1000, pcie-replays",
    "NVLINK_RECOVERIES, 10, nvlink-errors"
  })
  void aLargeTotalIsNoFaultAndARiseIsForAnHour(NvmlValue counter, long threshold, String kind) {
    set(counter, 5_000_000);
    assertRaisedAndCleared(
        harness,
        () -> {
          set(counter, 5_000_000 + threshold - 1);
          assertThat(harness.runUntilDebounced().findings()).isEmpty();
          set(counter, 5_000_000 + threshold);
        },
        "degraded " + kind + " " + GPU,
        () -> harness.run(3600));
  }

  @Test
  void anUncorrectableErrorIsAFaultWhileItIsNew() {
    assertRaisedAndCleared(
        harness,
        () -> set(NvmlValue.ECC_UNCORRECTED, 1),
        "degraded gpu-ecc " + GPU,
        () -> {
          assertThat(harness.run(3600).findings()).containsExactly("info gpu-ecc " + GPU);
          set(NvmlValue.ECC_UNCORRECTED, 0);
        });
  }

  @ParameterizedTest
  @CsvSource({"64, heat", "128, the power brake"})
  void onlyASustainedSlowdownCountsAndThePowerCapNever(long reason, String cause) {
    assertRaisedAndCleared(
        harness,
        () -> {
          set(NvmlValue.CLOCK_EVENT_REASONS, reason);
          harness.run(60);
          set(NvmlValue.CLOCK_EVENT_REASONS, 0x4);
          assertThat(harness.run(600).events()).isEmpty();
          set(NvmlValue.CLOCK_EVENT_REASONS, reason);
          harness.run(130);
        },
        "degraded gpu-slowdown " + GPU,
        () -> {
          assertThat(harness.report().findings().getFirst().evidence()).startsWith(cause);
          set(NvmlValue.CLOCK_EVENT_REASONS, 0);
          assertThat(harness.run(60).findings()).as("a lull is no cure").hasSize(1);
          harness.run(70);
        });
  }

  @Test
  void aNarrowLinkCountsOnlyUnderLoadAndStaysWhenTheGpuIdlesAgain() {
    set(NvmlValue.PCIE_MAX_WIDTH, 16);
    set(NvmlValue.PCIE_WIDTH, 8);
    assertRaisedAndCleared(
        harness,
        () -> {
          set(NvmlValue.BUSY_PERCENT, 99);
          harness.run(30);
          set(NvmlValue.BUSY_PERCENT, 0);
        },
        "degraded pcie-narrow " + GPU,
        () -> set(NvmlValue.PCIE_WIDTH, 16));
  }

  @Test
  void aNarrowSlotIsNoFault() {
    host.files().put(HOME + "../max_link_width", 8);
    set(NvmlValue.PCIE_MAX_WIDTH, 16);
    set(NvmlValue.PCIE_WIDTH, 8);
    set(NvmlValue.BUSY_PERCENT, 99);
    assertThat(harness.start().run(120).findings()).isEmpty();
  }

  @Test
  void linksThatWereNeverUpAreNoFaultAndOneThatWasIs() {
    setLinks(0, 0);
    setLinks(1, 0x0f);
    assertRaisedAndCleared(
        harness, () -> setLinks(1, 0x07), "failed nvlink-down " + GPU, () -> setLinks(1, 0x0f));
  }

  @Test
  void behindNvswitchesAGpuIsHeldToItsPeersButNotWhileLinksTrain() {
    host.kernel().addPciDevice("0000:c4:00.0", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch");
    host.files().put("/proc/900/comm", "nv-fabricmanage");
    setLinks(0, 0xff);
    setLinks(1, 0x3f);
    assertThat(harness.checkedFindings()).containsExactly("failed nvlink-down " + GPU);
    host.kernel().setUptime(Duration.ofSeconds(90));
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void theFabricsStatusCountsOnlyOnceRegistrationIsComplete() {
    set(NvmlValue.FABRIC_STATUS, 999);
    assertRaisedAndCleared(
        harness,
        () -> set(NvmlValue.FABRIC_STATE, 3),
        "failed fabric-not-ready " + GPU,
        () -> set(NvmlValue.FABRIC_STATUS, 0));
  }

  @ParameterizedTest
  @ValueSource(longs = {0x1a9, 0x19a, 0x4aa})
  void anOlderDriversHealthMaskCountsButForItsPassingRecoveries(long mask) {
    set(NvmlValue.FABRIC_STATE, 3);
    set(NvmlValue.FABRIC_HEALTH_MASK, 0x166);
    assertRaisedAndCleared(
        harness,
        () -> set(NvmlValue.FABRIC_HEALTH_MASK, mask),
        "degraded fabric-not-ready " + GPU,
        () -> set(NvmlValue.FABRIC_HEALTH_MASK, 0x1aa));
  }

  @Test
  void underMigOneLinkDownCountsAndAllOffDoesNot() {
    host.kernel().addPciDevice("0000:c4:00.0", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch");
    host.files().put("/proc/900/comm", "nv-fabricmanage");
    set(NvmlValue.MIG_MODE, 1);
    setLinks(0, 0xff);
    setLinks(1, 0x7f);
    assertThat(harness.checkedFindings()).contains("degraded nvlink-down " + GPU);

    setLinks(1, 0);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @ParameterizedTest
  @CsvSource({"14, info", "108, info", "162, info", "165, info", "175, failed"})
  void theNewerXidsHaveTheirClasses(int code, String severity) {
    harness.start();
    host.kernel().log("NVRM: Xid (PCI:0000:28:00): " + code + ", pid=1, name=train, details");

    assertThat(harness.run(2).findings())
        .containsExactly(severity + " gpu-xid " + code + " " + GPU);
  }

  @Test
  void aGpuIsLostIfNvmlSaysSo() {
    assertRaisedAndCleared(
        harness,
        () -> host.gpus().failWith(1, NvmlCode.GPU_LOST),
        "failed gpu-lost " + GPU,
        () -> host.gpus().failWith(1, NvmlCode.SUCCESS));
  }

  @Test
  void aGpuIsLostIfItsConfigurationReadsAllOnesUnlessItIsAsleep() {
    assertRaisedAndCleared(
        harness,
        () -> host.files().putBytes(HOME + "config", HexFormat.of().parseHex("ffffffffffffffff")),
        "failed gpu-lost " + GPU,
        () -> host.files().put(HOME + "power/runtime_status", "suspended"));
  }

  @Test
  void aDisklessNodeThatBootsWithAGpuFewerIsNeverReportedHealthy() {
    var smaller = new AgentHarness(1, 0);
    smaller.remembered = harness.start().report().baseline();
    assertThat(smaller.start().all(AgentMessage.Report.class))
        .isNotEmpty()
        .allSatisfy(report ->
            assertThat(AgentHarness.titles(report.report().findings()))
                .containsExactly("failed gpu-lost " + GPU));
  }

  @Test
  void aRenumberedBusIsNoLoss() {
    harness.remembered =
        new Baseline(0, Set.of("0000:07:00.0", "0000:08:00.0"), Map.of(), Set.of(), Map.of());
    assertThat(harness.start().runUntilDebounced().findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"nouveau, driver-conflict", ", gpu-unclaimed"})
  void aGpuMustBeBoundToItsDriver(String driver, String kind) {
    assertRaisedAndCleared(
        harness,
        () -> host.kernel().bind(GPU, driver),
        "failed " + kind + " " + GPU,
        () -> host.kernel().bind(GPU, "nvidia"));
  }

  @Test
  void anOldConsoleCardThatTheDriverPassesOverIsNoFault() {
    host.kernel().addPciDevice("0000:01:00.0", 0x10de, 0x128b, 0x030000, null);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void anUpgradeUnderTheLoadedModuleIsSeenThoughNvmlIsOpen() {
    Consumer<String> install =
        version ->
            host.files().putLink("/usr/lib64/libnvidia-ml.so.1", "libnvidia-ml.so." + version);
    install.accept(SimulatedGpus.DRIVER);
    assertRaisedAndCleared(
        harness,
        () -> install.accept("570.10.01"),
        "failed driver-mismatch nvidia",
        () -> install.accept(SimulatedGpus.DRIVER));
  }

  @Test
  void aModuleThatWasNotBuiltSaysWhyAndIsNotTried() {
    host.gpus().unloadDriver();
    String index = "/lib/modules/" + SimulatedKernel.RELEASE + "/modules.dep";
    host.files()
        .put(
            index,
            "kernel/drivers/video/fbdev/nvidia/nvidiafb.ko:\n"
                + "kernel/nvidia-wmi-ec-backlight.ko.zst:");
    host.files().put("/var/lib/dkms/nvidia/550/source", "");
    LocalCheck.Result result = harness.fix();
    assertThat(result.findings().getFirst().evidence())
        .endsWith(
            "the module was not built for the running kernel, "
                + SimulatedKernel.RELEASE
                + ", whose headers are not installed");
    assertThat(result.repairs())
        .extracting(LocalCheck.Attempt::outcome)
        .containsExactly(Outcome.REFUSED);

    host.files()
        .put(
            index,
            "updates/dkms/nvidia-current.ko.xz:\n"
                + "updates/dkms/nvidia-current-uvm.ko.xz: updates/dkms/nvidia-current.ko.xz");
    assertThat(harness.fix().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void theNodesOwnBootScriptsGetAMinute() {
    host.kernel().setUptime(Duration.ofSeconds(20));
    host.gpus().unloadDriver();
    assertThat(harness.check().health())
        .as("a boot-time check --fix does not wait")
        .isEqualTo(Health.FAILED);
    assertThat(harness.start().run(30).findings()).containsExactly("info module-missing nvidia");
    assertThat(harness.run(15).findings()).containsExactly("failed module-missing nvidia");
  }

  @Test
  void aModuleStuckWhileLoadingVerifiesNothing() {
    host.kernel().unload("nvidia_uvm");
    host.control()
        .install(
            "nvidia-modprobe",
            _ ->
                host.files()
                    .put("/proc/modules", "nvidia 1 0 - Live 0x0\nnvidia_uvm 1 1 - Loading 0x0"));
    assertThat(harness.fix().repairs())
        .extracting(LocalCheck.Attempt::outcome)
        .containsExactly(Outcome.UNVERIFIED);
  }
}
