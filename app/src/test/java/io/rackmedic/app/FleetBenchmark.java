package io.rackmedic.app;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.command.AgentCommand;
import io.rackmedic.agent.command.AgentSettings;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.link.WebSocketTransport;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Overview;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Address;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Protocol;
import io.rackmedic.core.wire.Secrets;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One collector under simulated nodes on real TLS connections, and Pushgateway under the same
 * series.
 */
final class FleetBenchmark {
  private static final int SMALL = 1000;
  private static final int LARGE = 10_000;
  private static final int REPORT_SECONDS = 10;
  private static final Duration SCRAPE_EVERY = Duration.ofSeconds(15);
  private static final int SCRAPES = 5;
  private static final int WARM_UP_SCRAPES = 4;

  /** The JVM compiles what it has often run, so a small fleet takes longer to warm it. */
  private static final int WARM_UP_REPORTS = 18_000;

  private static final Duration PATIENCE = Duration.ofMinutes(5);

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
      Benchmark.show("Growth of peak RSS", large.peakMib() / small.peakMib(), "times", 10);
      Benchmark.show("Growth of CPU", large.cores() / small.cores(), "times", 10);
      Benchmark.show(
          "Growth of a scrape's time", large.plainSeconds() / small.plainSeconds(), "times", 10);
      Benchmark.show(
          "Growth of a gzipped scrape's time",
          large.gzipSeconds() / small.gzipSeconds(),
          "times",
          10);
      fleet.timeHeartbeats();
      collector.kill();
      long killedAt = System.nanoTime();
      collector = cluster.startCollector("automation: auto");
      fleet.awaitAllUp();
      Benchmark.show(
          "From kill -9 until all are back", (System.nanoTime() - killedAt) / 1e9, "s", 60);
      fleet.assertNoAlarm();
      Benchmark.show("Peak RSS since the restart", Usage.of(collector).peakMib(), "MiB", 1024);
    }
  }

  private Program start() throws Exception {
    Program collector = cluster.startCollector("automation: auto");
    cluster.startSimulator(nodes);
    awaitAllUp();
    return collector;
  }

  private void awaitAllUp() {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofSeconds(3))
        .ignoreExceptions()
        .until(() ->
            cluster
                    .request("GET", "/metrics?shard=health", "", "")
                    .body()
                    .lines()
                    .filter(line -> line.startsWith("rackmedic_node_up{") && line.endsWith(" 1"))
                    .count()
                == nodes);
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
    Usage begun = Usage.of(collector);
    double scrapingCpu = 0;
    for (int round = -WARM_UP_SCRAPES; round < SCRAPES; round++) {
      Usage before = Usage.of(collector);
      begun = round == 0 ? before : begun;
      double took = scrape(cluster.address(), true);
      if (round >= 0) {
        seconds.add(took);
        scrapingCpu += Usage.of(collector).cpuSecondsSince(before);
      }
      Thread.sleep(SCRAPE_EVERY.minusNanos(System.nanoTime() - before.atNanos()));
    }
    Usage end = Usage.of(collector);
    double scraping = seconds.stream().mapToDouble(each -> each).sum();
    double reportCores =
        (end.cpuSecondsSince(begun) - scrapingCpu) / (end.secondsSince(begun) - scraping);
    var plain = new ArrayList<Double>();
    for (int round = 0; round < SCRAPES; round++) {
      plain.add(scrape(cluster.address(), false));
    }
    var costs =
        new Costs(
            Usage.of(collector).peakMib(),
            end.coresSince(begun),
            1000 * reportCores * REPORT_SECONDS / nodes,
            (scrapingCpu - reportCores * scraping) / SCRAPES,
            Benchmark.median(plain),
            Benchmark.median(seconds));
    String of = nodes + " nodes: ";
    Benchmark.show(of + "peak RSS", costs.peakMib(), "MiB", 1024);
    Benchmark.show(of + "CPU", costs.cores(), "cores", 1);
    Benchmark.show(
        of + "CPU for a report, with its heartbeat and all else", costs.reportMillis(), "ms");
    Benchmark.show(of + "CPU for a gzipped scrape", costs.scrapeCpuSeconds(), "s");
    Benchmark.show(of + "a scrape", costs.plainSeconds(), "s", 1);
    Benchmark.show(of + "a gzipped scrape", costs.gzipSeconds(), "s", 2);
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
    Usage before = Usage.of(gateway);
    for (int round = -1; round < rounds; round++) {
      before = round == 0 ? Usage.of(gateway) : before;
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
    Usage pushed = Usage.of(gateway);
    for (int round = 0; round < rounds; round++) {
      var _ = scrape(address, true);
    }
    Usage scraped = Usage.of(gateway);
    double pushMillis = 1000 * pushed.cpuSecondsSince(before) / rounds / nodes;
    double scrapeSeconds = scraped.cpuSecondsSince(pushed) / rounds;
    Benchmark.show("Pushgateway: CPU for a push", pushMillis, "ms");
    Benchmark.show("Pushgateway: CPU for a gzipped scrape", scrapeSeconds, "s");
    Benchmark.show("Pushgateway: peak RSS", scraped.peakMib(), "MiB");
    Benchmark.show(
        "A report, as a share of Pushgateway's CPU", ours.reportMillis() / pushMillis, "", 0.1);
    Benchmark.show(
        "A scrape, as a share of Pushgateway's CPU",
        ours.scrapeCpuSeconds() / scrapeSeconds,
        "",
        0.1);
  }

  /** By one more node, which sends five a second. */
  private void timeHeartbeats() throws Exception {
    JoinToken token = AgentSettings.readJoinToken(cluster.token(Role.JOIN));
    Vertx vertx = AgentCommand.smallVertx();
    var answers = new ArrayBlockingQueue<String>(100);
    var transport =
        new WebSocketTransport(
            WebSocketTransport.client(vertx, token, 1),
            Address.parse(cluster.agentAddress()),
            "probe",
            Secrets.generate(),
            token,
            false);
    Transport.Connection connection =
        transport.connect(
            new Transport.Listener() {
              @Override
              public void opened() {
                answers.add("opened");
              }

              @Override
              public void received(String message) {
                answers.add(message);
              }

              @Override
              public void closed(String reason) {}
            });
    assertThat(answers.poll(30, TimeUnit.SECONDS)).isEqualTo("opened");
    connection.send(
        Json.write(
            new AgentMessage.Hello(Protocol.VERSION, "probe", "boot", "spool", List.of(), false)));
    assertThat(answers.poll(30, TimeUnit.SECONDS)).contains("welcome");
    for (boolean scraping : List.of(false, true)) {
      Program scraper =
          cluster.start(
              Map.of(),
              "sh",
              "-c",
              scraping
                  ? "while curl -sf -o /dev/null -H 'Accept-Encoding: gzip' \"$0\"; do :; done"
                  : ":",
              "http://" + cluster.address() + "/metrics");
      var millis = new ArrayList<Double>();
      for (int beat = 0; beat < 100; beat++) {
        long sentAt = System.nanoTime();
        connection.send(Json.write(new AgentMessage.Heartbeat(1)));
        assertThat(answers.poll(30, TimeUnit.SECONDS)).contains("alive");
        millis.add((System.nanoTime() - sentAt) / 1e6);
        Thread.sleep(200);
      }
      scraper.close();
      String when =
          "A heartbeat's answer, "
              + (scraping ? "under one scrape after another" : "with no scrape");
      Benchmark.show(when + ": median", Benchmark.median(millis), "ms");
      Benchmark.show(when + ": slowest of 100", Collections.max(millis), "ms");
    }
    vertx.close().await();
    await()
        .untilAsserted(() -> assertThat(cluster.get("nodes/probe", NodeView.class).up()).isFalse());
  }

  /** Each simulated node has two connections, so they are split over two processes. */
  static void takeOver(Path folder) throws Exception {
    try (var postgres = new PostgresLab();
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
      Benchmark.show("The standby's peak RSS", Usage.of(standby).peakMib(), "MiB");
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
