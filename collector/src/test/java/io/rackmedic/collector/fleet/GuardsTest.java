package io.rackmedic.collector.fleet;

import static io.rackmedic.collector.fleet.FleetHarness.NO_UMAD;
import static io.rackmedic.collector.fleet.FleetHarness.NO_UVM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.HealingConfig;
import io.rackmedic.collector.policy.Input;
import io.rackmedic.collector.policy.Limits;
import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.Site;
import io.rackmedic.collector.topology.Topology;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Automation;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.text.Hostlist;
import io.rackmedic.core.wire.CollectorMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each reason not to repair. */
class GuardsTest extends FleetTestBase {
  @Test
  void attemptsBackOffThenStopUntilAnOperatorReleasesTheNode() {
    FleetHarness.Node node = rig.connect("a").report(NO_UVM);
    for (int attempt = 1; attempt <= 3; attempt++) {
      assertThat(node.orders()).hasSize(attempt);
      node.ran().report(NO_UVM);
      rig.run(80);
    }
    List<Repair> repairs = rig.repairs();
    assertThat(Duration.between(repairs.get(0).endedAt(), repairs.get(1).orderedAt()))
        .hasSeconds(15);
    assertThat(Duration.between(repairs.get(1).endedAt(), repairs.get(2).orderedAt()))
        .hasSeconds(60);

    rig.start().connect("a", "rebooted", List.of("make-device-nodes")).report(NO_UVM);
    rig.run(3600);
    assertThat(rig.guards("a")).containsExactly("attempts-spent");
    rig.fleet.command(Set.of("a"), new Input.Released("ops"));
    assertThat(rig.repairs()).hasSize(4);
  }

  @Test
  void aNodeThatKeepsBreakingInTurnsStopsAtItsOwnLimit() {
    FleetHarness.Node node = rig.connect("a");
    for (int round = 0; round < 10; round++) {
      node.report(round % 2 == 0 ? NO_UVM : NO_UMAD).ran().report();
    }
    node.report(NO_UVM);
    assertThat(node.orders()).hasSize(10);
    assertThat(rig.guards("a")).containsExactly("node-limit");
  }

  @Test
  void oneHopelessRepairDoesNotBlockAnother() {
    FleetHarness.Node node = rig.connect("a").report(NO_UMAD, NO_UVM).ran().report(NO_UMAD, NO_UVM);
    rig.run(10);
    assertThat(node.orders())
        .extracting(order -> order.action().target())
        .containsExactly("ib_umad", "nvidia-uvm");
  }

  @Test
  void theFleetsRateIsLimitedAcrossARestart() {
    rig.policy =
        new Policy(
            Site.DEFAULT, new Limits(3, Duration.ofSeconds(15), 10, 2), HealingConfig.DEFAULT);
    rig.start();
    Stream.of("a", "b").forEach(name -> rig.connect(name).report(NO_UVM));
    FleetHarness.Node third = rig.start().connect("c").report(NO_UVM);
    rig.run(59);
    assertThat(rig.guards("c")).containsExactly("fleet-limit");
    rig.run(1);
    assertThat(third.orders()).hasSize(1);
  }

  @Test
  void aRefusalSpendsNoAttemptAndIsNotAskedAgainWhileItStands() {
    FleetHarness.Node node = rig.connect("a").report(NO_UVM);
    for (int refusal = 1; refusal <= 12; refusal++) {
      node.answer(ActionResult.refused("dkms"))
          .report(List.of(NO_UVM), List.of(), Map.of("make-device-nodes nvidia-uvm", "dkms"), null);
      rig.run(240);
      assertThat(node.orders()).hasSize(refusal);
      assertThat(rig.guards("a")).containsExactly("node-refuses");
      node.report(NO_UVM);
    }
  }

  private static Finding opensm(String evidence) {
    return new Finding(
        "subnet-manager-down", Severity.DEGRADED, "opensm", null, evidence, "", "services");
  }

