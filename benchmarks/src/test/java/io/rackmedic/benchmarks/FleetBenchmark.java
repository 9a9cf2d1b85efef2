package io.rackmedic.benchmarks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.app.Cluster;
import io.rackmedic.app.PostgresServer;
import io.rackmedic.app.Program;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.finding.Health;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One collector under simulated nodes on real TLS connections, and Pushgateway under the same
 * series.
 */
final class FleetBenchmark {
  private static final int SMALL = 1000;
  private static final int LARGE = 10_000;
  private static final int MAX_MIB = 1536;
  private static final int MAX_HEARTBEAT_MILLIS = 250;
  private static final int REPORT_SECONDS = 10;
  private static final Duration SCRAPE_EVERY = Duration.ofSeconds(15);
  private static final int SCRAPES = 5;
  private static final int WARM_UP_SCRAPES = 4;

  /** The JVM compiles what it has often run, so a small fleet takes longer to warm it. */
  private static final int WARM_UP_REPORTS = 18_000;

  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private record Costs(
      double peakMib,
      double cores,
      double reportMillis,
      double scrapeCpuSeconds,
      double plainSeconds,
      double gzipSeconds) {}

  private final Path folder;
  private final Cluster cluster;
  private final int nodes;

  private FleetBenchmark(Path folder, Cluster cluster, int nodes) {
    this.folder = folder;
    this.cluster = cluster;
    this.nodes = nodes;
  }

  static void run(Path folder) throws Exception {
    Costs small;
    try (var cluster = new Cluster(Files.createDirectory(folder.resolve("small")))) {
      var fleet = new FleetBenchmark(folder, cluster, SMALL);
      small = fleet.measure(fleet.start());
      fleet.compareWithPushgateway(small);
    }
    try (var cluster = new Cluster(Files.createDirectory(folder.resolve("large")))) {
      var fleet = new FleetBenchmark(folder, cluster, LARGE);
      Program collector = fleet.start();
      Costs large = fleet.measure(collector);
      Benchmark.show("Growth of peak RSS", large.peakMib() / small.peakMib(), "times");
      Benchmark.show("Growth of CPU", large.cores() / small.cores(), "times");
      Benchmark.show(
          "Growth of a scrape's time", large.plainSeconds() / small.plainSeconds(), "times");
      Benchmark.show(
          "Growth of a gzipped scrape's time", large.gzipSeconds() / small.gzipSeconds(), "times");
      fleet.timeHeartbeats();
    }
  }

  private void timeRestart(Program collector) throws Exception {
    collector.kill();
    long killedAt = System.nanoTime();
    Program restarted = cluster.startCollector("automation: auto");
    awaitAllUp();
    Benchmark.show("From kill -9 until all are back", (System.nanoTime() - killedAt) / 1e9, "s");
    assertNoAlarm();
    Benchmark.show(
        "Peak RSS since the restart", ProcessUsage.of(restarted).peakMib(), "MiB", MAX_MIB);
  }

  private Program start() throws Exception {
    Program collector = cluster.startCollector("automation: auto");
    cluster.startSimulator(nodes);
    awaitAllUp();
    return collector;
  }

