package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.app.Cluster;
import io.rackmedic.app.HostTree;
import io.rackmedic.app.Program;
import io.rackmedic.app.TcpProxy;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.text.Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two agents and node_exporter on one host tree of 8 GPUs and 8 busy ports, side by side. */
final class AgentBenchmark {
  private static final int SECONDS = (int) Benchmark.LONG_RUN.toSeconds();
  private static final int PORTS = 8;

  private AgentBenchmark() {}

  static void run(Path folder) throws Exception {
    HostTree tree = tree(folder);
    try (var cluster = new Cluster(folder)) {
      Program collector = cluster.startCollector("");
      try (var proxy = new TcpProxy(Address.parse(cluster.agentAddress()).port());
          var busyProxy = new TcpProxy(Address.parse(cluster.agentAddress()).port())) {
        String exporterAddress = "127.0.0.1:" + Cluster.freePort();
        var programs = new LinkedHashMap<String, Program>();
        programs.put(
            "Agent",
            cluster.startAgent(
                "usual",
                tree,
                Map.of("RACKMEDIC_DATA", folder.resolve("usual").toString()),
                "127.0.0.1:" + proxy.port()));
        programs.put(
            "Agent with 128 processors",
            cluster.startAgent(
                "wide",
                tree,
                Map.of(
                    "RACKMEDIC_DATA",
                    folder.resolve("wide").toString(),
                    "RACKMEDIC_JAVA_OPTIONS",
                    "-XX:ActiveProcessorCount=128")));
        programs.put(
            "node_exporter",
            cluster.start(
                Map.of(),
                "prometheus-node-exporter",
                "--path.sysfs=" + tree.at("/sys"),
                "--path.procfs=" + tree.at("/proc"),
                "--collector.disable-defaults",
                "--collector.infiniband",
                "--web.disable-exporter-metrics",
                "--web.listen-address=" + exporterAddress));
        // A tree's GPUs have no readings, so the traffic of busy ones is a simulated node's.
        cluster.start(
            Map.of(),
            Program.RACKMEDIC,
            "simulate",
            "--collector",
            "127.0.0.1:" + busyProxy.port(),
            "--token-file",
            cluster.token(Role.JOIN),
            "--nodes",
            1);
        Stream.of("usual", "wide", "sim001").forEach(cluster::awaitUp);

        int warmUp = SECONDS / 3;
        work(tree, exporterAddress, 0, warmUp);
        var warm = new HashMap<String, ProcessUsage>();
        for (var program : programs.entrySet()) {
          warm.put(program.getKey(), ProcessUsage.of(program.getValue()));
        }
        long bytes = proxy.bytes();
        long busyBytes = busyProxy.bytes();
        work(tree, exporterAddress, warmUp, SECONDS);
        assertThat(cluster.get("nodes", NodeView.Page.class).nodes())
            .allMatch(node -> node.up() && node.findings().isEmpty());

        ProcessUsage peer = ProcessUsage.of(programs.remove("node_exporter"));
        double peerPercent = 100 * peer.coresSince(warm.get("node_exporter"));
        Benchmark.show(
            "node_exporter, InfiniBand alone, scraped each second: CPU", peerPercent, "%");
        Benchmark.show("node_exporter: peak RSS", peer.peakMib(), "MiB");
        for (var agent : programs.entrySet()) {
          ProcessUsage end = ProcessUsage.of(agent.getValue());
          ProcessUsage begun = warm.get(agent.getKey());
          Benchmark.show(agent.getKey() + ": CPU once warm", 100 * end.coresSince(begun), "%");
          Benchmark.show(agent.getKey() + ": peak RSS", end.peakMib(), "MiB", 128);
          Benchmark.show(
              agent.getKey() + ": RSS after " + warmUp / 60 + " minutes",
              begun.residentMib(),
              "MiB");
          Benchmark.show(
              agent.getKey() + ": RSS after " + SECONDS / 60 + " minutes",
              end.residentMib(),
              "MiB");
          Benchmark.show(
              agent.getKey() + ": growth between them",
              end.residentMib() - begun.residentMib(),
              "MiB",
              2);
        }
        Benchmark.show(
            "Their collector, with 3 nodes: peak RSS", ProcessUsage.of(collector).peakMib(), "MiB");
        Benchmark.show(
            "Traffic both ways, TLS included",
            (double) (proxy.bytes() - bytes) / (SECONDS - warmUp),
            "B/s",
            1000);
        Benchmark.show(
            "The same with 8 busy GPUs",
            (double) (busyProxy.bytes() - busyBytes) / (SECONDS - warmUp),
            "B/s",
            1000);
      }
    }
  }

  private static HostTree tree(Path folder) throws Exception {
    SimulatedHost host = SimulatedHost.of("node", 8, PORTS);
    IntStream.range(0, PORTS)
        .forEach(port ->
            host.files().put("/sys/class/infiniband/mlx5_" + port + "/board_id", "MT_0000000838"));
    HostTree tree = HostTree.of(folder.resolve("tree"), host);
    Files.delete(tree.at("/dev/kmsg"));
    Program.run(folder, "mkfifo", tree.at("/dev/kmsg")).succeeded();
    return tree;
  }

  private static void work(HostTree tree, String exporter, int from, int until) throws Exception {
    long start = System.nanoTime();
    for (int second = from; second < until; second++) {
      for (int port = 0; second % 5 == 0 && port < PORTS; port++) {
        for (String counter : List.of("rcv_data", "xmit_data", "rcv_packets", "xmit_packets")) {
          tree.write(
              SimulatedPorts.folder(port) + "counters/port_" + counter,
              Long.toString(7_654_321_987L * (3600 + second) + port));
        }
      }
      assertThat(Cluster.fetch("GET", "http://" + exporter + "/metrics", "", "").body())
          .contains("node_infiniband_state_id{device=\"mlx5_7\"");
      Thread.sleep(Duration.ofSeconds(second + 1L - from).minusNanos(System.nanoTime() - start));
    }
  }
}
