package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.text.Decoding;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/** Reads a saved log as lines, whether it is plain, gzipped or UTF-16. */
final class SavedLog {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final Map<String, String> OTHER_PACKINGS =
      Map.of("fd377a58", "xz", "28b52ffd", "zstd", "425a68", "bzip2", "504b0304", "zip");

  private SavedLog() {}

  /** Hands over each line. The name is what to call the log in a complaint. */
  static void read(InputStream log, String name, Consumer<String> lines) throws IOException {
    var in = new PushbackInputStream(unpack(log, name), 4);
    byte[] start = in.readNBytes(4);
    in.unread(start);
    var splitter = new LineSplitter(lines);
    try {
      Charset charset = Decoding.unicodeCharset(start);
      if (!charset.equals(UTF_8)) {
        readWide(new InputStreamReader(in, charset), splitter);
      } else {
        byte[] chunk = new byte[CHUNK_BYTES];
        for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
          splitter.feed(chunk, count);
        }
      }
    } finally {
      splitter.finish();
    }
  }

  private static InputStream unpack(InputStream raw, String name) throws IOException {
    var in = new PushbackInputStream(raw, 8);
    byte[] start = in.readNBytes(8);
    in.unread(start);
    String magic = HexFormat.of().formatHex(start);
    if (magic.startsWith("1f8b")) {
      return new GZIPInputStream(in, CHUNK_BYTES);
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
    for (int count = reader.read(chunk); count >= 0; count = reader.read(chunk)) {
      byte[] bytes = new String(chunk, 0, count).getBytes(UTF_8);
      splitter.feed(bytes, bytes.length);
    }
  }
}
