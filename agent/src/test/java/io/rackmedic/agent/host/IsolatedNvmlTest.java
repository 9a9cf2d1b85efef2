package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IsolatedNvmlTest implements Clock {
  private final List<Long> startedAt = new ArrayList<>();
  private long seconds;

  @Test
  void aLibraryThatWillNotOpenIsTriedEverMoreSeldom(@TempDir Path root) throws IOException {
    Files.createDirectory(root.resolve("proc"));
    Files.writeString(Files.createDirectories(root.resolve("usr/lib")).resolve(Nvml.LIBRARY), "");
    var nvml =
        new IsolatedNvml(
            new RootedPaths(root),
            this,
            (paths, library, onEvent) -> {
              startedAt.add(seconds);
              return new NvmlProcess(paths, library, onEvent);
            });

    for (; seconds < 400; seconds += 10) {
      assertThat(nvml.sample(List.of()).code()).isEqualTo(NvmlCode.NO_LIBRARY);
    }
    nvml.forgetErrors();
    var _ = nvml.sample(List.of());

    assertThat(startedAt).containsExactly(0L, 10L, 30L, 60L, 120L, 240L, 360L, 400L);
    assertThat(nvml.terminate()).isTrue();
  }

  @Override
  public Instant now() {
    return Instant.EPOCH;
  }

  @Override
  public Duration monotonic() {
    return Duration.ofSeconds(seconds);
  }
}
