package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.api.HistoryEntry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From a broken host tree through real processes to a real Prometheus. */
class MainLoopIT extends ClusterTestBase {
  @Test
  void deletedUvmNodesAreMadeAgainAndPrometheusSeesIt() throws Exception {
    Prerequisites.programs("prometheus", "promtool");
    HostTree tree = tree("gpu01", 2, 2);
    tree.installNvml();
    cluster.startCollector("");
    cluster.startAgent("gpu01", tree, Map.of());
    Prometheus prometheus = Prometheus.start(cluster, folder, cluster.address(), "");
    cluster.awaitMetrics("rackmedic_node_health{node=\"gpu01\",state=\"healthy\"} 1");

    tree.removeUvmNodes();
    cluster.awaitMetrics(
        Duration.ofSeconds(30),
        "rackmedic_repairs_total{action=\"make-device-nodes\",outcome=\"repaired\"} 1.0");

    assertThat(tree.describe("/dev/nvidia-uvm"))
        .isEqualTo("character special file " + tree.uvmMajor() + ":0 666");
    assertThat(tree.describe("/dev/nvidia-uvm-tools"))
        .isEqualTo("character special file " + tree.uvmMajor() + ":1 666");
    assertThat(cluster.history("gpu01"))
        .extracting(HistoryEntry::type)
        .containsExactly(
            "enrolled",
            "finding-raised",
            "finding-raised",
            "repair-ordered",
            "finding-cleared",
            "finding-cleared",
            "repair-ended");
    assertThat(cluster.client("history", "gpu01").out())
        .contains(
            "$ mknod -m 666 /dev/nvidia-uvm c " + tree.uvmMajor() + " 0",
            "confirmed by fresh readings");
    assertThat(cluster.client("status").out())
        .containsPattern("gpu01 +healthy +up +2 +2/2")
        .doesNotContain("Automation");

    prometheus.awaitValue("sum(rackmedic_repairs_total{outcome='repaired'})", "1");
    prometheus.awaitValue(
        "count(rackmedic_gpu_temperature_celsius * on (node, gpu)"
            + " rackmedic_gpu_info{model='Stand-in \"GPU\"'})",
        "2");
    Path scrape = Files.writeString(folder.resolve("scrape"), cluster.metrics());
    Program lint =
        Program.run(folder, "sh", "-c", "promtool check metrics < \"$0\"", scrape).succeeded();
    assertThat(lint.out() + lint.err()).isBlank();
  }

  @Test
  void aPortsChangeShowsWithinTwoSeconds() throws Exception {
    HostTree tree = tree("gpu01", 0, 2);
    cluster.startCollector("");
    cluster.startAgent("gpu01", tree, Map.of());
    String series = "rackmedic_rdma_port_active{node=\"gpu01\",device=\"mlx5_1\",port=\"1\"} ";
    cluster.awaitMetrics(series + 1);

    tree.write(SimulatedPorts.folder(1) + "state", "1: DOWN");
    cluster.awaitMetrics(Duration.ofSeconds(2), series + 0);
    tree.write(SimulatedPorts.folder(1) + "state", "4: ACTIVE");
    cluster.awaitMetrics(Duration.ofSeconds(2), series + 1);
  }

  @Tag("full")
  @Test
  void aSilentNodeStaysDownWithoutReadingsAcrossARestart() throws Exception {
    HostTree tree = tree("gpu01", 0, 1);
    tree.write(SimulatedPorts.folder(0) + "state", "1: DOWN");
    Program collector = cluster.startCollector("silence: 3s");
    Program agent = cluster.startAgent("gpu01", tree, Map.of());
    cluster.awaitUp("gpu01");
    assertThat(cluster.metrics()).contains("rackmedic_rdma_port_active{");

    // A stopped process keeps its socket open, so only the silence can tell.
    agent.signal("STOP");
    String[] kept = {
      "rackmedic_node_up{node=\"gpu01\"} 0",
      "rackmedic_finding{node=\"gpu01\",kind=\"port-down\",device=\"mlx5_0/1\",severity=\"degraded\"}"
          + " 1"
    };
    cluster.awaitMetrics(kept);
    assertThat(cluster.metrics()).doesNotContain("rackmedic_rdma_port_active{");

    collector.kill();
    cluster.startCollector("");
    assertThat(cluster.metrics())
        .contains(kept)
        .contains("rackmedic_node_last_report_timestamp_seconds{node=\"gpu01\"}")
        .doesNotContain("rackmedic_rdma_port_active{");
  }

  /** Vert.x closes whatever the garbage collector finds unused. */
  @Tag("full")
  @Test
  void bothEndsStillConnectAfterAFullGarbageCollection() throws Exception {
    Program collector = cluster.startCollector("silence: 3s");
    Program agent = cluster.startAgent("gpu01", tree("gpu01", 0, 0), Map.of());
    cluster.awaitUp("gpu01");
    for (Program program : List.of(collector, agent, collector, agent)) {
      Program.run(
              folder,
              Path.of(System.getProperty("java.home"), "bin/jcmd"),
              program.process().pid(),
              "GC.run")
          .succeeded();
    }

    cluster.client("token", "revoke", "node", "gpu01").succeeded();
    agent.awaitOutput("(?s)revoked.*Connected");
    cluster.awaitUp("gpu01");
  }
}
