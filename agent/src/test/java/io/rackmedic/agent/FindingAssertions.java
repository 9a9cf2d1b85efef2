package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

/** Holds a finding to its whole life. */
final class FindingAssertions {
  private FindingAssertions() {}

  /**
   * Quiet on a healthy node, raised by the harm with evidence and advice, and cleared by the cure.
   */
  static void assertRaisedAndCleared(
      AgentHarness harness, Runnable breakIt, String finding, Runnable repairIt) {
    assertThat(harness.start().runUntilDebounced().findings()).isEmpty();
    breakIt.run();
    assertThat(harness.runUntilDebounced().findings()).containsExactly(finding);
    assertThat(harness.report().findings().getFirst())
        .matches(found -> !found.evidence().isBlank() && found.advice().endsWith("."));
    repairIt.run();
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
    assertThat(harness.report().blindSpots()).isEmpty();
  }
}
