package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Backup, restore and the move to PostgreSQL, as the docs give them; and a disk that fills. */
class BackupIT extends ClusterTestBase {
  private Program rackmedic(Object... arguments) throws Exception {
    return Program.rackmedic(folder, arguments);
  }

  @Tag("full")
  @Test
  void aFleetSurvivesARestoreAndAMoveWithItsAgentsAndTokens() throws Exception {
    try (var postgres = new PostgresServer()) {
      Program collector = cluster.startCollector("");
      cluster.simulate(2);
      cluster.awaitHealthy(2);
      cluster.post("holds", "{\"nodes\": \"gpu002\", \"reason\": \"fan\", \"duration\": \"1h\"}");
      Path backup = folder.resolve("rackmedic.backup");
      assertThat(rackmedic("backup", backup, "--data", cluster.data()).succeeded().out())
          .startsWith("Saved 2 nodes, 0 repairs and 3 lines of history");
      assertThat(Files.getPosixFilePermissions(backup))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));

      collector.kill();
      assertThat(rackmedic("restore", backup, "--data", cluster.data()).err())
          .contains("already used");
      String admin = cluster.adminToken();
      Program.deleteTree(cluster.data());
      assertThat(
              rackmedic(
                      "restore",
                      Files.writeString(folder.resolve("notes"), "not a database, but long enough"),
                      "--data",
                      cluster.data())
                  .err())
          .contains("is no backup");
      rackmedic("restore", backup, "--data", cluster.data()).succeeded();
      Files.writeString(cluster.token(Role.ADMIN), admin);
      collector = cluster.startCollector("");
      assertIsBack();
      assertThat(cluster.client("status").out()).contains("Automation is stopped, since");

      String shared = postgres.settings(postgres.port(), postgres.createDatabase(""));
      Path settings =
          Files.writeString(
              folder.resolve("shared.yaml"),
              shared
                  + "data: "
                  + cluster.data()
                  + "\nlisten: 127.0.0.1:0\nagentListen: 127.0.0.1:0");
      assertThat(rackmedic("move-database", "--config", settings).err())
          .contains("Another rackmedic process is using");
      collector.kill();
      assertThat(rackmedic("collector", "--config", settings).err())
          .contains("Run 'rackmedic move-database' first");
      rackmedic("move-database", "--config", settings).succeeded();
      assertThat(
              rackmedic(
                      "collector",
                      "--data",
                      cluster.data(),
                      "--listen",
                      "127.0.0.1:0",
                      "--agent-listen",
                      "127.0.0.1:0")
                  .err())
          .contains("has been moved to PostgreSQL");
      cluster.startCollector(shared);
      assertIsBack();
    }
  }

  /** With too little room for the last step, SQLite leaves half a file and says nothing. */
  @Tag("full")
  @Test
  void aRestoreOntoASmallDiskIsWholeOrRefused() throws Exception {
    Path backup = backupWithHistory(4000);
    var exitCodes = new ArrayList<Integer>();
    for (double room : List.of(2.5, 3.5)) {
      Path disk = Files.createTempDirectory(folder, "disk");
      Path kept = folder.resolve("kept" + room);
      Program restore =
          Program.run(
              folder,
              "unshare",
              "--mount",
              "sh",
              "-c",
              "mount -t tmpfs -o size=$0 none \"$1\" && \"$2\" restore \"$3\" --data \"$1\" &&"
                  + " cp \"$1/rackmedic.db\" \"$4\"",
              (long) (room * Files.size(backup)),
              disk,
              Program.RACKMEDIC,
              backup,
              kept);
      exitCodes.add(restore.exitCode());
      if (restore.exitCode() == 0) {
        try (var archive = new HistoryReader(Database.asItIs(kept))) {
          assertThat(archive.history("gpu01", Long.MAX_VALUE, 5000).history()).hasSize(4000);
        }
      } else {
        assertThat(restore.err()).contains("Nothing was copied", "disk is full");
      }
    }
    assertThat(exitCodes).containsExactly(69, 0);
  }

  @Tag("full")
  @Test
  void whatRootRestoresIntoTheCollectorsFolderIsTheCollectors() throws Exception {
    Path backup = backupWithHistory(1);
    Path data = Files.createDirectory(folder.resolve("owned"));
    Files.setAttribute(data, "unix:uid", 65534);
    rackmedic("restore", backup, "--data", data).succeeded();
    try (var files = Files.list(data)) {
      assertThat(files)
          .contains(data.resolve(Database.FILE))
          .allSatisfy(file -> assertThat(Files.getAttribute(file, "unix:uid")).isEqualTo(65534));
    }
  }

  private Path backupWithHistory(int entries) throws Exception {
    cluster.startCollector("").kill();
    var batch = new Batch();
    for (int entry = 0; entry < entries; entry++) {
      batch.add(
          HistoryEntry.note("gpu01", Instant.now(), HistoryEntry.Type.FLAPPED, "x".repeat(500)));
    }
    try (var journal =
        new SqlJournal(Database.open(cluster.data().resolve(Database.FILE)), Instant.now())) {
      journal.commit(batch);
    }
    Path backup = folder.resolve("rackmedic.backup");
    rackmedic("backup", backup, "--data", cluster.data()).succeeded();
    return backup;
  }

  private void assertIsBack() throws Exception {
    cluster.awaitMetrics(
        "rackmedic_node_up{node=\"gpu001\"} 1",
        "rackmedic_node_held{node=\"gpu002\"} 1",
        "rackmedic_automation_stopped 1.0");
    assertThat(cluster.history("gpu002"))
        .extracting(HistoryEntry::type)
        .containsExactly("enrolled", "held");
  }

  @Test
  void withTheDiskFullMetricsFlowAndARepairWaits() throws Exception {
    HostTree tree = tree("gpu01", 1, 1);
    Files.createDirectories(cluster.data());
    Program collector =
        cluster.startCollector(
            "",
            "unshare",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=4m none \"$0\" && exec \"$@\"",
            cluster.data());
    Path disk = Path.of("/proc/" + collector.process().pid() + "/root" + cluster.data());
    for (String token : List.of("join.token", "admin.token")) {
      Files.copy(disk.resolve(token), cluster.data().resolve(token));
    }
    cluster.startAgent("gpu01", tree, Map.of("RACKMEDIC_DEBOUNCE", "0"));
    cluster.awaitUp("gpu01");
    // With no reader, SQLite would free its log at the first failure, and carry on in that space.
    assertThat(cluster.history("gpu01")).isNotEmpty();

    assertThatThrownBy(() -> Files.write(disk.resolve("ballast"), new byte[8 << 20]))
        .hasMessageContaining("No space left");
    tree.write(SimulatedPorts.folder(0) + "state", "1: DOWN");
    cluster.awaitMetrics(
        "rackmedic_store_up 0.0",
        "rackmedic_rdma_port_active{node=\"gpu01\",device=\"mlx5_0\",port=\"1\"} 0");
    Files.delete(tree.at("/dev/infiniband/uverbs0"));
    cluster.awaitMetrics(
        "rackmedic_repair_waiting{node=\"gpu01\",action=\"make-device-nodes\",guard=\"store-down\"}"
            + " 1");
    assertThat(tree.at("/dev/infiniband/uverbs0")).doesNotExist();

    Files.delete(disk.resolve("ballast"));
    cluster.awaitOutcomes(Outcome.REPAIRED);
    assertThat(cluster.history("gpu01"))
        .filteredOn(entry -> entry.type().equals("finding-raised"))
        .extracting(entry -> entry.finding().kind())
        .containsOnlyOnce("port-down", "device-node-missing");
  }
}
