package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.clock.Timekeeper;
import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.node.Hold;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The collector's system clock is wrong or is stepped, while it runs and while it does not. */
class ClocksTest extends HealingTestBase {
  private static final Duration TWO_YEARS = Duration.ofDays(730);
  private static final Duration KEEP = Duration.ofDays(400);

  private void restartWith(Duration ahead, boolean rebooted) {
    harness.clockAhead = ahead;
    harness.bootId += rebooted ? "+" : "";
    restart();
  }

  private Duration holdLeft() {
    return Duration.between(harness.timekeeper().clock().now(), n1.view().hold().until());
  }

  private long clockNotes() {
    return harness.history(HistoryEntry.FLEET).stream().filter("clock"::equals).count();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFlapHeardADayAheadDoesNotMuteLaterOnes(boolean rebooted) {
    open(1, "");
    restartWith(Duration.ofDays(1), rebooted);
    n1.flap(1);
    restartWith(Duration.ZERO, rebooted);
    n1.flap(20);
    assertThat(n1.care().scores().get("flaps " + FakeNode.PORT)).isBetween(20.9, 21.0);
    assertThat(n1.kinds()).contains("port-flapping");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStartYearsAheadEndsNoHoldAndDeletesNoHistory(boolean rebooted) {
    open(1, "");
    command(n1, new Input.Held(Hold.of("ada", "work", "7d", harness.now())));
    for (Duration ahead : List.of(TWO_YEARS, Duration.ZERO)) {
      restartWith(ahead, rebooted);
      harness.prune(KEEP);
      assertThat(holdLeft()).isBetween(Duration.ofDays(7).minusMinutes(1), Duration.ofDays(7));
      assertThat(harness.history("n1")).containsExactly("held");
    }
    assertThat(clockNotes()).isEqualTo(2);
  }

  @Test
  void whatWasWrittenUnderAClockThatWasBehindIsKeptForItsFullTime() {
    open(1, "");
    restartWith(TWO_YEARS.negated(), false);
    hold(n1);
    restartWith(Duration.ZERO, false);
    harness.prune(KEEP);
    assertThat(harness.history("n1")).contains("held");

    harness.restartAfter(KEEP.plusDays(1));
    harness.prune(KEEP);
    assertThat(harness.history("n1")).isEmpty();
  }

  @Test
  void timeThatHasReallyPassedCounts() {
    open(1, "");
    command(n1, new Input.Held(Hold.of("ada", "work", "7d", harness.now())));
    harness.restartAfter(Duration.ofDays(2));
    harness.bootId = "next";
    harness.restartAfter(Duration.ofMinutes(30));
    assertThat(holdLeft()).isEqualTo(Duration.ofDays(5).minusMinutes(30));
    assertThat(clockNotes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {-3600, 3600})
  void aStepNeitherStallsNorShortensAProbation(int seconds) {
    open(1, AUTO + "treatments: {settle: 10s, probation: 5m}\n");
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    Instant began = harness.now();
    harness.clockAhead = Duration.ofSeconds(seconds);
    untilBack(n1);
    assertThat(Duration.between(began, harness.now()).toSeconds()).isBetween(295L, 310L);
    assertThat(clockNotes()).isEqualTo(1);
  }

  @Test
  void onlyAStepThatLastsIsFollowed() {
    open(1, "");
    hold(n1);
    harness.clockAhead = Duration.ofHours(8);
    minutes(9);
    harness.clockAhead = Duration.ZERO;
    minutes(11);
    assertThat(harness.timekeeper().shouldFollowStep()).isFalse();

    harness.clockAhead = Duration.ofHours(-8);
    minutes(11);
    assertThat(harness.timekeeper().shouldFollowStep()).isTrue();
    restart();
    assertThat(harness.timekeeper().clock().now()).isEqualTo(harness.now().minusSeconds(8 * 3600));
    assertThat(holdLeft().toMinutes()).isEqualTo(28);
  }

  @Test
  void aRepairThatWasRunningAtAStepStillCounts() {
    harness.scheduler = null;
    open(1, AUTO);
    harness.connect("other").report(FleetHarness.NO_UVM);
    restartWith(Duration.ofHours(8), false);
    assertThat(
            Timekeeper.repairsWithin(
                harness.journal(), Duration.ofHours(1), harness.timekeeper().clock().now()))
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {-24, 24})
  void theFleetsBudgetIsNeitherRefilledNorFrozen(int hours) {
    open(4, AUTO + "treatments: {settle: 10s, probation: 20s, fleetHourly: 1}\n");
    n1.curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    until(n1, Treatment.Phase.PROBATION);
    untilBack(n1);
    restartWith(Duration.ofHours(hours), true);
    restart();
    restartWith(Duration.ofHours(2L * hours), true);
    node(2).curedBy(ActionType.RESET_GPU).has(FakeNode.XID);
    minutes(50);
    assertThat(node(2).guard()).isEqualTo("fleet-limit");
    minutes(12);
    assertThat(node(2).repairs()).containsExactly("reset-gpu");
  }
}
