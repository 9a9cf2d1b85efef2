package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.bmc.PowerControl;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Once a node has been told to go off, it is switched on again, whatever happens. */
class PowerRestoringTest extends PowerTestBase {
  @BeforeEach
  void switchOff() {
    openWithBmcs(3, UNATTENDED);
    die(n1);
  }

  /** From before the BMC shows the "off" until after it has shown the "on". */
  @ParameterizedTest
  @ValueSource(ints = {0, 6, 19, 23})
  void aCrashAtAnyMomentEndsWithOneOffAndTheNodeBack(int secondsAfterOff) {
    untilOffIsSent();
    seconds(secondsAfterOff);
    restart();

    untilBack(n1);
    assertThat(bmc.commands).containsOnlyOnce("off").endsWith("on");
    assertThat(outcomes()).containsExactly("power-cycle repaired");
  }

  @Test
  void aBmcThatIsSlowToGoOffIsWatchedAfterACrash() {
    bmc.lagSeconds = 25;
    untilOffIsSent();
    restart();
    assertCycledOnceAndBack();
  }

  @Test
  void nothingThatStopsOtherRepairsStopsTheOn() {
    untilOffIsSent();
    hold(n1);
    harness.fleet.setAutomation(true, "ada", "");
    queue.foreign.put("n1", "bad fan");
    queue.unreachable = true;
    harness.bmcs.standing = PowerControl.Standing.UNKNOWN;
    harness.restartAfter(Duration.ofDays(1));
    harness.diskFull = true;
    seconds(30);
    assertThat(bmc.commands).containsExactly("off", "on");
  }

  @Test
  void aReplacedCollectorUndoesItsOwnOff() {
    untilOffIsSent();
    harness.bmcs.standing = PowerControl.Standing.REPLACED;
    seconds(30);
    assertThat(bmc.commands).containsExactly("off", "on");
  }

  @Test
  void butNotLongAfterwardsWhenTheNodeIsAnothersCare() {
    untilOffIsSent();
    seconds(8);
    harness.bmcs.standing = PowerControl.Standing.REPLACED;
    harness.stall(Duration.ofMinutes(5));
    seconds(30);
    assertThat(bmc.commands).containsExactly("off");
  }

  @Test
  void aBmcThatFailsHalfWayPagesAndIsTriedUntilItWorks() {
    untilOffIsSent();
    bmc.answers = false;
    minutes(5);
    assertThat(n1.care().summons().reason()).contains("may have left the node off", "no answer");
    assertThatThrownBy(() -> harness.fleet.forget(Set.of("n1"), "ada"))
        .hasMessageContaining("may be off");

    bmc.answers = true;
    assertCycledOnceAndBack();
  }

  @Test
  void anOperatorWhoTakesTheMachineOverEndsThoseTries() {
    untilOffIsSent();
    bmc.answers = false;
    minutes(3);
    command(n1, new Input.Acknowledged("ada", "new mainboard"));
    bmc.answers = true;
    minutes(1);
    assertThat(bmc.commands).containsExactly("off");
    assertThat(outcomes()).containsExactly("power-cycle interrupted");
  }

  @Test
  void aNodeThatIsHeardAgainNeedsNoBmcToShowThatItIsOn() {
    untilOffIsSent();
    bmc.answers = false;
    minutes(3);
    boot(n1);
    untilBack(n1);
    assertThat(outcomes()).containsExactly("power-cycle repaired");
  }

  @Test
  void theNodesWordCannotEndTheCycle() {
    bmc.lagSeconds = 20;
    untilOffIsSent();
    boot(n1);
    n1.tell(new Event.Result(n1.view().repair().id(), ActionResult.refused("never mind")));
    restart();
    assertCycledOnceAndBack();
  }

  @Test
  void anOffThatTheBmcIgnoresHasFailedAndIsNotRepeated() {
    bmc.obeys = false;
    minutes(4);
    assertThat(bmc.commands).containsExactly("off");
    assertThat(outcomes()).containsExactly("power-cycle failed");
    assertThat(n1.care().summons().reason()).contains("did not switch it off");
  }
}
