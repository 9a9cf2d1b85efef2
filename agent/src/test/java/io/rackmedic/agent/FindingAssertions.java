package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

/** Checks that a finding is raised and cleared. */
final class FindingAssertions {
  private FindingAssertions() {}

  /**
   * The healthy node has no finding. After {@code breakIt} it has only this one, with evidence and
   * advice, and after {@code repairIt} it has none again.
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