  @Test
  void opensmIsRestartedOnlyOnceForEachApprovalEvenOnAuto() {
    rig.policy =
        new Policy(
            new Site(Automation.AUTO, List.of(), List.of(), List.of(), Topology.UNKNOWN),
            Limits.DEFAULT,
            HealingConfig.DEFAULT);
    FleetHarness.Node node =
        rig.start().connect("a", "boot", List.of("restart-opensm")).report(opensm("dead"));
    rig.run(600);
    assertThat(rig.guards("a")).containsExactly("approval");

    rig.fleet.command(
        Set.of("a"), new Input.Approved("ops", rig.view("a").waiting().getFirst().plan()));
    node.ran().report(opensm("dead"));
    rig.run(600);
    assertThat(rig.history("a"))
        .containsExactly("finding-raised", "approved", "repair-ordered", "repair-ended");
    assertThat(rig.guards("a")).containsExactly("approval");
  }

  @Test
  void anApprovalCoversOnlyTheEvidenceThatWasShown() {
    FleetHarness.Node node =
        rig.connect("a", "boot", List.of("restart-opensm")).report(opensm("dead"));
    String shown = rig.view("a").waiting().getFirst().plan();
    node.report(opensm("stuck"));
    assertThatThrownBy(() -> rig.fleet.command(Set.of("a"), new Input.Approved("ops", shown)))
        .hasMessageContaining("no longer waits");
    assertThat(node.orders()).isEmpty();
  }

  @Test
  void aHoldSurvivesARestartAndLapses() {
    rig.connect("a").report();
    var hold = new Hold("ops", "upgrade", rig.now().plusSeconds(100));
    rig.fleet.command(Set.of("a"), new Input.Held(hold));
    FleetHarness.Node node = rig.start().connect("a").report(NO_UVM);
    assertThat(((CollectorMessage.Welcome) node.told.getFirst()).guidance().hold()).isEqualTo(hold);
    rig.run(99);
    assertThat(rig.guards("a")).containsExactly("hold");
    rig.run(1);
    assertThat(node.orders()).hasSize(1);
  }

  @Test
  void aCommandWithAnUnknownNodeChangesNone() {
    rig.connect("a").report();
    assertThatThrownBy(() ->
            rig.fleet.command(
                Hostlist.expand("a,typo"), new Input.Held(new Hold("ops", "x", Instant.MAX))))
        .hasMessageContaining("'typo'");
    assertThat(rig.view("a").hold()).isNull();
  }

  @Test
  void automationIsOverriddenByHostlistLabelAndAction() {
    rig.policy =
        new Policy(
            new Site(
                Automation.OBSERVE,
                List.of(
                    new Site.AutomationOverride(
                        Set.of(), Map.of("pool", "canary"), Set.of(), Automation.AUTO),
                    new Site.AutomationOverride(
                        Set.of("c"), Map.of(), Set.of(ActionType.LOAD_MODULE), Automation.OBSERVE)),
                List.of(new Site.Labelling(Set.of("b", "c"), Map.of("pool", "canary"))),
                List.of(),
                Topology.UNKNOWN),
            Limits.DEFAULT,
            HealingConfig.DEFAULT);
    rig.start();
    Stream.of("a", "b", "c").forEach(name -> rig.connect(name).report(NO_UMAD, NO_UVM));
    assertThat(rig.guards("a")).containsExactly("observe", "observe");
    assertThat(rig.repairs())
        .extracting(repair -> repair.node() + " " + repair.action().target())
        .containsExactly("b ib_umad", "c nvidia-uvm");
  }

  @Test
  void anActionThatTheAgentDidNotAnnounceIsNotOrdered() {
    rig.connect("a", "boot", List.of("load-module")).report(NO_UVM);
    assertThat(rig.guards("a")).containsExactly("not-allowed");
  }

  @Test
  void nothingIsOrderedForANodeThatHasFallenQuiet() {
    FleetHarness.Node node = rig.connect("a").report();
    rig.fleet.command(Set.of("a"), new Input.Held(new Hold("ops", "x", rig.now().plusSeconds(25))));
    node.report(NO_UVM).goQuiet();
    rig.run(29);
    assertThat(node.orders()).isEmpty();
  }

  @Test
  void infoFindingsAndDevicesOutsideTheClosedSetTriggerNothing() {
    assertThat(
            rig.connect("a")
                .report(
                    NO_UVM.withStatus(FaultStatus.IN_GRACE, "ignored"),
                    new Finding("module-missing", Severity.FAILED, "rootkit", null, "", "", ""),
                    new Finding(
                        "device-node-missing", Severity.FAILED, "/dev/mem", null, "", "", ""))
                .orders())
        .isEmpty();
  }
}
