package io.rackmedic.collector.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.access.Tokens;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Integrity;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.collector.store.RecordingPart;
import io.rackmedic.collector.store.Setup;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database that is lost or damaged is never taken for a new one, or for a whole one. */
class DamagedStoreTest {
  private static final int PAGE = 4096;
  private static final Instant NOW = Instant.parse("2026-03-02T08:00:00Z");
  private static final List<String> SECRETS = List.of("admin.token", "join.token", Authority.FILE);

  @TempDir Path folder;
  private Path data;
  private Path file;
  private StoreChoice store;

  @BeforeEach
  void choose() {
    data = folder.resolve("data");
    store = new StoreChoice(data, null);
    file = store.sqliteFile();
  }

  private void startAndStop() {
    start().close();
  }

  private Collector start() {
    Settings settings =
        Settings.gather(
            CollectorSettings.ALL,
            null,
            Map.of(),
            Map.of(
                "--data",
                data.toString(),
                "--listen",
                "127.0.0.1:0",
                "--agent-listen",
                "127.0.0.1:0"));
    return new Collector(CollectorSettings.config(settings, false), Clock.SYSTEM, _ -> {});
  }

  /** As releases that left no {@code installed} did, and with values that span several pages. */
  private void install() throws IOException {
    try (DataFolder owned = DataFolder.open(data)) {
      DataSource database = store.open();
      String pin = store.authority(owned, database, NOW).pin();
      try (var journal = new SqlJournal(database, NOW)) {
        new Tokens(journal, Clock.SYSTEM, pin).writeFirstTokens(owned, false);
        var batch = new Batch();
        for (int entry = 0; entry < 20; entry++) {
          batch.add(
              HistoryEntry.note("a", NOW, HistoryEntry.Type.FLAPPED, "x".repeat(entry * 400)));
        }
        batch.add("a", NOW, new AgentMessage.CapturePart("1", 0, 1, "UEsD".repeat(3000)));
        batch.add(new RecordingPart(RecordingPart.Kind.SETTINGS, 0, 0, 1, NOW, longGzip()));
        journal.commit(batch);
      }
    }
  }

