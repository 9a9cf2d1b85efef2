package io.rackmedic.collector.run;

import io.rackmedic.collector.access.Authority;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Integrity;
import io.rackmedic.collector.store.Setup;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;
import javax.sql.DataSource;

/**
 * Keeps a database that is damaged or lost from being used, or taken for a new one. It changes
 * nothing that it refuses.
 */
record StoreCheck(StoreChoice store) {
  /** Left once the database is in use, since tokens may be moved and the authority be inside it. */
  static final String INSTALLED = "installed";

  private static final Logger LOG = Logger.getLogger(StoreCheck.class.getName());

  /** A file in the data folder that is written only once the database has got this far. */
  private record Trace(String file, Setup after) {}

  /** So a first start that has crashed at any point can go on, and nothing else begins anew. */
  private static final List<Trace> TRACES =
      List.of(
          new Trace("admin.token", Setup.JOIN_TOKEN),
          new Trace("join.token", Setup.LED),
          new Trace(Authority.FILE, Setup.TABLES),
          new Trace(StoreChoice.MOVED, Setup.COMPLETE),
          new Trace(INSTALLED, Setup.COMPLETE));

  void requireSqliteFitToStart() throws IOException {
    var _ = requireWholeSqlite(!BackgroundCheck.isNeededFor(store.sqliteFile()));
  }

  /** Returns how far it is set up. */
  private Setup requireWholeSqlite(boolean withArchives) throws IOException {
    Path file = store.sqliteFile();
    if (Database.isBlank(file)) {
      String state = file + (Files.exists(file) ? " is empty" : " is missing");
      // SQLite would delete the log.
      if (Database.hasLog(file)) {
        throw refusal(lost(state, Database.FILE + "-wal"));
      }
      requireAsFarAsItsTraces(Setup.NOTHING, state);
      return Setup.NOTHING;
    }
    Optional<String> damage =
        withArchives ? Integrity.damage(file) : Integrity.damageOutsideArchives(file);
    if (damage.isPresent()) {
      throw refusal(file + " is damaged: " + damage.get());
    }
    return requireNotEmptied(Database.forReading(file), file.toString());
  }

  /** For the commands that copy it. */
  void requireFleetInSqlite() throws IOException {
    if (requireWholeSqlite(true) != Setup.COMPLETE) {
      throw new BadInputException(
          store.sqliteFile() + " holds no collector's data. Give the collector's --data.");
    }
  }

  Setup requireNotEmptied(DataSource database, String name) {
    Setup setup = Setup.of(database);
    requireAsFarAsItsTraces(setup, name + " holds no fleet");
    return setup;
  }

  private void requireAsFarAsItsTraces(Setup setup, String state) {
    for (Trace trace : TRACES) {
      if (setup.compareTo(trace.after()) < 0 && Files.exists(store.data().resolve(trace.file()))) {
        throw refusal(lost(state, trace.file()));
      }
    }
  }

  private String lost(String state, String trace) {
    return state + ", but " + store.data().resolve(trace) + " shows an earlier install";
  }

  private BadInputException refusal(String problem) {
    return new BadInputException(
        problem
            + ". Nothing has been changed. "
            + (store.postgres() == null || store.hasFleetInSqlite()
                ? "Move any "
                    + Database.FILE
                    + "* aside, and run 'rackmedic restore BACKUP --data "
                    + store.data()
                    + "'."
                : "If 'database' is right, run 'rackmedic restore BACKUP' with these settings.")
            + " To start afresh instead, with new tokens and no holds or history, move "
            + store.data()
            + " aside.");
  }

  /** The other traces guard the database too, so a failure here stops nothing. */
  static void markInstalled(DataFolder folder) {
    try {
      if (!Files.exists(folder.resolve(INSTALLED))) {
        folder.write(INSTALLED, "While this file is here, an empty database is refused.\n");
      }
    } catch (IOException e) {
      LOG.warning("Cannot write " + folder.resolve(INSTALLED) + ": " + Texts.reason(e));
    }
  }
}
