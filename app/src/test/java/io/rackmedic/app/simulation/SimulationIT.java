package io.rackmedic.app.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.rackmedic.collector.policy.Guard;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code -Dseeds=N} runs more seeds, and {@code -DfirstSeed=N} others. A failure names its seed and
 * tells its story.
 */
class SimulationIT {
  private static final int SEEDS = Integer.getInteger("seeds", 200);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final int SEEDS_TO_MISS_A_GUARD = 400;

  private Store store;

  @BeforeEach
  void openStore(@TempDir Path folder) throws SQLException {
    Logger.getLogger("").setLevel(Level.OFF);
    store = new Store(folder);
  }

  @AfterEach
  void closeStore() throws SQLException {
    store.close();
    Logger.getLogger("").setLevel(Level.INFO);
  }

  @Test
  void noSafetyRuleIsBrokenAndEveryCurableNodeReturns() {
    var tally = new TreeMap<String, Integer>();
    var failures = new ArrayList<String>();
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS && failures.size() < 10; seed++) {
      var world = new World(seed, store, List.of(Guard.values()));
      try {
        world.run();
      } catch (Referee.Foul | RuntimeException e) {
        failures.add(
            "seed "
                + seed
                + ": "
                + e
                + (e instanceof RuntimeException ? " at " + e.getStackTrace()[0] : ""));
        if (SEEDS == 1) {
          world.story.forEach(entry ->
              System.out.println(
                  entry.at() + " " + entry.node() + " " + entry.type() + " " + entry.summary()));
        }
      }
      world.referee.tally.forEach((what, count) -> tally.merge(what, count, Integer::sum));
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
              "rebooted",
              "approved",
              "collector-crash");
    }
  }

  /**
   * An order after a restart on a node that the scheduler lacks; a partner that is found wanting;
   * late connections.
   */
  @ParameterizedTest
  @ValueSource(ints = {5521, 6235, 1420, 7447})
  void rareTurnsEndWell(int seed) {
    assertThatCode(new World(seed, store, List.of(Guard.values()))::run).doesNotThrowAnyException();
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource(Guard.class)
  void takingAGuardAwayIsNoticed(Guard guard) {
    List<Guard> others = Stream.of(Guard.values()).filter(each -> each != guard).toList();
    assertThat(
            IntStream.rangeClosed(1, SEEDS_TO_MISS_A_GUARD)
                .anyMatch(seed -> {
                  try {
                    new World(seed, store, others).run();
                    return false;
                  } catch (Referee.Foul foul) {
                    return foul.rule.equals(guard.word());
                  }
                }))
        .as("a seed breaks the rule that it keeps")
        .isTrue();
  }
}
