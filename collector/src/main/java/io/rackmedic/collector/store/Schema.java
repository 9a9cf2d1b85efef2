package io.rackmedic.collector.store;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationVersion;

/** The versioned migrations, which SQLite and PostgreSQL share. */
final class Schema {
  private Schema() {}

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
    if (sql.isPostgres()
        && sql.query("SELECT 1 WHERE to_regclass('flyway_schema_history') IS NOT NULL", _ -> true)
            .isEmpty()) {
      throw new BadInputException("No collector has used that database.");
    }
    return sql.query(
            "SELECT MAX(CAST(version AS INTEGER)) FROM flyway_schema_history", row -> row.getInt(1))
        .getFirst();
  }
}
