package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.host.Running;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.simulator.SimulatedFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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
    String job = environment.startJob("gpu001");
    try (var scheduled =
        new ScheduledCluster(folder, environment.settings() + (auto ? "automation: auto\n" : ""))) {
      scheduled.awaitHealthy();
      scheduled.flap(1);
      scheduled.loseThirdNodeToAnAdministrator(environment, !auto);
      if (!auto) {
        scheduled.awaitGuard("gpu001", "approval");
        assertThat(environment.takesJobs("gpu001")).isTrue();
        scheduled.cluster.client("approve", "gpu001").succeeded();
      }
      scheduled.awaitGuard("gpu001", "jobs");
      scheduled.awaitGuard("gpu003", "foreign-hold");
      scheduled.assertUntouched();
      assertThat(environment.describe("gpu001"))
          .isEqualTo("draining|rackmedic: port-flapping mlx5_3/1");
      assertThat(scheduled.cluster.client("explain", "gpu001").out())
          .contains("1 job (" + job + "); the last ends by");
      assertThat(scheduled.cluster.client("history", "--job", job).out())
          .contains("gpu001", "port-flapping");

      environment.endJob(job);
      scheduled.awaitReturned("gpu001");
      assertThat(environment.takesJobs("gpu001")).isTrue();
      await().atMost(Cluster.TIMEOUT).until(() -> environment.takesJobs("gpu002"));
      assertThat(environment.describe("gpu003")).isEqualTo("drained|bad fan");
    } finally {
      environment.resume("gpu003");
    }
  }

  @Test
  void theDownAfterARebootIsSlurmsAndIsLiftedOnlyForATestedNode() throws Exception {
    scheduler.drain("gpu002", "gpu-lost");
    environment.reboot("gpu002");
    environment.awaitState("gpu002", "down\\+drain\\|rackmedic: gpu-lost");
    assertThat(scheduler.look("gpu002"))
        .extracting(SchedulerStatus::drainedByUs, SlurmIT::claimOf, SchedulerStatus::idle)
        .containsExactly(true, "scheduler down", true);
    environment.awaitBootIsPast();
    scheduler.release("gpu002");
    assertThat(scheduler.look("gpu002"))
        .extracting(SchedulerStatus::drainedByUs, SlurmIT::claimOf)
        .containsExactly(false, "scheduler down");
    scheduler.releaseTested("gpu002");
    environment.awaitState("gpu002", "idle\\|none");
  }

  private static String claimOf(SchedulerStatus standing) {
    return standing.claim() == null
        ? "none"
        : standing.claim().owner().word() + " " + standing.claim().kind().word();
  }

  @Test
  void slurmsOwnDrainKeepsItsReasonAndIsLiftedOnlyForATestedNode() throws Exception {
    environment.failEpilog("gpu002");
    scheduler.drain("gpu002", "ours");
    scheduler.release("gpu002");
    assertThat(environment.describe("gpu002")).isEqualTo("drained|Epilog error");
    assertThat(claimOf(scheduler.look("gpu002"))).isEqualTo("scheduler drain");
    scheduler.releaseTested("gpu002");
    environment.awaitState("gpu002", "idle\\|none");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPendingRebootOutlastsOurDrain(boolean asap) throws Exception {
    String job = environment.startJob("gpu002");
    environment.run(
        "scontrol",
        asap ? new Object[] {"reboot", "ASAP", "gpu002"} : new Object[] {"reboot", "gpu002"});
    String requested = environment.describeFully("gpu002");
    assertThat(scheduler.look("gpu002"))
        .extracting(SlurmIT::claimOf, SchedulerStatus::takesJobs)
        .containsExactly("scheduler pending", !asap);
    scheduler.drain("gpu002", "ours");
    assertThat(scheduler.look("gpu002").drainedByUs()).isTrue();
    scheduler.releaseTested("gpu002");
    environment.awaitState(
        "gpu002", asap ? Pattern.quote(requested) : "\\w+\\+reboot_requested\\|.*");

    environment.run("scontrol", "cancel_reboot", "gpu002");
    environment.endJob(job);
    environment.awaitState("gpu002", "idle\\|none");
  }

  @Tag("full")
  @Test
  void aNodeWithTooFewGpusIsSlurmsAndCannotBeResumedUntilItHasThemAll() throws Exception {
    environment.rebootWithGpus("gpu002", 1);
    environment.awaitState(
        "gpu002", ".*invalid_reg.*\\|gres/gpu count reported lower than configured.*");
    assertThat(claimOf(scheduler.look("gpu002"))).isEqualTo("scheduler drain");
    assertThatIOException()
        .isThrownBy(() -> scheduler.releaseTested("gpu002"))
        .withMessageContaining("registration is invalid");

    environment.rebootWithGpus("gpu002", 2);
    environment.awaitState("gpu002", "\\w+\\+drain\\|gres/gpu .*");
    environment.awaitBootIsPast();
    scheduler.releaseTested("gpu002");
    environment.awaitState("gpu002", "idle\\|none");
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
  @Tag("full")
  void theHealthCheckDrainsInOurNameAndThePrologPassesAStaleVerdict() throws Exception {
    Files.writeString(environment.verdictOf("gpu003"), "busy 999999999 restart-openibd\n");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(environment.describe("gpu003"))
                .isEqualTo("drained|rackmedic: restart-openibd"));
    environment.drain("gpu003");
    await()
        .during(Duration.ofSeconds(4))
        .atMost(Cluster.TIMEOUT)
        .until(() -> environment.describe("gpu003").equals("drained|bad fan"));

    Files.writeString(environment.verdictOf("gpu003"), "drain 1 the agent died long ago\n");
    environment.resume("gpu003");
    environment.endJob(environment.startJob("gpu003"));
    await().atMost(Cluster.TIMEOUT).until(() -> environment.describe("gpu003").equals("idle|none"));
  }

  @Tag("full")
  @Test
  void powerSavingDropsOurDrainAndNoDrainRequeuesAJobThatWaitsForItsNode(@TempDir Path folder)
      throws Exception {
    try (var other =
        new SlurmEnvironment(
            folder,
            1,
            "SuspendProgram=/bin/true",
            "ResumeProgram=/bin/true",
            "SuspendTime=600",
            "SuspendTimeout=8",
            "ResumeTimeout=600")) {
      Scheduler slurm = other.scheduler();
      slurm.drain("gpu001", "ours");
      other.run("scontrol", "update", "NodeName=gpu001", "State=POWER_DOWN");
      other.awaitState("gpu001", "idle\\+power(ing|ed)_down.*");
      assertThat(slurm.look("gpu001"))
          .extracting(SchedulerStatus::power, SchedulerStatus::drainedByUs)
          .containsExactly(SchedulerStatus.Power.OFF, false);
      slurm.drain("gpu001", "ours");
      assertThat(slurm.look("gpu001").drainedByUs()).isTrue();

      other.powerOff("gpu001");
      slurm.release("gpu001");
      other.awaitState("gpu001", "idle\\+powered_down.*");
      String job = other.submit("gpu001");
      other.awaitState("gpu001", "(allocated|mixed).*powering_up.*");
      slurm.drain("gpu001", "ours");

      assertThat(other.run("squeue", "--noheader", "--jobs=" + job, "--format=%T"))
          .isEqualTo("CONFIGURING");
      other.powerOn("gpu001");
      other.awaitState("gpu001", "(allocated|mixed|idle)\\|.*");
      slurm.drain("gpu001", "ours");
      assertThat(slurm.look("gpu001").drainedByUs()).isTrue();
    }
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJobThatThePrologTurnsAwayIsHeldUnlessSlurmIsSetAsTheManualSays(
      boolean asTheManualSays, @TempDir Path folder) throws Exception {
    try (var other =
        new SlurmEnvironment(
            folder, 1, asTheManualSays ? "" : "SchedulerParameters=batch_sched_delay=0")) {
      Files.writeString(other.verdictOf("gpu001"), "failed 999999999 gpu-lost\n");
      String job = other.submit("gpu001");
      other.awaitState("gpu001", "idle\\+drain\\|Prolog error");

      await()
          .atMost(Cluster.TIMEOUT)
          .until(() ->
              other.run("squeue", "--noheader", "--jobs=" + job, "--format=%T").equals("PENDING"));
      assertThat(other.run("squeue", "--noheader", "--jobs=" + job, "--format=%Q").equals("0"))
          .as("a held job has no priority")
          .isEqualTo(!asTheManualSays);
    }
  }

  @Test
  void aSuspendedJobIsStillAJob() throws Exception {
    String job = environment.startJob("gpu003");
    environment.run("scontrol", "suspend", job);
    assertThat(scheduler.look("gpu003").idle()).isFalse();
    environment.endJob(job);
    await().atMost(Cluster.TIMEOUT).until(() -> scheduler.look("gpu003").idle());
  }

  @Test
  void onlyAJobThatWaitsForNodesKeepsIdleTestsAway() throws Exception {
    String held = environment.run("sbatch", "--parsable", "--hold", "--wrap=true");
    assertThat(scheduler.awaitedNodes().test("gpu003")).isFalse();
    scheduler.drain("gpu003", "test for the idle tests");
    String waiting = environment.submit("gpu003");
    for (int look = 0; look < 3; look++) {
      assertThat(scheduler.awaitedNodes().test("gpu003")).as(environment.run("squeue")).isTrue();
      Thread.sleep(1000);
    }
    environment.endJob(waiting);
    environment.endJob(held);
    scheduler.release("gpu003");
    assertThat(scheduler.awaitedNodes().test("gpu003")).isFalse();
  }

  @Tag("full")
  @Test
  void aRolloutWaitsForAJobHaltsAtAFailingScriptAndOutlastsAKilledCollector(@TempDir Path folder)
      throws Exception {
    String settings = ScheduledCluster.SHORT_WAITS + environment.settings();
    String job = environment.startJob("gpu001");
    var runs = new ConcurrentHashMap<Integer, Integer>();
    var mostOut = new AtomicInteger();
    try (var cluster = new Cluster(folder);
        var watcher = Executors.newSingleThreadScheduledExecutor()) {
      Program collector = cluster.startCollector(settings);
      SimulatedFleet fleet = cluster.simulate(3);
      String script = new Action.RunScript("upgrade", 1).path();
      IntStream.rangeClosed(1, 3)
          .forEach(node ->
              fleet.after(
                  Duration.ZERO,
                  node,
                  host -> {
                    host.files().put(script, "#!/bin/sh");
                    host.control()
                        .installRunning(
                            script,
                            launch -> {
                              boolean fails = runs.merge(node, 1, Integer::sum) == 1 && node == 3;
                              return Running.ended(
                                  new Step(
                                      launch.shown(), fails ? 7 : 0, fails ? "no space left" : ""));
                            });
                  }));
      cluster.awaitHealthy(3);
      cluster.awaitMetrics("rackmedic_scheduler_up 1.0");
      var _ =
          watcher.scheduleWithFixedDelay(
              () -> mostOut.accumulateAndGet(drainedForRollout(), Math::max),
              0,
              300,
              TimeUnit.MILLISECONDS);

      assertThat(
              cluster
                  .client("rollout", "gpu[001-003]", "--script", "upgrade", "--dry-run")
                  .succeeded()
                  .out())
          .containsSubsequence("gpu[002-003]: idle", "gpu001: 1 job (" + job);
      Program halted =
          cluster
              .startClient("rollout", "gpu[001-003]", "--script", "upgrade", "--reboot", "--wait")
              .finish(Duration.ofMinutes(3));
      assertThat(halted.exitCode()).isOne();
      assertThat(halted.out()).contains("is halted", "upgrade exited with 7: no space left");
      environment.awaitState("gpu001", "(alloc|mix)\\w*\\|none");
      assertThat(environment.describe("gpu003"))
          .isEqualTo("drained|rackmedic: quarantined, run-script upgrade");

      cluster.client("return", "gpu003", "--untested", "--wait").succeeded();
      Program follower = cluster.startClient("rollout", "resume", "--wait");
      // Not earlier: the resumption may not be stored yet, and an order that is lost fails its
      // node.
      await().atMost(Cluster.TIMEOUT).until(() -> runs.get(3) == 2);
      collector.kill();
      cluster.startCollector(settings);
      cluster.awaitGuard("gpu001", "jobs");
      assertThat(runs).doesNotContainKey(1);
      environment.endJob(job);

      assertThat(follower.finish(Duration.ofMinutes(4)).succeeded().out())
          .contains("finished: 3 of 3 done");
      assertThat(runs).isEqualTo(Map.of(1, 1, 2, 1, 3, 2));
      assertThat(mostOut).as("the limit is 3, and one place is kept for repairs").hasValue(2);
      for (String node : List.of("gpu001", "gpu002", "gpu003")) {
        await().atMost(Cluster.TIMEOUT).until(() -> environment.takesJobs(node));
      }
    }
  }

  /** By Slurm's own word. */
  private int drainedForRollout() {
    try {
      return (int)
          environment
              .run("sinfo", "-h", "-N", "-o", "%N %E")
              .lines()
              .distinct()
              .filter(line -> line.contains("run-script"))
              .count();
    } catch (Exception e) {
      return Integer.MAX_VALUE;
    }
  }
}
