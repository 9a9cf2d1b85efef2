package io.rackmedic.agent.store;

import io.rackmedic.cli.process.Storage;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import io.rackmedic.core.wire.Secrets;
import java.io.IOException;
import java.util.Optional;

/** The secret that speaks for this node alone. */
public final class Credential {
  private static final String FILE = "credential";

  private Credential() {}

  /**
   * The agent makes its own and saves it before the collector ever sees it, so no crash during
   * enrolment can leave the name bound to a secret that nobody has.
   */
  public static String loadOrCreate(Storage storage) {
    try {
      Optional<String> saved = storage.read(FILE).map(String::strip).filter(Secrets::isWellFormed);
      if (saved.isPresent()) {
        return saved.get();
      }
      String secret = Secrets.generate();
      storage.write(FILE, secret + "\n");
      return secret;
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot keep this node's credential in the data folder: " + Texts.reason(e) + ".", e);
    }
  }
}
