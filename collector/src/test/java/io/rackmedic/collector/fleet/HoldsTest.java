package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.api.ConflictException;
import io.rackmedic.core.api.Explanation;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.HoldView;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.node.Hold;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Several holds on one node. */
class HoldsTest extends HealingTestBase {
  private void hold(String author, String reason, String duration) {
    command(n1, new Input.Held(Hold.of(author, reason, duration, harness.now())));
  }

  private List<String> reasons() {
    return n1.view().holds().stream().map(HoldView::reason).toList();
  }

  private Hold lastToldToAgent() {
    return n1.told().reversed().stream()
        .filter(CollectorMessage.Guidance.class::isInstance)
        .map(message -> ((CollectorMessage.Guidance) message).hold())
        .toList()
        .getFirst();
  }

  @Test
  void aShortHoldLapsesAndLeavesTheLongOneAcrossARestart() {
    open(1, AUTO);
    hold("ada", "RMA", "7d");
    hold("bob", "a look", "1m");
    assertThat(n1.view().hold().author()).isEqualTo("ada");
    assertThat(lastToldToAgent().author()).isEqualTo("ada");
    List<HoldView> before = n1.view().holds();
    restart();
    assertThat(n1.view().holds()).hasSize(2).isEqualTo(before);

    n1.has(FakeNode.XID);
    minutes(3);
    assertThat(reasons()).containsExactly("RMA");
    assertThat(queue.drains).isEmpty();
    assertThat(n1.history(HistoryEntry.Type.RELEASED))
        .singleElement()
        .asString()
        .contains("lapsed", "bob's hold", "stays on hold by ada");
  }

  @Test
  void aReleaseEndsOnlyItsAuthorsHoldHoweverLateOrOftenItComes() {
    open(1, AUTO);
    hold("bob", "a look", "30d");
    hold("ada", "RMA", "7d");
    command(n1, new Input.Released("bob"));
    assertThat(lastToldToAgent().author()).isEqualTo("ada");
    restart();
    command(n1, new Input.Released("bob"));
    assertThat(reasons()).containsExactly("RMA");

    command(n1, new Input.Released("ada"));
    assertThat(n1.view().hold()).isNull();
    assertThat(lastToldToAgent()).isNull();
  }

  @Test
  void underOneTokenEachReleaseEndsTheLatestHold() {
    open(1, AUTO);
    hold("initial", "RMA", "7d");
    hold("initial", "a look", "1h");
    command(n1, new Input.Released("initial"));
    assertThat(reasons()).containsExactly("RMA");
  }

  @Test
  void anyoneEndsAHoldThatWasAloneAndTheHistorySaysWhoseItWas() {
    open(1, AUTO);
    hold("ada", "first", "1h");
    hold("bob", "second", "1h");
    command(n1, new Input.Released("ops", null, true));
    hold("prolog", "upgrade", "1h");
    command(n1, new Input.Released("epilog"));
    assertThat(reasons()).isEmpty();
    assertThat(n1.history(HistoryEntry.Type.RELEASED))
        .hasSize(3)
        .last()
        .isEqualTo("by epilog (prolog's hold: upgrade)");
  }

  @Test
  void theSameAuthorAndReasonGiveAHoldANewEndAndANewId() {
    open(1, AUTO);
    hold("ada", "upgrade", "4h");
    String shown = n1.view().holds().getFirst().id();
    hold("ada", "upgrade", "1h");
    assertThat(n1.view().holds())
        .extracting(HoldView::until)
        .containsExactly(harness.now().plusSeconds(3600));
    assertThatThrownBy(() -> command(n1, new Input.Released("bob", shown, false)))
        .isInstanceOf(ConflictException.class);

    command(n1, new Input.Released("bob", n1.view().holds().getFirst().id(), false));
    assertThat(reasons()).isEmpty();
  }

  @Test
  void aHoldOnTheNodeIsShownBesideTheOthersAndEndedOnlyThere() {
    open(1, AUTO);
    n1.localHold = Hold.of("root", "new cable", "1h", harness.now());
    hold("ada", "RMA", "7d");
    seconds(1);
    List<HoldView> holds = n1.view().holds();
    assertThat(holds)
        .extracting(HoldView::author, HoldView::onNode)
        .containsExactly(tuple("ada", false), tuple("root", true));
    assertThat(Explanation.of(n1.view(), harness.now()).parts().getFirst().lines())
        .anyMatch(line -> line.contains("RMA") && line.contains("--hold " + holds.getFirst().id()))
        .anyMatch(line -> line.contains("new cable") && line.contains("--here"));
    assertThatThrownBy(() -> command(n1, new Input.Released("ada", holds.getLast().id(), false)))
        .hasMessageContaining("release --here");

    command(n1, new Input.Released("ada", null, true));
    assertThat(reasons()).containsExactly("new cable");
  }

  @Test
  void aReturnDoesNotEndAColleaguesHoldBesideOnesOwn() {
    open(2, AUTO + REBOOTS);
    until(n1.has(FakeNode.XID), Treatment.Phase.QUARANTINED);
    hold("ada", "power work, 100% of the rack", "7d");
    hold("bob", "new GPU", "1h");
    String adas = n1.view().holds().getFirst().id();
    assertThatThrownBy(() -> command(n1, new Input.Returned("bob", false)))
        .hasMessageContainingAll("ada", "100% of the rack", "release n1 --hold " + adas);
    assertThat(reasons()).hasSize(2);

    command(n1, new Input.Released("bob", adas, false));
    command(n1, new Input.Returned("bob", false));
    untilBack(n1);
    assertThat(reasons()).isEmpty();
  }

  @Test
  void aScriptThatHoldsAgainAndAgainDisplacesOnlyItsOwnHolds() {
    open(1, AUTO);
    hold("ada", "RMA", "1m");
    IntStream.rangeClosed(1, 40).forEach(run -> hold("cron", "run " + run, run + "h"));
    assertThat(reasons()).hasSize(32).startsWith("RMA", "run 10").endsWith("run 40");
    assertThatThrownBy(() -> hold("bob", "a look", "1h")).hasMessageContaining("32 holds");
  }
}
