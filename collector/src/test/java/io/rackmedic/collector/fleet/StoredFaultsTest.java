package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Treatment;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The state of each fault, as a collector with schema 4 stored it. The sample is never edited. */
class StoredFaultsTest extends HealingTestBase {
  @Test
  void allOfItIsThereBeforeAnyNodeHasReported() throws IOException {
    useCopyOf("v4-faults.db");
    prepare(8, "");
    harness.start();

    assertThat(n1.care().incidents())
        .extracting(Incident::symptom)
        .containsExactlyInAnyOrder("driver-hung", "ports down or flapping");
    assertThat(node(4).care().isDead()).isTrue();
    assertThat(node(5).care().treatment().acknowledgedBy()).isEqualTo("ada");
    assertThat(node(6).care().treatment().testState()).isEqualTo(Treatment.TestState.DUE);
    assertThat(node(7).care().declined()).containsExactly(FakeNode.MISMATCH.title());
  }
}
