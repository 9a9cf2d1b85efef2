package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.store.HistoryFilter;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Explanation;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SuccessRate;
import io.rackmedic.core.api.Tile;
import io.rackmedic.core.api.Treatment;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoryTest extends HealingTestBase {
  private Map<String, String> explanation() {
    return Explanation.of(n1.view(), harness.now()).parts().stream()
        .collect(
            Collectors.toMap(Explanation.Part::heading, part -> String.join(" ", part.lines())));
  }

  @Test
  void theHistoryOfAJobHasTheFaultsThatItMetOnAnyNode() {
    open(3, "");
    var job = new Job("41", "ada", null);
    queue.jobs.putAll(
        Map.of("n1", List.of(job), "n2", List.of(job), "n3", List.of(new Job("410", "bob", null))));
    seconds(1);
    n1.has(FakeNode.XID);
    node(2).flap(3);
    node(3).has(FakeNode.MISMATCH);
    queue.jobs.clear();
    seconds(1);
    n1.has(FakeNode.MISMATCH);

    try (var archive = new HistoryReader(harness.database)) {
      HistoryEntry.Page newest =
          archive.history(
              new HistoryFilter(Set.of(), "41", null, null, Set.of()), Long.MAX_VALUE, 1);
      HistoryEntry.Page rest =
          archive.history(
              new HistoryFilter(Set.of(), "41", null, null, Set.of()), newest.next(), 10);
      assertThat(Stream.concat(newest.history().stream(), rest.history().stream()))
          .extracting(HistoryEntry::node, entry -> entry.finding().kind())
          .containsExactly(tuple("n2", "port-flapping"), tuple("n1", "gpu-xid"));
      assertThat(
              archive
                  .history(
                      new HistoryFilter(Set.of(), "4", null, null, Set.of()), Long.MAX_VALUE, 10)
                  .history())
          .isEmpty();
    }
  }

  @Test
  void aSuccessRateCountsTheRepairsThatRan() {
    open(3, AUTO + BRISK);
    Instant start = harness.now().minusSeconds(1);
    n1.curedBy(ActionType.RESET_PORT);
    nodes(2, 3).forEach(node -> node.curedBy(ActionType.RESTART_OPENIBD));
    node(3).answers.put(ActionType.RESET_PORT, ActionResult.refused("it is an Ethernet port"));
    for (FakeNode node : nodes(1, 3)) {
      untilBack(node.has(FakeNode.down(0)));
    }

    try (var archive = new HistoryReader(harness.database)) {
      assertThat(archive.successRates(start).actions())
          .containsExactly(
              new SuccessRate("reset-port", 1, 2, 1, 0.5),
              new SuccessRate("restart-openibd", 2, 2, 0, 1.0));
      assertThat(archive.successRates(harness.now()).actions()).isEmpty();
    }
  }

  @Test
  void aDrainingNodeIsExplainedByItsEvidenceItsRuleAndItsLastJob() {
    open(1, AUTO);
    queue.jobs.put(
        "n1",
        List.of(
            new Job("41", "ada", Instant.parse("2026-01-01T03:00:00Z")),
            new Job("42", "bob", Instant.parse("2026-01-01T02:00:00Z"))));
    seconds(1);
    n1.has(FakeNode.XID);
    seconds(5);

    Map<String, String> story = explanation();
    assertThat(story.get("Now")).contains("failed and out of service");
    assertThat(story.get("Evidence")).contains(FakeNode.GPU, "GSP timed out");
    assertThat(story.get("Rule")).contains("gpu-reset", "reset-gpu", "reboot");
    assertThat(story.get("Waits for")).contains("41, 42", "2026-01-01T03:00:00Z");
    assertThat(story.get("Way back")).contains("by itself");
  }

  @Test
  void aQuarantineIsExplainedByWhatWasTriedAndTheWayBack() {
    open(2, AUTO + BRISK);
    n1.answers.put(
        ActionType.RESTART_OPENIBD, ActionResult.refused("Lustre is mounted at /scratch"));
    n1.has(FakeNode.down(0));
    until(n1, Treatment.Phase.QUARANTINED);
    restart();

    Map<String, String> story = explanation();
    assertThat(story.get("Tried"))
        .containsSubsequence("reset-port", "still there", "restart-openibd", "Lustre is mounted");
    assertThat(story.get("Way back")).contains("Check the cable.", "rackmedic return n1");
  }

  @Test
  void aFaultThatWasDeclinedIsExplained() {
    open(1, "");
    n1.has(FakeNode.XID);
    command(n1, new Input.Rejected("bob"));
    assertThat(explanation().get("Now"))
        .contains("declined", FakeNode.XID.title(), "rackmedic release n1");
  }

  @Test
  void aNodeIsSaidToTakeJobsOnlyWhileTheSchedulerSaysSo() {
    open(1, "");
    n1.has(FakeNode.XID);
    assertThat(explanation().get("Way back"))
        .contains("still taking jobs", "reject n1 --plan " + n1.care().waitsFor().plan());

    queue.foreign.put("n1", "drained in Slurm: mine");
    seconds(2);
    assertThat(explanation().get("Now")).contains("takes no jobs", "drained in Slurm");
    assertThat(explanation().get("Way back")).doesNotContain("taking jobs");

    harness.start();
    n1.connect();
    assertThat(n1.guard()).isEqualTo("scheduler-down");
    assertThat(explanation().get("Way back")).doesNotContain("taking jobs");
  }

  @Test
  void aDrainThatTheSchedulerHasNotMadeIsNotCalledOutOfService() {
    open(1, AUTO);
    giveJob(n1);
    seconds(1);
    harness.fleet.command(Set.of("n1"), new Input.Ordered("ada", ActionType.RESET_GPU, List.of()));
    assertThat(explanation().get("Now")).contains("the scheduler may still give it jobs");
    seconds(2);
    assertThat(explanation().get("Now")).contains("and out of service.");
  }

  @Test
  void aRebootThatHasBeenTriedIsNotAdvised() {
    open(2, AUTO + REBOOTS);
    n1.has(FakeNode.LOST);
    until(n1, Treatment.Phase.QUARANTINED);
    restart();

    assertThat(explanation().get("Way back"))
        .contains("A reboot has not helped", "replaced")
        .doesNotContain(FakeNode.LOST.advice());
    assertThat(n1.care().faults().getFirst().advice()).startsWith("A reboot has not helped");
  }

  @Test
  void norIsOneThatSeemedToCureTheSameFaultEarlierThatDay() {
    open(2, AUTO + REBOOTS);
    untilBack(n1.curedBy(ActionType.REBOOT).has(FakeNode.LOST));
    until(n1.has(FakeNode.LOST), Treatment.Phase.QUARANTINED);

    assertThat(explanation().get("Tried")).contains("after reboot had seemed to cure it");
    assertThat(explanation().get("Way back"))
        .contains("A reboot has not helped")
        .doesNotContain(FakeNode.LOST.advice());
  }

  @Test
  void aRebootThatTheNodeForbadeIsStillAdvised() {
    open(2, AUTO + REBOOTS);
    n1.answers.put(ActionType.REBOOT, ActionResult.refused("its settings forbid it"));
    until(n1.has(FakeNode.LOST), Treatment.Phase.QUARANTINED);
    assertThat(explanation().get("Way back")).contains(FakeNode.LOST.advice());
  }

  @Test
  void aNodeWhoseRebootWaitsForAJobIsDrainingThoughItsCaptureIsSaved() {
    open(2, AUTO + REBOOTS);
    giveJob(n1);
    seconds(1);
    n1.curedBy(ActionType.REBOOT).has(FakeNode.LOST);
    minutes(1);
    assertThat(n1.repairs()).containsExactly("save-capture");
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.DRAINING);

    queue.jobs.clear();
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("save-capture", "reboot");
  }

  @Test
  void soIsOneThatWaitsForAJobBetweenTwoRepairs() {
    open(2, AUTO + REBOOTS);
    n1.effects.put(ActionType.RESET_GPU, () -> giveJob(n1));
    n1.has(FakeNode.XID);
    minutes(1);
    assertThat(n1.guard()).isEqualTo("jobs");
    assertThat(Tile.of(n1.view(), null).statuses()).containsExactly("draining");
    assertThat(explanation().get("Now"))
        .contains("waits until the node is idle")
        .doesNotContain("repairing");
  }
}
