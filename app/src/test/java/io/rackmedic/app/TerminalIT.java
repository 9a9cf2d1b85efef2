package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.simulator.SimulatedFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The command line as a person uses it: at a terminal, in a shell and with hostlists. */
class TerminalIT extends ClusterTestBase {
  private Map<String, String> environment(String... more) {
    var all =
        new HashMap<>(
            Map.of(
                "RACKMEDIC_URL",
                cluster.address(),
                "RACKMEDIC_TOKEN_FILE",
                cluster.data().resolve("admin.token").toString(),
                "TERM",
                "xterm",
                "NO_COLOR",
                ""));
    IntStream.range(0, more.length / 2)
        .forEach(pair -> all.put(more[2 * pair], more[2 * pair + 1]));
    return all;
  }

  private Program atATerminal(String arguments, String... variables) throws IOException {
    return cluster.start(
        environment(variables),
        "script",
        "--quiet",
        "--flush",
        "--command",
        Program.RACKMEDIC + " " + arguments,
        "/dev/null");
  }

  @Tag("full")
  @Test
  void aFleetIsWatchedRepairedAndListed() throws Exception {
    Prerequisites.programs("script", "bash");
    Program collector = cluster.startCollector("treatments: {probation: 1s, mostOutShare: 100%}");
    SimulatedFleet fleet = cluster.simulate(3);
    cluster.awaitHealthy(3);
    Program watch = atATerminal("status --watch");
    watch.awaitOutput("\033\\[32mhealthy(?s).*3 nodes: 3 healthy");
    assertThat(atATerminal("status", "NO_COLOR", "1").finish(Cluster.TIMEOUT).out())
        .contains("3 healthy")
        .doesNotContain("\033");

    Xid.logOn(fleet, 119, "\033[2J;=1+1", 1, 2);
    watch.awaitOutput("NEEDS YOU");
    cluster.awaitGuard("gpu001", "approval");
    cluster.awaitGuard("gpu002", "approval");
    assertThat(cluster.client("explain", "gpu[001-002]").succeeded().out())
        .contains("gpu001 is failed", "gpu002 is failed")
        .doesNotContain("\033");
    Program approval = cluster.client("approve", "gpu[001-002]", "--wait").succeeded();
    assertThat(approval.err()).contains("gpu002  done; the node is healthy");
    assertThat(approval.out()).contains("2 nodes: 2 healthy");
    assertThat(cluster.client("history", "gpu[002-003]", "--output", "csv").succeeded().out())
        .startsWith("at,node,type,summary,jobs\r\n")
        .contains("gpu003,enrolled", ";'=1+1")
        .doesNotContain("gpu001", "\033");
    assertThat(cluster.client("hold", "gpu001", "--reason", "x", "--output", "csv").exitCode())
        .isEqualTo(64);
    assertThat(cluster.node("gpu001").hold()).isNull();

    assertThat(
            cluster
                .start(
                    environment(),
                    "bash",
                    "-c",
                    """
                    source <("$0" completion)
                    try() { COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; COMPREPLY=(); _complete_rackmedic_with_nodes 2> /dev/null; echo "${COMPREPLY[@]}"; }
                    try expl; try status --wa; try explain gpu; try repair gpu001 reset-
                        try hold --for = 2h --reason x gpu001,gpu003
                    """,
                    Program.RACKMEDIC)
                .finish(Cluster.TIMEOUT)
                .out()
                .lines())
        .containsExactly(
            "explain", "--watch", "gpu001 gpu002 gpu003", "reset-port reset-gpu", "gpu001,gpu003");
    Files.writeString(folder.resolve("collector.yaml"), "{}");
    cluster.client("config", "reload").succeeded();
    Path mistaken = Files.writeString(folder.resolve("mine.yaml"), "automation: never\nalow: []");
    Program checked = Program.rackmedic(folder, "config", "check", "collector", mistaken);
    assertThat(checked.exitCode()).isEqualTo(64);
    assertThat(checked.out()).contains("2 mistakes");
    Program asked =
        cluster.start(
            environment(),
            "sh",
            "-c",
            "echo n | script --quiet --command \"$0 repair 'gpu[001-003]' reboot\" /dev/null",
            Program.RACKMEDIC);
    asked.awaitOutput(
        "takes 3 nodes out of service at once. The limit allows 1(?s).*Nothing was changed");

    collector.kill();
    watch.awaitOutput("no answer");
  }
}
