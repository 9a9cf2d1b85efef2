package io.rackmedic.agent.log;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that are read through it. Any thread may ask. */
public final class CountingStream extends FilterInputStream {
  private final AtomicLong bytes = new AtomicLong();

  public CountingStream(InputStream in) {
    super(in);
  }

  public long count() {
    return bytes.get();
  }

  @Override
  public int read() throws IOException {
    int next = super.read();
    bytes.addAndGet(next < 0 ? 0 : 1);
    return next;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = super.read(buffer, offset, length);
    bytes.addAndGet(Math.max(0, count));
    return count;
  }
}
