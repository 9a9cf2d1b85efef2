package io.rackmedic.benchmarks;

import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.app.Cluster;
import io.rackmedic.app.HostTree;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Times the loss of a device node, and of a module, from a host tree into the collector's metrics.
 */
final class EventBenchmark {
  private static final int ROUNDS = 30;
  private static final Duration BETWEEN = Duration.ofMillis(1300);
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private EventBenchmark() {}

  static void run(Path folder) throws Exception {
    HostTree tree = HostTree.of(folder.resolve("tree"), SimulatedHost.of("node", 8, 8));
    String modules = Files.readString(tree.at("/proc/modules")).strip();
    String node = "rackmedic_device_node_ok{node=\"node\",path=\"/dev/nvidia3\"} ";
    String module = "rackmedic_module_loaded{node=\"node\",module=\"ib_umad\"} ";
    try (var cluster = new Cluster(folder)) {
      cluster.startCollector("automation: observe");
      cluster.startAgent("node", tree, Map.of());
      millisUntil(cluster, node + 1);
      var nodeMillis = new ArrayList<Double>();
      var moduleMillis = new ArrayList<Double>();
      for (int round = 0; round < ROUNDS; round++) {
        Thread.sleep(BETWEEN);
        Files.delete(tree.at("/dev/nvidia3"));
        nodeMillis.add(millisUntil(cluster, node + 0));
        tree.makeNode("/dev/nvidia3", SimulatedGpus.MAJOR, 3);
        Thread.sleep(BETWEEN);
        tree.write("/proc/modules", modules.replaceFirst("\nib_umad .*", ""));
        moduleMillis.add(millisUntil(cluster, module + 0));
        tree.write("/proc/modules", modules);
      }
      show("A lost device node", nodeMillis);
      show("A lost module", moduleMillis);
    }
  }

  /** The time includes the scrape that shows it. */
  private static double millisUntil(Cluster cluster, String series) throws Exception {
    long start = System.nanoTime();
    while (!cluster.metrics().contains(series)) {
      if (System.nanoTime() - start > TIMEOUT.toNanos()) {
        throw new AssertionError("never shown: " + series);
      }
      Thread.sleep(2);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static void show(String what, List<Double> millis) {
    Benchmark.show(what + ", until a scrape shows it: median", Benchmark.median(millis), "ms");
    Benchmark.show(what + ": slowest of " + millis.size(), Collections.max(millis), "ms", 100);
  }
}
