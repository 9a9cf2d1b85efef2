package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.collector.store.Election;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.text.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Two collectors on real PostgreSQL and real Slurm, and a real agent whose GPU reset waits to be
 * let go.
 */
class FailoverIT extends ClusterTestBase {
  private static final String NODE = "gpu001";
  private static final String SETTINGS =
      """
      automation: auto
      silence: 9s
      schedulerPoll: 1s
      ladders: {gpu-reset: {tests: []}}
      treatments: {probation: 1s}
      """;

  /** After the reset the Xid is raised again, as info. */
  private static final List<String> STORY =
      List.of(
          "enrolled",
          "finding-raised",
          "proposed",
          "draining",
          "repair-ordered",
          "finding-raised",
          "probation",
          "repair-ended",
          "returned");

  private static final Duration TAKEOVER = Duration.ofSeconds(15);

  private static PostgresServer postgres;
  private static SlurmEnvironment slurm;

  private Cluster second;
  private TcpProxy toDatabase;
  private TcpProxy fromAgent;
  private Program leader;
  private Program agent;
  private HostTree tree;

  enum Death {
    KILLED,
    PAUSED,
    CUT_OFF_FROM_THE_DATABASE,
    CUT_OFF_FROM_ALL
  }

  @BeforeAll
  static void startServers(@TempDir Path shared) throws Exception {
    postgres = new PostgresServer();
    slurm = new SlurmEnvironment(shared);
  }

  @AfterAll
  static void stopServers() {
    Optional.ofNullable(postgres).ifPresent(PostgresServer::close);
    Optional.ofNullable(slurm).ifPresent(SlurmEnvironment::close);
  }

  @BeforeEach
  void startPair() throws Exception {
    tree = tree(NODE, 1, 1);
    tree.install(
        "/usr/bin/nvidia-smi",
        """
        [ "$1" = --gpu-reset ] || exit 0
        echo "$@" >> resets
        for _ in $(seq 550); do [ -e go ] && break; sleep 0.1; done
        """);
    String database = postgres.createDatabase("");
    toDatabase = new TcpProxy(postgres.port());
    leader =
        cluster.startCollector(
            SETTINGS + slurm.settings() + postgres.settings(toDatabase.port(), database),
            "env",
            "RACKMEDIC_JAVA_OPTIONS=" + Debugger.JAVA_OPTION);
    fromAgent = new TcpProxy(Address.parse(cluster.agentAddress()).port());
    second = cluster.beside("second");
    second.startCollector(
        SETTINGS + slurm.settings() + postgres.settings(postgres.port(), database));
    agent =
        cluster.startAgent(
            NODE,
            tree,
            Map.of("RACKMEDIC_DEBOUNCE", "0"),
            second.agentAddress() + ",127.0.0.1:" + fromAgent.port());
    agent.awaitOutput("is a standby");
    cluster.awaitUp(NODE);
  }

  @AfterEach
  void stopPair() throws IOException {
    tree.write("/go", "");
    toDatabase.close();
    fromAgent.close();
    second.close();
  }

  @Test
  void aPausedLeaderIsReplaced() throws Exception {
    aStandbyFinishesTheRepairWithNothingLostAndNothingDoneTwice(Death.PAUSED);
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "PAUSED")
  void aStandbyFinishesTheRepairWithNothingLostAndNothingDoneTwice(Death death) throws Exception {
    assertThat(second.request("GET", "/readyz", "", "").statusCode()).isEqualTo(503);
    assertThat(second.request("GET", "/api/v1/nodes", second.adminToken(), "").body())
        .contains("This collector is a standby. The leader is");
    startReset();

    long diedAt = System.nanoTime();
    switch (death) {
      case KILLED -> leader.kill();
      case PAUSED -> leader.signal("STOP");
      case CUT_OFF_FROM_THE_DATABASE -> toDatabase.cut();
      case CUT_OFF_FROM_ALL -> Stream.of(toDatabase, fromAgent).forEach(TcpProxy::cut);
    }
    // The result goes to a leader that will never store it.
    if (death != Death.KILLED) {
      tree.write("/go", "");
    }
    second.awaitMetrics(TAKEOVER, "rackmedic_leader 1.0", "rackmedic_node_up{node=\"gpu001\"} 1");
    System.out.println(
        death
            + ": the agent was with the standby after "
            + (System.nanoTime() - diedAt) / 1_000_000
            + " ms");
    switch (death) {
      case KILLED -> {
        assertThat(slurm.describe(NODE)).startsWith("drained|rackmedic: gpu-xid 119");
        tree.write("/go", "");
      }
      case PAUSED -> {
        assertThat(
                Program.rackmedic(
                        folder,
                        "status",
                        "--url",
                        cluster.address() + "," + second.address(),
                        "--token-file",
                        cluster.token(Role.ADMIN))
                    .out())
            .contains(NODE);
        leader.signal("CONT");
        cluster.awaitMetrics("rackmedic_leader 0.0");
      }
      case CUT_OFF_FROM_THE_DATABASE, CUT_OFF_FROM_ALL -> {
        cluster.awaitMetrics("rackmedic_leader 0.0");
        assertThat(cluster.metrics())
            .as("it raises no alarm for the nodes that have left it")
            .doesNotContain("rackmedic_node_up{");
        Stream.of(toDatabase, fromAgent).forEach(TcpProxy::mend);
      }
    }

    assertRepairedOnceBy(second);
  }

