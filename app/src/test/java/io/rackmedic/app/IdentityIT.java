package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real agents on host trees, whose data folders are copied, put back, deleted and renamed. */
class IdentityIT extends ClusterTestBase {
  private static final String SETTINGS =
      """
      automation: auto
      silence: 3s
      ladders: {gpu-reset: {tests: []}}
      treatments: {settle: 1s, probation: 1s}
      """;

  private HostTree machine(String id, String hostName, int gpus, int ports) throws Exception {
    HostTree tree = tree(id, gpus, ports);
    tree.write("/sys/class/dmi/id/product_uuid", id);
    tree.write("/proc/sys/kernel/hostname", hostName);
    return tree;
  }

  /** It takes its name from the tree. */
  private Program start(HostTree tree, String data) throws IOException {
    return cluster.start(
        Map.of("RACKMEDIC_DEBOUNCE", "0"),
        Program.RACKMEDIC,
        "agent",
        "--collector",
        cluster.agentAddress(),
        "--token-file",
        cluster.token(Role.JOIN),
        "--root",
        tree.root(),
        "--data",
        folder.resolve(data));
  }

  private void copy(String data, String to) throws Exception {
    Program.run(folder, "cp", "-a", folder.resolve(data), folder.resolve(to)).succeeded();
  }

  private static void stop(Program agent) {
    agent.process().destroy();
    agent.process().onExit().join();
  }

  private List<String> history(String node) throws Exception {
    return cluster.history(node).stream().map(HistoryEntry::type).toList();
  }

  @Test
  void clonesAreNamedAndNothingIsRepaired() throws Exception {
    cluster.startCollector(SETTINGS);
    start(machine("original", "gpu01", 0, 2), "a");
    cluster.awaitUp("gpu01");
    copy("a", "b");
    copy("a", "c");
    Program twin = start(machine("twin", "gpu01", 0, 1), "b");
    start(machine("cousin", "gpu02", 0, 1), "c");

    twin.awaitOutput("another machine or an earlier boot has this name");
    cluster.awaitMetrics(
        "rackmedic_finding{node=\"gpu01\",kind=\"node-cloned\",device=\"node\",severity=\"degraded\"}"
            + " 1",
        "rackmedic_node_health{node=\"gpu02\",state=\"healthy\"} 1");
    // The history follows the metrics by one commit.
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() -> {
          assertThat(history("gpu01")).containsExactly("enrolled", "finding-raised");
          assertThat(cluster.history("gpu02").getLast().summary())
              .contains("a copy of that of gpu01");
        });
    assertThat(cluster.repairs()).isEmpty();
  }

  @Tag("full")
  @Test
  void aHeldNodeThatStartsAsLocalhostWaitsForItsName() throws Exception {
    cluster.startCollector(SETTINGS);
    HostTree tree = machine("original", "gpu01", 1, 1);
    Program agent = start(tree, "a");
    cluster.awaitUp("gpu01");
    cluster.client("hold", "gpu01", "--reason", "work").succeeded();
    stop(agent);
    tree.write("/proc/sys/kernel/hostname", "localhost");
    tree.logXid(5, 119);
    start(tree, "a").awaitOutput("belongs to another name, gpu01");

    tree.write("/proc/sys/kernel/hostname", "gpu01");
    cluster.awaitGuard("gpu01", "hold");
    assertThat(cluster.get("nodes", NodeView.Page.class).nodes()).hasSize(1);
    assertThat(history("gpu01")).contains("misnamed").containsOnlyOnce("enrolled");
    assertThat(cluster.repairs()).isEmpty();
  }

  @Tag("full")
  @Test
  void cleanRebootsWithTheSameFolderEachTimeAreNoOffence() throws Exception {
    cluster.startCollector(SETTINGS);
    HostTree tree = machine("original", "gpu01", 0, 1);
    Program agent = start(tree, "image");
    for (int boot = 1; boot <= 5; boot++) {
      agent.awaitOutput("Connected");
      cluster.awaitUp("gpu01");
      stop(agent);
      tree.write("/proc/sys/kernel/random/boot_id", "boot-" + boot);
      copy("image", "overlay" + boot);
      agent = start(tree, "overlay" + boot);
    }
    agent.awaitOutput("Connected");
    cluster.awaitUp("gpu01");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() -> assertThat(history("gpu01")).filteredOn("away"::equals).hasSize(5));
    assertThat(cluster.node("gpu01").careOrNone().scores()).isEmpty();
  }

  @Tag("full")
  @Test
  void aHealedXidStaysOverWhenTheStateFileIsDeleted() throws Exception {
    cluster.startCollector(SETTINGS);
    HostTree tree = machine("original", "gpu01", 1, 1);
    tree.install("/usr/bin/nvidia-smi", "exit 0");
    Program agent = start(tree, "a");
    cluster.awaitUp("gpu01");
    tree.logXid(5, 119);
    await().atMost(Cluster.TIMEOUT).until(() -> history("gpu01").contains("returned"));
    stop(agent);
    Files.delete(folder.resolve("a/state.json"));

    start(tree, "a").awaitOutput("Found .*gpu-xid 119");
    cluster.awaitUp("gpu01");
    assertThat(cluster.node("gpu01").faults()).isEmpty();
    assertThat(history("gpu01")).containsOnlyOnce("proposed");
    assertThat(Files.getPosixFilePermissions(tree.at("/run/rackmedic/state.json")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Tag("full")
  @Test
  void statusTellsOfAnAgentOnAFullDisk() throws Exception {
    Prerequisites.programs("unshare", "nsenter");
    cluster.startCollector(SETTINGS);
    HostTree tree = machine("original", "gpu01", 0, 1);
    Path data = Files.createDirectory(folder.resolve("small"));
    cluster.use(
        List.of(),
        List.of(
            "unshare",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=1m none \"$0\" && exec \"$@\"",
            data,
            Program.RACKMEDIC));
    Program agent = cluster.startAgent("gpu01", tree, Map.of("RACKMEDIC_DATA", data.toString()));
    cluster.awaitUp("gpu01");
    Program.run(
        folder,
        "nsenter",
        "--mount",
        "--target",
        agent.process().pid(),
        "dd",
        "if=/dev/zero",
        "of=" + data + "/filler");

    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(
            () -> assertThat(cluster.client("status").out()).containsPattern("cannot.repair"));
  }
}
