package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.recording.Decision;
import io.rackmedic.collector.recording.Decision.Act;
import io.rackmedic.collector.recording.Entry;
import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.recording.RecordedInputs;
import io.rackmedic.collector.replay.Recording;
import io.rackmedic.collector.replay.Replay;
import io.rackmedic.collector.replay.ReplayReport;
import io.rackmedic.collector.replay.ReplayReport.Difference;
import io.rackmedic.collector.replay.ReplayRequest;
import io.rackmedic.collector.replay.ReplayScope;
import io.rackmedic.collector.replay.ReplayService;
import io.rackmedic.collector.replay.TimeRange;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.node.Inventory;
import io.rackmedic.core.node.NodeReport;
import io.rackmedic.core.testing.TestVerdict;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.wire.AgentMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** What is recorded of a fleet, and what a replay of it says. */
class ReplayTest extends HealingTestBase {
  private ReplayReport replay(String yaml) {
    return replay(yaml, ReplayScope.ALL);
  }

  private ReplayReport replay(String yaml, ReplayScope scope) {
    harness.fleet.saveRecording();
    FleetConfig rules = config("with.yaml", yaml).rules();
    try (var recording = new Recording(harness.database)) {
      // As it would come in a request.
      return Replay.run(recording, scope, FleetSettings.rules(rules.written()), () -> {});
    }
  }

  private List<Entry> entries() {
    var entries = new ArrayList<Entry>();
    try (var recording = new Recording(harness.database)) {
      recording.segments().forEach(segment -> recording.forEachEntry(segment, entries::add));
    }
    return entries;
  }

  /** With an uptime that follows the clock, and ticks that do not fall on whole seconds. */
  private void pass(Duration time) {
    Instant end = harness.now().plus(time);
    while (harness.now().isBefore(end)) {
      harness.stall(Duration.ofMillis(4007));
      harness.uptimeMillis += 5007;
      seconds(1);
    }
  }

  @Test
  void heartbeatsAndTicksThatChangeNothingAreNotStoredOneByOne() {
    open(3, ROOMY);
    n1.has(FakeNode.XID);
    pass(Duration.ofMinutes(2));
    harness.fleet.saveRecording();
    int before = entries().size();
    pass(Duration.ofMinutes(30));
    assertThat(entries().stream().skip(before))
        .hasSizeBetween(25, 31)
        .allMatch(entry -> entry.input() instanceof RecordedInput.IdleTicks);
    assertThat(replay(ROOMY).differences()).isEmpty();
  }

  @Test
  void underObserveItGivesTheFirstActAndThePlanAndTakesTheNodeUpAtItsNextFault() {
    open(2, "automation: observe\n" + ROOMY);
    giveJob(n1);
    seconds(1);
    Instant failedAt = harness.now();
    n1.has(FakeNode.XID);
    pass(Duration.ofMinutes(3));
    Instant overAt = harness.now();
    n1.recover();
    pass(Duration.ofMinutes(1));
    n1.has(FakeNode.LOST);
    seconds(1);

    ReplayReport report = replay(AUTO + ROOMY);
    assertThat(report.differences()).hasSize(2);
    Difference first = report.differences().getFirst();
    assertThat(
            List.of(
                first.node(),
                first.at(),
                first.did(),
                first.would(),
                first.jobs(),
                first.followedAgainAt()))
        .containsExactly("n1", failedAt, "nothing", "drained the node", List.of("41"), overAt);
    assertThat(first.plan()).startsWith("reset-gpu " + FakeNode.GPU);
    assertThat(first.afterwards())
        .extracting(ReplayReport.Event::detail)
        .containsExactly("in-service");
    assertThat(report.differences().getLast().faults()).containsExactly(FakeNode.LOST.key());
    assertThat(report.differences().getLast().followedAgainAt()).isNull();
    assertThat(report.totals())
        .contains(
            new ReplayReport.Total(Act.DRAIN, 0, 1, 0),
            new ReplayReport.Total(Act.REBOOT, 0, 0, 1));
    assertThat(replay("automation: observe\n" + ROOMY).differences()).isEmpty();
  }

