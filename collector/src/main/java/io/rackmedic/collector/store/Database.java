package io.rackmedic.collector.store;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** Opens the SQLite file and brings its schema up to date. */
public final class Database {
  public static final String FILE = "rackmedic.db";
  private static final int BUSY_MILLIS = 5000;

  private Database() {}

  public static DataSource open(Path file) {
    var config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setBusyTimeout(BUSY_MILLIS);
    var source = new SQLiteDataSource(config);
    // As a URI, so that a '?' in the path is not taken for options.
    source.setUrl("jdbc:sqlite:" + file.toAbsolutePath().toUri());
    try {
      if (!Files.exists(file)) {
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      Flyway.configure()
          .dataSource(source)
          .locations("classpath:io/rackmedic/collector/store/migrations")
          // By default a schema from a newer release would be opened as if it were ours.
          .ignoreMigrationPatterns("*:pending")
          .load()
          .migrate();
    } catch (FlywayException | IOException e) {
      String reason = Texts.reason(e);
      throw new BadInputException(
          "Cannot open "
              + file
              + ": "
              + (reason.contains("not resolved locally")
                  ? "it was written by a newer Rackmedic"
                  : reason)
              + ". The file has not been changed.",
          e);
    }
    return source;
  }
}
