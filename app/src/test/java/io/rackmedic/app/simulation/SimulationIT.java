package io.rackmedic.app.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.Guard;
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
 * {@code -Dseeds=N} runs more seeds, and {@code -DfirstSeed=N} others. One seed alone tells its
 * story.
 */
class SimulationIT {
  private static final int SEEDS = Integer.getInteger("seeds", 300);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final int MOST_FAILURES_SHOWN = 20;
  private static final int SEEDS_TO_MISS_A_GUARD = 1000;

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
    var tally = new TreeMap<String, Integer>();
    var failures = new ArrayList<String>();
    for (Seeds.Result result :
        Seeds.play(
            folder, FIRST_SEED, SEEDS, List.of(Guard.values()), _ -> true, MOST_FAILURES_SHOWN)) {
      result.tally().forEach((what, count) -> tally.merge(what, count, Integer::sum));
      result
          .fouls()
          .forEach(
              (rule, what) -> failures.add("seed " + result.seed() + ", " + rule + ": " + what));
      if (SEEDS == 1) {
        result.story().forEach(System.out::println);
      }
    }
    System.out.println(SEEDS + " seeds: " + tally);
    assertThat(failures).isEmpty();
    if (SEEDS >= 100) {
      assertThat(tally)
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
              "vetoed",
              "node-crash",
              "scheduler-state-lifted",
              "collector-crash");
    }
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() {
    for (int seed = 1; seed <= 5; seed++) {
      assertThat(story(seed)).isNotEmpty().isEqualTo(story(seed));
    }
  }

  private List<String> story(int seed) {
    return Seeds.play(folder, seed, 1, List.of(Guard.values()), _ -> true, 1).getFirst().story();
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource(Guard.class)
  void takingAGuardAwayIsNoticed(Guard guard) {
    List<Guard> others = Stream.of(Guard.values()).filter(each -> each != guard).toList();
    assertThat(Seeds.play(folder, 1, SEEDS_TO_MISS_A_GUARD, others, guard.word()::equals, 1))
        .as("a seed breaks the rule that it keeps")
        .anyMatch(result -> result.fouls().containsKey(guard.word()));
  }
}
