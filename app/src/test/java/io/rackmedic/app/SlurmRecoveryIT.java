package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A real collector, real agents and real Slurm: broken nodes get no jobs, and nodes come back only
 * once they are tested. Only the hardware is simulated.
 */
class SlurmRecoveryIT extends ClusterTestBase {
  private static final String SHORT_WAITS =
      """
      schedulerPoll: 1s
      silence: 6s
      deadAfter: 3s
      ladders: {port: {gather: 1s}, gpu-reboot: {steps: []}}
      treatments: {settle: 5s, soak: 10s, probation: 1s, mostOutShare: 100%, mostOut: MOST_OUT}
      """;
  private static final String IN_SERVICE = "(idle|mixed|allocated)\\|none";

  private final Vertx vertx = Vertx.vertx();
  private final Map<String, PowerCycledNode> nodes = new HashMap<>();
  private SlurmEnvironment slurm;
  private Program collector;

  @BeforeEach
  void startSlurm() throws Exception {
    slurm = new SlurmEnvironment(Files.createDirectory(folder.resolve("slurm")));
  }

  @AfterEach
  void stopSlurm() {
    vertx.close().await();
    if (slurm != null) {
      slurm.close();
    }
  }

  private void start(String automation) throws Exception {
    start("automation: " + automation + "\n", 3, "gpu001", "gpu002", "gpu003");
  }

  private void start(String settings, int mostOut, String... names) throws Exception {
    collector =
        cluster.startCollector(
            SHORT_WAITS.replace("MOST_OUT", Integer.toString(mostOut))
                + slurm.settings()
                + settings);
    for (String name : names) {
      nodes.put(name, new PowerCycledNode(vertx, cluster, name));
    }
    for (String name : names) {
      cluster.awaitMetrics("rackmedic_node_health{node=\"" + name + "\",state=\"healthy\"} 1");
    }
    cluster.awaitMetrics("rackmedic_scheduler_up 1.0");
  }

  private void powerOff(String node) throws Exception {
    nodes.get(node).powerOff();
    slurm.powerOff(node);
  }

  private void powerOn(String node) throws Exception {
    nodes.get(node).powerOn();
    slurm.powerOn(node);
  }

  private List<String> story(String node) throws Exception {
    return cluster.history(node).stream().map(HistoryEntry::type).toList();
  }

