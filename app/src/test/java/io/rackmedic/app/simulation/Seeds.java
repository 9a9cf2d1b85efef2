package io.rackmedic.app.simulation;

import io.rackmedic.collector.policy.Guard;
import io.rackmedic.core.api.HistoryEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plays seeds on every core, each with a database of its own. */
final class Seeds {
  /** What came of one seed. The story is kept after a foul, or if it was played alone. */
  record Result(
      int seed, Map<String, String> fouls, Map<String, Integer> tally, List<String> story) {}

  private Seeds() {}

  /**
   * Plays them in order.
   *
   * @param endsASeed the rules under which a foul ends its seed
   * @param enough how many such seeds end the whole run
   */
  static List<Result> play(
      Path folder,
      int first,
      int count,
      List<Guard> guards,
      Predicate<String> endsASeed,
      int enough) {
    var next = new AtomicInteger(first);
    var ended = new AtomicInteger();
    var results = new ConcurrentSkipListMap<Integer, Result>();
    IntStream.range(0, Math.min(count, Runtime.getRuntime().availableProcessors()))
        .parallel()
        .forEach(worker -> {
          try (var store = new Store(Files.createTempDirectory(folder, "store"))) {
            for (int seed = next.getAndIncrement();
                seed < first + count && ended.get() < enough;
                seed = next.getAndIncrement()) {
              Result result = play(seed, store, guards, endsASeed, count == 1);
              results.put(seed, result);
              ended.addAndGet(result.fouls().keySet().stream().anyMatch(endsASeed) ? 1 : 0);
            }
          } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
          }
        });
    return List.copyOf(results.values());
  }

  private static Result play(
      int seed, Store store, List<Guard> guards, Predicate<String> endsASeed, boolean alone) {
    World world = World.ofSeed(seed, store, guards);
    world.tell(HistoryEntry.FLEET, world.setup.toString());
    try {
      world.play(endsASeed);
    } catch (RuntimeException e) {
      world.referee.require(
          false,
          "exception",
          HistoryEntry.FLEET,
          e + " at " + Stream.of(e.getStackTrace()).limit(6).toList());
    }
    return new Result(
        seed,
        world.referee.fouls,
        world.referee.tally,
        alone || !world.referee.fouls.isEmpty() ? world.story : List.of());
  }
}
