package io.rackmedic.collector.run;

import io.rackmedic.collector.store.Integrity;
import io.rackmedic.collector.store.StoreException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.runtime.process.Daemons;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.logging.Logger;

/**
 * Checks all of a large SQLite file while the collector runs. That can take minutes, for which the
 * fleet must not go unwatched, so the start has checked only the tables that decisions rest on.
 */
final class BackgroundCheck {
  private static final Logger LOG = Logger.getLogger(BackgroundCheck.class.getName());
  private static final long LARGE_BYTES = 128L << 20;

  private volatile boolean damaged;

  static boolean isNeededFor(Path file) throws IOException {
    return Files.exists(file) && Files.size(file) > LARGE_BYTES;
  }

  /** It only reads, so nothing waits for its thread to end. */
  void start(Path file) {
    Daemons.named("integrity").newThread(() -> check(file)).start();
  }

  private void check(Path file) {
    Optional<String> damage;
    try {
      damage = Integrity.damage(file);
    } catch (IOException | StoreException e) {
      damage = Optional.of("it cannot be read to its end (" + Texts.reason(e) + ")");
    }
    damaged = damage.isPresent();
    damage.ifPresentOrElse(
        what ->
            LOG.severe(
                file
                    + " is damaged: "
                    + what
                    + ". Stop the collector, move the file aside, and run 'rackmedic restore'."),
        () -> LOG.info("Checked all of " + file + ", and found no damage"));
  }

  boolean hasFoundDamage() {
    return damaged;
  }
}
