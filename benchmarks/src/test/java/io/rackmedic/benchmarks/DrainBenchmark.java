package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.app.Cluster;
import io.rackmedic.app.HostTree;
import io.rackmedic.app.LocalCollector;
import io.rackmedic.app.Program;
import io.rackmedic.app.Xid;
import io.rackmedic.collector.run.Collector;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.scheduler.Scheduler;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.time.Clock;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Times a fatal Xid's way from the agent's kernel log into the collector's history, and into the
 * scheduler adapter.
 */
final class DrainBenchmark {
  private static final int WARM_UP_NODES = 4;
  private static final int MEASURED_NODES = 16;
  private static final int GPUS = 8;
  private static final List<Integer> FATAL_XIDS = List.of(119, 120, 95, 48);
  private static final Duration BETWEEN = Duration.ofMillis(40);

  private final BlockingQueue<Long> drains = new ArrayBlockingQueue<>(1000);
  private final BlockingQueue<Long> findings = new ArrayBlockingQueue<>(1000);
  private final List<Double> findingMillis = new ArrayList<>();
  private final Set<String> drained = ConcurrentHashMap.newKeySet();
  private final List<Double> millis = new ArrayList<>();

  /** Each node has a job, so that nothing follows the drain. */
  private final class Stopwatch implements Scheduler {
    @Override
    public Map<String, SchedulerStatus> lookAtAll(Set<String> closely) {
      return IntStream.range(0, WARM_UP_NODES + MEASURED_NODES)
          .mapToObj(number -> "n" + number)
          .collect(Collectors.toMap(node -> node, this::look));
    }

    @Override
    public SchedulerStatus look(String node) {
      return SchedulerStatus.of(
          drained.contains(node),
          null,
          true,
          false,
          List.of(new Job("1", "user", null)),
          SchedulerStatus.Power.ON,
          SchedulerStatus.Operands.NONE,
          null);
    }

    @Override
    public void drain(String node, String reason) {
      if (drained.add(node)) {
        drains.add(System.nanoTime());
      }
    }

    @Override
    public void release(String node) {
      drained.remove(node);
    }
  }

  private void hear(HistoryEntry entry) {
    if (entry.type().equals(HistoryEntry.Type.FINDING_RAISED.word())
        && entry.finding().is(FindingKind.GPU_XID)) {
      findings.add(System.nanoTime());
    }
  }

  void run(Path folder) throws Exception {

    CollectorConfig read =
        LocalCollector.config(
            folder.resolve("collector"),
            Files.writeString(folder.resolve("collector.yaml"), "automation: auto"),
            false);
    var config =
        read.withScheduler(
            new CollectorConfig.SchedulerChoice(_ -> new Stopwatch(), Duration.ofSeconds(1)));
    HostTree tree = HostTree.of(folder.resolve("tree"), SimulatedHost.of("node", GPUS, 0));
    Files.delete(tree.at("/dev/kmsg"));
    Program.run(folder, "mkfifo", tree.at("/dev/kmsg")).succeeded();
    try (var collector = new Collector(config, Clock.SYSTEM, this::hear)) {
      for (int number = 0; number < WARM_UP_NODES + MEASURED_NODES; number++) {
        if (number == WARM_UP_NODES) {
          millis.clear();
          findingMillis.clear();
        }
        measure(collector, folder, tree, "n" + number);
      }
    }
    show("From the kernel log to a stored finding", findingMillis);
    show("From the kernel log into the scheduler adapter", millis);
  }

  private static void show(String what, List<Double> millis) {
    Benchmark.show(what + ": median", Benchmark.median(millis), "ms");
    Benchmark.show(what + ": 99th percentile", Benchmark.percentile99(millis), "ms");
    // An agent's first fault runs code that is not loaded yet.
    Map<Boolean, List<Double>> byIsFirst =
        IntStream.range(0, millis.size())
            .boxed()
            .collect(
                Collectors.partitioningBy(
                    index -> index % (GPUS * FATAL_XIDS.size()) == 0,
                    Collectors.mapping(millis::get, Collectors.toList())));
    Benchmark.show(
        what + ": an agent's first, median", Benchmark.median(byIsFirst.get(true)), "ms");
    Benchmark.show(
        what + ": its later ones, 99th percentile",
        Benchmark.percentile99(byIsFirst.get(false)),
        "ms");
  }

  /**
   * An agent of its own, newly started, for each node: a fault that is already open would raise
   * nothing.
   */
  private void measure(Collector collector, Path folder, HostTree tree, String node)
      throws Exception {
    Path data = folder.resolve("collector");
    try (Program _ =
            Program.start(
                folder,
                Map.of(),
                Program.RACKMEDIC,
                "agent",
                "--collector",
                collector.agentAddress(),
                "--token-file",
                data.resolve("join.token"),
                "--node",
                node,
                "--root",
                tree.root(),
                "--data",
                folder.resolve(node));
        var log = Files.newBufferedWriter(tree.at("/dev/kmsg"))) {
      await()
          .until(() ->
              collector
                  .fleetView()
                  .find(node)
                  .filter(view -> view.careOrNone().scheduler() != null)
                  .isPresent());
      Thread.sleep(Duration.ofSeconds(1));
      for (int sequence = 0; sequence < GPUS * FATAL_XIDS.size(); sequence++) {
        log.write(
            Xid.kmsg(
                sequence, SimulatedGpus.address(sequence % GPUS), FATAL_XIDS.get(sequence / GPUS)));
        long start = System.nanoTime();
        log.flush();
        millis.add(
            (Objects.requireNonNull(
                        drains.poll(10, TimeUnit.SECONDS),
                        () -> "no drain: " + collector.fleetView().find(node))
                    - start)
                / 1e6);
        findingMillis.add((findings.take() - start) / 1e6);
        post(collector, data, "returns", "{\"untested\": true, \"nodes\": \"" + node + "\"}");
        await()
            .pollInterval(BETWEEN)
            .until(() ->
                collector.fleetView().find(node).orElseThrow().careOrNone().treatment() == null);
      }
    }
    // Otherwise the nodes would count as one incident.
    await().until(() -> !collector.fleetView().find(node).orElseThrow().up());
    post(collector, data, "removals", "{\"nodes\": \"" + node + "\"}");
  }

  private static void post(Collector collector, Path data, String path, String body)
      throws Exception {
    HttpResponse<String> answer =
        Cluster.fetch(
            "POST",
            "http://" + collector.address() + "/api/v1/" + path,
            Files.readString(data.resolve("admin.token")).strip(),
            body);
    assertThat(answer.statusCode()).as(answer.body()).isLessThan(300);
  }
}
