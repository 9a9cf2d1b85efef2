package io.rackmedic.collector.run;

import io.rackmedic.collector.store.Controls;
import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Integrity;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code rackmedic restore}. */
@Command(
    name = "restore",
    description =
        "Fill a new data folder or an empty PostgreSQL database from a backup. Automation is then"
            + " stopped until you run 'rackmedic automation resume'.")
public final class RestoreCommand extends StoreCommand {
  @Parameters(
      paramLabel = "FILE",
      description = "A file from 'rackmedic backup'. It is not changed.")
  Path file;

  @Override
  Done copy(StoreChoice store) throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new BadInputException(
          "Cannot read "
              + file
              + ": "
              + (Files.exists(file) ? "it is not a readable file." : "no such file or directory."));
    }
    try (DataFolder folder = DataFolder.open(store.data())) {
      if (store.postgres() == null
          && (!Database.isBlank(store.sqliteFile())
              || Database.hasLog(store.sqliteFile())
              || store.isMoved())) {
        throw new BadInputException(
            "A collector has already used "
                + store.data()
                + ". Move that folder aside, or only its "
                + Database.FILE
                + "* to keep the tokens, or give another --data.");
      }
      Path upgraded = draftOf(store.sqliteFile());
      try {
        Copy.Contents contents = fill(store, upgraded);
        if (store.postgres() != null && Files.exists(store.sqliteFile())) {
          markMoved(folder, store.postgres());
        }
        StoreCheck.markInstalled(folder);
        return new Done(
            contents,
            "Restored",
            store.toString(),
            "Its tokens are those of the backup; if you have no admin token, start the collector"
                + " once with --reset-admin-token. Automation is stopped until 'rackmedic"
                + " automation resume'.");
      } finally {
        discard(upgraded);
        leaveToOwner(folder);
      }
    }
  }

  /** A failure here must hide neither a finished restore nor the reason for a failed one. */
  private void leaveToOwner(DataFolder folder) {
    try {
      folder.leaveToOwner(Database.FILE);
      folder.leaveToOwner(StoreCheck.INSTALLED);
    } catch (IOException e) {
      spec.commandLine()
          .getErr()
          .println(
              "Cannot give the new files to the data folder's owner: " + Texts.reason(e) + ".");
    }
  }

  /** Row by row, even into SQLite, so that every index is made anew. */
  private Copy.Contents fill(StoreChoice store, Path upgraded) throws IOException {
    try (var out = Files.newOutputStream(upgraded)) {
      Files.copy(file, out);
    }
    Optional<String> damage = Integrity.damage(upgraded);
    if (damage.isPresent()) {
      throw notABackup("it is damaged (" + damage.get() + ")");
    }
    DataSource backup = open(upgraded);
    String authority =
        Controls.authority(backup)
            .orElseThrow(() -> notABackup("it holds no certificate authority"));
    try (var journal = new SqlJournal(backup, Instant.EPOCH)) {
      var _ = List.of(journal.nodes(), journal.automation(), journal.tokens());
    } catch (StoreException e) {
      throw notABackup("it is damaged (" + e.getMessage() + ")");
    }
    if (store.postgres() != null) {
      return Copy.between(backup, requireEmpty(store.postgres()), authority);
    }
    Path draft = draftOf(store.sqliteFile());
    try {
      Copy.Contents contents = Copy.between(backup, Database.open(draft), authority);
      // What is left of a lost database is empty, as was seen under the folder's lock.
      discard(store.sqliteFile());
      publish(draft, store.sqliteFile());
      return contents;
    } finally {
      discard(draft);
    }
  }

  private DataSource open(Path upgraded) {
    try {
      return Database.open(upgraded);
    } catch (BadInputException e) {
      throw notABackup(
          String.valueOf(e.getMessage())
              .replace("Cannot open " + upgraded + ": ", "")
              .replace(". It has not been changed.", ""));
    }
  }

  private BadInputException notABackup(String why) {
    return new BadInputException(file + " is no backup that can be restored: " + why + ".");
  }
}
