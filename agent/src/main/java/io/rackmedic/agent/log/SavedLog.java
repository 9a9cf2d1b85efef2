package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Decoding;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Map;
import java.util.zip.ZipException;

/** Reads a saved log as lines, whether it is plain, gzipped or UTF-16. */
public final class SavedLog {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final Map<String, String> OTHER_PACKINGS =
      Map.of("fd377a58", "xz", "28b52ffd", "zstd", "425a68", "bzip2", "504b0304", "zip");

  /**
   * Any other bytes, read as UTF-16, give characters beyond Latin-1 without a break. The shortest
   * message of a driver gives more than this many.
   */
  private static final int FOREIGN_CHARACTERS = 12;

  private SavedLog() {}

  /** Feeds the splitter, and tells it what was left out. The name is for a complaint. */
  public static void read(InputStream log, String name, LineSplitter splitter) throws IOException {
    try {
      InputStream text = unpack(log, name);
      readText(text, splitter);
      if (text instanceof GzipLog gzip && gzip.isFollowedByMore()) {
        splitter.note(Unread.AFTER_GZIP);
      }
    } catch (EOFException | ZipException e) {
      splitter.note(Unread.DAMAGED_GZIP);
    }
    splitter.finish();
  }

  private static void readText(InputStream text, LineSplitter splitter) throws IOException {
    var in = new PushbackInputStream(text, 4);
    byte[] start = in.readNBytes(4);
    in.unread(start);
    Charset charset = Decoding.unicodeCharset(start);
    if (!charset.equals(UTF_8)) {
      readWide(new InputStreamReader(in, charset), splitter);
      return;
    }
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
      splitter.feed(chunk, count);
    }
  }

  private static InputStream unpack(InputStream raw, String name) throws IOException {
    var in = new PushbackInputStream(raw, 8);
    byte[] start = in.readNBytes(8);
    in.unread(start);
    String magic = HexFormat.of().formatHex(start);
    if (magic.startsWith("1f8b")) {
      return new GzipLog(in, CHUNK_BYTES);
    }
    OTHER_PACKINGS.forEach((mark, packing) -> {
      if (magic.startsWith(mark)) {
        throw new BadInputException(
            name
                + " is a "
                + packing
                + " file. Unpack it into 'rackmedic triage -'"
                + (packing.equals("zip")
                    ? ", or if it is a capture, use 'rackmedic check --capture'."
                    : "."));
      }
    });
    if (magic.equals("4c504b5348485248")) {
      throw new BadInputException(
          name + " is a binary journal. Use 'journalctl -k --file FILE | rackmedic triage -'.");
    }
    return in;
  }

  private static void readWide(InputStreamReader reader, LineSplitter splitter) throws IOException {
    char[] chunk = new char[CHUNK_BYTES];
    int foreign = 0;
    char previous = 0;
    for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
      int fed = 0;
      for (int i = 0; i < count; i++) {
        // One character over and over is a ruled line.
        foreign = chunk[i] <= 0xff ? 0 : chunk[i] == previous ? foreign : foreign + 1;
        previous = chunk[i];
        if (foreign == FOREIGN_CHARACTERS) {
          feed(chunk, fed, i, splitter);
          fed = i;
          splitter.note(Unread.OTHER_ENCODING);
        }
      }
      feed(chunk, fed, count, splitter);
    }
  }

  private static void feed(char[] chunk, int from, int to, LineSplitter splitter) {
    byte[] bytes = new String(chunk, from, to - from).getBytes(UTF_8);
    splitter.feed(bytes, bytes.length);
  }
}
