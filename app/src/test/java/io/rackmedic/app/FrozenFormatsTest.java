package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.capture.CaptureReader;
import io.rackmedic.agent.link.Transport;
import io.rackmedic.agent.local.AgentConfig;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.run.Agent;
import io.rackmedic.agent.run.AgentEnvironment;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.store.LocalHold;
import io.rackmedic.agent.store.Spool;
import io.rackmedic.agent.store.StateFile;
import io.rackmedic.cli.Main;
import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.document.AcceptancePage;
import io.rackmedic.collector.policy.node.NodeState;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.run.Collector;
import io.rackmedic.collector.run.CollectorConfig;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.NodeDocument;
import io.rackmedic.collector.store.NodeDocuments;
import io.rackmedic.core.api.AcceptanceReport;
import io.rackmedic.core.job.JobRun;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.profile.Requirement;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.ProfileFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Samples of what is stored or sent, as each release wrote them; a later folder has what its
 * release added. They are never edited: every later version must read them whole.
 */
class FrozenFormatsTest {
  private static final Path FROZEN = Path.of("src/test/resources/frozen/1");
  private static final Path SECOND = FROZEN.resolveSibling("2");

  @TempDir Path folder;

  /** Every value of the sample is still there when it has been read and written again. */
  static void assertKeepsAll(String sample, Object read) throws Exception {
    assertHolds(Json.read(Json.write(read), JsonNode.class), Json.read(sample, JsonNode.class));
  }

  private static void assertHolds(JsonNode actual, JsonNode sample) {
    if (sample.isObject()) {
      sample
          .properties()
          .forEach(field -> assertHolds(actual.path(field.getKey()), field.getValue()));
    } else if (sample.isArray()) {
      assertThat(actual).hasSameSizeAs(sample);
      IntStream.range(0, sample.size()).forEach(i -> assertHolds(actual.path(i), sample.get(i)));
    } else {
      assertThat(actual.toString()).isEqualTo(sample.toString());
    }
  }

  private Path copied(String name) throws IOException {
    return Files.copy(FROZEN.resolve(name), folder.resolve(Path.of(name).getFileName()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "3", "5", "8", "9", "10", "11"})
  void messages(String release) throws Exception {
    Path samples = FROZEN.resolveSibling(release);
    for (String line : Files.readAllLines(samples.resolve("agent-messages.jsonl"))) {
      assertKeepsAll(line, Json.read(line, AgentMessage.class));
    }
    for (String line : Files.readAllLines(samples.resolve("collector-messages.jsonl"))) {
      CollectorMessage message = CollectorMessage.decode(line);
      assertKeepsAll(line, message);
      if (message instanceof CollectorMessage.Order) {
        assertThat(Json.write(message))
            .as("an old agent refuses a command with a new field")
            .isEqualTo(line);
      }
    }
  }

  @Test
  void spool() throws Exception {
    List<String> lines = Files.readAllLines(copied("spool.jsonl"));
    try (DataFolder data = DataFolder.open(folder)) {
      var spool = new Spool(data, Instant.EPOCH);
      assertThat(spool.id()).isEqualTo("e0a6c9de-6b0f-4d3e-8a0b-6a4c2f1d7e90");
      long sequence = 0;
      for (String line : lines.subList(1, lines.size())) {
        AgentMessage.Numbered event = spool.after(sequence).orElseThrow();
        assertKeepsAll(line, event);
        sequence = event.sequence();
      }
      assertThat(spool.after(sequence)).isEmpty();
    }
  }

  @Test
  void aNodeInThePowerCycleThatItsBmcConfirmed() throws Exception {
    String sample = Files.readString(FROZEN.resolveSibling("9/node.json"));
    NodeState node =
        NodeDocuments.restore(
            "n2", Json.readStrictly(sample, NodeDocument.class), Instant.EPOCH, null);
    assertThat(node.power().mayBeOff()).isTrue();
    assertKeepsAll(sample, NodeDocuments.of(node));
    String entry = Files.readString(FROZEN.resolveSibling("9/recording-entries.jsonl"));
    assertKeepsAll(entry, Json.readStrictly(entry, Entry.class));
  }

  @Test
  void jobRun() throws Exception {
    String run = Files.readString(FROZEN.resolveSibling("10/job-run.json"));
    assertKeepsAll(run, Json.readStrictly(run, JobRun.class));
  }

  @Test
  void acceptance() throws Exception {
    String report = Files.readString(FROZEN.resolveSibling("11/acceptance.json"));
    assertKeepsAll(report, Json.readStrictly(report, AcceptanceReport.class));
    assertThat(AcceptancePage.render(Json.read(report, AcceptanceReport.class)))
        .contains("3 of 8", "S123456");
  }

  @Test
  void holdAndDebts() throws Exception {
    String hold = Files.readString(SECOND.resolve("hold.json"));
    assertKeepsAll(hold, LocalHold.parse(Optional.of(hold), Instant.EPOCH).orElseThrow());

    SimulatedHost host = SimulatedHost.of("node", 0, 0);
    host.files().put("/proc/sys/kernel/random/boot_id", "5b1c7a52-0c1e-4f0a-9d55-3f6f0a8f2c11");
    var run = new ArrayList<String>();
    host.control().watch(launch -> run.add(launch.shown()));
    var storage = new MemoryStorage();
    storage.write("restore.json", Files.readString(SECOND.resolve("restore.json")));
    Transport nowhere =
        _ ->
            new Transport.Connection() {
              @Override
              public void send(String message) {}

              @Override
              public void close() {}
            };
    new Agent(
            AgentConfig.DEFAULT,
            new AgentEnvironment(
                host.asHost(),
                storage,
                List.of(nowhere),
                Clock.SYSTEM,
                new SplittableRandom(1),
                Runnable::run,
                Runnable::run))
        .tick();
    assertThat(run).contains("systemctl start opensm");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "9"})
  void agentState(String release) throws Exception {
    String sample = Files.readString(copied("../" + release + "/state.json"));
    try (DataFolder data = DataFolder.open(folder)) {
      assertKeepsAll(
          sample, new StateFile(data, "5b1c7a52-0c1e-4f0a-9d55-3f6f0a8f2c11", null).get());
    }
  }

