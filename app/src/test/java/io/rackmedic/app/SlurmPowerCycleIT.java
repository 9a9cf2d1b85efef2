package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.store.Database;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.json.Json;
import io.vertx.core.Vertx;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A real collector, real agents, real Slurm, and real ipmitool against ipmi_sim. The hosts are
 * simulated, and the test passes the BMC's power on to the node's agent and slurmd.
 */
@Tag("full")
class SlurmPowerCycleIT extends ClusterTestBase {
  private static final String NODE = "gpu002";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Vertx vertx = Vertx.vertx();
  private SlurmEnvironment slurm;
  private ChassisBmc bmc;
  private PowerCycledNode node;
  private String settings;
  private Program collector;

  @BeforeEach
  void start() throws Exception {
    slurm = new SlurmEnvironment(Files.createDirectory(folder.resolve("slurm")));
    bmc = new ChassisBmc(folder.resolve("bmc"), PowerCycledNode.uuidOf(NODE), "B5RVD33");
    settings =
        """
        automation: auto
        schedulerPoll: 1s
        silence: 6s
        deadAfter: 3s
        treatments: {settle: 5s, probation: 1s, powerCycles: true}
        bmcs: [%s]
        """
                .formatted(bmc.settingsFor(NODE))
            + slurm.settings();
    collector = cluster.startCollector(settings);
    node = new PowerCycledNode(vertx, cluster, NODE);
    var _ = new PowerCycledNode(vertx, cluster, "gpu001");
    var _ = new PowerCycledNode(vertx, cluster, "gpu003");
    cluster.awaitHealthy(3);
    cluster.awaitMetrics("rackmedic_scheduler_up 1.0");
  }

  @AfterEach
  void stop() {
    vertx.close().await();
    if (bmc != null) {
      bmc.close();
    }
    if (slurm != null) {
      slurm.close();
    }
  }

  private void awaitCommands(String... commands) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> assertThat(bmc.commands()).as("%s", story()).containsExactly(commands));
  }

  private List<String> story() throws Exception {
    return cluster.history(NODE).stream().map(line -> line.type() + " " + line.summary()).toList();
  }

  private void bootAndAwaitReturn() throws Exception {
    awaitCommands("off", "on");
    node.powerOn();
    slurm.powerOn(NODE);
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> assertThat(story().getLast()).as("%s", story()).startsWith("returned"));
    slurm.awaitState(NODE, "(idle|mixed|allocated)\\|none");
    assertThat(cluster.history(NODE))
        .extracting(HistoryEntry::type)
        .containsSubsequence(
            "repair-ordered", "rebooted", "test-ended", "repair-ended", "returned");
    assertThat(bmc.commands()).containsExactly("off", "on");
    cluster.awaitMetrics(
        "rackmedic_repairs_total{action=\"power-cycle\",outcome=\"repaired\"} 1.0");
  }

  @Test
  void aHungAgentsNodeIsPowerCycledTestedAndReturned() throws Exception {
    slurm.startJob(NODE);
    node.hang();
    slurm.powerOff(NODE);

    awaitCommands("off");
    assertThat(slurm.describeFully(NODE)).as("Slurm has ended the job").startsWith("down+drain");
    node.powerOff();
    bootAndAwaitReturn();

    ReplayReport replay =
        Json.read(
            cluster.client("replay", "--output", "json").succeeded().out(), ReplayReport.class);
    assertThat(replay.differences()).isEmpty();
    assertThat(replay.agreed())
        .extracting(ReplayReport.Event::summary)
        .contains("ordered power-cycle");
    assertPasswordIsNowhere();
  }

  @Test
  void anOrderThatReachesAnotherMachinesBmcIsNoSuccess() throws Exception {
    collector.kill();
    cluster.startCollector(settings.replace(bmc.settingsFor(NODE), bmc.settingsFor("gpu001")));
    cluster.awaitHealthy(3);
    Program order = cluster.client("repair", "gpu001", "power-cycle", "--wait");
    assertThat(order.err())
        .contains("gpu001: power-cycle was not done: ", "could not be confirmed");
    assertThat(order.exitCode()).isEqualTo(1);
    assertThat(bmc.commands()).isEmpty();
  }

  @Test
  void aCollectorThatIsKilledBetweenOffAndOnLeavesNoNodeOff() throws Exception {
    cluster.client("repair", NODE, "power-cycle").succeeded();
    awaitCommands("off");
    collector.kill();
    node.powerOff();
    slurm.powerOff(NODE);
    assertThat(bmc.commands()).containsExactly("off");

    collector = cluster.startCollector(settings);
    bootAndAwaitReturn();
  }

  private void assertPasswordIsNowhere() throws Exception {
    var texts = new ArrayList<>(List.of(collector.out(), collector.err(), cluster.metrics()));
    for (String route : List.of("repairs", "nodes/" + NODE, "nodes/" + NODE + "/history")) {
      texts.add(cluster.request("GET", "/api/v1/" + route, cluster.adminToken(), "").body());
    }
    try (Connection database =
            Database.asItIs(cluster.data().resolve(Database.FILE)).getConnection();
        Statement query = database.createStatement();
        ResultSet rows = query.executeQuery("SELECT content FROM recording")) {
      while (rows.next()) {
        try (var content = new GZIPInputStream(new ByteArrayInputStream(rows.getBytes(1)))) {
          texts.add(new String(content.readAllBytes(), UTF_8));
        }
      }
    }
    assertThat(texts)
        .anyMatch(text -> text.contains("bmc-answered"))
        .noneMatch(text -> text.contains(ChassisBmc.PASSWORD));
  }
}
