package io.rackmedic.agent;

import static io.rackmedic.agent.simulated.SimulatedBmc.REDUNDANCY;
import static io.rackmedic.agent.simulated.SimulatedBmc.SPECIFIC;
import static io.rackmedic.agent.simulated.SimulatedBmc.THRESHOLD;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.simulated.SimulatedBmc;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.agent.tool.ToolSettings;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The BMC's sensors, and when it is asked. */
class BmcTest {
  private static final int TEMPERATURE = 0x01;
  private static final int VOLTAGE = 0x02;
  private static final int FAN = 0x04;
  private static final int SUPPLY = 0x08;

  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedBmc bmc = SimulatedBmc.install(harness.host);

  private List<String> nextReading() {
    return harness.run(61).findings();
  }

  @Test
  void aSoundNodeCostsOneRunAMinuteAndWritesNothing() throws IOException {
    harness.start().run(10);
    int runs = bmc.runs();
    Optional<String> state = harness.storage.read(StateFile.NAME);
    bmc.setInletTemperature(25);

    assertThat(harness.run(300).findings()).isEmpty();
    assertThat(bmc.runs() - runs).isEqualTo(5);
    assertThat(harness.storage.read(StateFile.NAME)).isEqualTo(state);
    assertThat(harness.reading(Metric.BMC_UP)).contains(1.0);
    assertThat(harness.reading(Metric.BMC_FAN_SPEED, "FAN1")).contains(12_000.0);
    assertThat(harness.reading(Metric.BMC_TEMPERATURE, "Inlet Temp")).contains(25.0);
    assertThat(harness.reading(Metric.BMC_VOLTAGE, "12V")).contains(12.06);
    assertThat(harness.reading(Metric.BMC_POWER_SUPPLY_OK, "PSU1")).contains(1.0);
  }

  @Test
  void eachBrokenPartIsATicketUntilItIsMended() {
    harness.start();
    for (boolean broken : List.of(true, false)) {
      bmc.setFanStopped(3, broken);
      bmc.setSupplyFailed(2, broken);
      bmc.setSupplyRedundancyLost(broken);
      bmc.setBatteryLow(broken);
      bmc.setInletTemperature(broken ? 45 : 25);
      bmc.sensor("12V").set(170, broken ? 0x03 : 0);
      List<String> expected =
          !broken
              ? List.of()
              : List.of(
                  "degraded battery-low CMOS Battery",
                  "degraded fan-failed FAN3",
                  "degraded host-hot Inlet Temp",
                  "degraded power-supply-failed PSU2",
                  "degraded redundancy-lost PS Redundancy",
                  "degraded voltage-out-of-range 12V");

      assertThat(nextReading()).isEqualTo(expected);
      assertThat(harness.check().findings()).isEqualTo(harness.report().findings());
    }
    assertThat(harness.everReported())
        .extracting(Finding::evidence)
        .contains(
            "the BMC reads 0 RPM, below its lower critical threshold",
            "the BMC reads 45 degrees C, above its upper critical threshold",
            "the BMC reports: failure detected");
  }

  @Test
  void aWarningIsOnlyInformation() {
    bmc.setInletTemperature(39);

    assertThat(harness.start().findings()).containsExactly("info host-hot Inlet Temp");
  }

