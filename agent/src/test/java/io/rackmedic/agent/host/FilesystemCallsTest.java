package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesystemCallsTest {
  @Test
  void aRealFilesystemTellsWhatJavaSeesToo(@TempDir Path folder) throws Exception {
    List<FilesystemStatus> answers =
        new FilesystemCalls(null)
            .ask(
                List.of(
                    new FilesystemQuery(folder.toString(), "0:1", false),
                    new FilesystemQuery(folder + "/absent", "0:2", false)));
    assertThat(((FilesystemStatus.Usage) answers.getFirst()).bytes())
        .isEqualTo(Files.getFileStore(folder).getTotalSpace());
    assertThat(answers.getLast()).isEqualTo(new FilesystemStatus.Failed(2));
  }
}