  @Test
  void stackedHoldsAndNamedAnswersReplayAsTheyHappened() {
    open(2, "automation: contain\n" + ROOMY);
    command(n1, new Input.Held(Hold.of("ada", "RMA", "7d", harness.now())));
    command(n1, new Input.Held(Hold.of("bob", "a look", "1h", harness.now())));
    n1.has(FakeNode.XID);
    command(n1, new Input.Released("bob"));
    pass(Duration.ofMinutes(2));
    command(n1, new Input.Released("bob", n1.view().holds().getFirst().id(), false));
    seconds(5);
    command(n1, new Input.Rejected("bob", n1.care().waitsFor().plan()));
    untilBack(n1);

    ReplayReport report = replay("automation: contain\n" + ROOMY);
    assertThat(report.differences()).isEmpty();
    assertThat(report.totals())
        .contains(
            new ReplayReport.Total(Act.DRAIN, 1, 1, 0),
            new ReplayReport.Total(Act.RETURN, 1, 1, 0));
  }

  @Test
  void aHoldThatAnEarlierReleaseRecordedStillReplacesTheOneBeforeIt() throws Exception {
    open(1, ROOMY);
    hold(n1);
    String recorded =
        "{\"type\": \"held\", \"hold\": {\"author\": \"bob\", \"reason\": \"x\", \"until\":"
            + " \"2026-01-01T00:30:00Z\"}}";
    var input = (RecordedInput.OfNode) Json.read(recorded, RecordedInput.class);
    command(n1, RecordedInputs.toInput(input, harness.fleet.engine().find("n1").orElseThrow()));
    assertThat(n1.view().holds()).extracting(HoldView::author).containsExactly("bob");
  }

  @Test
  void whatObserveWouldOnlyHaveShownIsNotCountedAsPlanned() {
    open(2, AUTO + ROOMY);
    n1.has(FakeNode.XID);
    seconds(5);

    assertThat(replay("automation: observe\n" + ROOMY).totals())
        .contains(new ReplayReport.Total(Act.DRAIN, 1, 0, 0))
        .allMatch(total -> total.planned() == 0);
  }

  @Test
  void aShorterWaitEndsInATickThatWasNotStoredAndALongerOneIsStillWaiting() {
    open(2, AUTO + "treatments: {settle: 10s, probation: 5m}");
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    Instant began = n1.care().treatment().since();
    pass(Duration.ofMinutes(6));

    assertThat(replay(AUTO + "treatments: {settle: 10s, probation: 5m}").differences()).isEmpty();
    assertThat(replay(AUTO + "treatments: {settle: 10s, probation: 2m}").differences())
        .singleElement()
        .satisfies(difference -> {
          assertThat(difference.wouldActs()).containsExactly(Act.RETURN);
          assertThat(difference.at()).isBetween(began.plusSeconds(120), began.plusSeconds(131));
        });
    assertThat(replay(AUTO + "treatments: {settle: 10s, probation: 1h}").differences())
        .singleElement()
        .satisfies(difference -> {
          assertThat(difference.didActs()).containsExactly(Act.RETURN);
          assertThat(difference.wouldActs()).isEmpty();
          assertThat(difference.waitsFor()).isNotBlank();
        });
  }

  @Test
  void aWaitThatOnlyHeartbeatsWouldEndIsSeenToEnd() {
    open(2, AUTO + ROOMY);
    Instant began = harness.now();
    n1.has(FakeNode.fault("pcie-replays", Severity.DEGRADED, FakeNode.GPU));
    pass(Duration.ofMinutes(5));
    assertThat(
            replay(
                    AUTO
                        + ROOMY
                        + "ladders: {replays: {for: [{kind: pcie-replays, after: 3m}], steps:"
                        + " [reset-gpu]}}")
                .differences())
        .singleElement()
        .satisfies(difference -> {
          assertThat(difference.wouldActs()).containsExactly(Act.DRAIN);
          assertThat(difference.at()).isBetween(began.plusSeconds(180), began.plusSeconds(215));
        });
  }

