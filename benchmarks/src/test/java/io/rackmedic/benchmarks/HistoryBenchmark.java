package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.app.PostgresServer;
import io.rackmedic.app.StoreContract;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.HistoryFilter;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.action.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Queries on a year of a large fleet's history, in each store. */
final class HistoryBenchmark {
  private static final int NODES = 10_000;
  private static final int DAYS = 365;
  private static final int REPAIRS_A_DAY = 300;

  private HistoryBenchmark() {}

  static void run(Path folder) throws Exception {
    measure("SQLite", Database.open(folder.resolve(Database.FILE)));
    Benchmark.show("SQLite: the file", Files.size(folder.resolve(Database.FILE)) / 0x1p20, "MiB");
    try (var postgres = new PostgresServer()) {
      measure("PostgreSQL", postgres.at(postgres.port(), postgres.createDatabase("")).open());
    }
  }

  private static void measure(String store, DataSource database) {
    Instant now = Instant.now();
    try (var journal = new SqlJournal(database, now);
        var archive = new HistoryReader(database)) {
      fill(journal, now);
      Set<String> all =
          IntStream.range(0, NODES).mapToObj(node -> "gpu" + node).collect(Collectors.toSet());
      var queries = new LinkedHashMap<String, Runnable>();
      queries.put(
          "a node's history",
          () -> assertThat(archive.history("gpu77", Long.MAX_VALUE, 100).history()).hasSize(100));
      queries.put(
          "its oldest page",
          () -> assertThat(archive.history("gpu77", 50L * NODES, 100).history()).hasSize(50));
      queries.put(
          "the fleet's history",
          () ->
              assertThat(
                      archive
                          .history(
                              new HistoryFilter(Set.of(), null, null, null, Set.of()),
                              Long.MAX_VALUE,
                              1000)
                          .history())
                  .hasSize(1000));
      queries.put(
          "the history of all nodes, by name",
          () -> assertThat(archive.history(all, Long.MAX_VALUE, 100).history()).hasSize(100));
      queries.put(
          "a job's history",
          () ->
              assertThat(
                      archive
                          .history(
                              new HistoryFilter(Set.of(), "3", null, null, Set.of()),
                              Long.MAX_VALUE,
                              100)
                          .history())
                  .hasSize(100));
      queries.put(
          "a node's repairs",
          () ->
              assertThat(archive.repairs(Set.of("gpu77"), Long.MAX_VALUE, 100).repairs())
                  .isNotEmpty());
      queries.put("success rates", () -> archive.successRates(now.minus(Duration.ofDays(30))));
      queries.put(
          "a slice of pruning",
          () -> assertThat(journal.prune(now.minus(Duration.ofDays(DAYS - 2)), now)).isTrue());
      queries.forEach((what, query) ->
          Benchmark.show(
              store + ": " + what,
              Benchmark.median(
                  IntStream.range(0, 5)
                      .mapToObj(_ -> {
                        long start = System.nanoTime();
                        query.run();
                        return (System.nanoTime() - start) / 1e6;
                      })
                      .toList()),
              "ms"));
    }
  }

  /** An entry for each node on each day. */
  private static void fill(SqlJournal journal, Instant now) {
    for (int day = 0; day < DAYS; day++) {
      Instant at = now.minus(Duration.ofDays(DAYS - day));
      var batch = new Batch();
      for (int node = 0; node < NODES; node++) {
        batch.add(
            StoreContract.entry(
                    "gpu" + node, at, "gpu-xid 13 0000:38:00.0 (info): " + "evidence ".repeat(25))
                .during(node % 50 == 0 ? List.of(Integer.toString(day)) : List.of()));
      }
      for (int repair = 0; repair < REPAIRS_A_DAY; repair++) {
        batch.put(
            StoreContract.repair(
                    day + "-" + repair, "gpu" + (day * REPAIRS_A_DAY + repair) % NODES, at)
                .ended(Outcome.REPAIRED, "confirmed", at));
      }
      journal.commit(batch);
    }
  }
}
