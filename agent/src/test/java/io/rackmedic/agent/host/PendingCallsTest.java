package io.rackmedic.agent.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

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
}
