package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.app.Cluster;
import io.rackmedic.app.Program;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.store.Database;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The size of a month's recording of 1,000 nodes, and how long the command takes to replay it. */
final class ReplayBenchmark {
  private static final int NODES = 1000;
  private static final Duration MONTH = Duration.ofDays(30);

  private ReplayBenchmark() {}

  static void run(Path folder) throws Exception {
    try (var cluster = new Cluster(folder)) {
      cluster.startCollector("").kill();
      Path database = cluster.data().resolve(Database.FILE);
      Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).minus(MONTH).minusSeconds(3600);
      Path assist = Files.writeString(folder.resolve("assist.yaml"), "automation: assist\n");
      Path auto =
          Files.writeString(
              folder.resolve("auto.yaml"), "automation: auto\ntreatments: {reboots: true}\n");
      var month = new ModelledMonth(database, assist, NODES, start, MONTH);
      month.play();
      Benchmark.show("jobs in the month", month.jobs(), "");

      Path backup = folder.resolve("rackmedic.backup");
      Program.rackmedic(folder, "backup", backup, "--data", cluster.data()).succeeded();
      Benchmark.show("the recording, as a backup of its own", Files.size(backup) / 1e6, "MB", 200);

      cluster.startCollector("");
      List<Object> range =
          List.of("--since", start, "--until", start.plus(MONTH), "--output", "json");
      List<Object> onCollector =
          List.of("--url", cluster.address(), "--token-file", cluster.token(Role.ADMIN));
      List<Object> onBackup = List.of("--backup", backup);
      for (List<Object> where : List.of(onCollector, onBackup)) {
        String name = where.equals(onBackup) ? "a backup" : "a running collector";
        ReplayReport same = replay(cluster, name + ", the same settings", List.of(range, where));
        assertThat(same.differences()).isEmpty();
        assertThat(same.totals())
            .filteredOn(total -> total.act() == Decision.Act.RETURN)
            .singleElement()
            .extracting(ReplayReport.Total::would)
            .isEqualTo(NODES);
        ReplayReport other =
            replay(
                cluster,
                name + ", auto in place of assist",
                List.of(range, where, List.of("--with", auto)));
        assertThat(other.differences())
            .hasSize(NODES)
            .allMatch(difference -> difference.followedAgainAt() != null);
      }
    }
  }

  private static ReplayReport replay(Cluster cluster, String what, List<List<Object>> options)
      throws Exception {
    long began = System.nanoTime();
    Program command =
        cluster.start(
            Map.of(),
            Stream.concat(
                    Stream.of(Program.RACKMEDIC, "replay"), options.stream().flatMap(List::stream))
                .toArray());
    command.process().waitFor();
    Benchmark.show("replay of " + what, (System.nanoTime() - began) / 1e9, "s", 60);
    return Json.read(command.succeeded().out(), ReplayReport.class);
  }
}
