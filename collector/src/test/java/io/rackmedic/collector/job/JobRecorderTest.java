package io.rackmedic.collector.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.job.JobRun.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobRecorderTest {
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
}
