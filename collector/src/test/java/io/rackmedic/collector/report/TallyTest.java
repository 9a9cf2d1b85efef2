package io.rackmedic.collector.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.FleetReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TallyTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private static Instant hour(Integer hours) {
    return hours == null ? null : START.plus(Duration.ofHours(hours));
  }

  private static Span in(String node, int from, Integer to) {
    return new Span(node, hour(from), hour(to), 8, null);
  }

  private static Span out(
      String node, int from, Integer to, FleetReport.Phase phase, Integer failedAt) {
    boolean byPerson = phase == FleetReport.Phase.PART;
    String cause = failedAt == null ? "rollout" : "gpu-xid 79";
    return new Span(
        node,
        hour(from),
        hour(to),
        8,
        new Span.Outage(cause, phase, null, hour(failedAt), byPerson, List.of("41")));
  }

  @Test
  void theRangeCutsTimeButNotTheLengthOfARepair() {
    var tally = new Tally(hour(10), hour(50));
    Stream.of(
            out("a", 8, 12, FleetReport.Phase.PART, 2),
            in("a", 12, 20),
            out("a", 20, 26, FleetReport.Phase.JOB, 20),
            out("a", 26, 27, FleetReport.Phase.WORK, 20),
            in("a", 27, null),
            in("b", 30, 40),
            out("b", 40, 41, FleetReport.Phase.WORK, null),
            in("b", 41, 45),
            out("b", 45, null, FleetReport.Phase.PERSON, 45))
        .forEach(tally);
    FleetReport report = tally.report();

    assertThat(report.nodeHours()).isEqualTo(60);
    assertThat(report.availability()).isEqualTo(0.75);
    assertThat(report.causes())
        .containsExactly(
            new FleetReport.Loss("gpu-xid 79", 112, 14, 2),
            new FleetReport.Loss("rollout", 8, 1, 0));
    assertThat(report.failures())
        .isEqualTo(new FleetReport.Failures(2, 22.5, 20.0, 2, 1, 8.5, 8.5, 10.0));
    assertThat(report.days())
        .containsExactly(
            new FleetReport.Day("2026-01-01", 32, 0, 0, 16),
            new FleetReport.Day("2026-01-02", 16, 16, 24, 0),
            new FleetReport.Day("2026-01-03", 0, 0, 16, 0));
    assertThat(report.jobsHit()).isEqualTo(1);
  }

  @Test
  void timeThatAClockSetBackHasRecordedTwiceCountsOnce() {
    var tally = new Tally(hour(0), hour(10));
    Stream.of(in("a", 0, 6), in("a", 4, null)).forEach(tally);
    assertThat(tally.report().nodeHours()).isEqualTo(10);
  }
}
