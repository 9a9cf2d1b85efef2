package io.rackmedic.agent.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Cuts a stream of UTF-8 into lines, whichever way they end, and notes where it holds something
 * that the lines do not carry.
 */
public final class LineSplitter {
  private static final int MAX_LINE_BYTES = 16 * 1024;
  private static final byte ESCAPE = 0x1b;

  /** So many single bytes with zeros between them are no damage, but text in wider units. */
  private static final int SPACED_BYTES = 8;

  private final byte[] partial = new byte[MAX_LINE_BYTES];
  private final Consumer<String> lines;
  private final Map<Unread, Long> unread = new EnumMap<>(Unread.class);
  private int kept;
  private long lineNumber = 1;
  private int spacedBytes;
  private boolean hasControls;

  public LineSplitter(Consumer<String> lines) {
    this.lines = lines;
  }

  void feed(byte[] bytes, int count) {
    int start = 0;
    for (int i = 0; i < count; i++) {
      byte next = bytes[i];
      if (next >= ' ') {
        continue;
      }
      // A log that was open during a crash has runs of zeros, with the next line right after them.
      if (next == '\n' || next == '\r' || next == 0) {
        keep(bytes, start, i);
        countSpacedBytes(next);
        finish();
        lineNumber += next == '\n' ? 1 : 0;
        start = i + 1;
      } else if (next > 0 && next != '\t' && next != ESCAPE) {
        hasControls = true;
      }
    }
    keep(bytes, start, count);
  }

  private void countSpacedBytes(byte ending) {
    if (kept > 1) {
      spacedBytes = 0;
    } else if (kept == 1 && ending == 0 && ++spacedBytes == SPACED_BYTES) {
      note(Unread.OTHER_ENCODING);
    }
  }

  /** Ends the last line, which may have no line ending. */
  void finish() {
    int length = kept;
    kept = 0;
    if (length > 0) {
      String line = new String(partial, 0, length, UTF_8);
      // Text has one or the other, such as a backspace or a name in Latin-1.
      if (hasControls && line.indexOf('\ufffd') >= 0) {
        note(Unread.BINARY);
      }
      hasControls = false;
      lines.accept(line);
    }
  }

  private void keep(byte[] bytes, int from, int to) {
    int length = Math.min(to - from, MAX_LINE_BYTES - kept);
    if (length < to - from) {
      note(Unread.LONG_LINE);
    }
    System.arraycopy(bytes, from, partial, kept, length);
    kept += length;
  }

  /** Says that something at the present line is not judged. */
  public void note(Unread cause) {
    unread.putIfAbsent(cause, lineNumber);
  }

  /** The number of the present line in the file, from 1. */
  public long lineNumber() {
    return lineNumber;
  }

  /** Each cause, with the first line at which it was met. */
  public Map<Unread, Long> unread() {
    return new EnumMap<>(unread);
  }
}
