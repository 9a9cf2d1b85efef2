package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedSystem;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NvmeTest {
  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedSystem system = harness.host.system();
  private final MemoryFiles files = harness.host.files();

  @BeforeEach
  void addDrives() {
    system.addDrive(0, "SERIAL-A");
    system.addDrive(1, "SERIAL-B");
    files.put("/sys/bus/pci/slots/7/address", "0000:e1:00");
  }

  private String evidence() {
    return harness.report().findings().getFirst().evidence();
  }

  @Test
  void aDeadController() {
    assertRaisedAndCleared(
        harness,
        () -> system.setDriveState(1, "dead"),
        "failed nvme-failed nvme1",
        () -> system.setDriveState(1, "live"));
    assertThat(harness.everReported().getFirst().evidence()).contains("SERIAL-B", "slot 7");
  }

  @Test
  void aResetCountsOnlyIfItNeverEnds() {
    harness.start().run(10);
    for (int reset = 0; reset < 2; reset++) {
      system.setDriveState(0, "resetting");
      harness.run(120);
      system.setDriveState(0, "live");
      harness.run(10);
    }
    assertThat(harness.everReported()).isEmpty();

    system.setDriveState(0, "resetting");
    assertThat(harness.run(200).findings()).containsExactly("failed nvme-failed nvme0");
    harness.host.kernel().setUptime(Duration.ofDays(10).plusSeconds(480));
    assertThat(harness.start().run(5).findings()).containsExactly("failed nvme-failed nvme0");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 4, 30, degraded, 4% of its spare",
    "4, 100, 30, degraded, reliability",
    "8, 100, 30, failed, read-only",
    "0, 100, 101, degraded, 101% of its rated life"
  })
  void smartWarnings(int warnings, int spare, int used, String severity, String words) {
    harness.start().run(10);
    system.setDriveHealth(0, warnings, spare, used);
    assertThat(harness.run(310).findings()).containsExactly(severity + " nvme-failed nvme0");
    assertThat(evidence()).contains(words);
    assertThat(harness.reading(Metric.NVME_WEAR, "nvme0")).contains(used / 100.0);

    files.remove(HostFiles.NVME_LOG_STAND_INS + "nvme0");
    assertThat(harness.run(310).findings()).as("silence is no cure").hasSize(1);
    system.addDrive(0, "SERIAL-NEW");
    assertThat(harness.run(20).findings()).isEmpty();
  }

  @Test
  void aLogOfAllOnesIsNoWarning() {
    system.setDriveHealth(0, 255, 255, 255);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void aDriveIsMissedByItsSerialNumberWhateverTheOthersAreCalled() {
    harness.start().run(10);
    system.removeDrive(1);
    system.addDrive(0, "SERIAL-B");
    assertThat(harness.reboot().run(20).findings()).containsExactly("failed nvme-missing SERIAL-A");
    assertThat(evidence()).contains("0000:e0:00.0", "has 1 NVMe drive, and has had 2");

    system.addDrive(1, "SERIAL-NEW");
    assertThat(harness.run(20).findings()).isEmpty();
  }

  @Test
  void aDriveThatWasTakenOutCanBeAccepted() {
    harness.start().run(10);
    system.removeDrive(1);
    List<Finding> faults = harness.run(80).report().findings();
    assertThat(faults).hasSize(1);
    harness.acceptIntoBaseline(faults.getFirst());
    assertThat(harness.run(80).findings()).isEmpty();
  }

  @Test
  void fabricsAndCloudVolumesComeAndGo() {
    files.put(system.addDrive(2, "REMOTE") + "transport", "tcp");
    files.put(system.addDrive(3, "vol0123") + "model", "Amazon Elastic Block Store");
    system.setDriveState(2, "connecting");
    harness.start().run(200);
    system.removeDrive(2);
    system.removeDrive(3);
    assertThat(harness.run(80).everReported()).isEmpty();
  }

  @Test
  void aDriveUnderAnotherDriverIsStillThereAndOneWithNoneIsNot() {
    harness.start().run(10);
    system.removeDrive(1);
    harness.host.kernel().addPciDevice("0000:e1:00.0", 0x144d, 0xa80a, 0x010802, "vfio-pci");
    files.put(PciBus.DEVICES + "0000:e1:00.0/class", "0x010802");
    assertThat(harness.run(80).findings()).isEmpty();

    harness.host.kernel().bind("0000:e1:00.0", null);
    assertThat(harness.run(80).findings()).containsExactly("failed nvme-missing SERIAL-B");
  }
}
