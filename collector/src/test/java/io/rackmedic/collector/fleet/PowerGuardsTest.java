package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.bmc.Bmc;
import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** When a node's power must be left alone. */
class PowerGuardsTest extends PowerTestBase {
  @Test
  void anotherMachinesBmcIsNotUsed() {
    openWithBmcs(3, UNATTENDED);
    bmc.uuid = uuidOf(node(2));
    die(n1);
    minutes(1);
    assertPagedInstead("could not be confirmed as this machine's");
    assertThat(outcomes()).containsExactly("power-cycle refused");
  }

  @Test
  void norIfTheNodeClaimsToBeThatMachine() {
    openWithBmcs(3, UNATTENDED, () -> n1.machine = node(2).machine);
    bmc.uuid = uuidOf(node(2));
    die(n1);
    seconds(30);
    assertPagedInstead("other nodes report the same UUID");
    assertThatThrownBy(() -> orderPowerCycle(n1)).hasMessageContaining("cannot be confirmed");
  }

  @Test
  void aSerialNumberDoesWhereTheUuidDoesNotAndTheGpuBoardIsLeftAlone() {
    openWithBmcs(3, UNATTENDED, () -> n1.serial = "B5RVD33");
    bmc.uuid = "00000000-0000-0000-0000-000000000000";
    bmc.serial = "B5RVD33";
    bmc.others.add(new Bmc.ManagedSystem("board", "", "1652923", Bmc.Power.ON, "reset"));
    die(n1);
    assertCycledOnceAndBack();
  }

  @Test
  void twoSystemsWithTheNodesSerialNumberConfirmNeither() {
    openWithBmcs(3, UNATTENDED, () -> n1.serial = "B5RVD33");
    bmc.uuid = "";
    bmc.serial = "B5RVD33";
    bmc.others.add(new Bmc.ManagedSystem("sled", "", "B5RVD33", Bmc.Power.ON, "reset"));
    die(n1);
    seconds(30);
    assertPagedInstead("more than one");
  }

  @Test
  void aNodeThatHasReportedNoIdentityIsLeftAlone() {
    openWithBmcs(3, UNATTENDED, () -> n1.machine = null);
    die(n1);
    seconds(30);
    assertPagedInstead("no UUID or serial number");
  }

  @Test
  void theNodesOwnSettingsStillCountAfterItsDeathAndOurRestart() {
    openWithBmcs(3, UNATTENDED, () -> n1.allowed.remove(ActionType.POWER_CYCLE));
    nodes(1, 2).forEach(FakeNode::crash);
    restart();
    die(n1);
    seconds(30);
    assertPagedInstead("settings that forbid it");
    assertThatThrownBy(() -> orderPowerCycle(n1)).hasMessageContaining("forbid");

    orderPowerCycle(node(2));
    runUntil(() -> harness.bmcs.of("n2").commands.contains("off"));
  }

  @Test
  void aRunningNodesHookHasTheLastWord() {
    openWithBmcs(3, UNATTENDED);
    n1.answers.put(ActionType.POWER_CYCLE, ActionResult.refused("not today").asVeto());
    n1.has(FakeNode.LOST);
    until(n1, Treatment.Phase.QUARANTINED);
    assertThat(bmc.commands).isEmpty();
  }

  @Test
  void aNodeThatHangsWhileItsAgentIsAskedIsSoonTakenForDead() {
    openWithBmcs(3, UNATTENDED);
    n1.diesAt = ActionType.POWER_CYCLE;
    n1.has(FakeNode.LOST);
    for (int second = 0;
        second < 600 && n1.ordered.stream().noneMatch(Action.PowerCycle.class::isInstance);
        second++) {
      seconds(1);
    }
    die(n1);
    assertThat(bmc.commands).isEmpty();
    minutes(3);
    assertThat(bmc.commands).startsWith("off", "on");
  }

  @Test
  void silenceThatThreeShareIsNoCauseEvenWhereTheyAreTooFewForAnIncident() {
    openWithBmcs(16, UNATTENDED);
    nodes(1, 3).forEach(this::die);
    seconds(90);
    assertThat(incidents()).isEmpty();
    assertPagedInstead("other nodes are silent too");
    assertThat(outcomes()).isEmpty();
  }

  @Test
  void nodesThatAreStillExpectedBackShareASilenceToo() {
    openWithBmcs(16, UNATTENDED);
    nodes(2, 3).forEach(FakeNode::shutDown);
    die(n1);
    seconds(90);
    assertPagedInstead("other nodes are silent too");
    assertThat(outcomes()).isEmpty();
  }