  /** Model-written, after listings of Dell, HPE, Supermicro, IBM and DGX machines. */
  @Test
  void whatSoundMachinesShowIsNoFinding() {
    bmc.add("VCORE PG", VOLTAGE, 0x03, 3, 1).set(0, 0x01);
    bmc.add("PWRGD_GB_GPU", VOLTAGE, 0x03, 7, 1).set(0, 0x02);
    bmc.add("ECC Uncorr Err", 0x0c, SPECIFIC, 34, 6).ownedBy(0xb1, 0).set(0, 0xc2);
    bmc.add("dimm4", 0x0c, SPECIFIC, 32, 5).set(0, 0x50);
    bmc.add("Fan Block 1", FAN, 0x0a, 7, 1).set(55, 0x01);
    bmc.add("Fans", FAN, REDUNDANCY, 7, 5).measuring(18, 1, 0).set(0, 0x01);
    bmc.add("FANA at full", FAN, THRESHOLD, 29, 7).measuring(18, 100, 0).set(255, 0x18);
    bmc.add("FANB unused", FAN, THRESHOLD, 29, 8).measuring(18, 100, 0).set(0, 0);
    bmc.add("Cold inlet", TEMPERATURE, THRESHOLD, 55, 1).set(3, 0x03);
    bmc.add("Standby PSU", SUPPLY, SPECIFIC, 10, 7).set(0, 0x81);
    bmc.add("Power Unit", 0x09, SPECIFIC, 19, 1).set(0, 0x10);
    bmc.add("CP Left Pres", 0x25, SPECIFIC, 7, 1).set(0, 0x02);
    SimulatedBmc.Sensor unread = bmc.add("FAN9", FAN, THRESHOLD, 29, 9);
    unread.set(0, 0x07);
    unread.loseReading();

    assertThat(harness.start().findings()).isEmpty();
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(harness.reading(Metric.BMC_FAN_SPEED, "Fans")).isEmpty();
  }

  @Test
  void anEmptyBayIsNoFaultAndADeadSupplyIsOne() {
    bmc.sensor("PSU3").set(0, 0);
    bmc.add("PSU3 Fan", FAN, THRESHOLD, 10, 3).set(0, 0x07);
    bmc.sensor("PSU4").set(0, 0x09);
    bmc.add("PSU4 VIN", VOLTAGE, THRESHOLD, 10, 4).set(0, 0x07);
    bmc.add("Fan 6 Present", 0x25, SPECIFIC, 29, 6).set(0, 0x02);
    bmc.setFanStopped(6, true);

    assertThat(harness.start().findings()).containsExactly("degraded power-supply-failed PSU4");
    assertThat(harness.reading(Metric.BMC_POWER_SUPPLY_OK, "PSU3")).isEmpty();
  }

