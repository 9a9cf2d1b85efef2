package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.selftest.SelfTest;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestKind;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.wire.CollectorMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that only time shows: what they outlast, and what ends them. */
class TrendsTest {
  private static final String GPU = SimulatedGpus.address(0);
  private static final String ECC = "active gpu-ecc " + GPU;
  private static final String NARROW = "active pcie-narrow " + GPU;
  private static final String PORT_ERRORS = "active port-errors mlx5_0/1";

  private final AgentHarness harness = new AgentHarness(2, 2);
  private final SimulatedHost host = harness.host;

  private void set(NvmlValue value, long number) {
    host.gpus().set(0, value, number);
  }

  private void setSymbolErrors(int port, long total) {
    host.files().put(SimulatedPorts.folder(port) + "counters/symbol_error", total);
  }

  private AgentHarness withRises() {
    setSymbolErrors(0, 0);
    harness.start().run(20);
    set(NvmlValue.ECC_UNCORRECTED, 1);
    setSymbolErrors(0, 500);
    assertThat(harness.run(15).faults()).containsExactly(ECC, PORT_ERRORS);
    return harness;
  }

  @Test
  void aRiseOutlastsARestartUntilItsHourIsUp() throws IOException {
    assertThat(withRises().start().faults()).containsExactly(ECC, PORT_ERRORS);
    assertThat(harness.checkBesideAgent().health()).isEqualTo(Health.DEGRADED);
    host.kernel().setUptime(Duration.ofDays(10).plusMinutes(62));
    assertThat(harness.run(15).faults()).isEmpty();
  }

  @Test
  void errorsWhileTheAgentWasStoppedCount() {
    setSymbolErrors(0, 0);
    harness.start().run(20);
    set(NvmlValue.ECC_UNCORRECTED, 1);
    setSymbolErrors(0, 500);
    assertThat(harness.start().faults()).containsExactly(ECC, PORT_ERRORS);
  }

  @Test
  void aSlowTrickleDuringALongStopIsNoRateAndNorAreErrorsAroundAFlap() {
    setSymbolErrors(0, 0);
    harness.start().run(20);
    setSymbolErrors(0, 500);
    host.files().put(SimulatedPorts.folder(0) + "counters/link_downed", 1);
    assertThat(harness.start().run(20).faults()).isEmpty();
    set(NvmlValue.ECC_CORRECTED, 5000);
    host.kernel().setUptime(Duration.ofDays(13));
    assertThat(harness.start().faults()).isEmpty();
  }

  @Test
  void countersThatKeepRisingAreWrittenOnceAMinute() {
    var disk = new RecordingStorage();
    harness.storage = disk;
    harness.start().run(30);
    disk.writes.clear();
    harness.run(600);
    assertThat(disk.writes).doesNotContain(StateFile.NAME);
    for (int total = 1; total <= 60; total++) {
      set(NvmlValue.ECC_CORRECTED, total);
      harness.run(10);
    }
    assertThat(disk.writes).filteredOn(StateFile.NAME::equals).hasSizeBetween(8, 11);
  }

  @ParameterizedTest
  @ValueSource(strings = {"reset-gpu", "reload-gpu-driver", "reset-port", "restart-openibd"})
  void aResetEndsTheRisesOfItsOwnDevicesIfItSucceeds(String word) {
    Action action =
        switch (word) {
          case "reset-gpu" -> new Action.ResetGpu(List.of(GPU));
          case "reload-gpu-driver" -> new Action.ReloadGpuDriver();
          case "reset-port" -> new Action.ResetPort(List.of("mlx5_0/1"));
          default -> new Action.RestartOpenibd();
        };
    List<String> programs = List.of("nvidia-smi", "rmmod", "ibportstate", "/etc/init.d/openibd");
    programs.forEach(program -> host.control().installFailing(program, "no"));
    assertThat(withRises().order(action).status()).isEqualTo(ActionResult.Status.RAN);
    assertThat(harness.run(15).faults()).containsExactly(ECC, PORT_ERRORS);

    programs.forEach(program -> host.control().install(program, _ -> {}));
    harness.order(action);
    String left = word.contains("gpu") ? PORT_ERRORS : ECC;
    assertThat(harness.run(1).faults()).containsExactly(left);
    assertThat(harness.start().run(15).faults()).containsExactly(left);
  }

  @Test
  void anotherDevicesResetEndsNothingAndAnErrorAfterAResetCounts() {
    withRises().order(new Action.ResetGpu(List.of(SimulatedGpus.address(1))));
    harness.order(new Action.ResetPort(List.of("mlx5_1/1")));
    assertThat(harness.run(15).faults()).containsExactly(ECC, PORT_ERRORS);
    set(NvmlValue.ECC_UNCORRECTED, 0);
    harness.order(new Action.ResetGpu(List.of(GPU)));
    set(NvmlValue.ECC_UNCORRECTED, 1);
    assertThat(harness.run(15).faults()).contains(ECC);
  }