  @Test
  void notWhileTheSchedulerShowsAJob() {
    openWithBmcs(3, UNATTENDED);
    giveJob(n1);
    die(n1);
    minutes(5);
    assertThat(n1.care().summons()).as("the scheduler may yet end it").isNull();
    minutes(6);
    assertPagedInstead("1 job (41)");

    queue.jobs.clear();
    assertCycledOnceAndBack();
  }

  @Test
  void notOnceTheSchedulerReachesTheNodeAgain() {
    openWithBmcs(3, UNATTENDED);
    giveJob(n1);
    die(n1);
    seconds(30);
    queue.unresponsive.clear();
    queue.jobs.clear();
    seconds(30);
    assertPagedInstead("the scheduler has not lost the node");
  }

  static Stream<Named<Consumer<PowerGuardsTest>>> changes() {
    return Stream.of(
        Named.of("a hold", test -> test.hold(test.n1)),
        Named.of("a stop", test -> test.harness.fleet.setAutomation(true, "ada", "")),
        Named.of("a person's drain", test -> test.queue.foreign.put("n1", "bad fan")),
        Named.of("power saving", test -> test.queue.power.put("n1", SchedulerStatus.Power.OFF)),
        Named.of("a job", test -> test.queue.jobs.put("n1", List.of(new Job("7", "ada", null)))),
        Named.of("no scheduler", test -> test.queue.unreachable = true),
        Named.of("the node's return", test -> test.boot(test.n1)));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void whatHappensWhileTheBmcIsCheckedStopsIt(Consumer<PowerGuardsTest> change) {
    openWithBmcs(3, UNATTENDED);
    bmc.whenRead =
        () -> {
          change.accept(this);
          harness.fleet.sweepScheduler();
          harness.settle();
        };
    die(n1);
    minutes(2);
    assertThat(bmc.commands).isEmpty();
    assertThat(outcomes()).containsExactly("power-cycle refused");
  }

  @Test
  void aNodeThatSomeoneHasSwitchedOffStaysOff() {
    openWithBmcs(3, UNATTENDED);
    bmc.on = false;
    die(n1);
    seconds(30);
    assertPagedInstead("someone may have switched it off");

    orderPowerCycle(n1);
    seconds(1);
    restart();
    minutes(1);
    assertThat(bmc.commands).isEmpty();
  }

  @Test
  void aNodeThatSomeoneRebootedMayBeInItsFirmwaresMenu() {
    openWithBmcs(3, UNATTENDED);
    n1.shutDown();
    die(n1);
    minutes(2);
    assertPagedInstead("someone else shut it down");
  }

  @Test
  void theLimitsApply() {
    openWithBmcs(5, UNATTENDED.replace("reboots:", "fleetHourly: 1, reboots:"));
    die(node(2));
    seconds(5);
    die(n1);
    minutes(1);
    assertThat(harness.bmcs.of("n2").commands).containsExactly("off", "on");
    assertPagedInstead("1 disruptive repair for the hour");
  }

  @Test
  void aBmcThatDoesNotAnswerGetsThreeTriesAndThenAPerson() {
    openWithBmcs(3, UNATTENDED);
    bmc.answers = false;
    die(n1);
    minutes(2);
    assertThat(outcomes()).hasSize(3).containsOnly("power-cycle refused");
    bmc.answers = true;
    minutes(5);
    assertPagedInstead("no answer");
  }

  @ParameterizedTest
  @EnumSource(names = {"UNKNOWN", "REPLACED"})
  void aCollectorThatMayNotLeadSwitchesNothingOff(PowerControl.Standing standing) {
    openWithBmcs(3, UNATTENDED);
    harness.bmcs.standing = standing;
    die(n1);
    minutes(2);
    assertPagedInstead("cannot tell that it still leads");
  }

  @Test
  void anOffThatHasWaitedForTheDatabaseIsNotSentLate() {
    openWithBmcs(3, UNATTENDED);
    bmc.whenRead = () -> harness.diskFull = true;
    die(n1);
    minutes(2);
    assertThat(bmc.commands).as("intent is on disk first").isEmpty();

    bmc.whenRead = () -> {};
    harness.diskFull = false;
    seconds(5);
    assertThat(bmc.commands).isEmpty();
    assertThat(harness.repairs().getFirst().detail()).contains("expired");
  }
}
