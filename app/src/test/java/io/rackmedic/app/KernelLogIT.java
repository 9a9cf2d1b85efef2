package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real agent following a stand-in for {@code /dev/kmsg}. */
class KernelLogIT extends ClusterTestBase {
  private static final String FATAL =
      "rackmedic_finding{node=\"gpu01\",kind=\"gpu-xid\",device=\"0000:18:00.0\",severity=\"failed\"}"
          + " 1";

  private static String counted(int code, long count) {
    return "rackmedic_xid_events_total{node=\"gpu01\",device=\"0000:18:00.0\",code=\""
        + code
        + "\"} "
        + count;
  }

  @Tag("full")
  @Test
  void aStormThroughAFifoIsCountedAndHidesNothing() throws Exception {
    HostTree tree = tree("gpu01", 1, 0);
    Files.delete(tree.at("/dev/kmsg"));
    Program.run(folder, "mkfifo", tree.at("/dev/kmsg")).succeeded();
    cluster.startCollector("");
    cluster.startAgent("gpu01", tree, Map.of());
    cluster.awaitUp("gpu01");

    // Several times what the agent's heap could hold.
    int storm = 2_000_000;
    try (var log = Files.newBufferedWriter(tree.at("/dev/kmsg"))) {
      for (int sequence = 0; sequence <= storm; sequence++) {
        log.write(Xid.kmsg(sequence, sequence == storm / 2 ? 79 : 13));
      }
    }
    cluster.awaitMetrics(FATAL, counted(13, storm), counted(79, 1));
    assertThat(cluster.history("gpu01"))
        .extracting(HistoryEntry::type)
        .containsExactly("enrolled", "finding-raised", "finding-raised", "proposed");

    Files.writeString(tree.at("/dev/kmsg"), Xid.kmsg(storm + 11, 13));
    cluster.awaitMetrics("rackmedic_kernel_log_lost_records_total{node=\"gpu01\"} 10");
  }

  @Tag("full")
  @Test
  void aRestartedAgentNeitherCountsAgainNorForgetsWhatTheKernelHasOverwritten() throws Exception {
    HostTree tree = tree("gpu01", 1, 0);
    cluster.startCollector("");
    Program agent = cluster.startAgent("gpu01", tree, Map.of());
    cluster.awaitUp("gpu01");
    Files.writeString(
        tree.at("/dev/kmsg"), Xid.kmsg(1, 79) + Xid.kmsg(2, 13), StandardOpenOption.APPEND);
    cluster.awaitMetrics(FATAL, counted(13, 1));

    agent.kill();
    Files.writeString(tree.at("/dev/kmsg"), Xid.kmsg(2, 13) + Xid.kmsg(3, 13));
    cluster.startAgent("gpu01", tree, Map.of());
    cluster.awaitMetrics(FATAL, counted(13, 2));
    assertThat(Program.rackmedic(folder, "check", "--root", tree.root()).out())
        .contains("gpu-xid 79");

    cluster.client("accept", "gpu01").succeeded();
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() -> assertThat(cluster.node("gpu01").findings()).isEmpty());
  }

  @Test
  void triageReadsStandardInputAndRefusesOtherFiles() throws Exception {
    Path log = Files.writeString(folder.resolve("log"), Xid.kmsg(1, 79));
    Program piped =
        Program.run(
            folder,
            "sh",
            "-c",
            "gzip < \"$1\" | \"$0\" triage - --output json",
            Program.RACKMEDIC,
            log);
    assertThat(Json.read(piped.out(), JsonNode.class).at("/findings/0/code").asInt()).isEqualTo(79);
    assertThat(piped.exitCode()).isEqualTo(2);

    Program other = Program.rackmedic(folder, "triage", "pom.xml");
    assertThat(other.err()).contains("pom.xml is neither a kernel log");
    assertThat(other.exitCode()).isEqualTo(64);
  }
}
