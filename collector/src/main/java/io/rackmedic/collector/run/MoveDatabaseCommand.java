package io.rackmedic.collector.run;

import io.rackmedic.collector.store.Controls;
import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.process.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import javax.sql.DataSource;
import picocli.CommandLine.Command;

/** {@code rackmedic move-database}. */
@Command(
    name = "move-database",
    description = "Move a stopped collector's data from SQLite to an empty PostgreSQL database.")
public final class MoveDatabaseCommand extends StoreCommand {
  @Override
  Done copy(StoreChoice store) throws IOException {
    Postgres postgres = store.postgres();
    if (postgres == null) {
      throw new BadInputException(
          "Say where to with --database, or 'database' in the collector's settings.");
    }
    if (!Files.exists(store.sqliteFile())) {
      throw new BadInputException(
          "There is no " + store.sqliteFile() + " to move. Give the collector's --data.");
    }
    try (DataFolder folder = DataFolder.open(store.data())) {
      store.requireNotMoved();
      new StoreCheck(store).requireFleetInSqlite();
      DataSource target = requireEmpty(postgres);
      DataSource source = Database.open(store.sqliteFile());
      Copy.Contents contents =
          Copy.between(source, target, Controls.authority(source).orElseGet(store::authorityFile));
      markMoved(folder, postgres);
      return new Done(
          contents,
          "Moved",
          postgres.toString(),
          "Start the collector with that as its 'database'. Tokens stay valid, and "
              + Database.FILE
              + " is left as it was.");
    }
  }
}