  private void awaitAllUp() {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofSeconds(3))
        .ignoreExceptions()
        .until(() ->
            healthLines("rackmedic_node_up").filter(line -> line.endsWith(" 1")).count() == nodes);
  }

  private Stream<String> healthLines(String metric) throws Exception {
    return cluster
        .request("GET", "/metrics?shard=health", "", "")
        .body()
        .lines()
        .filter(line -> line.startsWith(metric + "{"));
  }

  /** An incident about silence would open after a minute. */
  private void assertNoAlarm() throws Exception {
    Thread.sleep(Duration.ofSeconds(45));
    assertThat(cluster.get("history?limit=1000", HistoryEntry.Page.class).history())
        .extracting(HistoryEntry::type)
        .containsOnly("enrolled");
    assertThat(cluster.get("overview", Overview.class).nodes())
        .filteredOn(Tile::simulated)
        .hasSize(nodes)
        .allMatch(node -> node.health() == Health.HEALTHY);
    System.out.println("No finding, incident or repair followed.");
  }

  /** Returns the seconds that it took. */
  private double scrape(String address, boolean gzip) throws Exception {
    return Double.parseDouble(
        Program.run(
                folder,
                "curl",
                "-sf",
                "-o",
                "/dev/null",
                "-w",
                "%{time_total}",
                "-H",
                "Accept-Encoding: " + (gzip ? "gzip" : "identity"),
                "http://" + address + "/metrics")
            .succeeded()
            .out()
            .replace(',', '.'));
  }

  /** Prometheus asks for gzip. What is used between the scrapes is the reports' cost. */
  private Costs measure(Program collector) throws Exception {
    Thread.sleep(
        Duration.ofSeconds((long) WARM_UP_REPORTS / nodes * REPORT_SECONDS)
            .minus(SCRAPE_EVERY.multipliedBy(WARM_UP_SCRAPES)));
    var seconds = new ArrayList<Double>();
    ProcessUsage begun = ProcessUsage.of(collector);
    double scrapingCpu = 0;
    for (int round = -WARM_UP_SCRAPES; round < SCRAPES; round++) {
      ProcessUsage before = ProcessUsage.of(collector);
      begun = round == 0 ? before : begun;
      double took = scrape(cluster.address(), true);
      if (round >= 0) {
        seconds.add(took);
        scrapingCpu += ProcessUsage.of(collector).cpuSecondsSince(before);
      }
      Thread.sleep(SCRAPE_EVERY.minusNanos(System.nanoTime() - before.atNanos()));
    }
    ProcessUsage end = ProcessUsage.of(collector);
    double scraping = seconds.stream().mapToDouble(each -> each).sum();
    double reportCores =
        (end.cpuSecondsSince(begun) - scrapingCpu) / (end.secondsSince(begun) - scraping);
    var plain = new ArrayList<Double>();
    for (int round = 0; round < SCRAPES; round++) {
      plain.add(scrape(cluster.address(), false));
    }
    var costs =
        new Costs(
            ProcessUsage.of(collector).peakMib(),
            end.coresSince(begun),
            1000 * reportCores * REPORT_SECONDS / nodes,
            (scrapingCpu - reportCores * scraping) / SCRAPES,
            Benchmark.median(plain),
            Benchmark.median(seconds));
    String of = nodes + " nodes: ";
    Benchmark.show(of + "peak RSS", costs.peakMib(), "MiB", MAX_MIB);
    Benchmark.show(of + "CPU", costs.cores(), "cores", 1);
    Benchmark.show(
        of + "CPU for a report, with its heartbeat and all else", costs.reportMillis(), "ms");
    Benchmark.show(of + "CPU for a gzipped scrape", costs.scrapeCpuSeconds(), "s");
    Benchmark.show(of + "a scrape", costs.plainSeconds(), "s");
    Benchmark.show(of + "a gzipped scrape", costs.gzipSeconds(), "s");
    return costs;
  }

  private void compareWithPushgateway(Costs ours) throws Exception {
    Pattern node = Pattern.compile("\\{node=\"(\\w+)\"");
    Map<String, String> pushes =
        cluster
            .metrics()
            .lines()
            .filter(node.asPredicate())
            .collect(
                Collectors.groupingBy(
                    line -> node.matcher(line).results().findFirst().orElseThrow().group(1),
                    joining("\n", "", "\n")));
    Benchmark.show(
        "Series of a node, at least",
        (double)
            pushes.values().stream().mapToLong(text -> text.lines().count()).min().orElseThrow(),
        "");
    String address = "127.0.0.1:" + Cluster.freePort();
    Program gateway =
        cluster.start(
            Map.of(),
            "prometheus-pushgateway",
            "--push.disable-consistency-check",
            "--persistence.file=",
            "--web.listen-address=" + address);
    await()
        .ignoreExceptions()
        .until(() ->
            Cluster.fetch("GET", "http://" + address + "/-/ready", "", "").statusCode() == 200);
    int rounds = 2;
    ProcessUsage before = ProcessUsage.of(gateway);
    for (int round = -1; round < rounds; round++) {
      before = round == 0 ? ProcessUsage.of(gateway) : before;
      for (var push : pushes.entrySet()) {
        assertThat(
                Cluster.fetch(
                        "PUT",
                        "http://" + address + "/metrics/job/nodes/node/" + push.getKey(),
                        "",
                        push.getValue())
                    .statusCode())
            .isEqualTo(202);
      }
    }
    ProcessUsage pushed = ProcessUsage.of(gateway);
    for (int round = 0; round < rounds; round++) {
      var _ = scrape(address, true);
    }
    ProcessUsage scraped = ProcessUsage.of(gateway);
    double pushMillis = 1000 * pushed.cpuSecondsSince(before) / rounds / nodes;
    double scrapeSeconds = scraped.cpuSecondsSince(pushed) / rounds;
    Benchmark.show("Pushgateway: CPU for a push", pushMillis, "ms");
    Benchmark.show("Pushgateway: CPU for a gzipped scrape", scrapeSeconds, "s");
    Benchmark.show("Pushgateway: peak RSS", scraped.peakMib(), "MiB");
    Benchmark.show(
        "A report, as a share of Pushgateway's CPU", ours.reportMillis() / pushMillis, "");
    Benchmark.show(
        "A scrape, as a share of Pushgateway's CPU", ours.scrapeCpuSeconds() / scrapeSeconds, "");
  }

  private void timeHeartbeats() throws Exception {
    try (var probe = new HeartbeatProbe(cluster)) {
      showAnswers("with no scrape", probe.beatFor(Duration.ofSeconds(20)));
      try (Program _ = keepScraping(Duration.ZERO)) {
        showAnswers("under one scrape after another", probe.beatFor(Duration.ofSeconds(20)));
      }
    }
  }

  /** It prints the seconds that each scrape took, and ends if one fails. */
  private Program keepScraping(Duration every) throws Exception {
    return cluster.start(
        Map.of(),
        "sh",
        "-c",
        "while sleep $1 & LC_ALL=C curl -sf -m 60 -o /dev/null -w '%{time_total}\\n' -H"
            + " 'Accept-Encoding: gzip' \"$0\"; do wait; done",
        "http://" + cluster.address() + "/metrics",
        every.toSeconds());
  }

  private static void showAnswers(String when, List<Double> millis) {
    String what = "A heartbeat's answer, " + when;
    Benchmark.show(what + ": median", Benchmark.median(millis), "ms");
    Benchmark.show(what + ": 99th percentile", Benchmark.percentile99(millis), "ms");
    Benchmark.show(
        what + ": slowest of " + millis.size(),
        Collections.max(millis),
        "ms",
        MAX_HEARTBEAT_MILLIS);
    // A pause of any length is one slow answer, which no percentile shows.
    Benchmark.show(
        what + ": those over " + MAX_HEARTBEAT_MILLIS + " ms",
        (double) millis.stream().filter(answer -> answer > MAX_HEARTBEAT_MILLIS).count(),
        "times");
  }

  /** Long enough for old garbage to gather and be cleared, which the first minutes do not show. */
  static void holdSteady(Path folder) throws Exception {
    try (var cluster = new Cluster(folder)) {
      var fleet = new FleetBenchmark(folder, cluster, LARGE);
      Program collector = fleet.start();
      Program scraper = fleet.keepScraping(SCRAPE_EVERY);
      ProcessUsage begun = ProcessUsage.of(collector);
      try (var probe = new HeartbeatProbe(cluster)) {
        var millis = new ArrayList<Double>();
        Duration third = Benchmark.LONG_RUN.dividedBy(3);
        for (int thirds = 1; thirds <= 3; thirds++) {
          millis.addAll(probe.beatFor(third));
          String after = " after " + third.multipliedBy(thirds).toMinutes() + " minutes";
          ProcessUsage usage = ProcessUsage.of(collector);
          Benchmark.show("RSS" + after, usage.residentMib(), "MiB");
          Benchmark.show("Peak RSS" + after, usage.peakMib(), "MiB", MAX_MIB);
        }
        assertThat(scraper.process().isAlive()).as("every scrape succeeded").isTrue();
        Benchmark.show("CPU", ProcessUsage.of(collector).coresSince(begun), "cores", 1);
        showAnswers("all along", millis);
        List<Double> scrapes = scraper.out().lines().map(Double::valueOf).toList();
        Benchmark.show("A gzipped scrape: median", Benchmark.median(scrapes), "s");
        Benchmark.show(
            "A gzipped scrape: slowest of " + scrapes.size(), Collections.max(scrapes), "s");
        assertThat(fleet.healthLines("rackmedic_agent_rejections_total"))
            .as("no node was cut off")
            .isNotEmpty()
            .allMatch(line -> line.matches(".* 0(\\.0)?"));
        fleet.assertNoAlarm();
      }
      fleet.timeRestart(collector);
    }
  }

  /** Each simulated node has two connections, so they are split over two processes. */
  static void takeOver(Path folder) throws Exception {
    try (var postgres = new PostgresServer();
        var first = new Cluster(folder);
        var second = first.beside("second")) {
      String settings =
          "automation: auto\n" + postgres.settings(postgres.port(), postgres.createDatabase(""));
      Program leader = first.startCollector(settings);
      Program standby = second.startCollector(settings);
      for (String prefix : List.of("a", "b")) {
        first.start(
            Map.of(),
            Program.RACKMEDIC,
            "simulate",
            "--collector",
            first.agentAddress() + "," + second.agentAddress(),
            "--token-file",
            first.token(Role.JOIN),
            "--nodes",
            LARGE / 2,
            "--prefix",
            prefix);
      }
      new FleetBenchmark(folder, first, LARGE).awaitAllUp();
      Thread.sleep(Duration.ofSeconds(45));
      Benchmark.show("The standby's peak RSS", ProcessUsage.of(standby).peakMib(), "MiB");
      leader.kill();
      long killedAt = System.nanoTime();
      standby.awaitOutput("Leading");
      Benchmark.show(
          "From kill -9 until the standby leads", (System.nanoTime() - killedAt) / 1e9, "s", 15);
      var fleet = new FleetBenchmark(folder, second, LARGE);
      fleet.awaitAllUp();
      Benchmark.show(
          "Until all " + LARGE + " nodes have reported to it",
          (System.nanoTime() - killedAt) / 1e9,
          "s");
      fleet.assertNoAlarm();
    }
  }
}
