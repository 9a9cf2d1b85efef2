package io.rackmedic.collector.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.core.text.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlurmProgramsTest {
  @TempDir Path folder;

  private void assertFailsWith(Path programs, String program, String... words) {
    assertThatThrownBy(() ->
            new SlurmPrograms(new Slurm.Installation(programs, null)).run(program, Stream.empty()))
        .isInstanceOf(IOException.class)
        .satisfies(error -> assertThat(Texts.reason(error)).contains(words));
  }

  @Test
  void aProgramThatIsMissingIsNamedWithWhereItWasLookedFor() {
    assertFailsWith(folder, "sinfo", folder.resolve("sinfo").toString(), "slurm.programs");
    assertFailsWith(null, "sinfo-that-is-absent", "sinfo-that-is-absent", "PATH");
  }

  @Test
  void soIsOneThatMayNotRunOrFailsWithoutAWord() throws IOException {
    Path squeue = Files.writeString(folder.resolve("squeue"), "#!/bin/sh\nexit 3\n");
    assertFailsWith(folder, "squeue", "cannot run " + squeue);
    Files.setPosixFilePermissions(squeue, PosixFilePermissions.fromString("rwx------"));
    assertFailsWith(folder, "squeue", "squeue exited with 3");
  }
}
