package io.rackmedic.runtime.process;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** An exclusive lock on a file, which lasts until it is closed or the process dies. */
public final class ProcessLock implements Closeable {
  /**
   * By inode. Closing any descriptor of a file drops the whole process's lock on it, so a file that
   * is locked here must not be opened again.
   */
  private static final Map<Object, ProcessLock> HELD = new HashMap<>();

  private final Object inode;
  private final FileChannel channel;

  private ProcessLock(Object inode, FileChannel channel) {
    this.inode = inode;
    this.channel = channel;
  }

  /** Empty if this process or another holds it. */
  public static Optional<ProcessLock> tryOn(Path file) throws IOException {
    synchronized (HELD) {
      if (Files.exists(file) && HELD.containsKey(inodeOf(file))) {
        return Optional.empty();
      }
      FileChannel channel = DataFolder.openPrivate(file, StandardOpenOption.WRITE);
      boolean taken = false;
      try {
        var lock = new ProcessLock(inodeOf(file), channel);
        if (channel.tryLock() == null) {
          return Optional.empty();
        }
        HELD.put(lock.inode, lock);
        taken = true;
        return Optional.of(lock);
      } finally {
        if (!taken) {
          channel.close();
        }
      }
    }
  }

  private static Object inodeOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  @Override
  public void close() throws IOException {
    synchronized (HELD) {
      HELD.remove(inode, this);
      channel.close();
    }
  }
}
