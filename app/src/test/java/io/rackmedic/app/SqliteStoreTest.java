package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.SqlJournal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteStoreTest extends StoreContract {
  @Override
  DataSource create() throws IOException {
    return Database.open(Files.createTempFile(folder, "store", ".db"));
  }

  /** An upgrade begins with a backup, while the older release still runs. */
  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "3", "4", "6"})
  void aBackupLeavesAnOlderDatabaseAsItIs(String release) throws Exception {
    Path older =
        Files.copy(
            Path.of("src/test/resources/frozen", release, "rackmedic.db"),
            folder.resolve("older.db"));
    byte[] before = Files.readAllBytes(older);
    Path file = Files.createFile(folder.resolve("backup"));
    Copy.Contents saved = Copy.toBackup(Database.asItIs(older), file, () -> "the key", this);
    assertThat(saved.historyEntries()).isPositive();
    assertThat(older).hasSize(before.length);
    assertThat(kept(new SqlJournal(Database.open(file), NOW)).nodes())
        .isNotEmpty()
        .isEqualTo(kept(new SqlJournal(Database.open(older), NOW)).nodes());
  }
}
