package io.rackmedic.agent.host;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;

/** A plain file of records in place of {@code /dev/kmsg}. It may be appended to or written anew. */
final class FileKernelLog implements KernelLog {
  private static final int TAIL_BYTES = 128;

  private final Path path;
  private long position;
  private byte[] tail = new byte[0];

  FileKernelLog(Path path) {
    this.path = path;
  }

  /** The last bytes are read again each time: if they have changed, it is another file. */
  @Override
  public int read(byte[] buffer) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "r")) {
      byte[] again = new byte[tail.length];
      file.seek(position - tail.length);
      if (file.read(again) < tail.length || !Arrays.equals(again, tail)) {
        return REPLACED;
      }
      int count = Math.max(0, file.read(buffer));
      if (count > 0) {
        position += count;
        tail = Arrays.copyOfRange(buffer, Math.max(0, count - TAIL_BYTES), count);
      }
      return count;
    }
  }

  @Override
  public void close() {}
}
