package io.rackmedic.collector.bmc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.runtime.settings.TextFiles;
import java.nio.file.Path;
import java.util.Base64;

/** A BMC's password. It is no record, so that it cannot be printed by mistake. */
final class Password {
  private static final int MAX_BYTES = 1024;

  private final String text;

  private Password(String text) {
    this.text = text;
  }

  static Password read(Path file) {
    String text = TextFiles.read(file, "the BMC's password", MAX_BYTES).replaceFirst("\\R+$", "");
    if (text.isEmpty() || text.chars().anyMatch(Character::isISOControl)) {
      throw new BadInputException(file + " must hold a BMC's password on one line, and no more.");
    }
    return new Password(text);
  }

  String reveal() {
    return text;
  }

  String asBasicCredentials(String user) {
    return Base64.getEncoder().encodeToString((user + ":" + text).getBytes(UTF_8));
  }

  /** For what a BMC or a program has said, which may repeat what it was told. */
  String maskIn(String foreign, String user) {
    return foreign.replace(asBasicCredentials(user), "***").replace(text, "***");
  }
}
