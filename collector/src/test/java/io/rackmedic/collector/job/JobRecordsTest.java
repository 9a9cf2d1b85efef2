package io.rackmedic.collector.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.job.JobRun.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class JobRecordsTest {
  private final List<JobRun> stored = new ArrayList<>();
  private boolean diskFull;

  private static Instant at(long seconds) {
    return Instant.ofEpochSecond(seconds);
  }

  private static JobRun run(String id, State state, String nodes, long start, Instant end) {
    return new JobRun(id, null, id, state, nodes, at(start), end);
  }

  private JobRecorder recorder(JobRun... unfinished) {
    return new JobRecorder(
        List.of(unfinished),
        node -> node.startsWith("gpu"),
        runs -> {
          if (diskFull) {
            throw new IllegalStateException("disk full");
          }
          stored.addAll(runs);
        });
  }

  @Test
  void eachChangeIsStoredOnceAndAFinishingJobKeepsAllItsNodes() {
    JobRecorder recorder = recorder();
    JobRun running = run("7", State.RUNNING, "gpu[1-3]", 10, null);
    recorder.take(List.of(running, run("8", State.RUNNING, "cpu1", 10, null)), at(20));
    recorder.take(List.of(running), at(50));
    List<JobRun> finishing = List.of(run("7", State.ENDED, "gpu2", 10, at(60)));
    diskFull = true;
    assertThatThrownBy(() -> recorder.take(finishing, at(80))).hasMessage("disk full");
    diskFull = false;
    recorder.take(finishing, at(110));
    recorder.take(finishing, at(140));
    recorder.take(List.of(), at(400));
    assertThat(stored).containsExactly(running, run("7", State.ENDED, "gpu[1-3]", 10, at(60)));
  }

  @Test
  void aRunThatVanishesEndsThenAlsoAcrossARestart() {
    JobRun first = run("7", State.RUNNING, "gpu1", 10, null);
    JobRun second = run("7", State.RUNNING, "gpu2", 200, null);
    recorder(first).take(List.of(second), at(210));
    assertThat(stored).containsExactly(second, first.endingAt(at(210)));
  }

  private static void add(FailingNodes nodes, String user, String node, boolean failed) {
    nodes.take(run(user, failed ? State.FAILED : State.COMPLETED, node, 0, at(1)));
  }

  /** Twelve users on each of 64 nodes, with up to three jobs each, of which a fifth fail. */
  private static FailingNodes soundFleet(long seed) {
    var random = new SplittableRandom(seed);
    var nodes = new FailingNodes();
    for (int pair = 0; pair < 64 * 12; pair++) {
      for (int jobs = random.nextInt(3); jobs >= 0; jobs--) {
        add(nodes, "user" + pair / 64, "gpu" + pair % 64, random.nextInt(5) == 0);
      }
    }
    return nodes;
  }

  @Test
  void soundFleetsSeldomHaveANodeThatStandsOut() {
    int named = 0;
    for (int seed = 0; seed < 100; seed++) {
      named += soundFleet(seed).findings(_ -> "").size();
    }
    assertThat(named).isLessThanOrEqualTo(2);
  }

  @Test
  void manyUsersMakeANodeStandOutAndOneUsersManyJobsDoNot() {
    FailingNodes nodes = soundFleet(1);
    for (int job = 0; job < 500; job++) {
      add(nodes, "careless", "gpu3", true);
      add(nodes, "user" + job % 8, "bad", true);
    }
    assertThat(nodes.findings(_ -> "")).containsOnlyKeys("bad");
    assertThat(nodes.findings(_ -> "").get("bad").evidence()).contains("for 8 of 8 users");
    assertThat(nodes.findings(node -> node)).as("with no peers").isEmpty();
  }
}
