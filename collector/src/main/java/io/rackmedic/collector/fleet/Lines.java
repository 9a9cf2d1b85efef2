package io.rackmedic.collector.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.util.Arrays;

/**
 * A piece of a scrape as it is written. A large fleet has millions of lines, so none is ever a
 * string.
 */
public final class Lines {
  private byte[] bytes = new byte[1024];
  private int size;

  public int size() {
    return size;
  }

  public void add(String text) {
    add(text.getBytes(UTF_8));
  }

  public void add(byte[] more) {
    reserve(more.length);
    System.arraycopy(more, 0, bytes, size, more.length);
    size += more.length;
  }

  /** The value, and the end of its line. */
  public void end(double value) {
    long whole = (long) value;
    if (value < 0 || value >= 1e18 || value != (double) whole) {
      add(Exposition.number(value));
    } else {
      int digits = 1;
      for (long rest = whole; rest >= 10; rest /= 10) {
        digits++;
      }
      reserve(digits);
      for (int place = size + digits - 1; place >= size; place--, whole /= 10) {
        bytes[place] = (byte) ('0' + whole % 10);
      }
      size += digits;
    }
    reserve(1);
    bytes[size++] = '\n';
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }

  /** What has been written since the last call. */
  public Buffer take() {
    Buffer taken = Buffer.buffer(size).appendBytes(bytes, 0, size);
    size = 0;
    return taken;
  }
}
