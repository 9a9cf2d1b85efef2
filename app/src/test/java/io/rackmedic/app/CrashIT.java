package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.Repair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code kill -9} or a hang at the worst moments loses no event and repeats no repair. */
class CrashIT extends ClusterTestBase {
  private static final Map<String, String> QUICK = Map.of("RACKMEDIC_DEBOUNCE", "0");

  /** A node with no UVM nodes, whose nvidia-modprobe counts its runs and waits to be let go. */
  private HostTree treeWithSlowRepair() throws Exception {
    HostTree tree = tree("gpu01", 1, 1);
    tree.removeUvmNodes();
    tree.install(
        "/usr/bin/nvidia-modprobe",
        """
        echo "$@" >> runs
        for _ in $(seq 600); do [ -e go ] && break; sleep 0.1; done
        mknod -m 666 dev/nvidia-uvm c %1$d 0 && mknod -m 666 dev/nvidia-uvm-tools c %1$d 1
        """
            .formatted(tree.uvmMajor()));
    return tree;
  }

  private static void awaitFile(Path file) {
    await().atMost(Cluster.TIMEOUT).until(() -> Files.exists(file));
  }

  @Test
  void aCollectorKilledDuringARepairLearnsItsResultAndDoesNotRepeatIt() throws Exception {
    HostTree tree = treeWithSlowRepair();
    Program collector = cluster.startCollector("");
    Program agent = cluster.startAgent("gpu01", tree, QUICK);
    awaitFile(tree.at("/runs"));

    collector.kill();
    tree.write("/go", "");
    agent.awaitOutput("Cleared: device-node-missing /dev/nvidia-uvm-tools");
    cluster.startCollector("");

    cluster.awaitOutcomes(Outcome.REPAIRED);
    assertThat(cluster.repairs().getFirst().steps())
        .extracting(Step::command)
        .containsExactly("nvidia-modprobe -u -c 0");
    assertThat(Files.readAllLines(tree.at("/runs"))).containsExactly("-u -c 0");
  }

  /** Longer than two heartbeats, and shorter than the three after which the agent hangs up. */
  @Tag("full")
  @Test
  void aRepairIsNotJudgedByAReportThatWaitedOutAHang() throws Exception {
    hangWhileARepairWorksAndItsFaultReturns(() -> {});
  }

  @Tag("full")
  @Test
  void aCollectorThatHasHungForLongSaysSoAndRecoversByItself() throws Exception {
    hangWhileARepairWorksAndItsFaultReturns(() -> {
      cluster.awaitMetrics("rackmedic_findings_stale 1.0");
      cluster.startAgent("late", tree("late", 1, 1), QUICK).awaitOutput("collector is busy");
    });
    cluster.awaitUp("late");
    cluster.awaitMetrics(
        "rackmedic_findings_stale 0.0",
        "rackmedic_agent_rejections_total{reason=\"unauthenticated\"} 0.0");
  }

  private void hangWhileARepairWorksAndItsFaultReturns(ThrowingRunnable meanwhile)
      throws Exception {
    HostTree tree = treeWithSlowRepair();
    Program collector =
        cluster.startCollector(
            "silence: 18s", "env", "RACKMEDIC_JAVA_OPTIONS=" + Debugger.JAVA_OPTION);
    Program agent = cluster.startAgent("gpu01", tree, QUICK);
    awaitFile(tree.at("/runs"));

    try (var _ = Debugger.suspend(collector, "fleet-1")) {
      tree.write("/go", "");
      agent.awaitOutput("Cleared: device-node-missing /dev/nvidia-uvm-tools");
      Thread.sleep(Duration.ofSeconds(3));
      tree.removeUvmNodes();
      Thread.sleep(Duration.ofSeconds(10));
      meanwhile.run();
    }

    cluster.awaitOutcomes(Outcome.FAILED);
    assertThat(Files.readAllLines(tree.at("/runs"))).hasSize(1);
  }

  private interface ThrowingRunnable {
    void run() throws Exception;
  }

