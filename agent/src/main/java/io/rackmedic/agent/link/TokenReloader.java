package io.rackmedic.agent.link;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.wire.JoinToken;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Follows the files of the join token and the site's authorities. They may be on a mount that died
 * with the collector, so what they last held stands when they cannot be read in time.
 */
public final class TokenReloader {
  private static final Logger LOG = Logger.getLogger(TokenReloader.class.getName());
  private static final Duration TIMEOUT = Duration.ofMillis(500);

  private final Supplier<Optional<JoinToken>> file;
  private final CollectorTrustManager trust;
  private volatile JoinToken token;
  private volatile String lastWarning = "";
  private @Nullable Thread reader;

  /**
   * Begins with the token that was read at the start.
   *
   * @param file may block for ever, and is empty if there is nothing to read again
   */
  public TokenReloader(
      JoinToken first, Supplier<Optional<JoinToken>> file, CollectorTrustManager trust) {
    this.token = first;
    this.file = file;
    this.trust = trust;
  }

  /** The last good token. The trust follows it. */
  public JoinToken latest() {
    if (reader == null || !reader.isAlive()) {
      reader = Thread.ofPlatform().daemon().name("token-file").start(this::read);
      try {
        var _ = reader.join(TIMEOUT);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    return token;
  }

  private void read() {
    try {
      token = file.get().orElse(token);
      lastWarning = "";
    } catch (BadInputException e) {
      String reason = e.getMessage() + " The earlier token stays in use.";
      if (!reason.equals(lastWarning)) {
        LOG.warning(reason);
      }
      lastWarning = reason;
    }
    trust.reread(token);
  }
}