  @Test
  void takingAFailedPartOutDoesNotEndItsFault() {
    bmc.setSupplyFailed(1, true);
    bmc.setFanStopped(1, true);
    harness.start();
    bmc.sensor("PSU1").set(0, 0);
    bmc.sensor("FAN1").loseReading();

    assertThat(harness.run(61).faults())
        .containsExactly("unconfirmed fan-failed FAN1", "unconfirmed power-supply-failed PSU1");

    bmc.sensor("PSU1").set(0, 1);
    harness.accept(new Finding.Key("fan-failed", "FAN1", null));
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void sensorsThatShareANameAreToldApartByTheirPart() {
    bmc.add("Status", SUPPLY, SPECIFIC, 10, 5).set(0, 0x01);
    bmc.add("Status", SUPPLY, SPECIFIC, 10, 6).set(0, 0x03);

    assertThat(harness.start().findings())
        .containsExactly("degraded power-supply-failed Status (power supply 6)");
  }

  @Test
  void aSensorThatIsAddedLaterOnAnotherLogicalUnitIsRead() {
    harness.start();
    bmc.add("GPU Fan 12", FAN, THRESHOLD, 29, 12).ownedBy(0x20, 1).set(0, 0x02);

    assertThat(nextReading()).containsExactly("degraded fan-failed GPU Fan 12");
  }

  @Test
  void aBmcThatStopsAnsweringIsNoFaultAndIsAskedLessOften() {
    harness.start();
    bmc.setAnswering(false);
    int runs = bmc.runs();

    assertThat(harness.run(1200).findings()).isEmpty();
    assertThat(bmc.runs() - runs).isEqualTo(5);
    assertThat(harness.report().blindSpots()).isEmpty();
    assertThat(harness.report().limitations()).singleElement().asString().contains("no answer");
    assertThat(harness.reading(Metric.BMC_UP)).contains(0.0);
    assertThat(harness.reading(Metric.BMC_FAN_SPEED, "FAN1")).isEmpty();
  }

  @Test
  void aSilentBmcClearsNothingEvenAcrossAReboot() throws IOException {
    bmc.setFanStopped(2, true);
    harness.start();
    bmc.setAnswering(false);
    bmc.setFanStopped(2, false);

    assertThat(harness.run(61).faults()).containsExactly("unconfirmed fan-failed FAN2");
    assertThat(harness.reboot().run(5).faults()).containsExactly("unconfirmed fan-failed FAN2");
    assertThat(harness.checkBesideAgent().health()).isEqualTo(Health.DEGRADED);

    bmc.setAnswering(true);
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void aMachineWithNoBmcSaysNothingOfIt() {
    bmc.setAnswering(false);

    assertThat(harness.start().report().limitations()).isEmpty();
    assertThat(harness.reading(Metric.BMC_UP)).isEmpty();
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aMissingToolIsALimitationWhereThereIsABmc() {
    harness.host.control().uninstall("ipmitool");
    harness.host.kernel().makeNode("/dev/ipmi0", 238, 0);

    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(harness.check().limitations()).singleElement().asString().contains("not installed");
  }

  @Test
  void nothingRunsWithoutRoot() {
    harness.host.control().dropPrivileges();
    harness.start().run(61).check();

    assertThat(bmc.runs()).isZero();
  }

  @Test
  void nothingRunsUnderAHold() throws IOException {
    bmc.setFanStopped(1, true);
    harness.start().hold();
    int runs = bmc.runs();
    bmc.setFanStopped(1, false);

    assertThat(harness.run(180).faults()).containsExactly("unconfirmed fan-failed FAN1");
    assertThat(harness.checkBesideAgent().health()).isEqualTo(Health.DEGRADED);
    assertThat(bmc.runs()).isEqualTo(runs);

    harness.release();
    assertThat(harness.run(1).findings()).isEmpty();
  }

  @Test
  void switchingItOffDropsItsFaults() {
    bmc.setFanStopped(1, true);
    harness.start();
    int runs = bmc.runs();
    harness.config = harness.config.withTools(new ToolSettings(null, null));

    assertThat(harness.start().run(61).findings()).isEmpty();
    assertThat(harness.check().findings()).isEmpty();
    assertThat(bmc.runs()).isEqualTo(runs);
  }

  @Test
  void checkUsesTheAgentsListOfSensorsWhichAnObserverDoesNotWrite() {
    bmc.setFanStopped(1, true);
    harness.config = AgentConfig.DEFAULT.observing();

    assertThat(harness.start().findings()).containsExactly("degraded fan-failed FAN1");
    assertThat(harness.host.files().exists("/run/rackmedic/bmc-sensors.json")).isFalse();

    harness.config = AgentConfig.DEFAULT;
    harness.start();
    int runs = bmc.runs();
    assertThat(harness.check().health()).isEqualTo(Health.DEGRADED);
    assertThat(bmc.runs() - runs).isOne();
  }

  @Test
  void aReadingThatHangsIsNotStartedAgainAndAnAcceptOutlastsIt() {
    harness.start();
    bmc.log(SimulatedBmc.Event.CPU_IERR, true);
    harness.run(110);
    var late = new ArrayList<Runnable>();
    harness.workers =
        task -> {
          if (task instanceof CompletableFuture.AsynchronousCompletionTask) {
            late.add(task);
          } else {
            task.run();
          }
        };

    assertThat(harness.run(300).faults()).containsExactly("active machine-check CPU1 Status");
    assertThat(late).hasSize(1);

    harness.accept(new Finding.Key("machine-check", "CPU1 Status", null));
    harness.workers = Runnable::run;
    late.getFirst().run();
    assertThat(nextReading()).isEmpty();
  }

  @Test
  void aCaptureKeepsWhatWasRead() throws IOException {
    bmc.setFanStopped(4, true);
    byte[] archive = Captures.capture(harness, true);

    assertThat(Captures.replay(archive).findings())
        .isNotEmpty()
        .isEqualTo(harness.check().findings());
    assertThat(Captures.entries(archive).get("manifest.json")).contains("Inlet Temp", "12.06");
  }
}
