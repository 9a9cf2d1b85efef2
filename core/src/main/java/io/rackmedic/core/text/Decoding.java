package io.rackmedic.core.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/**
 * Turns bytes into text. The rule is fixed, because libraries that detect a charset guess from the
 * language, and take a short or English text in UTF-8 for another charset.
 */
public final class Decoding {
  private static final String BYTE_ORDER_MARK = "\ufeff";

  private Decoding() {}

  /** A file as an editor saved it: UTF-8, UTF-16 or windows-1252, with or without a mark. */
  public static String edited(byte[] bytes) {
    try {
      return tidy(unicodeCharset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      return tidy(new String(bytes, Charset.forName("windows-1252")));
    }
  }

  /** UTF-16 if the first four bytes are a mark or ASCII with zeros between, and otherwise UTF-8. */
  public static Charset unicodeCharset(byte[] start) {
    if (start.length < 4) {
      return UTF_8;
    }
    if ((start[0] == (byte) 0xff && start[1] == (byte) 0xfe)
        || (start[0] > 0 && start[1] == 0 && start[2] > 0 && start[3] == 0)) {
      return UTF_16LE;
    }
    if ((start[0] == (byte) 0xfe && start[1] == (byte) 0xff)
        || (start[0] == 0 && start[1] > 0 && start[2] == 0 && start[3] > 0)) {
      return UTF_16BE;
    }
    return UTF_8;
  }

  /** Without marks, and with spaces for the no-break ones of text copied from a web page. */
  public static String tidy(String text) {
    return withoutMarks(text).replace('\u00a0', ' ');
  }

  /** Without byte-order marks, which files that were joined have in the middle too. */
  public static String withoutMarks(String text) {
    // Looking for the character costs nothing in a Latin-1 string, and replacing does.
    return text.indexOf(BYTE_ORDER_MARK.charAt(0)) < 0 ? text : text.replace(BYTE_ORDER_MARK, "");
  }
}
