package io.rackmedic.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Query;
import io.rackmedic.agent.service.JobDaemon;
import io.rackmedic.agent.simulated.SimulatedCables;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.simulated.SimulatedSetup;
import io.rackmedic.agent.simulated.SimulatedSystem;
import io.rackmedic.app.Cluster;
import io.rackmedic.app.HostTree;
import io.rackmedic.app.Program;
import io.rackmedic.app.SensorBmc;
import io.rackmedic.app.TcpProxy;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.text.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Two agents on one host tree with every check at work, beside node_exporter. */
final class AgentBenchmark {
  private static final int SECONDS = (int) Benchmark.LONG_RUN.toSeconds();
  private static final int PORTS = 8;

  private AgentBenchmark() {}

  static void run(Path folder) throws Exception {
    HostTree tree = tree(folder);
    try (var cluster = new Cluster(folder)) {
      new SensorBmc(cluster, folder.resolve("bmc")).attachTo(tree);
      Program collector = cluster.startCollector("");
      try (var proxy = new TcpProxy(Address.parse(cluster.agentAddress()).port());
          var busyProxy = new TcpProxy(Address.parse(cluster.agentAddress()).port())) {
        String exporterAddress = "127.0.0.1:" + Cluster.freePort();
        String defaultsAddress = "127.0.0.1:" + Cluster.freePort();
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
        var peers = new LinkedHashMap<String, Program>();
        // The tree lacks most of what these read. Only Debian's build has systemd among them.
        peers.put(
            "node_exporter, default collectors on this machine",
            cluster.start(
                Map.of(),
                "prometheus-node-exporter",
                "--no-collector.systemd",
                "--web.listen-address=" + defaultsAddress));
        peers.put(
            "node_exporter, InfiniBand alone",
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
        work(tree, exporterAddress, defaultsAddress, 0, warmUp);
        var warm = new HashMap<String, ProcessUsage>();
        for (var program :
            Stream.concat(programs.entrySet().stream(), peers.entrySet().stream()).toList()) {
          warm.put(program.getKey(), ProcessUsage.of(program.getValue()));
        }
        long bytes = proxy.bytes();
        long busyBytes = busyProxy.bytes();
        work(tree, exporterAddress, defaultsAddress, warmUp, SECONDS);
        assertThat(cluster.get("nodes", NodeView.Page.class).nodes())
            .allMatch(node -> node.up() && node.findings().isEmpty());

        assertThat(cluster.metrics())
            .contains(
                "rackmedic_bmc_up{node=\"usual\"} 1",
                "rackmedic_cable_",
                "rackmedic_nvme_",
                "rackmedic_filesystem_");
        for (var peer : peers.entrySet()) {
          ProcessUsage end = ProcessUsage.of(peer.getValue());
          Benchmark.show(
              peer.getKey() + ", scraped each second: CPU",
              100 * end.coresSince(warm.get(peer.getKey())),
              "%");
          Benchmark.show(peer.getKey() + ": peak RSS", end.peakMib(), "MiB");
        }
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
    addHostParts(host);
    HostTree tree = HostTree.of(folder.resolve("tree"), host);
    tree.lend("timeout");
    addCables(host, tree);
    Files.delete(tree.at("/dev/kmsg"));
    Program.run(folder, "mkfifo", tree.at("/dev/kmsg")).succeeded();
    return tree;
  }

  /** As in a DGX: 32 DIMMs, 10 drives and four PCIe switches. Half of the ports are RoCE. */
  private static void addHostParts(SimulatedHost host) {
    SimulatedSystem system = host.system();
    IntStream.range(0, 32).forEach(dimm -> system.setMemoryErrors(dimm, 0, 0));
    IntStream.range(0, 10).forEach(drive -> system.addDrive(drive, "DRIVE" + drive));
    system.setMemory(2L << 30);
    system.setOnlineCpus("0-223");
    system.install("/", "ext4", "/dev/md0");
    system.install("/raid", "xfs", "/dev/md1");
    system.install("/home", "nfs4", "nas1:/home");
    system.enable(JobDaemon.SLURMD);
    system.start(JobDaemon.SLURMD);
    new SimulatedSetup(host).useRoce(PORTS / 2).addSwitches(4, 0);
  }

  /** The stand-in for mlxlink prints what a simulated cable has answered once. */
  private static void addCables(SimulatedHost host, HostTree tree) throws IOException {
    SimulatedCables.install(host);
    for (int port = 0; port < PORTS; port++) {
      String pci = SimulatedPorts.address(port);
      var query =
          new Query(
              "mlxlink", List.of("-d", pci, "-m", "-c", "--json"), Duration.ofSeconds(1), null);
      tree.write("/run/cables/" + pci, host.control().query(query, () -> false).output());
    }
    tree.install("/usr/bin/mlxlink", "exec /usr/bin/cat \"run/cables/$2\"");
  }

  private static void work(HostTree tree, String exporter, String defaults, int from, int until)
      throws Exception {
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
      assertThat(Cluster.fetch("GET", "http://" + defaults + "/metrics", "", "").body())
          .contains("node_cpu_seconds_total");
      Thread.sleep(Duration.ofSeconds(second + 1L - from).minusNanos(System.nanoTime() - start));
    }
  }
}
