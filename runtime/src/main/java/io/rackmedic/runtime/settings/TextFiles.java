package io.rackmedic.runtime.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Decoding;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads small text files, in any encoding that {@link Decoding#edited} knows. */
public final class TextFiles {
  private static final int MAX_BYTES = 4 << 20;

  private TextFiles() {}

  /**
   * Reads a file that the user named.
   *
   * @param purpose what it is, as in "the settings file"
   */
  public static String read(Path file, String purpose) {
    return read(file, purpose, MAX_BYTES);
  }

  public static String read(Path file, String purpose, int mostBytes) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(mostBytes + 1);
      if (bytes.length > mostBytes) {
        throw new BadInputException(file + " is too large to be " + purpose + ".");
      }
      return Decoding.edited(bytes);
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot read " + purpose + " " + file + ": " + Texts.reason(e) + ".", e);
    }
  }

  /** A UTF-8 file that is shipped in the jar, beside that class. */
  public static String resource(Class<?> owner, String name) {
    try (InputStream in = requireNonNull(owner.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
