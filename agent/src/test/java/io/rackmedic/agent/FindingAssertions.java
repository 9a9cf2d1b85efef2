package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

/** Holds a finding to its whole life. */
final class FindingAssertions {
  private FindingAssertions() {}

  /**
   * Quiet on a healthy node, raised by the harm with evidence and advice, and cleared by the cure.
   */
  static void assertLife(AgentHarness bench, Runnable harm, String finding, Runnable cure) {
    assertThat(bench.start().runUntilBelieved().findings()).isEmpty();
    harm.run();
    assertThat(bench.runUntilBelieved().findings()).containsExactly(finding);
    assertThat(bench.report().findings().getFirst())
        .matches(found -> !found.evidence().isBlank() && found.advice().endsWith("."));
    cure.run();
    assertThat(bench.runUntilBelieved().findings()).isEmpty();
    assertThat(bench.report().blindSpots()).isEmpty();
  }
}
