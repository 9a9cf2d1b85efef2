package io.rackmedic.runtime.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessLockTest {
  /** The kernel's word, since Java goes on believing in a lock that has been dropped. */
  private static boolean isLocked(Path file) throws IOException {
    String ours =
        ".* WRITE +%d \\S+:%s .*"
            .formatted(ProcessHandle.current().pid(), Files.getAttribute(file, "unix:ino"));
    return Files.readAllLines(Path.of("/proc/locks")).stream().anyMatch(line -> line.matches(ours));
  }

  @Test
  void aSecondTryInTheSameProcessLeavesTheLockInForce(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("lock");
    try (var _ = ProcessLock.tryOn(file).orElseThrow()) {
      assertThat(ProcessLock.tryOn(file)).isEmpty();
      assertThat(ProcessLock.tryOn(Files.createSymbolicLink(folder.resolve("link"), file)))
          .isEmpty();
      assertThat(isLocked(file)).isTrue();
    }
    assertThat(isLocked(file)).isFalse();
    ProcessLock.tryOn(file).orElseThrow().close();
  }
}
