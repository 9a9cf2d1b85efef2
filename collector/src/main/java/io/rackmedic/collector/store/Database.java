package io.rackmedic.collector.store;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** The SQLite file. */
public final class Database {
  public static final String FILE = "rackmedic.db";
  private static final int BUSY_MILLIS = 10_000;

  private Database() {}

  /** Creates it if need be, and brings its schema up to date. */
  public static DataSource open(Path file) {
    try {
      if (!Files.exists(file)) {
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
    } catch (IOException e) {
      throw new BadInputException("Cannot create " + file + ": " + Texts.reason(e) + ".", e);
    }
    DataSource source = asItIs(file);
    Schema.migrate(source, file.toString());
    return source;
  }

  /**
   * Makes the file whole without its log. SQLite tries that on closing, but says nothing if it
   * fails.
   */
  public static void takeInLog(Path file) {
    try (var sql = new Sql(asItIs(file))) {
      if (sql.query("PRAGMA wal_checkpoint(TRUNCATE)", row -> row.getInt(1)).getFirst() != 0) {
        throw new StoreException(file + " is in use", null);
      }
    }
  }

  /** Only reads the file, and makes no other beside it. */
  public static DataSource ofBackup(Path file) {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new BadInputException(
          "Cannot read "
              + file
              + ": "
              + (Files.exists(file) ? "it is not a readable file." : "no such file or directory."));
    }
    if (Files.exists(Path.of(file + "-wal"))) {
      throw new BadInputException(
          file
              + " is a collector's own database, and no backup. Make one with 'rackmedic backup'.");
    }
    var config = new SQLiteConfig();
    config.setReadOnly(true);
    var source = new SQLiteDataSource(config);
    source.setUrl("jdbc:sqlite:" + file.toAbsolutePath().toUri() + "?immutable=1");
    return source;
  }

  public static boolean isBlank(Path file) throws IOException {
    try {
      return Files.size(file) == 0;
    } catch (NoSuchFileException e) {
      return true;
    }
  }

  /** Whether commits may be waiting beside the file. */
  public static boolean hasLog(Path file) throws IOException {
    return !isBlank(Path.of(file + "-wal"));
  }

  /** Reads the file with its log, and does not move the log into it on closing. */
  public static DataSource forReading(Path file) {
    var config = new SQLiteConfig();
    // With no log there is nothing to move, and only a writer removes the one that opening makes.
    config.setReadOnly(Files.exists(Path.of(file + "-wal")));
    return at(file, config);
  }

  public static DataSource asItIs(Path file) {
    var config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    return at(file, config);
  }

  private static DataSource at(Path file, SQLiteConfig config) {
    config.setBusyTimeout(BUSY_MILLIS);
    var source = new SQLiteDataSource(config);
    // As a URI, so that a '?' in the path is not taken for options.
    source.setUrl("jdbc:sqlite:" + file.toAbsolutePath().toUri());
    return source;
  }
}
