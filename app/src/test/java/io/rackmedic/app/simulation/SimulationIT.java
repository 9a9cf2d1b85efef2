package io.rackmedic.app.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.treatment.Guard;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code -Dseeds=N} runs more seeds, and {@code -DfirstSeed=N} others. A seed that runs alone
 * prints its trace.
 */
class SimulationIT {
  private static final int SEEDS = Integer.getInteger("seeds", 200);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final int MAX_FAILED_SEEDS = 20;
  private static final int SEEDS_TO_MISS_A_GUARD = 1000;

  /** Each of these has violated a rule in a long run, though its history may have changed since. */
  private static final List<Integer> ONCE_FAILED =
      List.of(
          271, 2520, 3426, 3490, 3632, 4630, 4690, 5085, 5547, 5609, 5650, 5808, 6032, 7599, 7811,
          3582, 3934, 3979, 4445, 9845, 366, 1776, 2656, 66, 243, 279, 492, 661, 1102, 2250, 2606,
          2990, 4113, 4379, 4951, 6388, 8010, 9822);

  @TempDir private Path folder;

  @BeforeEach
  void silenceLog() {
    Logger.getLogger("").setLevel(Level.OFF);
  }

  @AfterEach
  void restoreLog() {
    Logger.getLogger("").setLevel(Level.INFO);
  }

  @Test
  void noSafetyRuleIsBrokenAndEveryNodeReturns() {
    var counts = new TreeMap<String, Integer>();
    var failures = new ArrayList<String>();
    for (Seeds.Result result : play(Seeds.range(FIRST_SEED, SEEDS))) {
      result.counts().forEach((what, count) -> counts.merge(what, count, Integer::sum));
      failures.addAll(result.failures());
      if (SEEDS == 1) {
        result.trace().forEach(System.out::println);
      }
    }
    System.out.println(SEEDS + " seeds: " + counts);
    assertThat(failures).isEmpty();
    if (SEEDS >= 100) {
      assertThat(counts)
          .as("the runs reach all of the machinery")
          .containsKeys(
              "draining",
              "probation",
              "quarantined",
              "returned",
              "incident-over",
              "approved",
              "reset-port",
              "restart-openibd",
              "reset-gpu",
              "reload-gpu-driver",
              "reboot",
              "test-gpus",
              "test-link",
              "test-copies",
              "test-nccl",
              "burn-failed",
              "idle-test",
              "acceptance",
              "vetoed",
              "job-noted",
              "job-requeued",
              "node-crash",
              "scheduler-state-lifted",
              "collector-crash",
              "clock-step",
              "clock-followed",
              "folder-restored",
              "state-deleted",
              "clone-refused",
              "stacked-hold",
              "cycled-hung",
              "cycled-running",
              "power-cycle repaired",
              "reboot-hung",
              "dead-bmc",
              "crash-between-off-and-on");
    }
  }

  @Tag("full")
  @Test
  void seedsThatOnceFailedPass() {
    assertThat(play(ONCE_FAILED)).flatMap(Seeds.Result::failures).isEmpty();
  }

  @Test
  void aSeedAlwaysGivesTheSameTrace() {
    for (int seed = 1; seed <= 5; seed++) {
      assertThat(trace(seed)).isNotEmpty().isEqualTo(trace(seed));
    }
  }

  private List<String> trace(int seed) {
    return play(List.of(seed)).getFirst().trace();
  }

  private List<Seeds.Result> play(List<Integer> seeds) {
    return Seeds.play(
        folder,
        seeds,
        List.of(Guard.values()),
        _ -> true,
        MAX_FAILED_SEEDS,
        new Progress(seeds.size()));
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource(Guard.class)
  void takingAGuardAwayIsNoticed(Guard guard) {
    List<Guard> others = Stream.of(Guard.values()).filter(each -> each != guard).toList();
    assertThat(
            Seeds.play(
                folder,
                Seeds.range(1, SEEDS_TO_MISS_A_GUARD),
                others,
                guard.word()::equals,
                1,
                _ -> {}))
        .as("a seed breaks the rule that it keeps")
        .anyMatch(result -> result.violations().containsKey(guard.word()));
  }
}