  private static byte[] longGzip() throws IOException {
    byte[] noise = new byte[10_000];
    new SplittableRandom(1).nextBytes(noise);
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(noise);
    }
    return packed.toByteArray();
  }

  private void execute(String statement) throws SQLException {
    try (var connection = Database.asItIs(file).getConnection();
        var update = connection.createStatement()) {
      update.execute(statement);
    }
  }

  private Map<Path, String> contents() throws IOException {
    var contents = new TreeMap<Path, String>();
    try (var files = Files.list(data)) {
      for (Path each : files.filter(each -> !each.toString().endsWith("-shm")).toList()) {
        contents.put(each, HexFormat.of().formatHex(Files.readAllBytes(each)));
      }
    }
    return contents;
  }

  private void assertRefused(ThrowingCallable use, String cause) throws IOException {
    Map<Path, String> before = contents();
    assertThatThrownBy(use)
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(cause, "rackmedic restore");
    assertThat(contents().equals(before)).as("nothing is changed").isTrue();
  }

  private void backUp(Path to) throws IOException {
    var command = new BackupCommand();
    command.file = to;
    var _ = command.copy(store);
  }

  private void restore(Path from) throws IOException {
    var command = new RestoreCommand();
    command.file = from;
    var _ = command.copy(store);
  }

  /** It is refused before the server is asked. */
  private void move() throws IOException {
    var _ =
        new MoveDatabaseCommand()
            .copy(new StoreChoice(data, Postgres.parse("postgresql://127.0.0.1:1/none")));
  }

  private void assertRefusedEverywhere(String cause) throws IOException {
    assertRefused(this::startAndStop, cause);
    assertRefused(() -> backUp(folder.resolve("refused")), cause);
    assertRefused(this::move, cause);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100, PAGE, 5 * PAGE, -PAGE, -1024, -1})
  void aFileThatIsCutShortIsRefused(int length) throws IOException {
    install();
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, length < 0 ? whole.length + length : length));
    assertRefusedEverywhere(length == 0 ? "is empty" : "is damaged");
  }

  @ParameterizedTest
  @ValueSource(strings = {"admin.token", "join.token", Authority.FILE})
  void anyOneFileShowsThatAMissingDatabaseWasThere(String kept) throws IOException {
    Files.writeString(Files.createDirectory(data).resolve(kept), "secret");
    DataFolder.open(data).close();
    assertRefused(this::startAndStop, "is missing, but " + data.resolve(kept));
  }

  @Test
  void aLogIsKeptEvenIfItIsAllThatIsLeft() throws IOException {
    DataFolder.open(data).close();
    Files.writeString(Path.of(file + "-wal"), "commits");
    assertRefused(this::startAndStop, "rackmedic.db-wal shows");
  }

  @Test
  void tablesWithoutTheirRowsAreRefused() throws IOException, SQLException {
    install();
    execute("DELETE FROM tokens");
    assertRefusedEverywhere("holds no fleet");
  }

  @Test
  void aFolderWhoseSecretsWereMovedAwayIsStillKnown() throws IOException {
    startAndStop();
    for (String name : SECRETS) {
      Files.delete(data.resolve(name));
    }
    assertRefused(this::startAndStop, "every join token pins it");
    Files.write(file, new byte[0]);
    assertRefused(this::startAndStop, "installed shows");
  }

  /** The steps of a first start, of which only so many were done. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7})
  void aFirstStartThatCrashedGoesOn(int steps) throws Throwable {
    List<ThrowingCallable> firstStart =
        List.of(
            () -> Files.createFile(Files.createDirectory(data).resolve(Database.FILE)),
            () -> Database.open(file),
            () -> Files.writeString(data.resolve(Authority.FILE), Authority.create(NOW)),
            () -> execute("UPDATE collector SET epoch = 1"),
            () -> Files.writeString(data.resolve("join.token"), "secret"),
            () -> execute("INSERT INTO tokens VALUES ('join', 'initial', 'hash', 0)"),
            () -> Files.writeString(data.resolve("admin.token"), "secret"));
    for (ThrowingCallable step : firstStart.subList(0, steps)) {
      step.call();
    }
    startAndStop();
    assertThat(Setup.of(Database.asItIs(file))).isEqualTo(Setup.COMPLETE);
  }

  @Test
  void theRestoreThatTheRefusalNamesKeepsTheTokens() throws IOException {
    install();
    Path backup = folder.resolve("backup");
    backUp(backup);
    String admin = Files.readString(data.resolve("admin.token"));
    Files.write(file, new byte[0]);

    restore(backup);
    startAndStop();

    assertThat(data.resolve("admin.token")).hasContent(admin);
  }

  private static byte[] withZeroedPage(byte[] whole, int page) {
    byte[] damaged = whole.clone();
    Arrays.fill(damaged, page * PAGE, (page + 1) * PAGE, (byte) 0);
    return damaged;
  }

  @Test
  void noPageCanBeZeroedUnnoticed() throws IOException {
    install();
    byte[] whole = Files.readAllBytes(file);
    assertThat(Integrity.damage(file)).isEmpty();
    for (int page = 0; page < whole.length / PAGE; page++) {
      Files.write(file, withZeroedPage(whole, page));
      assertThat(Integrity.damage(file)).as("page %d", page + 1).isPresent();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "operations VALUES ('1-r1', 'rollout', 0, 0, '{}', '{\"nodes\": \"%s\"}')",
        "job_runs VALUES ('7', 0, NULL, NULL, 0, '{\"nodes\": \"%s\"}')"
      })
  void theEndOfALongRolloutOrJobCannotBeZeroedUnnoticed(String row)
      throws IOException, SQLException {
    startAndStop();
    execute("INSERT INTO " + row.formatted("UEsD".repeat(3000)));
    assertThat(Integrity.damage(file)).isEmpty();
    zeroTheLastPageOfAValue(file);
    assertThat(Integrity.damage(file).orElseThrow()).contains(row.substring(0, row.indexOf(' ')));
  }

  /** Zeroes the end of a long run of "UEsD", which SQLite's own check does not notice. */
  private static void zeroTheLastPageOfAValue(Path database) throws IOException {
    byte[] whole = Files.readAllBytes(database);
    for (int page = 0; page < whole.length / PAGE; page++) {
      if (new String(whole, page * PAGE, 16, UTF_8).matches("\0{4}[UEsD]{12}")) {
        Files.write(database, withZeroedPage(whole, page));
      }
    }
  }

  @Test
  void aZeroedPageStopsAStartABackupAMoveAndARestore() throws IOException {
    install();
    Path backup = folder.resolve("backup");
    backUp(backup);
    zeroTheLastPageOfAValue(file);
    assertRefusedEverywhere("'captures'");

    Files.delete(file);
    zeroTheLastPageOfAValue(backup);
    assertThatThrownBy(() -> restore(backup))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("is damaged", "'captures'");
    assertThat(file).doesNotExist();
  }

  private void zeroTheRootOf(String table) throws IOException, SQLException {
    long page;
    try (var connection = Database.asItIs(file).getConnection();
        var query = connection.createStatement();
        var row =
            query.executeQuery("SELECT rootpage FROM sqlite_master WHERE name = '" + table + "'")) {
      page = row.getLong(1);
    }
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(ByteBuffer.allocate(PAGE), (page - 1) * PAGE);
    }
  }

  @Test
  void aLargeFilesArchivesAreCheckedAfterTheStartAndItsStateBefore() throws Exception {
    install();
    execute("INSERT INTO captures VALUES ('b', 0, 0, 1, hex(zeroblob(70000000)))");
    zeroTheRootOf("job_history");
    try (Collector collector = start();
        HttpClient client = HttpClient.newHttpClient()) {
      HttpRequest scrape =
          HttpRequest.newBuilder(URI.create("http://" + collector.address() + "/metrics")).build();
      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(() ->
              assertThat(client.send(scrape, HttpResponse.BodyHandlers.ofString()).body())
                  .contains(
                      "rackmedic_store_damaged 1",
                      "rackmedic_certificate_expiry_timestamp_seconds{listener=\"agents\"}"));
    }
    assertThatThrownBy(() -> backUp(folder.resolve("backup"))).hasMessageContaining("is damaged");

    zeroTheRootOf("controls");
    assertThatThrownBy(this::startAndStop).hasMessageContainingAll("is damaged", "restore");
  }
}
