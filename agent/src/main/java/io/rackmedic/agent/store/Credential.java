package io.rackmedic.agent.store;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Secrets;
import io.rackmedic.runtime.process.Storage;
import java.io.IOException;
import java.util.Optional;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The secret that speaks for this node alone. A new one is saved before the collector ever sees it,
 * and replaces the old one only when it has been accepted, so no crash can leave the name bound to
 * a secret that nobody has. It belongs to the agent's loop.
 */
public final class Credential {
  private static final Logger LOG = Logger.getLogger(Credential.class.getName());
  private static final String ACCEPTED = "credential";
  private static final String CANDIDATE = "credential.candidate";
  private static final String FORMER = "credential.former";

  private final Storage storage;
  private @Nullable String accepted;
  private @Nullable String candidate;

  public Credential(Storage storage) {
    this.storage = storage;
    try {
      accepted =
          storage.read(ACCEPTED).map(String::strip).filter(Secrets::isWellFormed).orElse(null);
      candidate =
          storage
              .read(CANDIDATE)
              .map(String::strip)
              .filter(secret -> Secrets.isWellFormed(secret) && !secret.equals(accepted))
              .orElse(null);
      if (accepted == null) {
        var _ = candidate();
      }
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot keep this node's credential in the data folder: " + Texts.reason(e) + ".", e);
    }
  }

  static void setAside(Storage storage) throws IOException {
    String secret = storage.read(ACCEPTED).orElse("");
    // A start that was cut short may have done so already.
    if (!secret.isEmpty()) {
      storage.write(FORMER, secret);
    }
    storage.write(ACCEPTED, "");
    storage.write(CANDIDATE, "");
  }

  static void takeBack(Storage storage) throws IOException {
    storage.write(ACCEPTED, storage.read(FORMER).orElse(""));
  }

  public Optional<String> accepted() {
    return Optional.ofNullable(accepted);
  }

  /** One that has never been accepted, and so cannot have been revoked. */
  public String candidate() throws IOException {
    if (candidate == null) {
      String secret = Secrets.generate();
      storage.write(CANDIDATE, secret + "\n");
      candidate = secret;
    }
    return candidate;
  }

  public void accept(String secret) {
    if (secret.equals(candidate)) {
      try {
        storage.write(ACCEPTED, secret + "\n");
        accepted = secret;
        candidate = null;
        storage.write(CANDIDATE, "");
      } catch (IOException e) {
        LOG.warning("Cannot save the node's new credential: " + Texts.reason(e));
      }
    }
  }
}
