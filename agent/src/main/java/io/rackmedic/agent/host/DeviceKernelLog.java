package io.rackmedic.agent.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The real {@code /dev/kmsg}, or a FIFO in its place. Java alone cannot read either without
 * waiting.
 */
final class DeviceKernelLog implements KernelLog {
  private final MemorySegment memory = Arena.ofAuto().allocate(BUFFER_BYTES);
  private final int descriptor;

  /** A FIFO is also opened for writing, so that it does not hang up each time a writer leaves. */
  DeviceKernelLog(Path path, boolean fifo) throws IOException {
    descriptor = Libc.openWithoutBlocking(path, fifo);
  }

  @Override
  public int read(byte[] buffer) throws IOException {
    int count = Libc.read(descriptor, memory);
    MemorySegment.copy(memory, JAVA_BYTE, 0, buffer, 0, count);
    return count;
  }

  @Override
  public void await() throws IOException {
    Libc.awaitInput(descriptor, Duration.ofSeconds(10));
  }

  @Override
  public void close() throws IOException {
    Libc.close(descriptor);
  }
}
