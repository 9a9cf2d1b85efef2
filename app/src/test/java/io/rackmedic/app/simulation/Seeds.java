package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.core.api.HistoryEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs seeds on every core, each core with a database of its own. */
final class Seeds {
  /** What came of one seed. The trace is kept after a violation, or if the seed ran alone. */
  record Result(
      int seed, Map<String, String> violations, Map<String, Integer> counts, List<String> trace) {
    List<String> failures() {
      return violations.entrySet().stream()
          .map(each -> "seed " + seed + ", " + each.getKey() + ": " + each.getValue())
          .toList();
    }
  }

  private Seeds() {}

  static List<Integer> range(int first, int count) {
    return IntStream.range(first, first + count).boxed().toList();
  }

  /**
   * Starts them in order, and returns their results in that order.
   *
   * @param stopsAt the rules whose violation stops a seed
   * @param maxStopped how many such seeds stop the whole run
   * @param onResult called as soon as a seed has ended, on any thread
   */
  static List<Result> play(
      Path folder,
      List<Integer> seeds,
      List<Guard> guards,
      Predicate<String> stopsAt,
      int maxStopped,
      Consumer<Result> onResult) {
    var next = new AtomicInteger();
    var stopped = new AtomicInteger();
    var results = new ConcurrentSkipListMap<Integer, Result>();
    IntStream.range(0, Math.min(seeds.size(), Runtime.getRuntime().availableProcessors()))
        .parallel()
        .forEach(_ -> {
          try (var store = new Store(Files.createTempDirectory(folder, "store"))) {
            for (int index = next.getAndIncrement();
                index < seeds.size() && stopped.get() < maxStopped;
                index = next.getAndIncrement()) {
              Result result = play(seeds.get(index), store, guards, stopsAt, seeds.size() == 1);
              results.put(index, result);
              stopped.addAndGet(result.violations().keySet().stream().anyMatch(stopsAt) ? 1 : 0);
              onResult.accept(result);
            }
          } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
          }
        });
    return List.copyOf(results.values());
  }

  private static Result play(
      int seed, Store store, List<Guard> guards, Predicate<String> stopsAt, boolean alone) {
    World world = World.ofSeed(seed, store, guards);
    world.log(HistoryEntry.FLEET, world.setup.toString());
    try {
      world.play(stopsAt);
    } catch (RuntimeException e) {
      world.referee.require(
          false,
          "exception",
          HistoryEntry.FLEET,
          e + " at " + Stream.of(e.getStackTrace()).limit(6).toList());
    }
    return new Result(
        seed,
        world.referee.violations,
        world.referee.counts,
        alone || !world.referee.violations.isEmpty() ? world.trace : List.of());
  }
}
