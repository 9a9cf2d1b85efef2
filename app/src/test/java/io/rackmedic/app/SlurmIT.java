package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.api.Standing;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Slurm. Only the nodes' hardware is simulated. */
class SlurmIT extends SchedulerContract<SlurmLab> {
  @Override
  SlurmLab open(Path folder) throws Exception {
    return new SlurmLab(folder);
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNodeThatFlapsUnderAJobIsDrainedLeftAloneRepairedTestedAndReturned(
      boolean auto, @TempDir Path folder) throws Exception {
    String job = lab.startJob("gpu001");
    try (var ward = new Ward(folder, lab.settings() + (auto ? "automation: auto\n" : ""))) {
      ward.awaitHealthy();
      ward.flap(1);
      ward.loseThirdNodeToAnAdministrator(lab, !auto);
      if (!auto) {
        ward.awaitGuard("gpu001", "approval");
        assertThat(lab.takesJobs("gpu001")).isTrue();
        ward.cluster.client("approve", "gpu001").succeeded();
      }
      ward.awaitGuard("gpu001", "jobs");
      ward.awaitGuard("gpu003", "foreign-hold");
      ward.assertUntouched();
      assertThat(lab.describe("gpu001")).isEqualTo("draining|rackmedic: port-flapping mlx5_3/1");
      assertThat(ward.cluster.client("explain", "gpu001").out())
          .contains("1 job (" + job + "); the last ends by");
      assertThat(ward.cluster.client("history", "--job", job).out())
          .contains("gpu001", "port-flapping");

      lab.endJob(job);
      ward.awaitReturned("gpu001");
      assertThat(lab.takesJobs("gpu001")).isTrue();
      await().atMost(Cluster.PATIENCE).until(() -> lab.takesJobs("gpu002"));
      assertThat(lab.describe("gpu003")).isEqualTo("drained|bad fan");
    } finally {
      lab.resume("gpu003");
    }
  }

  @Test
  void aRebootKeepsOurDrainAndLeavesNoNodeDown() throws Exception {
    scheduler.drain("gpu002", "gpu-lost");
    lab.reboot("gpu002");
    await()
        .atMost(Cluster.PATIENCE)
        .untilAsserted(() ->
            assertThat(lab.run("scontrol", "show", "node", "gpu002")).contains("State=DOWN+DRAIN"));
    assertThat(scheduler.look("gpu002"))
        .extracting(Standing::drainedByUs, Standing::foreign, Standing::idle)
        .containsExactly(true, null, true);
    // Slurm counts in seconds, and would take a node resumed in the second of its boot for rebooted
    // again.
    Thread.sleep(Duration.ofSeconds(3));
    scheduler.release("gpu002");
    await()
        .atMost(Cluster.PATIENCE)
        .untilAsserted(() -> assertThat(lab.describe("gpu002")).isEqualTo("idle|none"));
  }

  @Test
  void theHealthCheckDrainsInOurNameAndThePrologPassesAStaleVerdict() throws Exception {
    Files.writeString(lab.verdictOf("gpu003"), "busy 999999999 restart-openibd\n");
    await()
        .atMost(Cluster.PATIENCE)
        .untilAsserted(() ->
            assertThat(lab.describe("gpu003")).isEqualTo("drained|rackmedic: restart-openibd"));
    lab.drain("gpu003");
    await()
        .during(Duration.ofSeconds(4))
        .atMost(Cluster.PATIENCE)
        .until(() -> lab.describe("gpu003").equals("drained|bad fan"));

    Files.writeString(lab.verdictOf("gpu003"), "drain 1 the agent died long ago\n");
    lab.resume("gpu003");
    lab.endJob(lab.startJob("gpu003"));
    await().atMost(Cluster.PATIENCE).until(() -> lab.describe("gpu003").equals("idle|none"));
  }

  @Test
  void aSuspendedJobIsStillAJob() throws Exception {
    String job = lab.startJob("gpu003");
    lab.run("scontrol", "suspend", job);
    assertThat(scheduler.look("gpu003").idle()).isFalse();
    lab.endJob(job);
    await().atMost(Cluster.PATIENCE).until(() -> scheduler.look("gpu003").idle());
  }
}
