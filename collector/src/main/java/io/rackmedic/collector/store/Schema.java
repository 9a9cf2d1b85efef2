package io.rackmedic.collector.store;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.util.List;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationVersion;

/** The versioned migrations, which SQLite and PostgreSQL share. */
final class Schema {
  static final String VERSIONS = "flyway_schema_history";

  /** By the version that brought them, without the lease. */
  private static final List<List<String>> TABLES =
      List.of(
          List.of("collector", "tokens", "nodes", "history", "repairs"),
          List.of("controls", "job_history", "captures"),
          List.of(),
          List.of(),
          List.of("recording"),
          List.of("job_runs"),
          List.of("operations", "spans"));

  private Schema() {}

  static int latest() {
    return TABLES.size();
  }

  /** Those that hold a fleet's data. */
  static List<String> tablesOf(int version) {
    return TABLES.stream().limit(version).flatMap(List::stream).toList();
  }

  static boolean hasTable(Sql sql, String name) {
    return !sql.query(
            sql.isPostgres()
                ? "SELECT 1 WHERE to_regclass(?) IS NOT NULL"
                : "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?",
            _ -> true,
            name)
        .isEmpty();
  }

  static void migrate(DataSource source, String name) {
    migrate(source, name, MigrationVersion.LATEST);
  }

  static void migrate(DataSource source, String name, int version) {
    migrate(source, name, MigrationVersion.fromVersion(Integer.toString(version)));
  }

  private static void migrate(DataSource source, String name, MigrationVersion target) {
    try {
      Flyway.configure()
          .dataSource(source)
          .locations("classpath:io/rackmedic/collector/store/migrations")
          // By default a schema from a newer release would be opened as if it were ours.
          .ignoreMigrationPatterns("*:pending")
          .target(target)
          .load()
          .migrate();
    } catch (FlywayException e) {
      String reason = Texts.reason(e);
      throw new BadInputException(
          "Cannot open "
              + name
              + ": "
              + (reason.contains("not resolved locally")
                      || reason.contains("No migration with a target version")
                  ? "it was written by a newer Rackmedic"
                  : reason.contains("non-empty schema")
                      ? "it holds something else's tables"
                      : reason)
              + ". It has not been changed.",
          e);
    }
  }

  static int versionOf(Sql sql) {
    if (sql.isPostgres() && !hasTable(sql, VERSIONS)) {
      throw new BadInputException("No collector has used that database.");
    }
    return sql.query("SELECT MAX(CAST(version AS INTEGER)) FROM " + VERSIONS, row -> row.getInt(1))
        .getFirst();
  }
}
