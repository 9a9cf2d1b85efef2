package io.rackmedic.agent.host;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks this machine's filesystems from this process. */
final class FilesystemCalls {
  private static final Duration LOCK_RETRY = Duration.ofMillis(200);

  private final PendingCalls<FilesystemQuery, FilesystemStatus> calls =
      new PendingCalls<>(this::call);
  private final @Nullable FileChannel locks;
  private final String hostRoot = hostRoot();

  /**
   * Calls that keep out of each other's way.
   *
   * @param locks a file by which processes take turns, so that a mount gets no second call while
   *     that of an earlier agent or {@code check} is stuck
   */
  FilesystemCalls(@Nullable FileChannel locks) {
    this.locks = locks;
  }

  /** In a sandbox, the host's mounts are reached through process 1. */
  private static String hostRoot() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/1/ns/mnt"))
              .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/mnt")))
          ? ""
          : "/proc/1/root";
    } catch (IOException e) {
      return "";
    }
  }

  /** The answers, in the order of the questions. */
  List<FilesystemStatus> ask(List<FilesystemQuery> queries) {
    try {
      Libc.link();
      Map<FilesystemQuery, FilesystemStatus> answers = calls.ask(queries, FilesystemQuery.PATIENCE);
      return queries.stream()
          .map(query -> answers.getOrDefault(query, new FilesystemStatus.Hung()))
          .toList();
    } catch (IOException e) {
      return Collections.nCopies(queries.size(), new FilesystemStatus.NotAsked(Texts.reason(e)));
    }
  }

  private FilesystemStatus call(FilesystemQuery query) {
    String path = hostRoot + query.point();
    try (FileLock _ = awaitTurn(query)) {
      return query.mayHang() ? Libc.statusOfCopy(path) : statusOfDisk(path, query.device());
    } catch (IOException | InterruptedException e) {
      return new FilesystemStatus.NotAsked(Texts.reason(e));
    }
  }

  /**
   * Some kernels, such as Debian 12's, make ext4 read-only and show that nowhere. Only a write can
   * tell, so one is tried on a filesystem that has recorded an error.
   */
  private static FilesystemStatus statusOfDisk(String path, String device) throws IOException {
    int errno = hasExt4Errors(device) ? Libc.tryToWrite(path) : 0;
    return errno == FilesystemStatus.EROFS || errno == FilesystemStatus.EIO
        ? new FilesystemStatus.Failed(errno)
        : Libc.statusOfDisk(path);
  }

  private static boolean hasExt4Errors(String device) {
    try {
      Path disk = Files.readSymbolicLink(Path.of("/sys/dev/block", device)).getFileName();
      return !Files.readString(Path.of("/sys/fs/ext4/" + disk, "errors_count")).strip().equals("0");
    } catch (IOException e) {
      return false;
    }
  }

  /** It polls, because the kernel takes threads that wait for each other's files for a deadlock. */
  private @Nullable FileLock awaitTurn(FilesystemQuery query)
      throws IOException, InterruptedException {
    if (locks == null) {
      return null;
    }
    long place =
        ((long) (query.device().hashCode() & 0x3fffffff) << 32)
            | Integer.toUnsignedLong(query.point().hashCode());
    while (true) {
      FileLock lock = locks.tryLock(place, 1, false);
      if (lock != null) {
        return lock;
      }
      Thread.sleep(LOCK_RETRY);
    }
  }
}