  /** The authority's key is a secret, so the sample's was blanked. */
  @Test
  void backup() throws Exception {
    Path backup = copied("../3/rackmedic.backup");
    try (var connection = Database.asItIs(backup).getConnection();
        var update =
            connection.prepareStatement(
                "UPDATE controls SET document = ? WHERE name = 'authority'")) {
      update.setString(1, Authority.create(Instant.EPOCH));
      update.executeUpdate();
    }
    var out = new StringWriter();

    assertThat(
            Main.run(
                new PrintWriter(out),
                new PrintWriter(out),
                "restore",
                backup.toString(),
                "--data",
                folder.resolve("new").toString()))
        .as("%s", out)
        .isZero();
    assertThat(out.toString()).contains("2 nodes, 0 repairs and 7 lines of history");
  }

  @Test
  void captureAndProfile() throws IOException {
    try (InputStream archive = Files.newInputStream(FROZEN.resolve("capture.zip"))) {
      LocalCheck.Result result =
          CaptureReader.open(archive, "capture.zip")
              .against(ProfileFile.read(FROZEN.resolve("profile.yaml")))
              .check();
      assertThat(result.findings())
          .extracting(finding -> finding.shownSeverity().word() + " " + finding.title())
          .containsExactly(
              "failed gpu-xid 119 0000:28:00.0",
              "degraded device-node-missing /dev/infiniband/umad0",
              "info port-no-sm mlx5_1/1");
      assertThat(result.profile())
          .hasSize(10)
          .allMatch(line -> line.status() == Requirement.Status.MET);
    }
  }

  /** The answers beside the database are what its own collector gave after a restart. */
  @ParameterizedTest
  @CsvSource({
    "1, 2026-12-25T12:00:00Z, 3, grafana, viewer",
    "2, 2026-12-25T12:06:16Z, 10, initial, join",
    "3, 2026-12-25T17:31:44Z, 4, alertmanager, alerts",
    "4, 2026-12-25T20:31:05Z, 2, sim001, node-join"
  })
  void database(String release, Instant moment, int routes, String tokenName, String role)
      throws Exception {
    copied("../" + release + "/rackmedic.db");
    // The authority's key is a secret, so the sample has none: one is made to stand beside it.
    try (DataFolder data = DataFolder.open(folder)) {
      data.write(Authority.FILE, Authority.create(Instant.EPOCH));
    }
    CollectorConfig config = LocalCollector.config(folder, null, true);
    Clock then =
        new Clock() {
          @Override
          public Instant now() {
            return moment;
          }

          @Override
          public Duration monotonic() {
            return Duration.ZERO;
          }
        };
    try (var collector = new Collector(config, then, _ -> {})) {
      String token = Files.readString(folder.resolve("admin.token")).strip();
      JsonNode answers =
          Json.read(
              Files.readString(FROZEN.resolveSibling(release).resolve("database-answers.json")),
              JsonNode.class);
      assertThat(answers.size()).isEqualTo(routes);
      for (var answer : answers.properties()) {
        assertHolds(
            Json.read(
                Cluster.fetch(
                        "GET",
                        "http://" + collector.address() + "/api/v1/" + answer.getKey(),
                        token,
                        "")
                    .body(),
                JsonNode.class),
            answer.getValue());
      }
      assertThat(
              Cluster.fetch("GET", "http://" + collector.address() + "/api/v1/tokens", token, "")
                  .body())
          .contains("\"name\":\"%s\",\"role\":\"%s\"".formatted(tokenName, role));
    }
  }
}