  /** As after a long pause for garbage. No standby runs, since it might win the race. */
  @Tag("full")
  @Test
  void aLeaderWhoseLeaseRanOutAndWasNotTakenFinishesItsRepair() throws Exception {
    second.close();
    startReset();

    leader.signal("STOP");
    tree.write("/go", "");
    Thread.sleep(Election.LAPSE.minusSeconds(1));
    leader.signal("CONT");

    assertRepairedOnceBy(cluster);
    cluster.awaitMetrics("rackmedic_leader 1.0", "rackmedic_store_up 1.0");
    assertThat(leader.err()).containsOnlyOnce("Leading, in epoch");
  }

  @Tag("full")
  @Test
  void aLeaderWhoseFleetThreadHangsSaysSoAndIsReplaced() throws Exception {
    startReset();
    try (var _ = Debugger.suspend(leader, "fleet-1")) {
      tree.write("/go", "");
      cluster.awaitMetrics(
          Duration.ofMinutes(1), "rackmedic_findings_stale 1.0", "rackmedic_store_up 0.0");
      assertThat(cluster.request("GET", "/readyz", "", "").statusCode()).isEqualTo(503);
      second.awaitMetrics(TAKEOVER, "rackmedic_leader 1.0", "rackmedic_node_up{node=\"gpu001\"} 1");
      cluster.awaitMetrics("rackmedic_leader 0.0");
    }
    assertRepairedOnceBy(second);
  }

  private void startReset() throws Exception {
    tree.logXid(10, 119);
    await().atMost(Cluster.TIMEOUT).until(() -> Files.exists(tree.at("/resets")));
  }

  private void assertRepairedOnceBy(Cluster collector) throws Exception {
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(collector.history(NODE))
                .extracting(HistoryEntry::type)
                .endsWith("returned"));
    assertThat(collector.history(NODE)).extracting(HistoryEntry::type).isEqualTo(STORY);
    assertThat(collector.repairs()).extracting(Repair::outcome).containsExactly(Outcome.REPAIRED);
    assertThat(collector.repairs().getFirst().steps())
        .extracting(Step::command)
        .containsExactly("nvidia-smi --gpu-reset -i 0000:18:00.0");
    assertThat(Files.readAllLines(tree.at("/resets"))).hasSize(1);
    await()
        .during(Duration.ofSeconds(2))
        .atMost(Cluster.TIMEOUT)
        .until(() -> slurm.takesJobs(NODE));
  }

  @Tag("full")
  @Test
  void withTheDatabaseAwayMetricsFlowAndRepairsWaitAndAStoppedLeaderHandsOverAtOnce()
      throws Exception {
    tree.write("/go", "");
    postgres.stop();
    try {
      cluster.awaitMetrics("rackmedic_store_up 0.0");
      tree.logXid(10, 119);
      tree.write(SimulatedPorts.folder(0) + "counters/port_rcv_packets", "4242");
      cluster.awaitMetrics(
          "rackmedic_leader 1.0",
          "rackmedic_rdma_port_received_packets_total{node=\"gpu001\",device=\"mlx5_0\",port=\"1\"}"
              + " 4242",
          "rackmedic_treatment_waiting{node=\"gpu001\",guard=\"store-down\"} 1");
      second.awaitMetrics("rackmedic_leader 0.0", "rackmedic_store_up 0.0");
      assertThat(slurm.takesJobs(NODE)).isTrue();
      assertThat(tree.at("/resets")).doesNotExist();
    } finally {
      postgres.start();
    }
    await()
        .atMost(Cluster.TIMEOUT)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(cluster.history(NODE)).extracting(HistoryEntry::type).isEqualTo(STORY));

    leader.process().destroy();
    second.awaitMetrics(
        Election.LAPSE.minusSeconds(2),
        "rackmedic_leader 1.0",
        "rackmedic_node_up{node=\"gpu001\"} 1");
  }

  @Tag("full")
  @Test
  void aRenewedCredentialAlsoWaitsAtTheStandby() throws Exception {
    cluster.client("token", "revoke", "node", NODE).succeeded();
    agent.awaitOutput("(?s)revoked.*Connected.*is a standby");
    int before = agent.err().length();

    leader.kill();

    second.awaitMetrics(TAKEOVER, "rackmedic_node_up{node=\"gpu001\"} 1");
    assertThat(agent.err().substring(before))
        .doesNotContain("No connection to the collector at " + second.agentAddress());
  }
}
