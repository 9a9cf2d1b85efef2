package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.SchedulerStatus;
import io.rackmedic.core.api.Treatment;
import java.util.List;
import org.junit.jupiter.api.Test;

class AbsenceTest extends HealingTestBase {
  @Test
  void nodesThatShutDownCleanlyAreAwayUntilTheyAreOverdue() {
    open(4, "away: 5m");
    nodes(1, 4).forEach(FakeNode::shutDown);
    seconds(295);
    assertThat(n1.care().away()).contains("shut down");
    assertThat(incidents()).isEmpty();

    seconds(10);
    assertThat(n1.care().away()).isNull();
    assertThat(incidents()).singleElement().satisfies(view -> assertThat(view.nodes()).hasSize(4));
  }

  @Test
  void aNodeIsStillAwayAfterTheCollectorRestarts() {
    open(1, "away: 5m");
    n1.shutDown();
    seconds(1);
    restart();
    assertThat(n1.care().away()).contains("shut down");
    minutes(5);
    assertThat(n1.care().away()).isNull();
  }

  @Test
  void nodesThatTheSchedulerPoweredDownAreNeverOverdue() {
    open(4, "away: 5m");
    nodes(1, 4).forEach(node -> queue.power.put(node.name, SchedulerStatus.Power.OFF));
    nodes(1, 4).forEach(FakeNode::crash);
    for (int minute = 0; minute < 15; minute++) {
      minutes(1);
      assertThat(n1.care().away()).contains("powered it down");
      assertThat(n1.care().needsPerson()).isNull();
      assertThat(incidents()).isEmpty();
    }
  }

  @Test
  void aNodeThatTheSchedulerBootsIsOverdueCountingFromThen() {
    open(1, "away: 5m");
    queue.power.put("n1", SchedulerStatus.Power.OFF);
    n1.crash();
    minutes(10);
    queue.power.put("n1", SchedulerStatus.Power.BOOTING);
    minutes(4);
    assertThat(n1.care().away()).contains("booting");
    minutes(2);
    assertThat(n1.care().away()).isNull();
  }

  @Test
  void flapsWhileTheSchedulerRebootsItDoNotCount() {
    open(1, "");
    queue.power.put("n1", SchedulerStatus.Power.BOOTING);
    seconds(1);
    n1.flap(3);
    assertThat(n1.care().scores()).isEmpty();
  }

  @Test
  void portsThatGoDownWithACleanShutdownOpenNoIncident() {
    open(4, AUTO);
    nodes(1, 4).forEach(node -> node.has(FakeNode.down(0)).shutDown());
    minutes(2);
    assertThat(incidents()).isEmpty();
    assertThat(n1.care().needsPerson()).isNull();
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aDrainedNodeThatShutsDownNeedsAPersonOnlyOnceItIsOverdue() {
    open(2, AUTO + "away: 5m");
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    n1.shutDown();
    minutes(4);
    assertThat(n1.guard()).isEqualTo("away");
    assertThat(n1.care().needsPerson()).isNull();
    minutes(2);
    assertThat(n1.care().needsPerson()).contains("silent");
  }

  @Test
  void onlyUnannouncedRebootsMakeARepeatOffender() {
    open(2, "");
    for (int boot = 0; boot < 3; boot++) {
      assertThat(n1.kinds()).isEmpty();
      n1.crash();
      node(2).shutDown();
      minutes(1);
      nodes(1, 2).forEach(FakeNode::connect);
    }
    assertThat(n1.kinds()).containsExactly("repeat-offender");
    assertThat(node(2).care().scores()).isEmpty();
  }

  @Test
  void aRebootThatWasCalledOffExcusesNoLaterCrash() {
    open(4, "away: 5m");
    nodes(1, 4).forEach(node -> queue.power.put(node.name, SchedulerStatus.Power.BOOTING));
    seconds(5);
    queue.power.clear();
    minutes(10);

    nodes(1, 4).forEach(FakeNode::crash);
    minutes(2);
    assertThat(incidents()).hasSize(1);
  }

  @Test
  void aRebootThatTheNodeRefusedExcusesNoLaterCrash() {
    open(1, "away: 5m");
    n1.answers.put(ActionType.REBOOT, ActionResult.refused("a hook said no"));
    command(n1, new Input.Ordered("ada", ActionType.REBOOT, List.of()));
    untilBack(n1);
    minutes(10);

    n1.crash();
    seconds(30);
    n1.connect();
    assertThat(n1.care().scores()).containsKey("offences node");
  }
}
