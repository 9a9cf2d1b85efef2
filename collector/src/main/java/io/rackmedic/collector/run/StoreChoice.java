package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.store.Controls;
import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.settings.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Where a collector keeps what it must not forget.
 *
 * @param postgres null for SQLite in the data folder
 */
public record StoreChoice(Path data, @Nullable Postgres postgres) {
  /**
   * Left beside an SQLite file that PostgreSQL has replaced, so that a forgotten setting cannot
   * start a second leader.
   */
  static final String MOVED = "moved";

  Path sqliteFile() {
    return data.resolve(Database.FILE);
  }

  /** Checked, and with its schema up to date. */
  DataSource open() throws IOException {
    var check = new StoreCheck(this);
    if (postgres == null) {
      requireNotMoved();
      check.requireSqliteFitToStart();
      return Database.open(sqliteFile());
    }
    if (hasFleetInSqlite()) {
      throw new BadInputException(
          data
              + " holds a fleet that is not in "
              + postgres
              + ". Run 'rackmedic move-database' first, or give another --data to do without it.");
    }
    var _ = check.requireNotEmptied(postgres.asItIs(), toString());
    return postgres.open();
  }

  boolean hasFleetInSqlite() {
    return Files.exists(sqliteFile()) && !isMoved();
  }

  /** The file is not read: root may have written it. */
  boolean isMoved() {
    return Files.exists(data.resolve(MOVED));
  }

  void requireNotMoved() {
    if (isMoved()) {
      throw new BadInputException(
          "The data in "
              + data
              + " has been moved to PostgreSQL. Set 'database', or to go back to how things stood"
              + " then, stop every collector and delete "
              + data.resolve(MOVED)
              + ".");
    }
  }

  /** None is made once tokens exist: it would lock every agent out. */
  Authority authority(DataFolder folder, DataSource database, Instant now) throws IOException {
    if (postgres != null && Copy.isEmpty(database)) {
      Controls.offerAuthority(database, Authority.create(now));
    } else if (postgres == null
        && folder.read(Authority.FILE).isEmpty()
        && Copy.isEmpty(database)) {
      folder.write(Authority.FILE, Authority.create(now));
    }
    return Authority.of(Controls.authority(database).orElseGet(this::authorityFile));
  }

  String authorityFile() {
    Path file = data.resolve(Authority.FILE);
    if (!Files.exists(file)) {
      throw Authority.missing();
    }
    return TextFiles.read(file, "the certificate authority");
  }

  @Override
  public String toString() {
    return postgres == null ? sqliteFile().toString() : postgres.toString();
  }
}
