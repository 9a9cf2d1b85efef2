package io.rackmedic.agent.log;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/**
 * Unpacks gzip, and can tell what the library keeps quiet about: that other bytes came after it.
 */
final class GzipLog extends GZIPInputStream {
  private static final int TRAILER_BYTES = 8;

  private final CountingStream packed;
  private long countAtFill;

  GzipLog(InputStream in, int bufferBytes) throws IOException {
    this(new CountingStream(in), bufferBytes);
  }

  private GzipLog(CountingStream packed, int bufferBytes) throws IOException {
    super(packed, bufferBytes);
    this.packed = packed;
  }

  @Override
  protected void fill() throws IOException {
    super.fill();
    countAtFill = packed.count();
  }

  /** Once it has been read to its end. */
  boolean isFollowedByMore() {
    return inf.getRemaining() + packed.count() - countAtFill > TRAILER_BYTES;
  }
}
