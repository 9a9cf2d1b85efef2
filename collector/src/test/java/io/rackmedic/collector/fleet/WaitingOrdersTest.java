package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.node.Hold;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An order is decided, and the store fails just before it may leave. */
class WaitingOrdersTest extends HealingTestBase {
  private void runUntilTheDiskFillsAt(HistoryEntry.Type entry) {
    harness.fillsAt = entry;
    for (int second = 0; second < 600 && !harness.diskFull; second++) {
      seconds(1);
    }
    assertThat(harness.diskFull).isTrue();
    seconds(2);
  }

  private void stopAndMendTheDisk() {
    assertThatThrownBy(() -> harness.fleet.setAutomation(true, "admin", ""))
        .hasMessageContaining("automation is stopped");
    harness.diskFull = false;
    seconds(30);
  }

  @ParameterizedTest
  @EnumSource(names = {"REPAIR_ORDERED", "TEST_STARTED"})
  void aStopTakesItBackAndTheTreatmentGoesOnAfterwards(HistoryEntry.Type entry) {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    runUntilTheDiskFillsAt(entry);
    List<Action> before = List.copyOf(n1.ordered);
    stopAndMendTheDisk();
    assertThat(n1.ordered).isEqualTo(before);

    harness.fleet.setAutomation(false, "admin", "");
    untilBack(n1);
    assertThat(n1.ordered)
        .extracting(Action::type)
        .containsOnlyOnce(ActionType.RESET_GPU, ActionType.TEST_GPUS);
  }

  @Test
  void aSecondStopTakesBackWhatAnOperatorOrderedUnderTheFirst() {
    open(2, AUTO + BRISK);
    harness.fleet.setAutomation(true, "admin", "");
    seconds(1);
    command(n1, new Input.Ordered("admin", ActionType.RESET_GPU, List.of()));
    runUntilTheDiskFillsAt(HistoryEntry.Type.REPAIR_ORDERED);
    stopAndMendTheDisk();
    assertThat(n1.ordered).isEmpty();
    assertThat(harness.outcomes()).containsExactly(Outcome.REFUSED);
  }

  @Test
  void aTestThatIsCalledOffBeforeItsOrderHasLeftIsCalledOffAfterItToo() {
    open(2, AUTO + BRISK);
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    runUntilTheDiskFillsAt(HistoryEntry.Type.TEST_STARTED);
    harness.fleet.hearOf(
        n1.name, new Input.Held(new Hold("admin", "", harness.now().plusSeconds(3600))));
    seconds(2);
    harness.diskFull = false;
    seconds(1);

    assertThat(n1.told())
        .map(Object::getClass)
        .map(Class::getSimpleName)
        .containsSubsequence("Cancel", "Order", "Cancel");
  }

  @Test
  void aPluginIsNotRestartedForARepairThatWasGivenUpMeanwhile() {
    open(2, AUTO + BRISK);
    harness.diskFull = true;
    harness.fleet.hearOf(
        n1.name, new Input.Ordered("admin", ActionType.RESTART_DEVICE_PLUGIN, List.of()));
    assertThat(harness.view(n1.name).repair()).isNotNull();
    minutes(11);

    harness.diskFull = false;
    seconds(1);
    assertThat(harness.outcomes()).startsWith(Outcome.INTERRUPTED);
    assertThat(queue.pluginRestarts).isEmpty();
  }
}
