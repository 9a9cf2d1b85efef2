package io.rackmedic.collector.store;

import io.rackmedic.core.api.AutomationSwitch;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.time.Clock;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Copies a store as it is at one moment into an empty one, wholly or not at all. */
public final class Copy {
  private static final int VERSION_WITH_CONTROLS = 2;
  private static final int ROWS_AT_ONCE = 100;
  private static final Duration DEADLINE = Duration.ofMinutes(10);

  /** How much a store holds. */
  public record Contents(long nodes, long historyEntries, long repairs) {}

  private Copy() {}

  /** Whether no collector has ever led on it. */
  public static boolean isEmpty(DataSource source) {
    try (var sql = new Sql(source)) {
      return sql.query("SELECT name FROM tokens LIMIT 1", _ -> true).isEmpty();
    }
  }

  /** Both must have the latest schema. */
  public static Contents between(DataSource from, DataSource to, String authority) {
    try (var source = new Sql(from, DEADLINE);
        var target = new Sql(to, DEADLINE)) {
      return copy(source, target, Schema.latest(), authority);
    }
  }

  /**
   * The source may be in use, even by an older release, so its schema is left alone and copied as
   * it is. Automation is stopped in the copy, however that is later put to use.
   */
  public static Contents toBackup(
      DataSource from, Path emptyFile, Supplier<String> authority, Clock clock) {
    DataSource to = Database.asItIs(emptyFile);
    try (var source = new Sql(from, DEADLINE);
        var target = new Sql(to, DEADLINE)) {
      int version = Schema.versionOf(source);
      Schema.migrate(to, "the database", Math.max(version, VERSION_WITH_CONTROLS));
      Contents contents =
          copy(
              source,
              target,
              version,
              (version < VERSION_WITH_CONTROLS
                      ? Optional.<String>empty()
                      : Controls.authority(from))
                  .orElseGet(authority));
      Instant now = clock.now();
      Controls.put(
          target,
          Controls.AUTOMATION,
          Json.write(
              new AutomationSwitch(
                  true,
                  "restore",
                  "this is a backup from "
                      + now.truncatedTo(ChronoUnit.SECONDS)
                      + ", and knows nothing of what came after",
                  now)));
      return contents;
    }
  }

  private static Contents copy(Sql source, Sql target, int version, String authority) {
    target.transaction(() -> {
      target.update("DELETE FROM collector");
      target.update("DELETE FROM controls");
      source.snapshot(
          () -> Schema.tablesOf(version).forEach(table -> copyTable(source, target, table)));
      Controls.offerAuthority(target, authority);
    });
    return target
        .query(
            "SELECT (SELECT COUNT(*) FROM nodes), (SELECT COUNT(*) FROM history), (SELECT COUNT(*)"
                + " FROM repairs)",
            row -> new Contents(row.getLong(1), row.getLong(2), row.getLong(3)))
        .getFirst();
  }

  /** The same migrations made both, so their columns are in the same order. */
  private static void copyTable(Sql source, Sql target, String table) {
    var rows = new ArrayList<List<@Nullable Object>>();
    source.scan(
        "SELECT * FROM " + table,
        Copy::values,
        row -> {
          rows.add(row);
          if (rows.size() == ROWS_AT_ONCE) {
            insert(target, table, rows);
          }
        });
    insert(target, table, rows);
  }

  private static List<@Nullable Object> values(ResultSet row) throws SQLException {
    var values = new ArrayList<@Nullable Object>();
    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
      values.add(row.getObject(column));
    }
    return values;
  }

  private static void insert(Sql target, String table, List<List<@Nullable Object>> rows) {
    if (!rows.isEmpty()) {
      target.updateAll(
          "INSERT INTO "
              + table
              + " VALUES ("
              + String.join(", ", Collections.nCopies(rows.getFirst().size(), "?"))
              + ")",
          rows.stream());
      rows.clear();
    }
  }
}