  @Test
  void aDrainThatNeverHappenedTakesAPlaceWithinTheLimitForAnHour() {
    open(3, "");
    n1.has(FakeNode.XID);
    pass(Duration.ofMinutes(5));
    node(2).has(FakeNode.XID);
    pass(Duration.ofMinutes(56));
    node(3).has(FakeNode.XID);
    assertThat(replay(AUTO).differences())
        .extracting(Difference::would)
        .containsExactly(
            "drained the node", "paged because the fleet was at a limit", "drained the node");
  }

  @Test
  void aNewProfileIsHeldAgainstTheRecordedNodes() {
    open(1, AUTO + ROOMY);
    pass(Duration.ofMinutes(2));
    write("eight.yaml", "gpu: {count: 8}");
    assertThat(
            replay(
                    AUTO
                        + ROOMY
                        + "profiles: [{file: eight.yaml}]\n"
                        + "ladders: {unfit: {for: [profile-unmet], steps: []}}")
                .differences())
        .singleElement()
        .satisfies(difference -> assertThat(difference.wouldActs()).contains(Act.DRAIN));
  }

  @Test
  void stallsOutagesStopsAndAClockThatIsSetBackReplayTheSame() {
    open(4, AUTO + ROOMY);
    harness.fleet.snapshotEvery(Duration.ofMinutes(20));
    queue.refusesReleases = true;
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.RETURNING);
    pass(Duration.ofMinutes(25));
    harness.fleet.setAutomation(true, "ada", "");
    pass(Duration.ofMinutes(40));
    harness.fleet.setAutomation(false, "ada", "");
    pass(Duration.ofMinutes(31));
    assertThat(n1.care().needsPerson()).isNotNull();
    queue.refusesReleases = false;

    harness.diskFull = true;
    node(2).curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    pass(Duration.ofMinutes(1));
    harness.diskFull = false;
    harness.stall(Duration.ofMinutes(5));
    node(3).curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    seconds(3);
    harness.stall(Duration.ofMinutes(-2));
    pass(Duration.ofMinutes(5));
    restart();
    node(4).curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    pass(Duration.ofMinutes(3));

