package io.rackmedic.collector.fleet;

import static io.rackmedic.collector.fleet.FleetHarness.NO_UMAD;
import static io.rackmedic.collector.fleet.FleetHarness.NO_UVM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.Policy;
import io.rackmedic.collector.policy.config.HealingConfig;
import io.rackmedic.collector.policy.config.Limits;
import io.rackmedic.collector.policy.config.Site;
import io.rackmedic.collector.policy.input.Input;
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
    FleetHarness.Node node = harness.connect("a").report(NO_UVM);
    for (int attempt = 1; attempt <= 3; attempt++) {
      assertThat(node.orders()).hasSize(attempt);
      node.ran().report(NO_UVM);
      harness.run(80);
    }
    List<Repair> repairs = harness.repairs();
    assertThat(Duration.between(repairs.get(0).endedAt(), repairs.get(1).orderedAt()))
        .hasSeconds(15);
    assertThat(Duration.between(repairs.get(1).endedAt(), repairs.get(2).orderedAt()))
        .hasSeconds(60);

    harness.start().connect("a", "rebooted", List.of("make-device-nodes")).report(NO_UVM);
    harness.run(3600);
    assertThat(harness.guards("a")).containsExactly("attempts-spent");
    harness.fleet.command(Set.of("a"), new Input.Released("ops"));
    assertThat(harness.repairs()).hasSize(4);
  }

  @Test
  void aNodeThatKeepsBreakingInTurnsStopsAtItsOwnLimit() {
    FleetHarness.Node node = harness.connect("a");
    for (int round = 0; round < 10; round++) {
      node.report(round % 2 == 0 ? NO_UVM : NO_UMAD).ran().report();
    }
    node.report(NO_UVM);
    assertThat(node.orders()).hasSize(10);
    assertThat(harness.guards("a")).containsExactly("node-limit");
  }

  @Test
  void oneHopelessRepairDoesNotBlockAnother() {
    FleetHarness.Node node =
        harness.connect("a").report(NO_UMAD, NO_UVM).ran().report(NO_UMAD, NO_UVM);
    harness.run(10);
    assertThat(node.orders())
        .extracting(order -> order.action().target())
        .containsExactly("ib_umad", "nvidia-uvm");
  }

  @Test
  void theFleetsRateIsLimitedAcrossARestart() {
    harness.policy =
        new Policy(
            Site.DEFAULT, new Limits(3, Duration.ofSeconds(15), 10, 2), HealingConfig.DEFAULT);
    harness.start();
    Stream.of("a", "b").forEach(name -> harness.connect(name).report(NO_UVM));
    FleetHarness.Node third = harness.start().connect("c").report(NO_UVM);
    harness.run(59);
    assertThat(harness.guards("c")).containsExactly("fleet-limit");
    harness.run(1);
    assertThat(third.orders()).hasSize(1);
  }

  @Test
  void aRefusalSpendsNoAttemptAndIsNotAskedAgainWhileItStands() {
    FleetHarness.Node node = harness.connect("a").report(NO_UVM);
    for (int refusal = 1; refusal <= 12; refusal++) {
      node.answer(ActionResult.refused("dkms"))
          .report(List.of(NO_UVM), List.of(), Map.of("make-device-nodes nvidia-uvm", "dkms"), null);
      harness.run(240);
      assertThat(node.orders()).hasSize(refusal);
      assertThat(harness.guards("a")).containsExactly("node-refuses");
      node.report(NO_UVM);
    }
  }

  private static Finding opensm(String evidence) {
    return new Finding(
        "subnet-manager-down", Severity.DEGRADED, "opensm", null, evidence, "", "services");
  }

  @Test
  void opensmIsRestartedOnlyOnceForEachApprovalEvenOnAuto() {
    harness.policy =
        new Policy(
            new Site(Automation.AUTO, List.of(), List.of(), List.of(), Topology.UNKNOWN),
            Limits.DEFAULT,
            HealingConfig.DEFAULT);
    FleetHarness.Node node =
        harness.start().connect("a", "boot", List.of("restart-opensm")).report(opensm("dead"));
    harness.run(600);
    assertThat(harness.guards("a")).containsExactly("approval");

    harness.fleet.command(
        Set.of("a"), new Input.Approved("ops", harness.view("a").waiting().getFirst().plan()));
    node.ran().report(opensm("dead"));
    harness.run(600);
    assertThat(harness.history("a"))
        .containsExactly("finding-raised", "approved", "repair-ordered", "repair-ended");
    assertThat(harness.guards("a")).containsExactly("approval");
  }

  @Test
  void anApprovalCoversOnlyTheEvidenceThatWasShown() {
    FleetHarness.Node node =
        harness.connect("a", "boot", List.of("restart-opensm")).report(opensm("dead"));
    String shown = harness.view("a").waiting().getFirst().plan();
    node.report(opensm("stuck"));
    assertThatThrownBy(() -> harness.fleet.command(Set.of("a"), new Input.Approved("ops", shown)))
        .hasMessageContaining("no longer waits");
    assertThat(node.orders()).isEmpty();
  }

  @Test
  void aHoldSurvivesARestartAndLapses() {
    harness.connect("a").report();
    var hold = new Hold("ops", "upgrade", harness.now().plusSeconds(100));
    harness.fleet.command(Set.of("a"), new Input.Held(hold));
    FleetHarness.Node node = harness.start().connect("a").report(NO_UVM);
    assertThat(((CollectorMessage.Welcome) node.told.getFirst()).guidance().hold()).isEqualTo(hold);
    harness.run(99);
    assertThat(harness.guards("a")).containsExactly("hold");
    harness.run(1);
    assertThat(node.orders()).hasSize(1);
  }

  @Test
  void aCommandWithAnUnknownNodeChangesNone() {
    harness.connect("a").report();
    assertThatThrownBy(() ->
            harness.fleet.command(
                Hostlist.expand("a,typo"), new Input.Held(new Hold("ops", "x", Instant.MAX))))
        .hasMessageContaining("'typo'");
    assertThat(harness.view("a").hold()).isNull();
  }

  @Test
  void automationIsOverriddenByHostlistLabelAndAction() {
    harness.policy =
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
    harness.start();
    Stream.of("a", "b", "c").forEach(name -> harness.connect(name).report(NO_UMAD, NO_UVM));
    assertThat(harness.guards("a")).containsExactly("observe", "observe");
    assertThat(harness.repairs())
        .extracting(repair -> repair.node() + " " + repair.action().target())
        .containsExactly("b ib_umad", "c nvidia-uvm");
  }

  @Test
  void anActionThatTheAgentDidNotAnnounceIsNotOrdered() {
    harness.connect("a", "boot", List.of("load-module")).report(NO_UVM);
    assertThat(harness.guards("a")).containsExactly("not-allowed");
  }

  @Test
  void nothingIsOrderedForANodeThatHasFallenQuiet() {
    FleetHarness.Node node = harness.connect("a").report();
    harness.fleet.command(
        Set.of("a"), new Input.Held(new Hold("ops", "x", harness.now().plusSeconds(25))));
    node.report(NO_UVM).goQuiet();
    harness.run(29);
    assertThat(node.orders()).isEmpty();
  }

  @Test
  void faultsInGraceAndDevicesOutsideTheClosedSetTriggerNothing() {
    assertThat(
            harness
                .connect("a")
                .report(
                    NO_UVM.withStatus(FaultStatus.IN_GRACE, "ignored"),
                    new Finding("module-missing", Severity.FAILED, "rootkit", null, "", "", ""),
                    new Finding(
                        "device-node-missing", Severity.FAILED, "/dev/mem", null, "", "", ""))
                .orders())
        .isEmpty();
  }
}
