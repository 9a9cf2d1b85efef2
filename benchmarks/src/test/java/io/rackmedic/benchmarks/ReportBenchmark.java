package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.app.PostgresServer;
import io.rackmedic.collector.report.Span;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.api.FleetReport;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import javax.sql.DataSource;

/** The report on a year of a large fleet, in each store. */
final class ReportBenchmark {
  private static final int NODES = 10_000;
  private static final Duration YEAR = Duration.ofDays(365);

  /** Twice the rate of the public trace, and a rollout each month. */
  private static final int FAILURES_OF_A_NODE = 3;

  private static final int ROLLOUTS = 12;

  private ReportBenchmark() {}

  static void run(Path folder) throws Exception {
    measure("SQLite", Database.open(folder.resolve(Database.FILE)));
    try (var postgres = new PostgresServer()) {
      measure("PostgreSQL", postgres.at(postgres.port(), postgres.createDatabase("")).open());
    }
  }

  private static void measure(String store, DataSource database) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    try (var journal = new SqlJournal(database, now);
        var archive = new HistoryReader(database)) {
      Benchmark.show(store + ": spans", fill(journal, now.minus(YEAR)), "rows");
      for (String run : List.of("first", "second")) {
        long start = System.nanoTime();
        FleetReport report = archive.spans().report(now.minus(YEAR), now);
        Benchmark.show(
            store + ": a year's report, " + run + " run", (System.nanoTime() - start) / 1e9, "s");
        assertThat(report.failures().began()).isEqualTo(NODES * FAILURES_OF_A_NODE);
      }
    }
  }

  /** In the order of time, as a collector writes them, so that a node's rows lie far apart. */
  private static int fill(SqlJournal journal, Instant start) {
    int outages = FAILURES_OF_A_NODE + ROLLOUTS;
    Duration period = YEAR.dividedBy(outages);
    int rows = 0;
    for (int outage = 0; outage < outages; outage++) {
      boolean fails = outage % (outages / FAILURES_OF_A_NODE) == 0;
      List<FleetReport.Phase> phases =
          List.of(FleetReport.Phase.values()).subList(0, fails ? 4 : 2);
      Instant began = start.plus(period.multipliedBy(outage));
      var batch = new Batch();
      for (int node = 0; node < NODES; node++) {
        Instant at = began;
        for (FleetReport.Phase phase : phases) {
          Span.Outage why =
              fails
                  ? new Span.Outage(
                      "gpu-xid " + node % 20,
                      phase,
                      "GPU " + node,
                      began,
                      true,
                      List.of(outage + "0" + node))
                  : new Span.Outage("rollout", phase, null, null, true, List.of());
          batch.put(new Span("gpu" + node, at, at.plusSeconds(7200), 8, why));
          at = at.plusSeconds(7200);
        }
        batch.put(new Span("gpu" + node, at, began.plus(period), 8, null));
        rows += phases.size() + 1;
      }
      journal.commit(batch);
    }
    return rows;
  }
}
