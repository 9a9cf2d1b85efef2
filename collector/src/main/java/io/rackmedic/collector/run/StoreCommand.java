package io.rackmedic.collector.run;

import io.rackmedic.cli.output.Output;
import io.rackmedic.cli.spi.Subcommand;
import io.rackmedic.collector.store.Copy;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.Postgres;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.DataFolder;
import io.rackmedic.runtime.process.UnavailableException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.sql.DataSource;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that copies the collector's store, and says how much it has copied. */
abstract class StoreCommand implements Subcommand {
  @Spec CommandSpec spec;
  @Mixin StoreOptions options = new StoreOptions();
  @Mixin Output output = new Output();

  /** What was done, and what the operator should do next. */
  record Done(Copy.Contents contents, String verb, String where, String advice) {}

  abstract Done copy(StoreChoice store) throws IOException;

  @Override
  public final Integer call() {
    Done done;
    try {
      done = copy(CollectorSettings.store(StoreOptions.settings(spec)));
    } catch (IOException | StoreException e) {
      throw new UnavailableException("Nothing was copied: " + Texts.reason(e) + ".", e);
    }
    Copy.Contents contents = done.contents();
    output.print(
        contents,
        terminal -> {
          terminal.line(
              done.verb()
                  + " "
                  + Texts.count(contents.nodes(), "node")
                  + ", "
                  + Texts.count(contents.repairs(), "repair")
                  + " and "
                  + Texts.count(contents.historyEntries(), "line")
                  + " of history to "
                  + done.where()
                  + ".");
          terminal.line(done.advice());
        });
    return 0;
  }

  /** The copy is complete by now, so a failure here must not say that nothing was copied. */
  static void markMoved(DataFolder folder, Postgres target) {
    try {
      folder.write(StoreChoice.MOVED, target + "\n");
    } catch (IOException e) {
      throw new UnavailableException(
          "All has been copied to "
              + target
              + ", but "
              + folder.resolve(StoreChoice.MOVED)
              + " cannot be written: "
              + Texts.reason(e)
              + ". Create it, empty, before you start the collector.",
          e);
    }
  }

  static DataSource requireEmpty(Postgres postgres) {
    DataSource target = postgres.openForCopying();
    if (!Copy.isEmpty(target)) {
      throw new BadInputException(
          "A collector has already used " + postgres + ". Name an empty database.");
    }
    return target;
  }

  /** A private file beside the one that it is to become. */
  static Path draftOf(Path file) {
    try {
      return Files.createTempFile(file.toAbsolutePath().getParent(), ".rackmedic", ".partial");
    } catch (IOException e) {
      throw new BadInputException("Cannot write " + file + ": " + Texts.reason(e) + ".", e);
    }
  }

  static void publish(Path draft, Path file) throws IOException {
    Database.takeInLog(draft);
    try (FileChannel content = FileChannel.open(draft);
        FileChannel folder = FileChannel.open(draft.getParent())) {
      content.force(true);
      Files.move(draft, file);
      folder.force(true);
    }
  }

  static void discard(Path draft) throws IOException {
    for (String ending : List.of("", "-wal", "-shm")) {
      Files.deleteIfExists(Path.of(draft + ending));
    }
  }
}
