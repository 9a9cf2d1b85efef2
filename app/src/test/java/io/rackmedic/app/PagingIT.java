package io.rackmedic.app;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Repair;
import io.rackmedic.simulator.SimulatedFleet;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * From a fault through the collector, a real Prometheus and a real Alertmanager to the pager, and
 * back.
 */
class PagingIT extends ClusterTestBase {
  private static final int ON_THE_SWITCH = 40;
  private static final String SETTINGS =
      """
      automation: auto
      overrides: [{nodes: gpu041, automation: assist}]
      treatments: {settle: 3s, probation: 1s, mostOutShare: 100%}
      ladders: {gpu-reset: {steps: [reset-gpu]}}
      topology: {ibnetdiscover: fabric.txt}
      alertmanager:
        findings: [{alert: DcgmXid, severity: failed, needs: reset, deviceLabels: gpu}]
      """;
  private static final String SITE_RULES =
      """
      groups:
        - name: site
          rules:
            - {alert: DcgmXid, expr: DCGM_FI_DEV_XID_ERRORS == 119, labels: {severity: critical, rackmedic: "true"}}
      """;

  private Monitoring monitoring;

  /** One story, because starting all of this takes longer than any part of it. */
  @Tag("full")
  @Test
  void eachMatterPagesOnceAndAnOutsideAlertIsRepairedWithNoPage() throws Exception {
    Files.writeString(
        folder.resolve("fabric.txt"),
        IntStream.rangeClosed(1, ON_THE_SWITCH)
            .mapToObj(node ->
                "Ca 1 \"H-%s\"\n[1] \"S-7\"[%d] # \"leaf7\"\n"
                    .formatted(
                        SimulatedPorts.guid(SimulatedFleet.nameOf("gpu", node), 2).replace(":", ""),
                        node))
            .collect(joining()));
    Program collector = cluster.startCollector(SETTINGS);
    try (var started = new Monitoring(cluster, folder, SITE_RULES)) {
      monitoring = started;
      aRealAgentsFaultPagesOnce();
      collector.kill();
      cluster.startCollector(SETTINGS);
      SimulatedFleet fleet = cluster.simulate(ON_THE_SWITCH + 1);
      cluster.awaitHealthy(ON_THE_SWITCH + 1);
      assertThat(monitoring.notifications("on-call"))
          .as("a restart does not page again")
          .hasSize(1);

      IntStream.rangeClosed(1, ON_THE_SWITCH)
          .forEach(node ->
              fleet.after(Duration.ofMillis(50L * node), node, host -> host.ports().pullCable(2)));
      anOutsideAlertCausesAGuardedRepair(fleet);
      assertThat(monitoring.awaitExactly(2).at("/annotations/description").asText())
          .startsWith("Broken: ports down or flapping on 40 nodes that share switch leaf7 (0x7).");
      assertThat(cluster.repairs()).extracting(Repair::node).containsExactly("real", "gpu041");
      assertThat(monitoring.notifications("tickets")).isEmpty();
      assertThat(monitoring.inhibits("RackmedicNodeUnseen", "node", "real")).isTrue();
      assertThat(monitoring.inhibits("RackmedicNodeUnseen", "node", "gpu041")).isFalse();
      assertThat(monitoring.inhibits("RackmedicFindingsStale", "instance", "hung")).isFalse();
      assertThat(monitoring.inhibits("RackmedicStoreDown", "instance", "hung")).isTrue();
      assertThat(monitoring.inhibits("RackmedicStoreDown", "instance", "other")).isFalse();
    }
  }

  private void aRealAgentsFaultPagesOnce() throws Exception {
    HostTree tree = tree("real", 1, 0);
    tree.install(
        "/usr/bin/nvidia-smi", "case \"$*\" in *reset*) echo 'Unknown Error'; exit 255 ;; esac");
    cluster.startAgent("real", tree, Map.of());
    cluster.awaitUp("real");
    tree.logXid(1, 119);

    JsonNode page = monitoring.awaitExactly(1);
    assertThat(page.at("/annotations/description").asText())
        .isEqualTo(
            "real is drained, and no repair is left to try. Broken: gpu-xid 119 0000:18:00.0."
                + " Tried: reset-gpu. Do: fix what 'rackmedic explain real' names, then run"
                + " 'rackmedic return real'. If it must wait for a part, run 'rackmedic acknowledge"
                + " real --reason TEXT'.");
    assertThat(Cluster.fetch("GET", page.at("/annotations/runbook_url").asText(), "", "").body())
        .contains("<h1>RackmedicNodeQuarantined</h1>");
  }

  private void anOutsideAlertCausesAGuardedRepair(SimulatedFleet fleet) throws Exception {
    String xid = "DCGM_FI_DEV_XID_ERRORS{gpu=\"2\",Hostname=\"gpu041.example.org\"} ";
    fleet.after(
        Duration.ZERO,
        41,
        host -> {
          host.kernel().startProcess(4242, "train.py", 1000, "/dev/nvidia0");
          host.control()
              .install(
                  "nvidia-smi",
                  arguments ->
                      monitoring.exported =
                          arguments.contains("--gpu-reset") ? xid + "0\n" : monitoring.exported);
        });
    monitoring.exported = xid + "119\n";
    cluster.awaitGuard("gpu041", "approval");
    cluster.post("approvals", "{\"node\": \"gpu041\"}");
    cluster.awaitGuard("gpu041", "jobs");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.metrics())
                .containsPattern("outside_alerts_total\\{outcome=\"firing\"} ([2-9]|\\d\\d)"));
    assertThat(cluster.repairs()).extracting(Repair::node).doesNotContain("gpu041");

    fleet.after(Duration.ZERO, 41, host -> host.kernel().endProcess(4242));
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.history("gpu041"))
                .extracting(HistoryEntry::type)
                .containsOnlyOnce("finding-raised", "repair-ordered")
                .containsSubsequence(
                    "approved",
                    "draining",
                    "repair-ordered",
                    "finding-cleared",
                    "test-ended",
                    "returned"));
    assertThat(cluster.repairs().getLast())
        .extracting(repair -> repair.action().title(), Repair::outcome)
        .containsExactly("reset-gpu 0000:38:00.0", Outcome.REPAIRED);
  }
}
