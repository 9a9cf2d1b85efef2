package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.SchedulerStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Slurm. Only the nodes' hardware is simulated. */
class SlurmIT extends SchedulerContract<SlurmEnvironment> {
  @Override
  SlurmEnvironment open(Path folder) throws Exception {
    return new SlurmEnvironment(folder);
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNodeThatFlapsUnderAJobIsDrainedLeftAloneRepairedTestedAndReturned(
      boolean auto, @TempDir Path folder) throws Exception {
    String job = lab.startJob("gpu001");
    try (var ward =
        new ScheduledCluster(folder, lab.settings() + (auto ? "automation: auto\n" : ""))) {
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
  void theDownAfterARebootIsSlurmsAndIsLiftedOnlyForATestedNode() throws Exception {
    scheduler.drain("gpu002", "gpu-lost");
    lab.reboot("gpu002");
    lab.awaitState("gpu002", "down\\+drain\\|rackmedic: gpu-lost");
    assertThat(scheduler.look("gpu002"))
        .extracting(SchedulerStatus::drainedByUs, SlurmIT::claimOf, SchedulerStatus::idle)
        .containsExactly(true, "scheduler down", true);
    lab.awaitBootIsPast();
    scheduler.release("gpu002");
    assertThat(scheduler.look("gpu002"))
        .extracting(SchedulerStatus::drainedByUs, SlurmIT::claimOf)
        .containsExactly(false, "scheduler down");
    scheduler.releaseTested("gpu002");
    lab.awaitState("gpu002", "idle\\|none");
  }

  private static String claimOf(SchedulerStatus standing) {
    return standing.claim() == null
        ? "none"
        : standing.claim().owner().word() + " " + standing.claim().kind().word();
  }

  @Test
  void slurmsOwnDrainKeepsItsReasonAndIsLiftedOnlyForATestedNode() throws Exception {
    lab.failEpilog("gpu002");
    scheduler.drain("gpu002", "ours");
    scheduler.release("gpu002");
    assertThat(lab.describe("gpu002")).isEqualTo("drained|Epilog error");
    assertThat(claimOf(scheduler.look("gpu002"))).isEqualTo("scheduler drain");
    scheduler.releaseTested("gpu002");
    lab.awaitState("gpu002", "idle\\|none");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPendingRebootOutlastsOurDrain(boolean asap) throws Exception {
    String job = lab.startJob("gpu002");
    lab.run(
        "scontrol",
        asap ? new Object[] {"reboot", "ASAP", "gpu002"} : new Object[] {"reboot", "gpu002"});
    String requested = lab.describeFully("gpu002");
    assertThat(scheduler.look("gpu002"))
        .extracting(SlurmIT::claimOf, SchedulerStatus::takesJobs)
        .containsExactly("scheduler pending", !asap);
    scheduler.drain("gpu002", "ours");
    assertThat(scheduler.look("gpu002").drainedByUs()).isTrue();
    scheduler.releaseTested("gpu002");
    lab.awaitState("gpu002", asap ? Pattern.quote(requested) : "\\w+\\+reboot_requested\\|.*");

    lab.run("scontrol", "cancel_reboot", "gpu002");
    lab.endJob(job);
    lab.awaitState("gpu002", "idle\\|none");
  }

  @Tag("full")
  @Test
  void aNodeWithTooFewGpusIsSlurmsAndCannotBeResumedUntilItHasThemAll() throws Exception {
    lab.rebootWithGpus("gpu002", 1);
    lab.awaitState("gpu002", ".*invalid_reg.*\\|gres/gpu count reported lower than configured.*");
    assertThat(claimOf(scheduler.look("gpu002"))).isEqualTo("scheduler drain");
    assertThatIOException()
        .isThrownBy(() -> scheduler.releaseTested("gpu002"))
        .withMessageContaining("registration is invalid");

    lab.rebootWithGpus("gpu002", 2);
    lab.awaitState("gpu002", "\\w+\\+drain\\|gres/gpu .*");
    lab.awaitBootIsPast();
    scheduler.releaseTested("gpu002");
    lab.awaitState("gpu002", "idle\\|none");
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void ourDrainOnTopOfSlurmsDownOutlastsAPowerCycle(int returnToService, @TempDir Path folder)
      throws Exception {
    try (var other = new SlurmEnvironment(folder, returnToService)) {
      Scheduler slurm = other.scheduler();
      other.powerOff("gpu001");
      other.awaitState("gpu001", "down\\+not_responding\\|Not responding");
      slurm.drain("gpu001", "node-dead");
      assertThat(other.describeFully("gpu001"))
          .isEqualTo("down+drain+not_responding|rackmedic: node-dead : Not responding");
      assertThat(claimOf(slurm.look("gpu001"))).isEqualTo("scheduler down");

      other.powerOn("gpu001");
      other.awaitState(
          "gpu001", (returnToService == 1 ? "down" : "idle") + "\\+drain\\|rackmedic: node-dead.*");
      assertThat(slurm.look("gpu001").drainedByUs()).isTrue();
      other.awaitBootIsPast();
      slurm.releaseTested("gpu001");
      other.awaitState("gpu001", "idle\\|none");
    }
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
