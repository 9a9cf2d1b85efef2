package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.service.JobDaemon;
import io.rackmedic.agent.simulated.SimulatedSystem;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.reading.Metric;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobDaemonsTest {
  private static final String FAILED = "ActiveState=failed\nInactiveEnterTimestampMonotonic=9";
  private static final String STOPPED = "ActiveState=inactive\nInactiveEnterTimestampMonotonic=9";

  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedSystem system = harness.host.system();
  private final MemoryFiles files = harness.host.files();
  private int questions;

  private void systemdSays(String state) {
    harness
        .host
        .control()
        .installAnswering(
            "systemctl",
            _ -> {
              questions++;
              return state;
            });
  }

  private void run(JobDaemon daemon) {
    system.enable(daemon);
    system.start(daemon);
    harness.start().run(20);
  }

  @Test
  void aDeadSlurmdIsFoundAndARunningOneStartsNoProcess() {
    systemdSays(FAILED);
    run(JobDaemon.SLURMD);
    assertThat(harness.run(700).reading(Metric.SERVICE_RUNNING, "slurmd")).contains(1.0);
    assertThat(questions).isZero();

    system.kill(JobDaemon.SLURMD);
    assertThat(harness.run(80).findings()).containsExactly("degraded daemon-down slurmd");
    assertThat(harness.check().health()).isEqualTo(Health.DEGRADED);
    harness.run(1200);
    assertThat(questions).isLessThan(12);

    system.start(JobDaemon.SLURMD);
    assertThat(harness.run(30).findings()).isEmpty();
  }

  @Test
  void aRestartIsNoFault() {
    systemdSays("ActiveState=activating");
    run(JobDaemon.KUBELET);
    system.kill(JobDaemon.KUBELET);
    harness.run(30);
    system.start(JobDaemon.KUBELET);
    assertThat(harness.run(90).everReported()).isEmpty();
  }

  @Test
  void oneThatKeepsCrashingIsNeverBack() {
    systemdSays("ActiveState=activating");
    run(JobDaemon.KUBELET);
    for (int crash = 0; crash < 5; crash++) {
      system.kill(JobDaemon.KUBELET);
      harness.run(10);
      system.start(JobDaemon.KUBELET);
      harness.run(10);
    }
    assertThat(harness.findings()).containsExactly("degraded daemon-down kubelet");
  }

  @Test
  void aCleanStopIsInformationAndADisabledDaemonNotEvenThat() {
    systemdSays(STOPPED);
    run(JobDaemon.CONTAINERD);
    system.kill(JobDaemon.CONTAINERD);
    assertThat(harness.run(80).findings()).containsExactly("info daemon-down containerd");
    harness.host.control().installFailing("systemctl", "Connection timed out");
    assertThat(harness.run(100).findings()).containsExactly("info daemon-down containerd");
    files.remove("/etc/systemd/system");
    assertThat(harness.run(200).findings()).isEmpty();
  }

  @Test
  void oneThatNeverStartsGetsTheGraceAfterBoot() {
    systemdSays("ActiveState=inactive\nInactiveEnterTimestampMonotonic=0");
    system.enable(JobDaemon.SLURMD);
    harness.host.kernel().setUptime(Duration.ofMinutes(4));
    assertThat(harness.start().run(20).faults()).containsExactly("in-grace daemon-down slurmd");
    assertThat(harness.run(60).faults()).containsExactly("active daemon-down slurmd");
  }

  @Test
  void oneThatTheNodeHasHadIsMissedUntilThatIsAccepted() {
    system.start(JobDaemon.SLURMD);
    harness.start().run(20);
    system.kill(JobDaemon.SLURMD);
    List<Finding> faults = harness.reboot().run(20).report().findings();
    assertThat(AgentHarness.titles(faults)).containsExactly("degraded daemon-down slurmd");

    harness.acceptIntoBaseline(faults.getFirst());
    assertThat(harness.run(80).findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PPid:\t1\nUid:\t1000\t1000", "PPid:\t1\nNSpid:\t90\t7", "PPid:\t88"})
  void aJobsOwnDaemonIsNotMissed(String status) {
    files.put("/proc/90/comm", "dockerd");
    files.put("/proc/90/status", status);
    harness.start().run(20);
    files.remove("/proc/90");
    assertThat(harness.run(80).everReported()).isEmpty();
  }

  @Test
  void aUnitWhoseProgramHasAnotherNameIsRunning() {
    systemdSays("ActiveState=active");
    system.enable(JobDaemon.KUBELET);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void withoutSystemdAPackagesLinkMeansNothing() {
    files.put("/proc/1/comm", "tini");
    system.enable(JobDaemon.SLURMD);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void hiddenProcessesAreABlindSpot() {
    system.enable(JobDaemon.SLURMD);
    files.remove("/proc/2");
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
  }
}
