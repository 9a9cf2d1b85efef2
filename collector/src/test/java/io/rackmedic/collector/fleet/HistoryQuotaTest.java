package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.HistoryEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryQuotaTest {
  @Test
  void aNodesOwnWordsAddOnlySoMuchHistoryADay() {
    var quota = new HistoryQuota();
    Instant noon = Instant.parse("2026-01-01T12:00:00Z");
    HistoryEntry flap = HistoryEntry.note("n1", noon, HistoryEntry.Type.FLAPPED, "");
    List<HistoryEntry> kept =
        IntStream.range(0, 2 * HistoryQuota.A_DAY)
            .boxed()
            .flatMap(_ -> quota.admit(flap, noon).stream())
            .toList();
    assertThat(kept).hasSize(HistoryQuota.A_DAY + 1);
    assertThat(kept.getLast().summary()).contains("not recorded until midnight");
    assertThat(quota.admit(HistoryEntry.note("n2", noon, HistoryEntry.Type.FLAPPED, ""), noon))
        .isPresent();
    assertThat(quota.admit(flap, noon.plus(Duration.ofHours(12)))).hasValue(flap);
  }
}
