package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PendingCallsTest {
  private static final Duration BRIEF = Duration.ofMillis(20);
  private static final Duration LONG = Duration.ofMinutes(1);

  @Test
  void aStuckCallIsNeitherRepeatedNorAwaitedAndItsLateAnswerCounts() throws Exception {
    var release = new CompletableFuture<String>();
    var made = new AtomicInteger();
    var calls =
        new PendingCalls<String, String>(
            key -> key.equals("stuck") ? made.incrementAndGet() + release.join() : "soon");

    assertThat(calls.ask(List.of("stuck"), BRIEF)).isEmpty();
    assertThat(calls.ask(List.of("stuck", "sound"), LONG)).isEqualTo(Map.of("sound", "soon"));

    release.complete(" late");
    Map<String, String> answers = Map.of();
    while (answers.isEmpty()) {
      answers = calls.ask(List.of("stuck"), BRIEF);
    }
    assertThat(answers).isEqualTo(Map.of("stuck", "1 late"));
  }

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
