package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.text.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a large fleet relies on, at a size that is quick. bin/benchmark has the figures. */
@Tag("full")
class ScaleIT extends ClusterTestBase {
  private static final int NODES = 200;

  @Test
  void prometheusFindsTheShardsAndGetsEachSeriesOnceOrOnlyHealth() throws Exception {
    Program collector = cluster.startCollector("metrics: {shards: 4}");
    cluster.simulate(NODES);
    Prometheus prometheus = Prometheus.discovering(cluster, folder, cluster.address());
    cluster.awaitHealthy(NODES);
    prometheus.awaitValue("sum(up)", "5");
    prometheus.awaitValue("count(rackmedic_gpu_info)", "1600");
    prometheus.awaitValue("count(count by (uuid) (rackmedic_gpu_info))", "1600");
    prometheus.awaitValue("count(rackmedic_node_up{shard=''} == 1)", "200");
    prometheus.awaitValue(
        "count({node='gpu200'})",
        Long.toString(
            cluster.metrics().lines().filter(line -> line.contains("node=\"gpu200\"")).count()));
    prometheus.awaitValue("count(count by (shard) (rackmedic_gpu_info) > 300)", "4");

    collector.kill();
    cluster.startCollector("metrics: {healthOnly: true}");
    prometheus.awaitValue("count(up)", "1");
    prometheus.awaitValue("count(rackmedic_node_up == 1) unless count(rackmedic_gpu_info)", "200");
    assertThat(cluster.metrics()).doesNotContain("rackmedic_gpu_");
  }

  @Test
  void stalledReadersLockNobodyOutAndADormantNodeWakesForAnOrder() throws Exception {
    cluster.startCollector("");
    cluster.simulate(NODES);
    cluster.awaitHealthy(NODES);

    var stalled = new ArrayList<Socket>();
    try {
      for (int reader = 0; reader < 120; reader++) {
        var socket = new Socket();
        stalled.add(socket);
        socket.setReceiveBufferSize(4096);
        socket.connect(
            new InetSocketAddress(
                InetAddress.getLoopbackAddress(), Address.parse(cluster.address()).port()));
        socket
            .getOutputStream()
            .write("GET /metrics HTTP/1.1\r\nHost: here\r\n\r\n".getBytes(UTF_8));
        assertThat(socket.getInputStream().read()).isEqualTo('H');
      }
      assertThat(cluster.metrics()).contains("rackmedic_rdma_port_errors_total{node=\"gpu200\"");
      assertThat(cluster.get("nodes", NodeView.Page.class).nodes())
          .hasSize(NODES)
          .allMatch(NodeView::up);
      stalled.getFirst().setSoTimeout(30_000);
      assertThat(new String(stalled.getFirst().getInputStream().readAllBytes(), UTF_8))
          .as("the first gave way, so its answer has no last chunk")
          .doesNotEndWith("\r\n0\r\n\r\n");
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
    assertThat(cluster.client("test", "gpu", "gpu200").succeeded().out()).contains("passed");
    assertThat(cluster.history("gpu200"))
        .extracting(HistoryEntry::type)
        .containsOnly("enrolled", "test-started", "test-ended");
  }
}