    ReplayReport report = replay(AUTO + ROOMY);
    assertThat(report.differences()).isEmpty();
    assertThat(report.totals())
        .contains(
            new ReplayReport.Total(Act.RETURN, 4, 4, 0), new ReplayReport.Total(Act.PAGE, 2, 2, 0));
  }

  @Test
  void anOperatorsTestsAreRunAgainAndLeadToTheSameDrain() {
    open(2, AUTO + ROOMY);
    Function<String, TestRequest> ofGpus =
        node ->
            new TestRequest(TestRequest.Kind.GPU, node, null, List.of(), null, null, null, null);
    fakeNodes.values().forEach(node -> node.testVerdict = TestVerdict.FAILED);
    harness.fleet.tests().start(ofGpus.apply("n1"), "ada");
    harness
        .fleet
        .tests()
        .cancel(harness.fleet.tests().start(ofGpus.apply("n2"), "ada").id(), "ada");
    seconds(20);
    ReplayReport report = replay(AUTO + ROOMY);
    assertThat(report.differences()).isEmpty();
    assertThat(report.totals()).contains(new ReplayReport.Total(Act.DRAIN, 1, 1, 0));
  }

  @Test
  void anInputIsStoredWithItsDecisionOrNotAtAll() {
    open(1, AUTO + ROOMY);
    harness.fillsAt = HistoryEntry.Type.DRAINING;
    n1.has(FakeNode.XID);
    seconds(2);
    assertThat(entries()).flatMap(Entry::decisions).isEmpty();
    harness.diskFull = false;
    harness.run(1);
    assertThat(n1.history(HistoryEntry.Type.DRAINING)).hasSize(1);
    assertThat(entries())
        .flatMap(Entry::decisions)
        .extracting(Decision::act)
        .containsExactly(Act.DRAIN);
  }

  @Test
  void aFloodingNodeIsLeftOutUntilTheNextSnapshotAndTheOthersAreNot() {
    open(2, AUTO + ROOMY);
    harness.fleet.snapshotEvery(Duration.ofMinutes(10));
    FleetHarness.Node flooder = harness.connect("flooder");
    List<String> noise = Collections.nCopies(64, "x".repeat(600));
    for (int report = 0; report < 1000; report++) {
      flooder.say(
          new AgentMessage.Report(
              harness.uptimeMillis,
              new NodeReport(
                  List.of(),
                  List.of(),
                  Inventory.EMPTY,
                  Baseline.EMPTY,
                  noise,
                  Map.of(),
                  null,
                  report % 2 == 0,
                  null,
                  null)));
    }
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    pass(Duration.ofMinutes(11));

    assertThat(entries().stream().mapToLong(entry -> Json.write(entry).length()).sum())
        .isLessThan(Recorder.CHARACTERS_OF_A_NODE + 200_000);
    ReplayReport report = replay(AUTO + ROOMY);
    assertThat(report.differences()).isEmpty();
    assertThat(report.totals()).contains(new ReplayReport.Total(Act.RETURN, 1, 1, 0));
    assertThat(report.gaps())
        .singleElement()
        .matches(gap -> "flooder".equals(gap.node()) && gap.until() != null);
  }

  @Test
  void aSnapshotThatWasNotFinishedIsAGapAndNoStart() {
    open(201, "");
    harness.start();
    harness.fleet.tick();
    harness.restartAfter(Duration.ofMinutes(10));
    seconds(3);
    ReplayReport report = replay("");
    assertThat(report.nodes()).isEqualTo(201);
    assertThat(report.gaps())
        .singleElement()
        .matches(gap -> Duration.between(gap.from(), gap.until()).toMinutes() == 10);
  }

  @Test
  void aRangeOrANodeThatWasNotRecordedIsAnError() {
    open(1, "");
    Instant now = harness.now();
    assertThatThrownBy(
            () -> replay("", ReplayScope.of(new ReplayRequest("30d", "1d", null, null), now)))
        .hasMessage(
            "Nothing was recorded from 2025-12-02T00:00:02Z to 2025-12-31T00:00:02Z. The recording"
                + " begins at 2026-01-01T00:00:00Z.");
    assertThatThrownBy(() ->
            replay(
                "",
                ReplayScope.of(
                    new ReplayRequest("1d", null, null, null), now.plus(Duration.ofDays(9)))))
        .hasMessageContainingAll(
            "Nothing was recorded since 2026-01-09", "is from 2026-01-01T00:00:02Z");
    assertThatThrownBy(
            () -> replay("", ReplayScope.of(new ReplayRequest("1d", null, "n[1-2]", null), now)))
        .hasMessageEndingWith("no node called n2.");
    for (String since : List.of("30", "last week", "2026-02-30", "2027-01-01", "")) {
      assertThatThrownBy(() -> TimeRange.parse(since, null, now))
          .as(since)
          .isInstanceOf(BadInputException.class)
          .hasMessageStartingWith("'since'");
    }
  }

  @Test
  void aCollectorRunsOneReplayAtATimeAndEndsItAtItsDeadline() {
    open(1, "");
    harness.fleet.saveRecording();
    var thread = new ArrayDeque<Runnable>();
    var request = new ReplayRequest("1d", null, null, null);
    try (var service =
        new ReplayService(
            harness.database,
            () -> FleetSettings.rules(PolicySettings.DEFAULT),
            FleetSettings::rules,
            thread::add,
            harness)) {
      var slow =
          service.start(
              () -> request,
              () -> {
                harness.stall(ReplayService.DEADLINE.plusSeconds(1));
                return false;
              });
      assertThatThrownBy(service.start(() -> request, () -> false)::join)
          .hasMessageContaining("Another replay is running");
      thread.remove().run();
      assertThatThrownBy(slow::join).hasMessageContaining("stopped after 5m");
      var next = service.start(() -> request, () -> false);
      thread.remove().run();
      assertThat(next.join().nodes()).isEqualTo(1);
    }
  }
}
