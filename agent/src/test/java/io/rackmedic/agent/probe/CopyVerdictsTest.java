package io.rackmedic.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.selftest.CopyMatrix;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CopyVerdictsTest {
  private final int[][] speeds = new int[8][8];
  private final int[] wrong = new int[8];
  private final long[] drops = new long[8];
  private int links = 18;
  private int direct = 7;

  @BeforeEach
  void soundNode() {
    Stream.of(speeds).forEach(row -> Arrays.fill(row, 396));
  }

  private List<TestResult> results() {
    List<CopyMatrix.Row> rows =
        IntStream.range(0, 8)
            .mapToObj(gpu ->
                new CopyMatrix.Row(
                    IntStream.of(speeds[gpu]).boxed().toList(),
                    wrong[gpu],
                    direct,
                    links,
                    drops[gpu],
                    0))
            .toList();
    return new CopyVerdicts(
            IntStream.range(0, 8).mapToObj(gpu -> "gpu" + gpu).toList(),
            new CopyMatrix("H100", rows, null, List.of()))
        .results();
  }

  private List<String> notPassed() {
    return results().stream()
        .filter(result -> result.verdict() != TestVerdict.PASSED)
        .map(result -> result.device() + " " + result.verdict().word())
        .toList();
  }

  private void slow(int gpu) {
    IntStream.range(0, 8).forEach(other -> speeds[gpu][other] = speeds[other][gpu] = 200);
  }

  private void corrupt(int gpu) {
    IntStream.range(0, 8).filter(other -> other != gpu).forEach(other -> wrong[other] |= 1 << gpu);
  }

  @Test
  void onlyTheGpusWhoseRowsAndColumnsAreSlowFail() {
    assertThat(notPassed()).isEmpty();
    slow(2);
    slow(5);
    assertThat(notPassed()).containsExactly("gpu2 failed", "gpu5 failed");
    assertThat(results().get(2).failure().orElseThrow().severity()).isEqualTo(Severity.DEGRADED);
  }

  @Test
  void aSlowRowAloneIsDoubtful() {
    Arrays.fill(speeds[4], 200);
    assertThat(notPassed()).containsExactly("gpu4 doubtful");
  }

  @Test
  void speedsOnPcieAreNotJudged() {
    links = 0;
    slow(2);
    assertThat(notPassed()).isEmpty();
  }

  @Test
  void wrongDataIsBlamedOnTheGpusThatAllWrongCopiesShare() {
    corrupt(1);
    corrupt(6);
    assertThat(notPassed()).containsExactly("gpu1 failed", "gpu6 failed");
  }

  @Test
  void oneWrongCopyFailsBothItsEnds() {
    wrong[3] = 1 << 7;
    assertThat(notPassed()).containsExactly("gpu3 failed", "gpu7 failed");
  }

  @Test
  void aLinkThatDropsFailsAndLinksThatLeadNowhereAreDoubtful() {
    drops[0] = 1;
    assertThat(notPassed()).containsExactly("gpu0 failed");
    direct = 0;
    assertThat(notPassed()).hasSize(8).contains("gpu1 doubtful");
  }
}
