package io.rackmedic.core.testing;

import io.rackmedic.core.finding.Health;
import io.rackmedic.core.text.Word;
import java.util.Collection;
import java.util.Comparator;

/** How a test came out, mildest first. */
public enum TestVerdict implements Word {
  PASSED(Health.HEALTHY),
  /** It could not be run, which says nothing about the hardware. */
  UNKNOWN(Health.UNKNOWN),
  /** Something is wrong, and the test cannot say that it is this device. */
  DOUBTFUL(Health.DEGRADED),
  FAILED(Health.FAILED);

  private final Health health;

  TestVerdict(Health health) {
    this.health = health;
  }

  /** Where nothing was tested, nothing is known. */
  public static TestVerdict worstOf(Collection<TestResult> results) {
    return results.stream()
        .filter(result -> !result.wasLeftOut())
        .map(TestResult::verdict)
        .max(Comparator.naturalOrder())
        .orElse(UNKNOWN);
  }

  public Health health() {
    return health;
  }

  public int exitCode() {
    return health.exitCode();
  }
}
