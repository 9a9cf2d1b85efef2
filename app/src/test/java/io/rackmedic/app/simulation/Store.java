package io.rackmedic.app.simulation;

import io.rackmedic.collector.fleet.FleetConfig;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.treatment.Guard;
import io.rackmedic.collector.run.CollectorSettings;
import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.Journal;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.runtime.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/**
 * The real SQLite journal and the real settings, kept from one seed to the next because they are
 * slow to set up.
 */
final class Store implements AutoCloseable {
  private final Path folder;
  private final SQLiteDataSource database = new SQLiteDataSource();
  private final Connection reader;
  private final Map<String, FleetConfig> rules = new HashMap<>();
  private SqlJournal journal;

  Store(Path folder) throws SQLException {
    this.folder = folder;
    Path file = folder.resolve(Database.FILE);
    var _ = Database.open(file);
    // A crash of the process loses nothing that was committed, so the disk need not be waited for.
    database.getConfig().setSynchronous(SQLiteConfig.SynchronousMode.OFF);
    database.setUrl("jdbc:sqlite:" + file);
    reader = database.getConnection();
  }

  FleetConfig rules(Setup setup, List<Guard> guards) {
    FleetConfig read = rules.computeIfAbsent(setup.collectorSettings(), this::read);
    Policy policy = read.policy();
    return new FleetConfig(
        new Policy(policy.site(), policy.limits(), policy.healing(), guards),
        read.tests(),
        read.incidents(),
        read.written());
  }

  private FleetConfig read(String yaml) {
    try {
      Files.writeString(folder.resolve("fabric.txt"), Setup.fabric());
      Files.writeString(folder.resolve("bmc.txt"), "unused");
      return CollectorSettings.config(
              Settings.gather(
                  CollectorSettings.ALL,
                  Files.writeString(folder.resolve("collector.yaml"), yaml),
                  Map.of(),
                  Map.of()),
              false)
          .rules();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes the store over. Each commit is handed to the caller to run, or to fail. */
  Journal open(Instant now, Consumer<Runnable> committing) {
    if (journal != null) {
      journal.close();
    }
    var real = new SqlJournal(database, now);
    journal = real;
    return (Journal)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Journal.class},
            (_, method, arguments) -> {
              if (method.getName().equals("commit")) {
                committing.accept(() -> real.commit((Batch) arguments[0]));
                return null;
              }
              return method.invoke(real, arguments);
            });
  }

  /** The journal that was last opened, with no crashes and no full disk. */
  Journal direct() {
    return journal;
  }

  Repair repair(String id) {
    try (PreparedStatement query =
        reader.prepareStatement("SELECT document FROM repairs WHERE id = ?")) {
      query.setString(1, id);
      try (ResultSet row = query.executeQuery()) {
        return row.next() ? Json.read(row.getString(1), Repair.class) : null;
      }
    } catch (SQLException | MalformedException e) {
      throw new AssertionError(e);
    }
  }

  FleetReport report(Instant since, Instant until) {
    try (var archive = new HistoryReader(database)) {
      return archive.spans().report(since, until);
    }
  }

  void clear() {
    try (var statement = reader.createStatement()) {
      statement.executeUpdate(
          "DELETE FROM nodes; DELETE FROM history; DELETE FROM job_history; DELETE FROM repairs;"
              + " DELETE FROM controls; DELETE FROM operations; DELETE FROM spans; DELETE FROM"
              + " recording; UPDATE collector SET epoch = 0");
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() throws SQLException {
    if (journal != null) {
      journal.close();
    }
    reader.close();
  }
}
