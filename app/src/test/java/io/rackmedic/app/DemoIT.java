package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.text.Texts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The demo and the simulator, as the README starts them. */
class DemoIT extends ClusterTestBase {
  @Tag("full")
  @Test
  void theDemoPlaysItsStoriesFillsEveryDashboardAndCleansUp() throws Exception {
    Program demo = cluster.start(Map.of(), Program.RACKMEDIC, "demo", "--port", "0");
    String status = demo.awaitOutput("Fleet +(.*)\n").group(1);
    Matcher link = demo.awaitOutput("Page +http://(\\S+)/#token=(\\w+)\n");
    Prometheus prometheus = Prometheus.discovering(cluster, folder, link.group(1));
    assertThat(
            Cluster.fetch("GET", "http://" + link.group(1) + "/api/v1/overview", link.group(2), "")
                .body())
        .contains("\"role\":\"admin\"");
    demo.awaitOutput("simulated012 +repaired +nvidia-modprobe -u -c 0");
    demo.awaitOutput("simulated001 +repaired");

    assertThat(Program.run(folder, "sh", "-c", status).succeeded().out())
        .containsPattern("simulated012 \\(simulated\\) +healthy +up +8 +8/8")
        .contains("13 nodes");

    long twoMinutes = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    for (String scene :
        List.of(
            "simulated002 +returned",
            "simulated004 +quarantined",
            "simulated008 +incident .*switch leaf-b6",
            "simulated008 +incident-over")) {
      await()
          .atMost(Duration.ofNanos(Math.max(1_000_000_000, twoMinutes - System.nanoTime())))
          .untilAsserted(() -> assertThat(demo.out()).containsPattern(scene));
    }
    assertThat(demo.out()).doesNotContainPattern("simulated00[5-8] +ordered");

    Dashboards.assertEveryQueryHasData(prometheus);

    demo.process().destroy();
    demo.finish(Cluster.TIMEOUT);
    assertThat(Path.of(Texts.words(status).getLast()).getParent()).doesNotExist();
  }

  @Tag("full")
  @Test
  void simulatedNodesAreHealthyHave250SeriesAndCanBeRunAgain() throws Exception {
    cluster.startCollector("");
    for (int run = 0; run < 2; run++) {
      Program simulator = cluster.startSimulator(20);
      cluster.awaitHealthy(20);
      assertThat(cluster.metrics().lines().filter(line -> line.contains("node=\"sim020\"")).count())
          .isGreaterThanOrEqualTo(250);
      simulator.kill();
      cluster.awaitMetrics("rackmedic_node_up{node=\"sim020\"} 0");
    }
  }
}
