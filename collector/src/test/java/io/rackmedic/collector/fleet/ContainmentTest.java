package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.config.Ladder;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.policy.node.OutsideAlert;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.finding.Severity;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Within five minutes a failed node takes no new job, or a person is being asked. */
class ContainmentTest extends HealingTestBase {
  private static final String CONTAIN = "automation: contain\n" + BRISK;

  @Test
  void everyKindOfFailureButAMissingSubnetManagerHasALadderThatDrains() {
    open(1, "");
    assertThat(
            Stream.of(FindingKind.values())
                .filter(kind ->
                    harness
                        .policy
                        .healing()
                        .ladderFor(FakeNode.fault(kind.word(), Severity.FAILED, "x"))
                        .filter(Ladder::drains)
                        .isEmpty()))
        .containsExactly(FindingKind.PORT_NO_SM);
    assertThat(
            harness
                .policy
                .healing()
                .ladderFor(FakeNode.fault("of-a-newer-agent", Severity.FAILED, "x")))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "pcie-error, pcie-link",
    "nvlink-down, gpu-reset",
    "fabric-not-ready, gpu-reset",
    "link-test-failed, port",
    "probe-failed, until-mended",
    "gpu-ecc, drain-and-ask"
  })
  void aFailedNodeIsDrained(String kind, String ladder) {
    open(2, AUTO);
    giveJob(n1);
    n1.has(FakeNode.fault(kind, Severity.FAILED, FakeNode.GPU));
    seconds(125);
    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(n1.care().treatment().ladder()).isEqualTo(ladder);
  }

  @Test
  void aDownNvlinkResetsAllTheGpus() {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU)
        .has(FakeNode.fault("nvlink-down", Severity.FAILED, FakeNode.GPU));
    minutes(2);
    assertThat(n1.ordered).first().isEqualTo(new Action.ResetGpu(List.of()));
  }

  @ParameterizedTest
  @CsvSource({"pcie-narrow, 0000:18:00.0", "port-slow, mlx5_0/1"})
  void aNarrowOrSlowLinkIsDrainedForOnlyOnceItHasLasted(String kind, String device) {
    open(2, AUTO);
    n1.has(FakeNode.fault(kind, Severity.DEGRADED, device));
    minutes(9);
    assertThat(n1.phase()).isNull();
    assertThat(n1.care().waitsFor().reason()).endsWith("once it has lasted 10m");
    minutes(2);
    assertThat(queue.takesJobs(n1)).isFalse();
  }

  @Test
  void aNodeThatAPersonMendsInPlaceReturnsByItself() {
    open(2, AUTO + BRISK);
    n1.has(FakeNode.fault("probe-failed", Severity.FAILED, "scratch"));
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(n1.care().summons().cause()).isEqualTo("quarantine");
    n1.recover();
    until(n1, Treatment.Phase.PROBATION);
    untilBack(n1);
    assertThat(queue.takesJobs(n1)).isTrue();
  }

  @Test
  void anAlertThatComesAndGoesMakesNoRepeatOffender() {
    open(2, AUTO + BRISK);
    var hot =
        new Finding(
                "outside-alert",
                Severity.FAILED,
                "Hot",
                null,
                "the alert Hot fires",
                "Look.",
                OutsideAlert.CHECK)
            .fromAlert("Hot");
    for (int round = 0; round < 4; round++) {
      Instant start = harness.now();
      command(
          n1,
          new Input.Alerted(
              new OutsideAlert("a", hot, start, null, start, start.plusSeconds(900))));
      until(n1, Treatment.Phase.QUARANTINED);
      command(
          n1,
          new Input.Alerted(
              new OutsideAlert("a", hot, start, harness.now(), harness.now(), harness.now())));
      untilBack(n1);
    }
    assertThat(n1.kinds()).isEmpty();
  }

  @Test
  void aFaultThatMerelyAgesEndsNoQuarantine() {
    open(2, AUTO + BRISK);
    n1.has(FakeNode.fault("gpu-ecc", Severity.FAILED, FakeNode.GPU));
    until(n1, Treatment.Phase.QUARANTINED);
    n1.recover();
    minutes(2);
    assertThat(n1.phase()).isEqualTo(Treatment.Phase.QUARANTINED);
  }

  @Test
  void aHarmlessRepairComesBeforeAnyDrain() {
    open(2, AUTO + BRISK);
    nodes(1, 2).forEach(node -> node.findings.add(FleetHarness.NO_UVM));
    n1.curedBy(ActionType.MAKE_DEVICE_NODES);
    minutes(3);
    assertThat(n1.history(HistoryEntry.Type.PROPOSED)).isEmpty();
    assertThat(queue.drains).containsOnlyKeys("n2");
  }

  @Test
  void containDrainsAFailedNodeAtOnceAndAsksBeforeAnythingElse() {
    open(2, CONTAIN);
    drainBehindAJob(n1.curedBy(ActionType.RESET_GPU), FakeNode.XID);
    assertThat(queue.takesJobs(n1)).isFalse();
    assertThat(queue.evictions).isEmpty();
    queue.jobs.clear();
    minutes(1);
    assertThat(n1.ordered).isEmpty();
    assertThat(n1.care().summons().cause()).isEqualTo("approval");

    command(n1, new Input.Approved("ada", null));
    untilBack(n1);
    assertThat(n1.repairs()).containsExactly("reset-gpu");
  }

  @Test
  void containOnlyProposesForADegradedNodeUntilItFailsToo() {
    open(2, CONTAIN);
    n1.flap(3);
    minutes(3);
    assertThat(queue.takesJobs(n1)).isTrue();
    assertThat(n1.care().isFailedInService()).isFalse();
    n1.has(FakeNode.fault("gpu-ecc", Severity.FAILED, FakeNode.GPU));
    seconds(2);
    assertThat(queue.takesJobs(n1)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"observe, false, in-service", "assist, false, approval", "auto, true, in-service"})
  void whateverStopsUsFromActingAPersonIsAsked(String level, boolean stopped, String cause) {
    open(2, "automation: " + level);
    harness.fleet.setAutomation(stopped, "ada", "");
    n1.has(FakeNode.LOST);
    seconds(115);
    assertThat(n1.care().isFailedInService()).isFalse();
    seconds(10);
    assertThat(n1.care().isFailedInService()).isTrue();
    assertThat(n1.care().summons().cause()).isEqualTo(cause);
    hold(n1);
    assertThat(n1.care().summons()).isNull();
  }

  @Test
  void aMissingSubnetManagerOnOneNodeDrainsNothingAndCallsAPerson() {
    open(2, AUTO);
    n1.has(FakeNode.noManager(0));
    minutes(3);
    assertThat(queue.drains).isEmpty();
    assertThat(n1.care().summons().cause()).isEqualTo("in-service");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNodeThatWaitsForAPartDoesNotUseUpTheLimit(boolean acknowledged) {
    open(2, CONTAIN);
    n1.has(FakeNode.fault("gpu-memory-failed", Severity.FAILED, FakeNode.GPU));
    until(n1, Treatment.Phase.QUARANTINED);
    node(2).has(FakeNode.LOST);
    minutes(3);
    assertThat(node(2).care().isFailedInService()).isTrue();

    if (acknowledged) {
      command(n1, new Input.Acknowledged("ada", "RMA 17"));
    } else {
      hold(n1);
    }
    restart();
    assertThat(queue.drains).containsOnlyKeys("n1", "n2");
    assertThat(n1.care().summons()).isNull();
  }

  @Test
  void aNodeInServiceCannotBeAcknowledged() {
    open(2, "");
    n1.has(FakeNode.LOST);
    assertThatThrownBy(() -> command(n1, new Input.Acknowledged("ada", "RMA")))
        .hasMessageContaining("not keeping n1 out");
  }

  @Test
  void aHooksVetoStopsTheLadderAndCannotTellWaits() {
    open(2, AUTO + "treatments: {reboots: true, mostOutShare: 100%}");
    n1.answers.put(
        ActionType.RESET_GPU, ActionResult.refused("before-reset-gpu exited 1").asVeto());
    node(2)
        .answers
        .put(ActionType.RESET_GPU, ActionResult.deferred("cannot tell whether it is safe"));
    nodes(1, 2).forEach(node -> node.has(FakeNode.XID));
    minutes(31);

    assertThat(n1.care().summons().reason()).contains("before-reset-gpu exited 1");
    assertThat(node(2).care().summons().cause()).isEqualTo("stuck");
    assertThat(nodes(1, 2))
        .allSatisfy(node -> assertThat(node.repairs()).containsOnly("reset-gpu"));
  }

  @Test
  void anApprovalUnderObserveIsRefused() {
    open(2, "automation: observe");
    n1.has(FakeNode.XID);
    assertThatThrownBy(() -> command(n1, new Input.Approved("ada", null)))
        .hasMessageContaining("set to observe");
    assertThat(n1.care().treatment().approved()).isNull();
  }

  @Test
  void anErrorOfOursOnOneNodeCostsOnlyThatNode() {
    open(2, AUTO + BRISK);
    // Recording a fault beside a job that is null throws.
    queue.jobs.put("n1", Collections.singletonList(null));
    seconds(1);
    n1.has(FakeNode.XID);
    node(2).curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    untilBack(node(2));

    assertThat(n1.care().summons().cause()).isEqualTo("internal-error");
    assertThat(n1.ordered).isEmpty();
    assertThat(harness.fleet.view().internalErrors()).isPositive();

    queue.jobs.clear();
    minutes(1);
    assertThat(n1.wasCutOff()).as("so that it says it all again").isTrue();
    n1.connect();
    assertThat(n1.phase()).isNotNull();
    assertThat(n1.care().summons()).isNull();
  }
}
