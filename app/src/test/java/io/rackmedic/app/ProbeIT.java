package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real scripts, run by the real agent as another user. */
class ProbeIT extends ClusterTestBase {
  private HostTree tree;

  @BeforeEach
  void makeTree() throws Exception {
    Prerequisites.programs("setpriv", "timeout");
    tree = tree("n1", 0, 0);
    Prerequisites.root();
    tree.lend("bash", "timeout", "setpriv", "id");
    Files.createDirectories(tree.at("/scratch"));
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private Program probe(String script, String settings) throws Exception {
    tree.install("/etc/rackmedic/probes/site", script);
    tree.write(
        "/etc/rackmedic/agent.yaml", "probes: {user: nobody, scratch: /scratch, " + settings + "}");
    return Program.rackmedic(folder, "test", "probe", "site", "--root", tree.root());
  }

  @Test
  void aProbeRunsAsTheSitesUserInItsEnvironmentAndLeavesNothing() throws Exception {
    Program run =
        probe(
                """
                echo chatter >&2
                echo "OK: $(id -un) with $TOOLKIT | time=1s"
                echo "scratch=$(basename "$(dirname "$PWD")")"
                mkdir -p "$TMPDIR/deep"; ln -s %s "$TMPDIR/deep/link"
                sleep 600 > /dev/null 2>&1 &
                echo "left=$!"
                """
                    .formatted(tree.at("/etc")),
                "setup: 'echo loading; export TOOLKIT=cuda12'")
            .succeeded();
    assertThat(run.out())
        .contains("site: OK: nobody with cuda12\n", "scratch = scratch")
        .doesNotContain("chatter", "loading");
    assertThat(tree.at("/scratch")).isEmptyDirectory();
    assertThat(tree.at("/etc/rackmedic/agent.yaml")).exists();
    Path leftBehind =
        Path.of("/proc", run.out().replaceFirst("(?s).*left = (\\d+).*", "$1"), "cwd");
    await()
        .until(() ->
            !Files.isSymbolicLink(leftBehind) || !Files.exists(leftBehind.resolveSibling("exe")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {
        "echo WARNING: warm; exit 1 # '' # 1 # WARNING: warm",
        "echo CRITICAL: wrong; yes | head -c 9000000; exit 2 # '' # 2 # CRITICAL: wrong",
        "echo Traceback >&2; exit 1 # '' # 3 # exit 1: Traceback",
        "sleep 600 # deadline: 1s # 3 # killed after 1s",
        "echo OK # setup: module load nothing # 3 # probes.setup failed"
      })
  void exitCodesAreNagiosAndACrashIsNoVerdict(
      String script, String settings, int exitCode, String said) throws Exception {
    Program run = probe(script, settings);
    assertThat(run.out()).contains(said).hasSizeLessThan(2000);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }

  @ParameterizedTest
  @CsvSource({"site, root", "another, nobody"})
  void aScheduledProbeCanHaveAUserOfItsOwn(String scheduled, String runsAs) throws Exception {
    Program run =
        probe("echo OK: $(id -un)", "schedule: [{name: " + scheduled + ", every: 1d, user: root}]");

    assertThat(run.succeeded().out()).contains("site: OK: " + runsAs + "\n");
  }

  @Test
  void aFolderThatOthersCanWriteToIsRefused() throws Exception {
    Files.setPosixFilePermissions(
        Files.createDirectories(tree.at("/etc/rackmedic")),
        PosixFilePermissions.fromString("rwxrwxrwx"));
    Program run = probe("echo OK", "");
    assertThat(run.out().replaceAll("\\s+", " ")).contains("must belong to root");
    assertThat(run.exitCode()).isEqualTo(3);
  }

  @Tag("full")
  @Test
  void aNodeThatAScheduledProbeHasDrainedIsProbedAgainAndReturns() throws Exception {
    tree.install("/etc/rackmedic/probes/diag", "echo CRITICAL: bad; exit 2");
    tree.write(
        "/etc/rackmedic/agent.yaml",
        "probes: {scratch: /scratch, schedule: [{name: diag, every: 1d}]}");
    cluster.startCollector("automation: auto\ntreatments: {probation: 1s}");
    cluster.startAgent("n1", tree, Map.of());
    Path verdict = tree.at("/run/rackmedic/verdict");
    await()
        .atMost(Duration.ofMinutes(3))
        .until(() -> Files.exists(verdict) && Files.readString(verdict).startsWith("drain "));

    tree.install("/etc/rackmedic/probes/diag", "echo OK");
    cluster.awaitMetrics(
        Duration.ofMinutes(3), "rackmedic_node_health{node=\"n1\",state=\"healthy\"} 1");
    await().atMost(Cluster.TIMEOUT).until(() -> Files.readString(verdict).startsWith("ok "));
  }

  @Tag("full")
  @Test
  void scheduledResultsBecomeFindingsLimitationsAndFacts() throws Exception {
    tree.install(
        "/etc/rackmedic/probes/abilities", "echo OK; echo 'fp8=no: it needs sm_89'; echo bf16=yes");
    tree.install("/etc/rackmedic/probes/diag", "echo CRITICAL: bad; exit 2");
    tree.write(
        "/etc/rackmedic/agent.yaml",
        "probes: {scratch: /scratch, schedule: [{name: abilities, every: 1d}, {name: diag, every:"
            + " 1d}]}\n"
            + "survey: {programs: [bash, no-such-program]}");
    cluster.startCollector("");
    cluster.startAgent("n1", tree, Map.of());
    cluster.awaitMetrics(
        "rackmedic_finding{node=\"n1\",kind=\"probe-failed\",device=\"diag\",severity=\"failed\"}"
            + " 1");
    assertThat(cluster.node("n1").limitations())
        .containsExactly("The abilities probe found no fp8: it needs sm_89");

    tree.install("/etc/rackmedic/probes/diag", "echo OK");
    cluster.client("test", "probe", "diag", "n1").succeeded();
    cluster.awaitMetrics("rackmedic_node_health{node=\"n1\",state=\"healthy\"} 1");
    assertThat(cluster.client("test", "probe", "../../bin/sh", "n1").exitCode()).isEqualTo(64);

    Path profile =
        Files.writeString(
            folder.resolve("p.yaml"),
            "probes: {diag: ok, abilities.bf16: true}\nprograms: {bash: '>= 4'}");
    assertThat(cluster.client("nodes", "--meets", profile).succeeded().out()).isEqualTo("n1\n");
    Files.writeString(profile, "probes: {abilities.fp8: yes}");
    assertThat(cluster.client("nodes", "--meets", profile).err())
        .contains("Left out n1: probes.abilities.fp8 needs yes: no: it needs sm_89");
  }
}
