package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinuxControlTest {
  @TempDir Path root;

  private HostControl withProgram(String script) throws IOException {
    Files.createDirectories(root.resolve("proc"));
    Path program =
        Files.writeString(
            Files.createDirectories(root.resolve("sbin")).resolve("tool"), "#!/bin/sh\n" + script);
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    return Host.at(root).control();
  }

  @Test
  void argumentsStayTextAndOutputIsBounded() throws IOException {
    Step step =
        withProgram("echo \"$1\" >&2; yes | head -c 1000000; exit 3")
            .run("tool", List.of("$(id); x"), Duration.ofSeconds(20));
    assertThat(step.exitCode()).isEqualTo(3);
    assertThat(step.output()).startsWith("$(id); x\ny").hasSizeLessThanOrEqualTo(4000);
  }

  @Test
  void aProgramAndItsChildrenAreKilledAtTheDeadline() throws IOException {
    Step step =
        withProgram("sleep 600 & echo $!; wait").run("tool", List.of(), Duration.ofSeconds(1));
    assertThat(step.exitCode()).isNull();
    Path child = Path.of("/proc", step.output().lines().toList().getLast(), "cwd");
    await().until(() -> !Files.exists(child));
  }

  @Test
  void aTreeHasOnlyItsOwnPrograms() throws IOException {
    HostControl control = withProgram("");
    Files.createSymbolicLink(root.resolve("sbin/shell"), Path.of("/bin/sh"));
    Files.createSymbolicLink(root.resolve("sbin/loop"), Path.of("/sbin/loop"));
    Files.createSymbolicLink(root.resolve("sbin/alias"), Path.of("/../../sbin/tool"));
    assertThat(Stream.of("sh", "shell", "loop", "alias").filter(control::hasProgram))
        .containsExactly("alias");
  }

  @Test
  void theRepairLockHasOneHolder() throws IOException {
    HostControl control = withProgram("");
    try (var _ = control.tryLock().orElseThrow()) {
      assertThat(control.tryLock()).isEmpty();
    }
    control.tryLock().orElseThrow().close();
  }
}