  @Test
  void anAcceptForgetsOnlyTheRisesThatItNames() {
    set(NvmlValue.NVLINK_RECOVERIES, 0);
    withRises();
    set(NvmlValue.NVLINK_RECOVERIES, 50);
    harness.run(15).accept(new Finding.Key("gpu-ecc", GPU, null));
    assertThat(harness.start().faults())
        .containsExactly("active nvlink-errors " + GPU, PORT_ERRORS);
    harness.send(new CollectorMessage.Guidance(Baseline.EMPTY.accepted(), null, null));
    assertThat(harness.run(1).faults()).isEmpty();
  }

  @Test
  void aSlowdownOutlastsARestart() {
    set(NvmlValue.CLOCK_EVENT_REASONS, 0x40);
    harness.start().run(140);
    assertThat(harness.start().faults()).containsExactly("active gpu-slowdown " + GPU);
    harness.accept(new Finding.Key("gpu-slowdown", GPU, null));
    assertThat(harness.run(1).faults()).isEmpty();
  }

  private AgentHarness link(long lanes, boolean busy) {
    set(NvmlValue.PCIE_MAX_WIDTH, 16);
    set(NvmlValue.PCIE_WIDTH, lanes);
    set(NvmlValue.BUSY_PERCENT, busy ? 99 : 0);
    return harness.run(45);
  }

  @Test
  void aNarrowLinkOutlastsIdlenessARestartAndARebootUntilItIsReadWide() {
    harness.start();
    link(16, false);
    assertThat(link(8, true).faults()).containsExactly(NARROW);
    assertThat(link(8, false).faults()).containsExactly(NARROW);
    assertThat(harness.start().faults()).containsExactly(NARROW);
    assertThat(harness.reboot().faults()).containsExactly(NARROW);
    assertThat(link(16, false).faults()).isEmpty();
  }

  @Test
  void onAGpuThatNarrowsWhenIdleTheSelfTestJudgesTheLinkAfterAReboot() {
    harness.start();
    link(4, false);
    link(16, true);
    link(4, false);
    assertThat(harness.everReported()).isEmpty();
    link(8, true);
    assertThat(link(4, false).faults()).containsExactly(NARROW);
    assertThat(harness.reboot().run(30).faults()).isEmpty();
    assertThat(selfTestAt(16).faults()).isEmpty();
    assertThat(selfTestAt(8).faults()).containsExactly(NARROW);
    harness.accept(new Finding.Key("pcie-narrow", GPU, null));
    assertThat(harness.run(1).faults()).isEmpty();
  }

  private AgentHarness selfTestAt(int lanes) {
    TestResult passed =
        TestResult.of(TestKind.GPU, GPU, TestVerdict.PASSED, "right")
            .with(SelfTest.PCIE_LANES, Integer.toString(lanes));
    host.control().installAnswering(Launch.OWN_JAVA, _ -> SelfTest.RESULT + Json.write(passed));
    harness.order(new Action.TestGpus(List.of(GPU), GpuLevel.QUICK, 0.9));
    return harness.runUntilDebounced();
  }

  @Test
  void aSlowPortIsNotClearedByGoingDown() {
    harness.start();
    host.ports().setState(0, "4: ACTIVE", "5: LinkUp", "200 Gb/sec (2X NDR)");
    assertThat(harness.run(45).faults()).containsExactly("active port-slow mlx5_0/1");
    host.ports().pullCable(0);
    assertThat(harness.run(45).faults())
        .containsExactly("active port-down mlx5_0/1", "unconfirmed port-slow mlx5_0/1");
    host.ports().bringUp(0);
    assertThat(harness.run(45).faults()).isEmpty();
  }

  @Test
  void migOnOneOfTwoBridgedGpusIsNoFaultOfTheirLinksOrTheFabric() {
    harness.start().run(15);
    host.gpus().set(1, NvmlValue.MIG_MODE, 1);
    host.gpus().set(1, NvmlValue.FABRIC_STATE, 1);
    host.gpus().set(1, NvmlValue.NVLINKS_ACTIVE, 0);
    set(NvmlValue.NVLINKS_ACTIVE, 0);
    assertThat(harness.run(45).faults()).isEmpty();
    host.gpus().set(1, NvmlValue.MIG_MODE, 0);
    assertThat(harness.run(45).faults()).contains("active nvlink-down " + GPU);
  }
}
