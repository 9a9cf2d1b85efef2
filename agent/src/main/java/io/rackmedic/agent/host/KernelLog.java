package io.rackmedic.agent.host;

import java.io.Closeable;
import java.io.IOException;

/** An open {@code /dev/kmsg}, which starts at the oldest record that the kernel still has. */
public interface KernelLog extends Closeable {
  String PATH = "/dev/kmsg";

  /** The kernel drops a record that does not fit the buffer. */
  int BUFFER_BYTES = 8192;

  /**
   * What {@link #read} returns when a stand-in file has been replaced, and must be opened again.
   */
  int REPLACED = -1;

  /** Never waits. From the device it gives one record, from a stand-in any bytes; 0 for none. */
  int read(byte[] buffer) throws IOException;

  /** Waits until there may be more to read, or for 10 s at most. Safe beside a read. */
  default void await() throws IOException, InterruptedException {
    Thread.sleep(100);
  }
}