  private void awaitMetric(String regex) {
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.metrics().lines().filter(line -> line.matches(regex)))
                .as(regex)
                .isNotEmpty());
  }

  private void awaitPage(String node, String cause) {
    awaitMetric(
        "rackmedic_node_needs_person_info\\{node=\"" + node + "\",cause=\"" + cause + "\".*");
  }

  /** The history is read as soon as Slurm would start a job, so the test must have come first. */
  private void awaitBackOnlyAfterATest(String node) throws Exception {
    await()
        .atMost(Duration.ofSeconds(90))
        .untilAsserted(() ->
            assertThat(slurm.describeFully(node))
                .as("%s", cluster.history(node).stream().map(HistoryEntry::summary).toList())
                .matches("(idle|mixed|allocated)(\\+not_responding)?\\|none"));
    assertThat(story(node)).containsSubsequence("test-started", "test-ended");
    await().atMost(Cluster.TIMEOUT).until(() -> story(node).contains("returned"));
  }

  private void assertStaysOut(String node) {
    await()
        .during(Duration.ofSeconds(6))
        .atMost(Duration.ofSeconds(10))
        .failFast(() -> assertThat(slurm.describeFully(node)).contains("+drain"))
        .untilAsserted(() -> assertThat(story(node)).doesNotContain("returned"));
  }

  @Tag("full")
  @Test
  void aDrainingNodeThatCrashesIsNotGivenBackWithItsPortStillDown() throws Exception {
    start("auto");
    slurm.startJob("gpu001");
    nodes.get("gpu001").change(host -> host.ports().pullCable(3));
    cluster.awaitGuard("gpu001", "jobs");

    powerOff("gpu001");
    powerOn("gpu001");
    slurm.awaitState("gpu001", "down\\+drain\\|rackmedic: port-down.*");
    cluster.awaitUp("gpu001");
    assertStaysOut("gpu001");

    nodes.get("gpu001").change(host -> host.ports().bringUp(3));
    nodes.get("gpu001").endGrace();
    awaitBackOnlyAfterATest("gpu001");
  }

  @Test
  void aDrainingNodeThatCrashesAfterXid48IsTestedBeforeItTakesJobs() throws Exception {
    start("auto");
    slurm.startJob("gpu001");
    nodes.get("gpu001").logXid(48);
    cluster.awaitGuard("gpu001", "jobs");

    powerOff("gpu001");
    powerOn("gpu001");
    nodes.get("gpu001").endGrace();
    awaitBackOnlyAfterATest("gpu001");
  }

  @Test
  @Tag("full")
  void aDeadNodeIsRecordedPagedForCountedAndTestedAfterItsPowerCycle() throws Exception {
    start("auto");
    powerOff("gpu002");
    slurm.awaitState("gpu002", "down\\+drain\\+not_responding\\|rackmedic: node-dead.*");
    awaitPage("gpu002", "dead");
    cluster.awaitMetrics("rackmedic_node_out_of_service{node=\"gpu002\"} 1");
    assertThat(cluster.metrics()).doesNotContain("rackmedic_node_foreign_hold{");
    assertThat(cluster.client("history", "gpu002").succeeded().out()).contains("node-dead");

    powerOn("gpu002");
    nodes.get("gpu002").endGrace();
    awaitBackOnlyAfterATest("gpu002");
  }

  @Test
  void containDrainsAtOnceAndAsksBeforeItRepairs() throws Exception {
    start("contain");
    nodes.get("gpu001").logXid(119);
    slurm.awaitState("gpu001", "idle\\+drain\\|rackmedic: gpu-xid 119.*");
    awaitPage("gpu001", "approval");
    assertThat(cluster.repairs()).isEmpty();

    cluster.client("approve", "gpu001").succeeded();
    nodes.get("gpu001").endGrace();
    awaitBackOnlyAfterATest("gpu001");
    assertThat(cluster.repairs()).extracting(Repair::node).containsExactly("gpu001");
  }

  @Tag("full")
  @Test
  void atTheLimitAPersonIsAskedAndAcknowledgingANodeMakesRoom() throws Exception {
    start("automation: contain\n", 1, "gpu001", "gpu002", "gpu003");
    nodes.get("gpu001").change(host -> host.gpus().set(0, NvmlValue.REMAP_FAILED, 1));
    awaitPage("gpu001", "quarantine");
    nodes.get("gpu002").logXid(119);
    awaitPage("gpu002", "fleet-limit");
    assertThat(slurm.describeFully("gpu002")).matches(IN_SERVICE);

    cluster.client("acknowledge", "gpu001", "--reason", "GPU on order").succeeded();
    slurm.awaitState("gpu002", "idle\\+drain\\|rackmedic: gpu-xid 119.*");
    cluster.awaitMetrics("rackmedic_node_acknowledged{node=\"gpu001\"} 1");
    assertThat(slurm.describeFully("gpu001")).contains("+drain");
  }

  @Tag("full")
  @Test
  void underAssistAFailedNodeThatStillTakesJobsIsEscalated() throws Exception {
    start("assist");
    nodes.get("gpu001").logXid(79);
    cluster.awaitMetrics(
        Duration.ofSeconds(140), "rackmedic_node_failed_in_service{node=\"gpu001\"} 1");
    assertThat(slurm.describeFully("gpu001")).matches(IN_SERVICE);

    slurm.drain("gpu001");
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() -> !cluster.metrics().contains("rackmedic_node_failed_in_service{"));
  }

  @Test
  void aNodeThatHasOptedInTurnsJobsAwayWithTheCollectorDown() throws Exception {
    start("", 3);
    HostTree tree = tree("gpu001", 1, 0);
    // The prolog holds the verdict's expiry against this machine's own uptime.
    tree.write("/proc/uptime", "999999999.00 0.00");
    Files.createSymbolicLink(slurm.verdictOf("gpu001"), tree.at("/run/rackmedic/verdict"));
    cluster.startAgent("gpu001", tree, Map.of("RACKMEDIC_REJECT_JOBS", "true"));
    cluster.awaitUp("gpu001");
    collector.kill();
    slurm.endJob(slurm.startJob("gpu001"));

    tree.logXid(1, 79);
    Path verdict = slurm.verdictOf("gpu001");
    await().atMost(Cluster.TIMEOUT).until(() -> Files.readString(verdict).startsWith("failed "));
    String job = slurm.submit("gpu001");
    slurm.awaitState("gpu001", "idle\\+drain\\|Prolog error");
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() ->
            slurm.run("squeue", "--noheader", "--format=%T", "--jobs=" + job).equals("PENDING"));
    assertThat(slurm.outputOf(job)).content().startsWith("Error running slurm prolog");
  }

  @Test
  void aTreatmentGoesOnBeneathKillTaskFailedAndLiftsItOnlyAfterItsTests() throws Exception {
    start("auto");
    String job = slurm.startJob("gpu001");
    nodes.get("gpu001").logXid(119);
    slurm.awaitState("gpu001", "\\w+\\+drain\\|rackmedic: gpu-xid 119.*");
    // The same request that slurmstepd makes when a step will not die.
    slurm.drain("gpu001", "Kill task failed");
    cluster.awaitMetrics(
        "rackmedic_node_foreign_claim{node=\"gpu001\",owner=\"scheduler\",kind=\"drain\"} 1");

    slurm.endJob(job);
    await().atMost(Cluster.TIMEOUT).until(() -> story("gpu001").contains("repair-ordered"));
    assertThat(slurm.describe("gpu001")).isEqualTo("drained|Kill task failed");
    awaitBackOnlyAfterATest("gpu001");
  }

  @Tag("full")
  @Test
  void aTreatmentGoesOnBeneathAToolsDrainAndLeavesIt() throws Exception {
    start("auto");
    slurm.drain("gpu001", "NHC: check_nv_healthmon failed");
    nodes.get("gpu001").logXid(119);
    // NHC resumes only a node whose reason begins as its own do.
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(slurm.describe("gpu001"))
                .matches(".*\\|rackmedic: .* : NHC: check_nv_healthmon failed"));
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(story("gpu001"))
                .containsSubsequence("repair-ordered", "test-ended", "returned"));
    assertThat(slurm.describe("gpu001")).isEqualTo("drained|NHC: check_nv_healthmon failed");
    assertThat(cluster.metrics())
        .contains("rackmedic_node_foreign_claim{node=\"gpu001\",owner=\"tool\",kind=\"drain\"} 1")
        .doesNotContain("rackmedic_node_foreign_hold{");
  }

  @Tag("full")
  @Test
  void slurmsOwnDrainOfAWellNodeIsShownAndLiftedOnRequestAfterATest() throws Exception {
    start("auto");
    slurm.failEpilog("gpu003");
    cluster.awaitMetrics("rackmedic_node_left_out{node=\"gpu003\"} 1");
    assertStaysOut("gpu003");

    cluster.client("return", "gpu003").succeeded();
    awaitBackOnlyAfterATest("gpu003");
  }

  @Test
  void aNameThatSlurmLacksAndANodeWithNoAgentAreWarnedOf() throws Exception {
    start("nodesWithoutAgent: gpu003\n", 3, "gpu001", "gpu002.example.org");
    cluster.awaitMetrics("rackmedic_node_unscheduled{node=\"gpu002.example.org\"} 1");
    awaitMetric("rackmedic_nodes_without_agent 1(\\.0)?");
    Program status = cluster.client("status");
    assertThat(status.out() + status.err())
        .containsPattern("gpu002(?!\\.example)")
        .doesNotContain("gpu003");
  }

  @Tag("full")
  @Test
  void theQuarantineRunbookBringsANodeBackAfterItsGpuIsSwapped() throws Exception {
    start("auto");
    nodes.get("gpu001").change(host -> host.gpus().failWith(2, NvmlCode.GPU_LOST));
    awaitPage("gpu001", "quarantine");
    cluster.client("acknowledge", "gpu001", "--reason", "GPU on order").succeeded();
    cluster.client("hold", "gpu001", "--reason", "GPU swap", "--for", "4h").succeeded();

    powerOff("gpu001");
    cluster.awaitMetrics("rackmedic_node_up{node=\"gpu001\"} 0");
    nodes.get("gpu001").change(host -> host.gpus().failWith(2, NvmlCode.SUCCESS));
    powerOn("gpu001");
    nodes.get("gpu001").endGrace();
    cluster.awaitUp("gpu001");
    slurm.awaitState("gpu001", "down\\+drain\\|rackmedic: quarantined.*");

    cluster.client("return", "gpu001", "--wait").succeeded();
    awaitBackOnlyAfterATest("gpu001");
    cluster.awaitMetrics(
        "rackmedic_node_held{node=\"gpu001\"} 0",
        "rackmedic_node_health{node=\"gpu001\",state=\"healthy\"} 1");
  }
}
