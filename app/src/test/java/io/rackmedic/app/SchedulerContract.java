package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.ForeignClaim;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every scheduler adapter must do, and the fake one too. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SchedulerContract<E extends SchedulerEnvironment> {
  E environment;
  Scheduler scheduler;

  abstract E open(Path folder) throws Exception;

  @BeforeAll
  void openEnvironment(@TempDir Path folder) throws Exception {
    environment = open(folder);
    scheduler = environment.scheduler();
  }

  @AfterAll
  void closeEnvironment() {
    if (environment != null) {
      environment.close();
    }
  }

  @Test
  void aDrainLeavesTheJobAloneAndIsHarmlessWhenRepeated() throws Exception {
    String job = environment.startJob("gpu001");
    scheduler.drain("gpu001", "gpu-xid 79 \"quoted\" | $(true)\ngpu002|idle|none");
    scheduler.drain("gpu001", "port-flapping mlx5_0/1");
    assertThat(environment.takesJobs("gpu001")).isFalse();
    assertThat(environment.takesJobs("gpu002")).isTrue();
    SchedulerStatus draining = scheduler.look("gpu001");
    assertThat(draining)
        .extracting(SchedulerStatus::drainedByUs, SchedulerStatus::foreign, SchedulerStatus::idle)
        .containsExactly(true, null, false);
    assertThat(draining.jobs()).extracting(Job::id).containsExactly(job);
    await()
        .atMost(Cluster.TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(scheduler.lookAtAll(Set.of()))
                .containsOnlyKeys("gpu001", "gpu002", "gpu003")
                .containsEntry("gpu001", draining));

    environment.endJob(job);
    await().atMost(Cluster.TIMEOUT).until(() -> scheduler.look("gpu001").idle());
    scheduler.release("gpu001");
    scheduler.release("gpu001");
    assertThat(environment.takesJobs("gpu001")).isTrue();
    assertThat(scheduler.look("gpu001").drainedByUs()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAdministratorsDrainIsNeverTouched(boolean afterOurs) throws Exception {
    if (afterOurs) {
      scheduler.drain("gpu002", "ours");
    }
    environment.drain("gpu002");
    scheduler.drain("gpu002", "ours");
    scheduler.release("gpu002");
    scheduler.releaseTested("gpu002");
    assertThat(environment.takesJobs("gpu002")).isFalse();
    assertThat(scheduler.look("gpu002"))
        .matches(
            standing -> !standing.drainedByUs() && standing.hasClaim(ForeignClaim::mutesAlerts));
    environment.resume("gpu002");
    assertThat(scheduler.look("gpu002").foreign()).isNull();
  }

  @Test
  void aDrainThatSomeoneTookBackIsNoLongerOurs() throws Exception {
    scheduler.drain("gpu003", "ours");
    environment.resume("gpu003");
    assertThat(scheduler.look("gpu003").drainedByUs()).isFalse();
    scheduler.drain("gpu003", "ours");
    assertThat(scheduler.look("gpu003").drainedByUs()).isTrue();
    scheduler.release("gpu003");
  }

  @Test
  void aLostNodeIsNoPersonsAndStaysOutAfterAPowerCycleUntilItHasBeenTested() throws Exception {
    environment.powerOff("gpu001");
    await().atMost(Cluster.TIMEOUT).until(() -> scheduler.look("gpu001").isUnresponsive());
    assertThat(scheduler.look("gpu001"))
        .matches(
            standing -> !standing.takesJobs() && !standing.hasClaim(ForeignClaim::stopsRepairs));
    scheduler.drain("gpu001", "node-dead");

    environment.powerOn("gpu001");
    await().atMost(Cluster.TIMEOUT).until(() -> !scheduler.look("gpu001").isUnresponsive());
    assertThat(environment.takesJobs("gpu001")).isFalse();
    assertThat(scheduler.look("gpu001").drainedByUs()).isTrue();

    environment.awaitBootIsPast();
    scheduler.releaseTested("gpu001");
    await().atMost(Cluster.TIMEOUT).until(() -> scheduler.look("gpu001").takesJobs());
    assertThat(environment.takesJobs("gpu001")).isTrue();
  }

  @Test
  void aNodeThatItLacksIsAbsentAndNoError() throws Exception {
    scheduler.drain("login1", "ours");
    scheduler.release("login1");
    scheduler.releaseTested("login1");
    assertThat(scheduler.look("login1")).isEqualTo(SchedulerStatus.ABSENT);
  }
}
