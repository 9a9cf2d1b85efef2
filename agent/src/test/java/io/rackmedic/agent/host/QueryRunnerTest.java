package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, from a host tree. */
class QueryRunnerTest {
  @TempDir Path root;

  private HostControl install(String script) throws IOException {
    Files.createDirectories(root.resolve("proc"));
    Path program = Files.createDirectories(root.resolve("usr/bin")).resolve("tool");
    Files.writeString(program, "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
    return Host.at(root).control();
  }

  private static Query query(String file, Duration deadline) {
    return new Query("tool", List.of("first"), deadline, file);
  }

  @Test
  void theFileIsPrivateGoesBothWaysAndIsRemoved() throws IOException {
    Query.Answer answer =
        install("echo $1 $(cat $2) $(stat -c %a $2); echo oops >&2; printf '\\377' > $2; exit 3")
            .query(query("given", Duration.ofSeconds(20)), () -> false);

    assertThat(answer).isEqualTo(new Query.Answer(3, "first given 600", "oops", "ÿ"));
    assertThat(root.resolve("run")).isEmptyDirectory();
  }

  @Test
  void outputIsBounded() throws IOException {
    Query.Answer answer =
        install("yes | head -c 2000000").query(query(null, Duration.ofSeconds(20)), () -> false);

    assertThat(answer.output().length()).isBetween(100_000, 140_000);
  }

  @Test
  void atTheDeadlineAllThatItStartedIsKilled() throws IOException {
    HostControl control = install("(sleep 600 & echo $! > orphan); sleep 600");

    Query.Answer answer = control.query(query(null, Duration.ofMillis(900)), () -> false);

    assertThat(answer.complaint()).startsWith("no answer within");
    long orphan = Long.parseLong(Files.readString(root.resolve("orphan")).strip());
    ProcessHandle.of(orphan)
        .ifPresent(process -> {
          for (int tries = 0; tries < 100 && ChildProcess.holdsOn(process); tries++) {
            control.pause(Duration.ofMillis(50));
          }
        });
    assertThat(ProcessHandle.of(orphan).filter(ChildProcess::holdsOn)).isEmpty();
  }

  @Test
  void aTreeNeverUsesTheMachinesProgram() throws IOException {
    Query.Answer answer =
        install("").query(new Query("true", List.of(), Duration.ofSeconds(1), null), () -> false);

    assertThat(answer.complaint()).isEqualTo("true is not installed");
  }
}
