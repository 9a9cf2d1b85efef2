package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.cli.Main;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.replay.ReplayRequest;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.collector.store.ClockRecord;
import io.rackmedic.core.json.Json;
import io.rackmedic.runtime.settings.Settings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Samples of the recording as its first release wrote it. They are never edited. */
class FrozenRecordingTest {
  private static final Path FROZEN = Path.of("src/test/resources/frozen/6");

  @TempDir Path folder;

  private record Outcome(int exitCode, String text) {}

  private static Outcome replay(String... arguments) {
    var out = new StringWriter();
    var writer = new PrintWriter(out, true);
    int exitCode =
        Main.run(
            writer,
            writer,
            Stream.concat(Stream.of("replay"), Stream.of(arguments)).toArray(String[]::new));
    return new Outcome(exitCode, out.toString());
  }

  private static <T> T readWhole(String json, Class<T> type) throws Exception {
    T value = Json.readStrictly(json, type);
    FrozenFormatsTest.assertKeepsAll(json, value);
    return value;
  }

  @Test
  void everyKindOfEntry() throws Exception {
    var kinds = new HashSet<Class<?>>();
    for (String line : Files.readAllLines(FROZEN.resolve("recording-entries.jsonl"))) {
      kinds.add(readWhole(line, Entry.class).input().getClass());
    }
    assertThat(kinds).hasSize(27);
  }

  @Test
  void clonesStackedHoldsAndTheClock() throws Exception {
    Path later = FROZEN.resolveSibling("8");
    for (String line : Files.readAllLines(later.resolve("recording-entries.jsonl"))) {
      readWhole(line, Entry.class);
    }
    readWhole(Files.readString(later.resolve("clock.json")), ClockRecord.class);
  }

  /** It also fails if the policy comes to decide otherwise on this history. */
  @Test
  void aSimulatedHistoryReplaysFromItsStartAndFromASnapshot() throws Exception {
    String backup = FROZEN.resolve("rackmedic.db").toString();
    for (String since : List.of("2026-01-01", "2026-01-01T00:08:00Z")) {
      Outcome outcome = replay("--backup", backup, "--since", since, "--output", "json");
      assertThat(outcome.exitCode()).as(outcome.text()).isZero();
      ReplayReport report = Json.read(outcome.text(), ReplayReport.class);
      assertThat(report.nodes()).isEqualTo(9);
      assertThat(report.differences()).isEmpty();
      assertThat(report.agreed()).isNotEmpty();
    }
  }

  @Test
  void aReportARequestAndTheSetting() throws Exception {
    readWhole(Files.readString(FROZEN.resolve("replay-report.json")), ReplayReport.class);
    ReplayRequest request =
        readWhole(Files.readString(FROZEN.resolve("replay-request.json")), ReplayRequest.class);
    assertThat(FleetSettings.rules(request.with()).written()).isEqualTo(request.with());
    Settings settings =
        Settings.gather(
            CollectorSettings.ALL, FROZEN.resolve("collector.yaml"), Map.of(), Map.of());
    assertThat(CollectorSettings.config(settings, false).keepRecording()).hasDays(90);
  }

  @Test
  void whatCannotBeReplayedGetsAClearError() throws Exception {
    String backup = FROZEN.resolve("rackmedic.db").toString();
    Path notes =
        Files.writeString(
            folder.resolve("notes"), "not a database, but long enough to be taken for one");
    Path mistake = Files.writeString(folder.resolve("auto.yaml"), "away: 5m\nautomation: atuo\n");
    Map.of(
            "There is no recording to replay",
                replay("--backup", "src/test/resources/frozen/3/rackmedic.backup"),
            "is no backup from 'rackmedic backup'", replay("--backup", notes.toString()),
            "no such file", replay("--backup", folder.resolve("none").toString()),
            "auto.yaml:2: automation: 'atuo' is not known",
                replay("--backup", backup, "--with", mistake.toString()),
            "Nothing was recorded since 2026-02-01",
                replay("--backup", backup, "--since", "2026-02-01"))
        .forEach((message, outcome) -> {
          assertThat(outcome.text()).contains(message);
          assertThat(outcome.exitCode()).isEqualTo(64);
        });
  }
}
