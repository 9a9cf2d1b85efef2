package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.recording.RecordedInput;
import io.rackmedic.collector.replay.Recording;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.collector.store.OperationTable;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.Rollout;
import io.rackmedic.core.api.RolloutRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.json.MalformedException;
import io.rackmedic.core.testing.TestVerdict;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutsTest extends HealingTestBase {
  private static final String FOUR_OUT =
      "treatments: {settle: 10s, probation: 20s, mostOut: 4, mostOutShare: 100%, fleetHourly: 1}\n";

  private String id;

  /** The options are JSON, with single quotes. */
  private Rollout start(String nodes, String options) {
    try {
      var request =
          Json.readStrictly(
              ("{'nodes': '" + nodes + "', " + options + "}").replace('\'', '"'),
              RolloutRequest.class);
      Rollout begun = harness.fleet.durably(() -> harness.fleet.rollouts().start(request, "ops"));
      id = begun.summary().id();
      harness.settle();
      return begun;
    } catch (MalformedException e) {
      throw new AssertionError(e);
    }
  }

  private Rollout rollout() {
    try (var archive = new HistoryReader(harness.database)) {
      return harness
          .fleet
          .rollouts()
          .find(id)
          .or(() -> archive.operations().find(OperationTable.Kind.ROLLOUT, id))
          .orElseThrow();
    }
  }

  private void change(Rollout.Verb verb) {
    harness.fleet.durably(() -> harness.fleet.rollouts().change(id, verb, "ops"));
    harness.settle();
  }

  private List<String> statuses() {
    return rollout().members().stream().map(member -> member.status().word()).toList();
  }

  private void untilIt(Rollout.State state) {
    for (int second = 0; second < 600 && rollout().summary().state() != state; second++) {
      seconds(1);
    }
    assertThat(rollout().summary().state()).as("%s", rollout()).isEqualTo(state);
  }

  private List<String> out() {
    return fakeNodes.values().stream()
        .filter(node -> node.care().isOutOfService())
        .map(node -> node.name)
        .toList();
  }

  private void giveJobs(int first, int last) {
    nodes(first, last)
        .forEach(node -> queue.jobs.put(node.name, List.of(new Job("j" + node.name, "ada", null))));
    seconds(1);
  }

  @Test
  void aCanaryGoesAloneAndTheRestWithinTheLimitThroughRestarts() {
    open(9, FOUR_OUT);
    giveJobs(1, 1);
    start("n[1-9]", "'script': 'upgrade', 'reboot': true, 'atOnce': 8");
    assertThat(out()).as("an idle node is first").containsExactly("n2");
    int most = 0;
    for (int second = 0; second < 200 && rollout().summary().counts().done() < 8; second++) {
      assertThat(out()).hasSizeLessThanOrEqualTo(rollout().summary().counts().done() == 0 ? 1 : 3);
      most = Math.max(most, out().size());
      if (second % 23 == 22) {
        restart();
      }
      seconds(1);
    }
    assertThat(most).as("one place stays free for repairs").isEqualTo(3);
    assertThat(n1.repairs()).isEmpty();
    queue.jobs.clear();
    untilIt(Rollout.State.FINISHED);

    assertThat(statuses()).containsOnly("done");
    assertThat(fakeNodes.values())
        .allSatisfy(node -> {
          assertThat(node.repairs()).containsExactly("run-script", "reboot");
          assertThat(node.tests()).contains("test-gpus", "test-link");
        });
    seconds(5);
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aFailingScriptQuarantinesTheCanaryAndHaltsUntilItIsResumed() {
    open(3, FOUR_OUT);
    n1.scriptExitCode = 3;
    start("n[1-3]", "'script': 'upgrade', 'reboot': true, 'allowedFailures': 5");
    untilIt(Rollout.State.HALTED);
    minutes(2);

    assertThat(statuses()).containsExactly("failed", "waiting", "waiting");
    assertThat(rollout().summary().note())
        .contains("n1 failed", "upgrade exited with 3: its last words");
    assertThat(n1.repairs()).containsExactly("run-script");
    assertThat(n1.care().page()).isEqualTo("quarantine");
    assertThat(queue.drains).containsOnly(Map.entry("n1", "quarantined, run-script upgrade"));

    n1.scriptExitCode = 0;
    command(n1, new Input.Returned("ops", false));
    change(Rollout.Verb.RESUME);
    untilIt(Rollout.State.FINISHED);
    assertThat(statuses()).containsOnly("done");
  }

  @Test
  void aNodeThatRefusesTheScriptIsNotRebootedAndGoesBack() {
    open(3, FOUR_OUT);
    node(2).answers.put(ActionType.RUN_SCRIPT, ActionResult.refused("no such script"));
    start("n[1-3]", "'script': 'upgrade', 'reboot': true, 'allowedFailures': 1");
    untilIt(Rollout.State.FINISHED);

    assertThat(statuses()).containsExactly("done", "failed", "done");
    assertThat(node(2).repairs()).containsExactly("run-script");
    assertThat(out()).isEmpty();
  }

  @Test
  void aScriptThatWasInterruptedIsNotRunAgain() {
    open(2, FOUR_OUT);
    n1.diesAt = ActionType.RUN_SCRIPT;
    start("n[1-2]", "'script': 'upgrade'");
    seconds(10);
    n1.connect();
    untilIt(Rollout.State.HALTED);

    assertThat(n1.repairs()).containsExactly("run-script");
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.QUARANTINED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"profile", "fault", "test"})
  void aScriptThatExitsWithZeroHasNotYetWorked(String judge) {
    open(2, FOUR_OUT);
    n1.versions.put("kernel", "5.15.0");
    n1.effects.put(
        ActionType.RUN_SCRIPT,
        () -> {
          n1.versions.put("kernel", judge.equals("profile") ? "5.15.0" : "6.8.0");
          n1.testVerdict = judge.equals("test") ? TestVerdict.FAILED : TestVerdict.PASSED;
          if (judge.equals("fault")) {
            n1.findings.add(FakeNode.MISMATCH);
          }
        });
    start("n[1-2]", "'script': 'upgrade', 'profile': 'node: {kernel: 6.8+}'");
    untilIt(Rollout.State.HALTED);

    assertThat(rollout().summary().note())
        .contains(judge.equals("fault") ? "driver-mismatch" : judge);
    assertThat(out()).containsExactly("n1");
  }

  @Test
  void aNodeThatDoesNotComeBackStopsTheOthersFromBeginning() {
    open(4, FOUR_OUT + "away: 1m");
    node(2).hangsInReboot = true;
    giveJobs(3, 4);
    start("n[1-4]", "'reboot': true, 'atOnce': 2");
    minutes(3);

    assertThat(rollout().summary().note()).startsWith("n2 needs a person");
    assertThat(out()).containsExactly("n2");
    queue.jobs.clear();
    node(2).connect();
    untilIt(Rollout.State.FINISHED);
  }

  @Test
  void aCanaryThatBreaksInServiceHaltsIt() {
    open(3, FOUR_OUT);
    start("n[1-3]", "'reboot': true, 'canaryFor': '5m'");
    minutes(2);
    assertThat(statuses()).containsExactly("done", "waiting", "waiting");
    n1.has(FakeNode.XID);
    untilIt(Rollout.State.HALTED);
  }

  @Test
  void aCanaryThatAnOperatorTakesOutHasFailedAlsoDuringAPause() {
    open(3, FOUR_OUT);
    start("n[1-3]", "'reboot': true, 'canaryFor': '5m'");
    minutes(2);
    change(Rollout.Verb.PAUSE);
    command(n1, new Input.Drained("ada", "jobs crash"));
    seconds(2);
    command(n1, new Input.Returned("ada", false));
    minutes(5);
    change(Rollout.Verb.RESUME);

    untilIt(Rollout.State.HALTED);
    assertThat(rollout().summary().note()).contains("n1 failed", "jobs crash");
    assertThat(node(2).repairs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noNodeFollowsACanaryThatIsSilentOrThatSomeoneHasDrained(boolean silent) {
    open(3, FOUR_OUT);
    start("n[1-3]", "'reboot': true, 'canaryFor': '2m'");
    minutes(2);
    if (silent) {
      n1.crash();
    } else {
      queue.foreign.put("n1", "jobs crash");
    }
    minutes(3);
    assertThat(statuses()).containsExactly("done", "waiting", "waiting");
    assertThat(rollout().summary().note()).contains("the canary n1");

    n1.connect();
    queue.foreign.clear();
    untilIt(Rollout.State.FINISHED);
    assertThat(statuses()).containsOnly("done");
  }

  @Test
  void canariesAreWatchedThoughNoNodeFollowsThem() {
    open(2, FOUR_OUT);
    start("n[1-2]", "'reboot': true, 'canaries': 3, 'canaryFor': '5m'");
    minutes(3);
    assertThat(statuses()).containsOnly("done");

    n1.has(FakeNode.XID);
    untilIt(Rollout.State.HALTED);
  }

  @Test
  void aCancelFreesAllButTheNodesThatAreUnderWayAndRemembersThem() {
    open(3, FOUR_OUT + "away: 1m");
    node(2).hangsInReboot = true;
    start("n[1-3]", "'reboot': true, 'atOnce': 1");
    minutes(4);
    change(Rollout.Verb.CANCEL);
    String cancelled = id;
    restart();

    assertThatThrownBy(() -> start("n[1-3]", "'script': 'undo'"))
        .hasMessageContaining("n2 is still out of service");
    start("n1,n3", "'script': 'undo'");
    untilIt(Rollout.State.FINISHED);
    assertThat(statuses()).containsExactly("done", "done");
    id = cancelled;
    assertThat(statuses()).containsExactly("done", "upgrading", "left-out");
  }

  @Test
  void aProfileThatAsksForNothingIsRefused() {
    open(1, FOUR_OUT);

    assertThatThrownBy(() -> start("n1", "'reboot': true, 'profile': '# later'"))
        .hasMessageContaining("asks for nothing");
  }

  @Test
  void aFailedUpgradeAndATicketAreFailuresInTheReportAndADrainIsNot() {
    open(3, FOUR_OUT);
    n1.scriptExitCode = 3;
    start("n1", "'script': 'upgrade'");
    command(node(2), new Input.Ticketed("ada", "CASE-1", List.of()));
    command(node(3), new Input.Drained("ada", "new PDU"));
    minutes(3);

    try (var archive = new HistoryReader(harness.database)) {
      assertThat(archive.spans().report(Instant.EPOCH, harness.now()).causes())
          .filteredOn(cause -> cause.failures() > 0)
          .extracting(FleetReport.Loss::name)
          .containsExactlyInAnyOrder("upgrade-failed", "ticket");
    }
    assertThat(n1.care().failedRollout()).isEqualTo(id);
  }

  @Test
  void aRepairGetsTheOnlyPlaceAndAllOfItsAllowance() {
    open(4, AUTO + "treatments: {settle: 10s, probation: 20s, mostOut: 1, fleetHourly: 1}\n");
    giveJobs(2, 2);
    start("n[1-2]", "'script': 'upgrade', 'reboot': true");
    minutes(1);
    assertThat(out()).containsExactly("n2");

    node(4).curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(node(4), Treatment.Phase.PROBATION);
    assertThat(out()).containsExactly("n4");
    queue.jobs.clear();
    untilIt(Rollout.State.FINISHED);
    assertThat(statuses()).containsOnly("done");
  }

  @Test
  void aNodeThatBreaksWhileItDrainsIsRepairedFirst() {
    open(2, AUTO + FOUR_OUT);
    giveJobs(1, 1);
    start("n1", "'script': 'upgrade'");
    seconds(5);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    queue.jobs.clear();
    untilIt(Rollout.State.FINISHED);

    assertThat(n1.repairs()).containsExactly("reset-gpu", "run-script");
  }

  @Test
  void noJobIsEndedForItAndAPauseGivesDrainingNodesBack() {
    open(4, FOUR_OUT + "jobs: {drainDeadline: 1m}");
    giveJobs(1, 2);
    start("n[1-2]", "'reboot': true, 'canaries': 0");
    minutes(3);
    assertThat(out()).hasSize(2);
    assertThat(queue.jobActions).isEmpty();

    change(Rollout.Verb.PAUSE);
    queue.jobs.clear();
    restart();
    minutes(1);
    assertThat(queue.drains).isEmpty();
    change(Rollout.Verb.CANCEL);
    assertThat(statuses()).containsOnly("left-out");
    assertThat(n1.repairs()).isEmpty();
  }

  @Test
  void nodesBeginOnlyInTheWindowEvenIfItClosesWhileTheCollectorIsDown() {
    open(2, FOUR_OUT);
    giveJobs(1, 1);
    assertThat(start("n1", "'reboot': true, 'window': '00:01-00:05'").summary().note())
        .contains("2026-01-01 at 00:01");
    assertThat(out()).isEmpty();
    minutes(2);
    assertThat(out()).containsExactly("n1");

    queue.jobs.clear();
    harness.stall(Duration.ofMinutes(10));
    restart();
    minutes(1);
    assertThat(n1.repairs()).isEmpty();
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void whatPeopleHaveInHandIsLeftOutAndAStopHoldsTheRest() {
    open(4, FOUR_OUT);
    hold(n1);
    queue.foreign.put("n2", "bad fan");
    node(3).crash();
    harness.fleet.setAutomation(true, "ops", "");
    seconds(2);
    start("n[1-4]", "'reboot': true");
    minutes(1);
    assertThat(out()).isEmpty();
    assertThatThrownBy(() -> start("n4", "'reboot': true"))
        .hasMessageContaining("n4 is part of rollout");

    harness.fleet.setAutomation(false, "ops", "");
    minutes(25);
    untilIt(Rollout.State.FINISHED);
    assertThat(rollout().members())
        .extracting(Rollout.Member::detail)
        .containsExactly("it is on hold by ada", "bad fan", "its agent is not connected", "");
  }

  @Test
  void nodesOfAHalfDoneRolloutAreNotOddAndItsFailuresAreNoIncident() {
    open(9, "treatments: {settle: 10s, mostOut: 9, mostOutShare: 100%}\n");
    for (FakeNode node : fakeNodes.values()) {
      node.versions.put("nvidia-driver", "550.1");
      node.effects.put(ActionType.RUN_SCRIPT, () -> node.versions.put("nvidia-driver", "570.1"));
    }
    nodes(2, 5)
        .forEach(node ->
            node.effects.put(ActionType.RUN_SCRIPT, () -> node.findings.add(FakeNode.MISMATCH)));
    start("n[1-9]", "'script': 'upgrade'");
    untilIt(Rollout.State.HALTED);
    minutes(1);
    assertThat(n1.kinds()).isEmpty();
    assertThat(incidents()).isEmpty();

    change(Rollout.Verb.CANCEL);
    minutes(1);
    assertThat(n1.kinds()).containsExactly("odd-one-out");
  }

  @Test
  void aDrainByHandHoldsUnderAStopEndsNoJobAndUsesUpNoLimit() {
    open(3, AUTO + "treatments: {mostOut: 1}\njobs: {drainDeadline: 1m}");
    giveJobs(1, 1);
    harness.fleet.setAutomation(true, "ops", "");
    seconds(1);
    command(n1, new Input.Drained("ada", "new PDU"));
    restart();
    assertThat(queue.drains).containsOnly(Map.entry("n1", "drained by ada: new PDU"));

    harness.fleet.setAutomation(false, "ops", "");
    drainBehindAJob(node(2), FakeNode.XID);
    minutes(3);
    assertThat(queue.jobActions).doesNotContain("end jn1");
    assertThat(n1.care().page()).isNull();
    queue.jobs.clear();
    command(n1, new Input.Returned("ada", false));
    untilBack(n1);
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void aReleasedDatabaseKeepsItsRolloutDrainTicketAndRecord() throws IOException {
    useCopyOf("rollout-v7.db");
    prepare(5, FOUR_OUT);
    node(5).gpuUuid = "GPU-new";
    harness.start();
    id = harness.journal().openOperations(OperationTable.Kind.ROLLOUT).getFirst().summary().id();
    assertThat(statuses()).containsExactly("done", "draining", "failed");
    assertThat(node(4).care().treatment().drainedByHand()).isTrue();
    assertThat(node(5).care().ticket().number()).isEqualTo("CASE-7");
    assertThat(node(5).care().swaps())
        .extracting(swap -> swap.fitted().id())
        .containsExactly("GPU-new");
    try (var archive = new HistoryReader(harness.database);
        var recording = new Recording(harness.database)) {
      assertThat(archive.told("chat")).hasValue(7L);
      assertThat(archive.spans().report(Instant.EPOCH, harness.now()).causes())
          .extracting(FleetReport.Loss::name)
          .containsExactlyInAnyOrder("rollout", "operator");
      var inputs = new ArrayList<RecordedInput>();
      recording.forEachEntry(recording.segments().getFirst(), entry -> inputs.add(entry.input()));
      assertThat(inputs)
          .hasAtLeastOneElementOfType(RecordedInput.RolledOut.class)
          .hasAtLeastOneElementOfType(RecordedInput.Ticketed.class);
    }

    fakeNodes.values().forEach(FakeNode::connect);
    untilIt(Rollout.State.FINISHED);
    assertThat(statuses()).containsExactly("done", "done", "failed");
  }
}
