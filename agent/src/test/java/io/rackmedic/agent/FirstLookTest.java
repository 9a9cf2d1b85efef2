package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The agent tells the collector when its checks have had time to find what was always there. */
class FirstLookTest {
  private static final Finding BAD_DIMM =
      new Finding("memory-error", Severity.FAILED, "DIMM A1", null, "", "", "memory");

  private final AgentHarness harness = new AgentHarness(1, 1).start();

  private boolean isAtFirstLookAfter(int minutes) {
    return harness
        .skip(Duration.ofMinutes(minutes))
        .run(20)
        .report()
        .baseline()
        .isAtFirstLookFor(BAD_DIMM);
  }

  @Test
  void itEndsAfterAQuarterOfAnHourAndDoesNotComeBackWithABoot() {
    assertThat(isAtFirstLookAfter(13)).isTrue();
    assertThat(isAtFirstLookAfter(2)).isFalse();
    harness.reboot();
    assertThat(isAtFirstLookAfter(0)).isFalse();
  }

  @Test
  void timeUnderAHoldDoesNotCount() {
    harness.holdFor(Duration.ofHours(4));
    assertThat(isAtFirstLookAfter(30)).isTrue();
    harness.release();
    harness.run(5);
    assertThat(isAtFirstLookAfter(13)).isTrue();
    assertThat(isAtFirstLookAfter(2)).isFalse();
  }
}
