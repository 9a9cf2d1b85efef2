package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.json.Json;
import io.rackmedic.simulator.SimulatedFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The command, over what a real collector has recorded of real agents before and after {@code kill
 * -9}.
 */
class ReplayIT extends ClusterTestBase {
  private static final String SETTINGS =
      "silence: 3s\ntreatments: {settle: 2s, probation: 2s, mostOutShare: 100%}\n";

  @Test
  @Tag("full")
  void aRunWithARestartReplaysTheSameAndDiffersUnderAuto() throws Exception {
    Program collector = cluster.startCollector(SETTINGS);
    SimulatedFleet fleet = cluster.simulate(3);
    cluster.awaitHealthy(3);
    Xid.logOn(fleet, 119, "job", 1, 2);
    cluster.awaitGuard("gpu001", "approval");
    cluster.awaitGuard("gpu002", "approval");
    approveAndAwaitReturn("gpu001");

    collector.kill();
    cluster.startCollector(SETTINGS);
    cluster.awaitGuard("gpu002", "approval");
    approveAndAwaitReturn("gpu002");
    Xid.logOn(fleet, 119, "job", 1);
    cluster.awaitGuard("gpu001", "approval");
    // The node's state is published a moment before its history is stored.
    List<HistoryEntry> history =
        await()
            .atMost(Cluster.TIMEOUT)
            .until(
                () -> cluster.history("gpu001"),
                all -> all.getLast().type().equals(HistoryEntry.Type.PROPOSED.word()));

    ReplayReport same = report(cluster.client("replay", "--since", "30d", "--output", "json"));
    assertThat(same.differences()).isEmpty();
    assertThat(same.changedSettings()).isEmpty();
    assertThat(same.agreed())
        .filteredOn(event -> event.node().equals("gpu002"))
        .extracting(event -> event.act().word())
        .containsExactly("page", "page", "drain", "repair", "test", "return");

    Path auto = Files.writeString(folder.resolve("auto.yaml"), SETTINGS + "automation: auto\n");
    ReplayReport other = report(cluster.client("replay", "--with", auto, "--output", "json"));
    assertThat(other.differences())
        .extracting(difference ->
            difference.node()
                + " "
                + difference.didActs()
                + " "
                + difference.wouldActs()
                + " "
                + (difference.followedAgainAt() != null))
        .containsExactlyInAnyOrder(
            "gpu001 [PAGE] [DRAIN] true",
            "gpu002 [PAGE] [DRAIN] true",
            "gpu001 [PAGE] [DRAIN] false");
    assertThat(cluster.history("gpu001")).as("a replay changes nothing").isEqualTo(history);

    Path backup = folder.resolve("rackmedic.backup");
    Program.rackmedic(folder, "backup", backup, "--data", cluster.data()).succeeded();
    byte[] saved = Files.readAllBytes(backup);
    assertThat(
            Program.rackmedic(folder, "replay", "--backup", backup, "--with", auto, "gpu002")
                .succeeded()
                .out())
        .contains("automation: auto (was the default)", "gpu002 at ", "no evidence")
        .containsPattern("Would have +drained the node\n +Its plan +reset-gpu")
        .doesNotContain("gpu001");
    assertThat(backup).hasBinaryContent(saved);

    Program early = cluster.client("replay", "--since", "30d", "--until", "7d");
    assertThat(early.exitCode()).isEqualTo(64);
    assertThat(early.err()).contains("Nothing was recorded from", "The recording begins at");
  }

  private void approveAndAwaitReturn(String node) throws Exception {
    cluster.post("approvals", "{\"node\": \"" + node + "\"}");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.history(node)).extracting(HistoryEntry::type).contains("returned"));
  }

  private static ReplayReport report(Program replay) throws Exception {
    return Json.readStrictly(replay.succeeded().out(), ReplayReport.class);
  }
}
