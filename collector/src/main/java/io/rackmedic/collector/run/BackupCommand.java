package io.rackmedic.collector.run;

import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic backup}. */
@Command(
    name = "backup",
    description = "Back up the collector's data to one file. The collector may be running.")
public final class BackupCommand extends StoreCommand {
  @Parameters(paramLabel = "FILE", description = "The file to write. It must not exist yet.")
  Path file;

  @Override
  Done copy(StoreChoice store) throws IOException {
    if (Files.exists(file)) {
      throw new BadInputException("Cannot write " + file + ": it exists already.");
    }
    DataSource source = source(store);
    Path draft = draftOf(file);
    try {
      Copy.Contents contents = Copy.toBackup(source, draft, store::authorityFile, Clock.SYSTEM);
      publish(draft, file);
      return new Done(
          contents,
          "Saved",
          file.toString(),
          "It holds the key that agents trust, so keep it as you would a root password.");
    } finally {
      discard(draft);
    }
  }

  private static DataSource source(StoreChoice store) throws IOException {
    if (store.postgres() != null) {
      if (store.hasFleetInSqlite()) {
        throw new BadInputException(
            "The fleet in "
                + store.data()
                + " has not been moved to "
                + store
                + ". Leave out 'database' to back it up.");
      }
      return store.postgres().asItIs();
    }
    store.requireNotMoved();
    if (!Files.isReadable(store.sqliteFile())) {
      throw new BadInputException(
          "Cannot read "
              + store
              + ". Run this as the collector's user, with its --data or --config.");
    }
    new StoreCheck(store).requireFleetInSqlite();
    return Database.asItIs(store.sqliteFile());
  }
}
