package io.rackmedic.collector.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.job.JobReport.Event;
import io.rackmedic.core.job.JobRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A job runs from second 1,000 to second 2,000. */
class PastEventsTest {
  private static final Finding LOST = finding("gpu-lost", Severity.FAILED, null);

  private final List<HistoryEntry> history = new ArrayList<>();
  private final List<Finding> openNow = new ArrayList<>();
  private JobRun.State state = JobRun.State.FAILED;
  private boolean endedByUs;

  private static Finding finding(String kind, Severity severity, Integer code) {
    return new Finding(kind, severity, "0000:18:00.0", code, "", "", "check");
  }

  private void add(long second, HistoryEntry.Type type, Finding finding) {
    history.add(
        HistoryEntry.note("n1", Instant.ofEpochSecond(second), type, "i1: text").about(finding));
  }

  private JobRun run() {
    return new JobRun(
        "7", null, "ada", state, "n1", Instant.ofEpochSecond(1000), Instant.ofEpochSecond(2000));
  }

  private NodeView node() {
    return new NodeView(
        "n1",
        true,
        Health.HEALTHY,
        false,
        Instant.EPOCH,
        "",
        Map.of(),
        openNow,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        Map.of(),
        null,
        null,
        List.of(),
        List.of(),
        null,
        List.of(),
        null);
  }

  private List<Event> events() {
    return NodeEvents.of(node(), history, true, Set.of("7")).stream()
        .filter(event -> EventSuspects.met(event, run()))
        .toList();
  }

  private List<String> suspects() {
    return events().stream()
        .flatMap(event -> EventSuspects.of(event, run(), endedByUs).stream())
        .map(it ->
            it.confidence().word()
                + it.evidence().getFirst().replaceFirst(".*( \\(.*\\))\\.", "$1"))
        .toList();
  }

  @Test
  void aFaultFromBeforeCountsUnlessItHadEnded() {
    add(100, HistoryEntry.Type.FINDING_RAISED, LOST);
    assertThat(suspects()).containsExactly("likely (since before the job started)");
    add(900, HistoryEntry.Type.FINDING_RAISED, LOST.withStatus(FaultStatus.OVER));
    assertThat(events()).isEmpty();
  }

  @Test
  void aFaultWhoseBeginningWasPrunedStillCounts() {
    openNow.add(LOST);
    assertThat(suspects()).containsExactly("likely (since before the job started)");
    openNow.clear();
    add(5000, HistoryEntry.Type.FINDING_CLEARED, LOST);
    assertThat(suspects()).containsExactly("likely (since before the job started)");
  }

  @Test
  void aFaultThatGrewWorseOnlyAfterwardsCountsAsItWasThen() {
    add(1200, HistoryEntry.Type.FINDING_RAISED, finding("gpu-ecc", Severity.DEGRADED, null));
    add(9000, HistoryEntry.Type.FINDING_RAISED, finding("gpu-ecc", Severity.FAILED, null));
    assertThat(suspects()).containsExactly("possible (3m20s into the job)");
  }

  @Test
  void whatIsFoundJustAfterTheEndCountsOnlyIfTheJobFailed() {
    add(2060, HistoryEntry.Type.FINDING_RAISED, LOST);
    add(2100, HistoryEntry.Type.REBOOTED, null);
    assertThat(suspects()).containsExactly("possible (found 1m after the job ended)");
    state = JobRun.State.COMPLETED;
    assertThat(events()).isEmpty();
    state = JobRun.State.NODE_FAILED;
    assertThat(suspects()).hasSize(2).allMatch(suspect -> suspect.startsWith("likely"));
  }

  @Test
  void aRunThatWasRequeuedMayHaveEndedBeforeAFaultOrWithItsNode() {
    state = JobRun.State.ENDED;
    add(1990, HistoryEntry.Type.FINDING_RAISED, LOST);
    assertThat(suspects()).containsExactly("possible (at about the time when the job ended)");
    endedByUs = true;
    assertThat(suspects()).containsExactly("likely (16m30s into the job)");
    history.clear();
    add(2120, HistoryEntry.Type.FINDING_RAISED, finding("node-dead", Severity.FAILED, null));
    assertThat(suspects()).containsExactly("possible (found 2m after the job ended)");
  }

  @Test
  void aRequeueOfAnEarlierRunSaysNothingOfThisOne() {
    history.add(
        HistoryEntry.note("n1", Instant.ofEpochSecond(500), HistoryEntry.Type.TREATMENT, "requeued")
            .during(List.of("7")));
    List<Event> all = NodeEvents.of(node(), history, true, Set.of("7"));
    var earlier =
        new JobRun(
            "7", null, "ada", JobRun.State.ENDED, "n1", Instant.EPOCH, Instant.ofEpochSecond(500));
    assertThat(EventSuspects.endedByUs(all, earlier)).isTrue();
    assertThat(EventSuspects.endedByUs(all, run())).isFalse();
  }

  @Test
  void aFanTheJobsOwnXidAndAnIncidentAreShownAndAccuseNobody() {
    add(500, HistoryEntry.Type.INCIDENT_JOINED, null);
    add(1100, HistoryEntry.Type.FINDING_RAISED, finding("fan-failed", Severity.DEGRADED, null));
    add(1200, HistoryEntry.Type.FINDING_RAISED, finding("gpu-xid", Severity.INFO, 31));
    add(1300, HistoryEntry.Type.INCIDENT_OVER, null);
    assertThat(events())
        .extracting(Event::kind)
        .containsExactlyInAnyOrder(Event.Kind.INCIDENT, Event.Kind.FINDING, Event.Kind.FINDING);
    assertThat(suspects()).isEmpty();

    add(1400, HistoryEntry.Type.FLAPPED, null);
    assertThat(suspects()).containsExactly("possible (6m40s into the job)");
  }
}
