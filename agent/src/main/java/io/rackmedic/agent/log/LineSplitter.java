package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;

/** Cuts a stream of bytes into lines, whichever way they end. A very long line loses its end. */
final class LineSplitter {
  private static final int MAX_LINE_BYTES = 16 * 1024;

  private final byte[] partial = new byte[MAX_LINE_BYTES];
  private final Consumer<String> lines;
  private int kept;

  LineSplitter(Consumer<String> lines) {
    this.lines = lines;
  }

  void feed(byte[] bytes, int count) {
    int start = 0;
    for (int i = 0; i < count; i++) {
      // A log that was open during a crash has runs of zeros, with the next line right after them.
      if (bytes[i] <= '\r' && (bytes[i] == '\n' || bytes[i] == '\r' || bytes[i] == 0)) {
        keep(bytes, start, i);
        finish();
        start = i + 1;
      }
    }
    keep(bytes, start, count);
  }

  /** Ends the last line, which may have no line ending. */
  void finish() {
    int length = kept;
    kept = 0;
    if (length > 0) {
      lines.accept(new String(partial, 0, length, UTF_8));
    }
  }

  private void keep(byte[] bytes, int from, int to) {
    int length = Math.min(to - from, MAX_LINE_BYTES - kept);
    System.arraycopy(bytes, from, partial, kept, length);
    kept += length;
  }
}