  @Tag("full")
  @Test
  void anAgentKilledDuringARepairReportsItAsInterruptedAndDoesNotRepeatIt() throws Exception {
    HostTree tree = treeWithSlowRepair();
    cluster.startCollector("repairs: {backoff: 1s}");
    Program agent = cluster.startAgent("gpu01", tree, QUICK);
    awaitFile(tree.at("/runs"));

    // The program outlives the agent, and the next attempt must not run beside it.
    agent.kill();
    cluster.startAgent("gpu01", tree, QUICK);
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.repairs())
                .extracting(Repair::outcome)
                .startsWith(Outcome.INTERRUPTED, Outcome.REFUSED));
    tree.write("/go", "");
    await()
        .atMost(Cluster.TIMEOUT)
        .during(Duration.ofSeconds(3))
        .untilAsserted(() -> assertThat(cluster.node("gpu01").findings()).isEmpty());
    assertThat(Files.readAllLines(tree.at("/runs"))).hasSize(1);
  }

  @Tag("full")
  @Test
  void eventsSurviveTheDeathOfBothProcessesAndArriveOnce() throws Exception {
    HostTree tree = tree("gpu01", 0, 3);
    Program collector = cluster.startCollector("");
    Program agent = cluster.startAgent("gpu01", tree, QUICK);
    cluster.awaitUp("gpu01");
    flap(tree, agent, 0);
    await().atMost(Cluster.TIMEOUT).until(() -> portEvents().size() == 2);

    collector.kill();
    flap(tree, agent, 1);
    // Its events are spooled before the next change is seen.
    tree.write(SimulatedPorts.folder(2) + "state", "1: DOWN");
    agent.awaitOutput("Found .*mlx5_2/1");
    agent.kill();
    cluster.startCollector("");
    cluster.startAgent("gpu01", tree, QUICK);
    cluster.awaitUp("gpu01");

    assertThat(portEvents())
        .containsExactly(
            "finding-raised mlx5_0/1",
            "finding-cleared mlx5_0/1",
            "finding-raised mlx5_1/1",
            "finding-cleared mlx5_1/1",
            "finding-raised mlx5_2/1");
  }

  @Tag("full")
  @Test
  void spentAttemptsSurviveARestart() throws Exception {
    SimulatedHost host = SimulatedHost.of("gpu01", 1, 0);
    host.kernel().unload("nvidia_uvm");
    HostTree tree = HostTree.of(folder.resolve("gpu01"), host);
    tree.install(
        "/sbin/modprobe",
        "echo \"modprobe: ERROR: could not insert '$1': Key was rejected by service\"; exit 1");
    String settings = "repairs: {maxFailures: 1, backoff: 1s}";
    Program collector = cluster.startCollector(settings);
    cluster.startAgent("gpu01", tree, QUICK);
    cluster.awaitOutcomes(Outcome.FAILED);
    assertThat(cluster.repairs().getFirst().detail())
        .endsWith("could not insert 'nvidia_uvm': Key was rejected by service");

    collector.kill();
    cluster.startCollector(settings);
    cluster.awaitMetrics(
        "rackmedic_repair_waiting{node=\"gpu01\",action=\"load-module\",guard=\"attempts-spent\"}"
            + " 1");
    assertThat(cluster.repairs()).hasSize(1);

    cluster.client("release", "gpu01").succeeded();
    assertThat(cluster.repairs()).hasSize(2);
  }

  private static void flap(HostTree tree, Program agent, int port) throws IOException {
    tree.write(SimulatedPorts.folder(port) + "state", "1: DOWN");
    agent.awaitOutput("Found .*mlx5_" + port + "/1");
    tree.write(SimulatedPorts.folder(port) + "state", "4: ACTIVE");
    agent.awaitOutput("Cleared: port-down mlx5_" + port + "/1");
  }

  private List<String> portEvents() throws Exception {
    return cluster.history("gpu01").stream()
        .filter(entry -> entry.finding() != null)
        .map(entry -> entry.type() + " " + entry.finding().device())
        .toList();
  }
}
