package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Baseline;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The agent tells the collector when its checks have had time to find what was always there. */
class FirstLookTest {
  private static final Finding BAD_DIMM =
      new Finding("memory-error", Severity.FAILED, "DIMM A1", null, "", "", "memory");

  private final AgentHarness harness = new AgentHarness(1, 1).start();

  private Baseline baselineAfter(int minutes) {
    return harness.skip(Duration.ofMinutes(minutes)).run(20).report().baseline();
  }

  private boolean isAtFirstLookAfter(int minutes) {
    return baselineAfter(minutes).mayPredateItsCheck(BAD_DIMM);
  }

  @Test
  void itEndsAfterAQuarterOfAnHourAndDoesNotComeBackWithABoot() {
    assertThat(isAtFirstLookAfter(13)).isTrue();
    assertThat(isAtFirstLookAfter(2)).isFalse();
    harness.reboot();
    assertThat(isAtFirstLookAfter(0)).isFalse();
  }

  @Test
  void aCheckThatCannotReadTheNodeHasItsLookOnceItCan() {
    var readOnly =
        new Finding("filesystem-read-only", Severity.FAILED, "/", null, "", "", "filesystems");
    harness.host.files().remove("/proc/mounts");
    harness.run(20);
    assertThat(isAtFirstLookAfter(30)).as("the other checks").isFalse();
    harness.host.system().install("/", "ext4", "/dev/sda1");
    assertThat(baselineAfter(0).mayPredateItsCheck(readOnly)).isTrue();
    assertThat(baselineAfter(13).mayPredateItsCheck(readOnly)).isTrue();
    assertThat(baselineAfter(2).mayPredateItsCheck(readOnly)).isFalse();

    harness.host.files().remove("/proc/1/mountinfo");
    assertThat(baselineAfter(1).mayPredateItsCheck(readOnly)).as("it has had its look").isFalse();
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
