package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The commands that prove a fleet fit, against a real collector and simulated nodes. */
class FitnessIT extends ClusterTestBase {
  @Test
  void aRackIsTestedLearnedAndChosenFrom() throws Exception {
    cluster.startCollector("");
    cluster.startSimulator(5);
    cluster.awaitHealthy(5);

    assertThat(cluster.client("test", "fabric", "sim[001-005]").succeeded().out())
        .containsPattern("sim005 +mlx5_7/1 +passed +384.0 Gb/s +384.0 Gb/s +96%")
        .endsWith("40 passed\n");
    assertThat(cluster.client("test", "gpu", "sim002").succeeded().out()).endsWith("8 passed\n");
    cluster.awaitMetrics(
        "rackmedic_link_test_rate_ratio{node=\"sim001\",device=\"mlx5_0\",port=\"1\",path=\"cable\"}"
            + " 0.96",
        "rackmedic_link_test_bandwidth_bytes_per_second{node=\"sim001\",device=\"mlx5_0\",port=\"1\",path=\"cable\",operation=\"read\"}"
            + " 48000000000",
        "rackmedic_tests_total{test=\"link\",verdict=\"passed\"} 40.0");
    assertThat(cluster.client("history", "sim002").out())
        .contains("test-started", "gpu 0000:18:00.0 passed");

    Path profile = folder.resolve("rack.yaml");
    assertThat(
            cluster
                .client("profile", "learn", profile, "--nodes", "sim[001-005]")
                .succeeded()
                .out())
        .containsPattern("(?s)Left empty:.*rdma.ofed");
    cluster.client("hold", "sim003", "--reason", "work").succeeded();
    assertThat(cluster.client("nodes", "--meets", profile).succeeded().out())
        .isEqualTo("sim[001-002,004-005]\n");

    Files.writeString(profile, Files.readString(profile).replace("550.54.15", "535.54.03"));
    Program drift = cluster.client("profile", "learn", profile, "--nodes", "sim001");
    assertThat(drift.out()).containsPattern("gpu.driver +535.54.03 +550.54.15");
    assertThat(drift.exitCode()).isEqualTo(1);
    assertThat(cluster.client("nodes", "--meets", profile).exitCode()).isEqualTo(1);
  }

  @Test
  void theExampleProfileIsHeldAgainstThisNodesRealPrograms() throws Exception {
    Prerequisites.programs("python3");
    HostTree tree = tree("n1", 8, 8);
    tree.lend("bash");
    Files.createDirectories(tree.at("/var/tmp"));
    Path packages = Files.createDirectories(folder.resolve("site/torch-2.10.0.dist-info"));
    Files.writeString(packages.resolve("METADATA"), "Name: torch\nVersion: 2.10.0+cu128\n");
    Program check =
        cluster
            .start(
                Map.of("PYTHONPATH", packages.getParent().toString()),
                Program.RACKMEDIC,
                "check",
                "--root",
                tree.root(),
                "--profile",
                Program.CHECKOUT.resolve("deploy/profiles/training.yaml"))
            .finish(Cluster.TIMEOUT);
    assertThat(check.out())
        .containsPattern("gpu.count +8 +8 +met")
        .containsPattern("python.torch +>= 2.4 +2.10.0\\+cu128 +met")
        .containsPattern("programs.python3 +>= 3.11 +3\\.\\d+");
  }
}
