package io.rackmedic.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.testing.LinkEnd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's verdict, and what Slurm's prolog and health check make of it. */
class VerdictTest {
  private static final Path SCRIPTS = Path.of("../deploy/slurm").toAbsolutePath();

  private final RepairHarness repairs = new RepairHarness();
  private final AgentHarness harness = repairs.harness;
  @TempDir Path folder;

  @BeforeEach
  void installSlurm() throws IOException {
    standIn("sinfo", "echo none; echo none");
    standIn("scontrol", "printf '%s\\n' \"$@\" >>asked");
  }

  private void standIn(String name, String script) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(folder.resolve(name), "#!/bin/sh\n" + script + "\n"),
        PosixFilePermissions.fromString("rwx------"));
  }

  /** The scripts read this machine's uptime, so the simulated node is given the same. */
  private void startAgent() throws IOException {
    repairs
        .host
        .kernel()
        .setUptime(
            Duration.ofSeconds(
                Long.parseLong(
                    Files.readString(Path.of("/proc/uptime")).replaceFirst("(?s)\\..*", ""))));
    harness.start();
  }

  private void publish(String verdict) throws IOException {
    Files.writeString(folder.resolve("verdict"), verdict);
  }

  private void publishDrain(String reason) throws IOException {
    startAgent();
    harness.drain(reason);
    publish(repairs.verdict());
  }

  private Step run(String script, String path) throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder(SCRIPTS.resolve(script).toString())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "PATH",
                path,
                "RACKMEDIC_VERDICT",
                folder.resolve("verdict").toString(),
                "SLURMD_NODENAME",
                "gpu07"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Step(script, process.waitFor(), output.strip());
  }

  private Step prolog() throws IOException, InterruptedException {
    return run("prolog", folder.resolve("no-programs").toString());
  }

  /** The arguments that it gave to scontrol. */
  private List<String> healthCheck() throws IOException, InterruptedException {
    Path asked = Files.writeString(folder.resolve("asked"), "");
    var _ = run("health-check", folder.toString());
    return Files.readAllLines(asked);
  }

  private void assertBothPass() throws IOException, InterruptedException {
    assertThat(prolog()).isEqualTo(new Step("prolog", 0, ""));
    assertThat(run("health-check", folder.toString())).isEqualTo(new Step("health-check", 0, ""));
    assertThat(folder.resolve("asked")).doesNotExist();
  }

  private void assertBothAct(String reason) throws IOException, InterruptedException {
    assertThat(prolog()).isEqualTo(new Step("prolog", 1, "rackmedic: " + reason));
    assertThat(healthCheck())
        .containsExactly("update", "NodeName=gpu07", "State=DRAIN", "Reason=rackmedic: " + reason);
  }

  @Test
  void aDrainKeepsJobsAway() throws Exception {
    publishDrain("port-flapping mlx5_0/1");
    assertBothAct("port-flapping mlx5_0/1");
  }

  @Test
  void soDoesARepairUnderWay() throws Exception {
    startAgent();
    var meanwhile = new ArrayList<String>();
    repairs.before(
        "ibportstate",
        () -> {
          harness.settle();
          meanwhile.add(repairs.verdict());
        });
    harness.order(new Action.ResetPort(List.of("mlx5_0/1")));
    assertThat(repairs.verdict()).startsWith("ok ");
    publish(meanwhile.getFirst());
    assertBothAct("reset-port mlx5_0/1");
  }

  @Test
  void aTestDoesNotSinceItGivesWayToAJob() {
    var meanwhile = new ArrayList<String>();
    repairs.before(
        "ib_write_bw",
        () -> {
          harness.settle();
          meanwhile.add(repairs.verdict());
        });
    harness
        .start()
        .order(new Action.TestLink(List.of(new LinkEnd("mlx5_0", 1, null, null)), 18515, 0, false));
    assertThat(meanwhile).singleElement().asString().startsWith("ok ");
  }

  @Test
  void aFaultForWhichNoDrainWasGrantedPasses() throws Exception {
    startAgent();
    repairs.host.gpus().removeUvmNodes();
    assertThat(harness.runUntilDebounced().findings()).isNotEmpty();
    publish(repairs.verdict());
    assertBothPass();
  }

  @Test
  void aNodeThatOptsInTurnsJobsAwayFromALostGpuWithNoCollector() throws Exception {
    harness.config = harness.config.rejectingJobsFor(Set.of(FindingKind.GPU_LOST));
    harness.reachable = false;
    startAgent();
    repairs.host.gpus().failWith(0, NvmlCode.GPU_LOST);
    harness.runUntilDebounced();
    publish(repairs.verdict());
    assertThat(prolog()).isEqualTo(new Step("prolog", 1, "rackmedic: gpu-lost 0000:18:00.0"));
    assertThat(healthCheck()).as("a drain that the collector would lift").isEmpty();

    repairs.host.gpus().failWith(0, NvmlCode.SUCCESS);
    harness.runUntilDebounced();
    publish(repairs.verdict());
    assertThat(prolog()).isEqualTo(new Step("prolog", 0, ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"unasked", "other kind", "held", "unconfirmed", "ignored", "observe"})
  void anyDoubtLetsJobsIn(String doubt) {
    AgentConfig rejecting = harness.config.rejectingJobsFor(Set.of(FindingKind.GPU_LOST));
    var ignore = List.of(new DiagnosisRules.Ignore(FindingKind.GPU_LOST, null));
    harness.config =
        switch (doubt) {
          case "unasked" -> harness.config;
          case "other kind" -> harness.config.rejectingJobsFor(Set.of(FindingKind.PORT_DOWN));
          case "observe" -> rejecting.observing();
          case "ignored" ->
              rejecting.withRules(
                  new DiagnosisRules(
                      Duration.ZERO, Duration.ZERO, ignore, Map.of(), LogSettings.DEFAULT));
          default -> rejecting;
        };
    harness.start();
    if (doubt.equals("unconfirmed")) {
      repairs.host.gpus().failWith(0, NvmlCode.GPU_LOST);
      harness.runUntilDebounced();
      repairs.host.gpus().failLibraryWith(NvmlCode.NO_LIBRARY);
    } else {
      repairs.host.kernel().log("NVRM: GPU 0000:18:00.0: GPU has fallen off the bus.");
    }
    if (doubt.equals("held")) {
      harness.hold();
    }
    assertThat(harness.runUntilDebounced().faults())
        .singleElement()
        .asString()
        .contains("gpu-lost");
    assertThat(repairs.verdict()).startsWith("ok ");
  }

  @Test
  void aDeadAgentsVerdictPasses() throws Exception {
    repairs.host.kernel().setUptime(Duration.ZERO);
    harness.start();
    harness.drain("xid");
    assertThat(repairs.verdict()).isEqualTo("drain 30 xid\n");
    publish(repairs.verdict());
    assumeTrue(
        Double.parseDouble(Files.readString(Path.of("/proc/uptime")).replaceFirst("(?s) .*", ""))
            > 30);
    assertBothPass();
  }

  @Test
  void aDrainIsRenewedBeforeItExpiresAndEndsWithTheCollector() {
    repairs.host.kernel().setUptime(Duration.ZERO);
    harness.start();
    harness.drain("xid");
    for (int second = 0; second < 90; second++) {
      harness.run(1);
      assertThat(repairs.verdict()).startsWith("drain ");
      assertThat(Long.parseLong(repairs.verdict().replaceAll("\\D", "")))
          .isGreaterThan(harness.monotonic().toSeconds() + 10);
    }
    harness.drain(null);
    assertThat(repairs.verdict()).startsWith("ok ");
    harness.drain("xid");
    harness.reachable = false;
    harness.disconnect();
    harness.run(5);
    assertThat(repairs.verdict()).startsWith("ok ");
  }

  @Test
  void noFilePasses() throws Exception {
    assertBothPass();
    Files.createDirectory(folder.resolve("verdict"));
    assertBothPass();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\n",
        "drain\n",
        "drain soon xid\n",
        "drain -1 xid\n",
        "drain 1+9999999999 xid\n",
        "drain 99999999999999999999999 xid\n",
        "draining 9999999999 xid\n",
        "ok 9999999999\ndrain 9999999999 xid\n",
        "\0\1\2"
      })
  void aGarbledFilePasses(String text) throws Exception {
    publish(text);
    assertBothPass();
  }

  @Test
  void aReasonStaysText() throws Exception {
    publishDrain("$(touch x) `touch x` * %s \\n \"a|b'\nState=RESUME");
    assertThat(prolog().output())
        .isEqualTo("rackmedic: $(touch x) `touch x` * %s \\n \"a|b' State=RESUME");
    assertThat(healthCheck())
        .hasSize(4)
        .endsWith("Reason=rackmedic: $(touch x) `touch x` * %s ?n ?a?b? State=RESUME");
    assertThat(folder.resolve("x")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo 'bad fan'",
        "echo 'rackmedic: earlier'",
        "echo 'none of the fans turn'",
        "true",
        "echo none; exit 1"
      })
  void theHealthCheckDrainsOnlyANodeKnownToHaveNoReason(String sinfo) throws Exception {
    publishDrain("xid");
    standIn("sinfo", sinfo);
    assertThat(healthCheck()).isEmpty();
  }

  @Test
  void theHealthCheckNeverResumes() throws Exception {
    standIn("sinfo", "echo 'rackmedic: xid'");
    publishDrain(null);
    assertBothPass();
  }
}
