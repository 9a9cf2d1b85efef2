package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.simulator.SimulatedFleet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A real collector process and three agents on simulated hardware, beside a real scheduler. */
final class ScheduledCluster implements AutoCloseable {
  static final String SHORT_WAITS =
      """
      schedulerPoll: 1s
      treatments: {settle: 10s, soak: 10s, probation: 2s, mostOutShare: 100%}
      ladders: {port: {gather: 1s}}
      """;

  final Cluster cluster;
  final SimulatedFleet fleet;

  ScheduledCluster(Path folder, String settings) throws Exception {
    cluster = new Cluster(folder);
    try {
      cluster.startCollector(SHORT_WAITS + settings);
      fleet = cluster.simulate(3);
    } catch (Exception | AssertionError e) {
      cluster.close();
      throw e;
    }
  }

  void awaitHealthy() {
    cluster.awaitHealthy(3);
    cluster.awaitMetrics("rackmedic_scheduler_up 1.0");
  }

  /** Three flaps, each shorter than a poll. */
  void flap(int number) {
    IntStream.of(0, 1500, 3000)
        .forEach(millis ->
            fleet.after(
                Duration.ofMillis(millis),
                number,
                host -> host.ports().count(3, "link_downed", 1)));
  }

  void awaitGuard(String node, String guard) {
    cluster.awaitGuard(node, guard);
  }

  List<String> story(String node) throws Exception {
    return cluster.history(node).stream()
        .map(entry -> entry.type() + " " + entry.summary())
        .toList();
  }

  /** gpu003 flaps under a job, and an administrator drains it after we have. Then the job ends. */
  void loseThirdNodeToAnAdministrator(SchedulerEnvironment environment, boolean approve)
      throws Exception {
    String job = environment.startJob("gpu003");
    flap(3);
    if (approve) {
      awaitGuard("gpu003", "approval");
      cluster.client("approve", "gpu003").succeeded();
    }
    await().atMost(Cluster.TIMEOUT).until(() -> !environment.takesJobs("gpu003"));
    environment.drain("gpu003");
    awaitGuard("gpu003", "foreign-hold");
    environment.endJob(job);
  }

  /** Nothing but the drain has happened, and that stays so for a while. */
  void assertUntouched() {
    await()
        .during(Duration.ofSeconds(3))
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() -> assertThat(cluster.repairs()).isEmpty());
  }

  void awaitReturned(String node) throws Exception {
    await()
        .atMost(Duration.ofSeconds(90))
        .untilAsserted(() -> assertThat(story(node)).anyMatch(line -> line.startsWith("returned")));
    assertThat(cluster.history(node))
        .extracting(HistoryEntry::type)
        .containsSubsequence(
            "draining",
            "repair-ordered",
            "test-started",
            "test-ended",
            "probation",
            "repair-ended",
            "returned");
    assertThat(cluster.repairs())
        .filteredOn(repair -> repair.node().equals(node))
        .extracting(Repair::outcome)
        .containsExactly(Outcome.REPAIRED);
  }

  @Override
  public void close() throws IOException {

    cluster.close();
  }
}
