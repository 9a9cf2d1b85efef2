package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinuxFilesTest {
  @Test
  void aLinkThatReplacesWhatWasJustReadDoesNotLeadOutOfTheTree(@TempDir Path folder)
      throws IOException {
    Path outside = Files.createDirectories(folder.resolve("outside"));
    Files.writeString(outside.resolve("value"), "secret");
    Path inside = Files.createDirectories(folder.resolve("tree/sys/part"));
    Files.writeString(inside.resolve("value"), "own");
    HostFiles files = Host.at(folder.resolve("tree")).files();
    assertThat(files.value("/sys/part/value")).hasValue("own");
    assertThat(files.list("/sys/part")).containsExactly("value");

    Files.move(inside, inside.resolveSibling("moved"));
    Files.createSymbolicLink(inside, outside);

    assertThat(files.value("/sys/part/value")).isEmpty();
    assertThat(files.list("/sys/part")).isEmpty();
    assertThat(files.status("/sys/part/value")).isEmpty();
    assertThat(files.value("/../outside/value")).isEmpty();
    assertThat(files.value("/sys/moved/value")).hasValue("own");
  }

  @Test
  void aLinkToAnAncestorIsNamedAfterIt(@TempDir Path root) throws IOException {
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("sys/0000:1a:00.0/infiniband/mlx5_0"))
            .resolve("device"),
        Path.of("../.."));
    assertThat(Host.at(root).files().linkName("/sys/0000:1a:00.0/infiniband/mlx5_0/device"))
        .contains("0000:1a:00.0");
  }
}
