package io.rackmedic.runtime.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Reads small text files as editors save them: UTF-8, UTF-16 or Latin-1, with or without a mark.
 */
public final class TextFiles {
  private static final int MOST_BYTES = 4 << 20;

  private TextFiles() {}

  /**
   * Reads a file that the user named.
   *
   * @param purpose what it is, as in "the settings file"
   */
  public static String read(Path file, String purpose) {
    return read(file, purpose, MOST_BYTES);
  }

  public static String read(Path file, String purpose, int mostBytes) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(mostBytes + 1);
      if (bytes.length > mostBytes) {
        throw new BadInputException(file + " is too large to be " + purpose + ".");
      }
      return decode(bytes);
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

  /** UTF-16 if the first bytes show it, by a byte-order mark or by ASCII with zeros between. */
  public static Optional<Charset> wideCharset(byte[] start) {
    if (start.length < 4) {
      return Optional.empty();
    }
    if ((start[0] == (byte) 0xff && start[1] == (byte) 0xfe)
        || (start[0] > 0 && start[1] == 0 && start[2] > 0 && start[3] == 0)) {
      return Optional.of(StandardCharsets.UTF_16LE);
    }
    if ((start[0] == (byte) 0xfe && start[1] == (byte) 0xff)
        || (start[0] == 0 && start[1] > 0 && start[2] == 0 && start[3] > 0)) {
      return Optional.of(StandardCharsets.UTF_16BE);
    }
    return Optional.empty();
  }

  private static String decode(byte[] bytes) {
    String text;
    try {
      text =
          wideCharset(bytes).orElse(UTF_8).newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      text = new String(bytes, Charset.forName("windows-1252"));
    }
    // Byte-order marks, and the no-break spaces that come with text copied from a web page.
    return text.replace("\ufeff", "").replace('\u00a0', ' ');
  }
}
