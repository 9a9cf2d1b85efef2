package io.rackmedic.collector.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimitTest {
  private final RateLimit allowance = new RateLimit(Duration.ZERO);

  @Test
  void aFullSpoolPassesAtOnceAndAFloodIsHeldToEightMessagesASecond() {
    IntStream.range(0, 5000).forEach(_ -> assertThat(allowance.spend(600, Duration.ZERO)).isZero());
    Duration now = Duration.ZERO;
    for (int message = 0; message < 1144 + 80; message++) {
      now = now.plus(allowance.spend(600, now));
    }
    assertThat(now).hasSeconds(10);
  }

  @Test
  void quietTimeSavesUpNoMoreThanOneBurst() {
    Duration later = Duration.ofDays(1);
    assertThat(allowance.spend(RateLimit.BURST_BYTES + RateLimit.BYTES_A_SECOND, later))
        .hasSeconds(1);
    assertThat(allowance.mayConnect(later)).isFalse();
    assertThat(allowance.mayConnect(later.plusSeconds(1))).isTrue();
  }
}
