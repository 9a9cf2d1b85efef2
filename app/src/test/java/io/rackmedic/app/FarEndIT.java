package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real smpquery, on ibsim's fabric. */
@Tag("full")
class FarEndIT extends ClusterTestBase {
  @Test
  void aPortIsTracedToItsSwitchAndHeldAgainstThePlan() throws Exception {
    Prerequisites.root();
    Prerequisites.programs("ibsim", "smpquery");
    Path fabric =
        Files.writeString(
            folder.resolve("fabric.net"),
"""
Switch 8 "MF0;leaf07:MQM9700/U1"
[5] "gpu1"[1]

Hca 1 "gpu1"
[1] "MF0;leaf07:MQM9700/U1"[5]
""");
    String socket = "rackmedic" + ProcessHandle.current().pid();
    cluster.start(Map.of("IBSIM_SOCKNAME", socket), "ibsim", "-s", "-n", fabric);
    HostTree tree = tree("gpu1", 0, 1);
    // ibsim has a name of its own for the adapter.
    tree.install(
        "/usr/sbin/smpquery",
        "shift 2\ncd %s\nIBSIM_SOCKNAME=%s SIM_HOST=gpu1 LD_PRELOAD=$(echo /usr/lib/*/umad2sim/libumad2sim.so) exec %s \"$@\""
            .formatted(folder, socket, Prerequisites.find("smpquery").orElseThrow()));
    for (String tool : List.of("write_bw", "read_bw", "write_lat", "read_lat")) {
      tree.install("/usr/bin/ib_" + tool, "exit 1");
    }
    cluster.startCollector("");
    cluster.startAgent("gpu1", tree, Map.of());
    cluster.awaitUp("gpu1");
    Path plan =
        Files.writeString(
            folder.resolve("plan.csv"), "node,port,switch,switch port\ngpu1,mlx5_0,leaf07,6");

    Program run =
        cluster.client(
            "test",
            "acceptance",
            "gpu1",
            "--cabling",
            plan,
            "--report",
            folder.resolve("report.html"),
            "--output=json");

    assertThat(run.out())
        .containsPattern(
            "it is on port 5 of MF0;leaf07:MQM9700/U1 \\(0x\\w+\\), and the plan says port 6 of"
                + " leaf07");
  }
}
