package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedBmc;
import io.rackmedic.agent.simulated.SimulatedBmc.Event;
import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.finding.Finding;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The BMC's event log. */
class BmcLogTest {
  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedBmc bmc = SimulatedBmc.install(harness.host);

  private List<String> nextReading() {
    return harness.run(61).findings();
  }

  private void logNoise(int entries) {
    for (int i = 0; i < entries; i++) {
      bmc.log(Event.CORRECTABLE_ECC, true);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UNCORRECTABLE_ECC, failed memory-error DIMM A1",
    "ECC_LOGGING_LIMIT, degraded memory-error-rate DIMM A1",
    "CPU_IERR, failed machine-check CPU1 Status",
    "CPU_MACHINE_CHECK, failed machine-check CPU1 Status",
    "CPU_CONFIGURATION_ERROR, degraded board-fault CPU1 Status",
    "CPU_THROTTLED, degraded host-throttled CPU1 Status",
    "PCI_SERR, degraded bus-error PCIe Status",
    "BUS_FATAL, degraded bus-error PCIe Status",
    "BUS_CORRECTABLE, info bus-error PCIe Status",
    "RISER_FAULT, degraded board-fault Riser1 Status",
    "BOARD_FAULT, degraded board-fault Board Status"
  })
  void anOldEntryIsHistoryAndANewOneCountsUntilItIsDeasserted(Event event, String finding)
      throws IOException {
    bmc.log(event, true);
    assertThat(harness.start().findings()).isEmpty();

    bmc.log(event, true);
    assertThat(AgentHarness.titles(harness.checkBesideAgent().findings())).containsExactly(finding);
    assertThat(nextReading()).containsExactly(finding);

    bmc.log(event, false);
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void whatEndedBetweenTwoReadingsIsNeverReported() {
    harness.start();
    bmc.log(Event.CPU_THROTTLED, true);
    bmc.log(Event.BOARD_FAULT, true);
    logNoise(3);
    bmc.log(Event.CPU_THROTTLED, false);
    bmc.log(Event.BOARD_OK, true);
    // As at power-on, with no entry for its end. The fan's own reading shows that.
    bmc.sensor("FAN1").log(2, true);
    harness.run(61);

    assertThat(harness.everReported()).isEmpty();
  }

  @Test
  void aFanThatLoggedItsStopAndThenGivesNoReadingIsFound() {
    harness.start();
    bmc.setFanStopped(5, true);
    bmc.sensor("FAN5").loseReading();

    assertThat(nextReading()).containsExactly("degraded fan-failed FAN5");

    bmc.sensor("FAN5").set(120, 0);
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void theErrorThatEndedTheLastBootIsFoundAndOutlastsAClearedLog() {
    logNoise(2);
    harness.start();
    bmc.log(Event.CPU_IERR, true);

    assertThat(harness.reboot().faults()).containsExactly("active machine-check CPU1 Status");
    assertThat(harness.report().findings().getFirst().evidence()).contains("IERR", "sel get 0x3");

    bmc.clearLog();
    assertThat(harness.run(61).reboot().faults()).hasSize(1);

    harness.accept(new Finding.Key("machine-check", "CPU1 Status", null));
    assertThat(nextReading()).isEmpty();
    assertThat(harness.start().findings()).isEmpty();
  }

  @Test
  void entriesAfterAClearAreNewThoughTheirIdsAreOld() {
    logNoise(2);
    harness.start();
    bmc.clearLog();
    bmc.log(Event.BUS_FATAL, true);
    logNoise(1);

    assertThat(nextReading()).containsExactly("degraded bus-error PCIe Status");
  }

  @Test
  void aRenumberedLogBringsNoHistoryBack() {
    bmc.log(Event.UNCORRECTABLE_ECC, true);
    logNoise(400);
    harness.start();
    bmc.renumberLog(7);
    bmc.log(Event.PCI_SERR, true);

    assertThat(harness.run(125).findings()).containsExactly("degraded bus-error PCIe Status");
  }

  @Test
  void aLogThatHasWrappedPastOurPlaceIsReadFromItsStart() {
    bmc.shapeLog(8, 20, true);
    logNoise(3);
    harness.start();
    logNoise(9);
    bmc.log(Event.RISER_FAULT, true);
    logNoise(2);

    assertThat(nextReading())
        .containsExactly("degraded board-fault Riser1 Status", "info bmc-log-full SEL");

    bmc.clearLog();
    assertThat(nextReading()).containsExactly("degraded board-fault Riser1 Status");
  }

  @Test
  void aStormIsReadAPartAtATimeAndHidesNothing() {
    harness.start();
    int runs = bmc.runs();
    logNoise(400);
    bmc.log(Event.UNCORRECTABLE_ECC, true);

    assertThat(nextReading()).isEmpty();
    assertThat(bmc.runs() - runs).isLessThan(20);
    assertThat(nextReading()).containsExactly("failed memory-error DIMM A1");
  }

  @Test
  void aQuietDayEndsABusErrorButNoFailureAndNoBrokenPart() {
    harness.config = harness.config.withTools(new ToolSettings(Duration.ofHours(2), null));
    harness.start();
    Stream.of(Event.BUS_FATAL, Event.CPU_IERR, Event.RISER_FAULT).forEach(it -> bmc.log(it, true));
    harness.start();

    assertThat(harness.skip(Duration.ofHours(12)).skip(Duration.ofHours(11)).findings()).hasSize(3);
    assertThat(harness.skip(Duration.ofHours(2)).findings())
        .containsExactly("failed machine-check CPU1 Status", "degraded board-fault Riser1 Status");
  }

  @Test
  void busErrorsUnderAHoldAreSomeonesWorkAndOtherEntriesCount() {
    harness.start().hold();
    bmc.log(Event.BUS_FATAL, true);
    bmc.log(Event.UNCORRECTABLE_ECC, true);
    harness.run(5).release();

    assertThat(nextReading()).containsExactly("failed memory-error DIMM A1");

    bmc.log(Event.BUS_FATAL, true);
    assertThat(nextReading()).contains("degraded bus-error PCIe Status");
  }

  @Test
  void aBusErrorFromOurOwnResetIsNoFinding() {
    var node = new AgentHarness(0, 1);
    SimulatedBmc its = SimulatedBmc.install(node.host);
    node.start().host.control().watch(_ -> its.log(Event.BUS_FATAL, true));

    assertThat(node.order(new Action.RestartOpenibd()).steps()).isNotEmpty();
    assertThat(node.run(61).findings()).noneMatch(finding -> finding.contains("bus-error"));
  }
}
