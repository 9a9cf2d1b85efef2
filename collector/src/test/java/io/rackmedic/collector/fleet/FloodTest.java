package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FloodTest extends HealingTestBase {
  @Test
  void aNodesOwnWordsAddOnlySoMuchHistoryADayAndAreStillActedOn() {
    var ration = new HistoryQuota();
    Instant noon = Instant.parse("2026-01-01T12:00:00Z");
    HistoryEntry flap = HistoryEntry.note("n1", noon, HistoryEntry.Type.FLAPPED, "");
    List<HistoryEntry> kept =
        IntStream.range(0, 2 * HistoryQuota.A_DAY)
            .boxed()
            .flatMap(_ -> ration.admit(flap, noon).stream())
            .toList();
    assertThat(kept).hasSize(HistoryQuota.A_DAY + 1);
    assertThat(kept.getLast().summary()).contains("not recorded until midnight");
    assertThat(ration.admit(HistoryEntry.note("n2", noon, HistoryEntry.Type.FLAPPED, ""), noon))
        .isPresent();
    assertThat(ration.admit(flap, noon.plus(Duration.ofHours(12)))).hasValue(flap);
  }

  @Test
  void inALongOutageANodeKeepsItsConnectionAndStartsAfreshAfterwards() {
    harness.start();
    FleetHarness.Node node = harness.connect("n1").report();
    harness.diskFull = true;
    IntStream.range(0, 12_000).forEach(_ -> node.event(new Event.Gap(1)));
    node.report(FleetHarness.NO_UVM);
    harness.run(30);
    assertThat(harness.view("n1").up()).isTrue();
    assertThat(harness.fleet.view().areFindingsStale()).isTrue();
    assertThat(node.told).noneMatch(CollectorMessage.Ack.class::isInstance);

    harness.diskFull = false;
    harness.run(1);
    assertThat(harness.view("n1").up())
        .as("what it said last was passed over, so it must say it again")
        .isFalse();
    assertThat(((CollectorMessage.Ack) node.told.getLast()).sequence()).isLessThan(12_000);
    assertThat(harness.fleet.view().areFindingsStale()).isFalse();
  }

  @Test
  void aRepairIsNotJudgedByAReportWhoseSuccessorWasPassedOver() {
    harness.scheduler = null;
    harness.start();
    FleetHarness.Node flooder = harness.connect("n2").report();
    FleetHarness.Node node =
        harness.connect("n1").report(FleetHarness.NO_UVM).ran().report(FleetHarness.NO_UVM);
    harness.diskFull = true;
    IntStream.range(0, 12_000).forEach(_ -> flooder.event(new Event.Gap(1)));
    node.report();
    harness.run(60);

    harness.diskFull = false;
    harness.run(1);
    harness.connect("n1").report();
    assertThat(harness.outcomes()).containsExactly(Outcome.REPAIRED);
  }

  @Test
  void pruningABacklogKeepsOneSliceInTheQueue() {
    var queue = new ArrayDeque<Runnable>();
    var slicesLeft = new AtomicInteger(10);
    var pruner = new Pruner(() -> slicesLeft.decrementAndGet() > 0, new FleetView(), queue::add);
    do {
      pruner.prune();
      assertThat(queue).hasSize(1);
      queue.remove().run();
    } while (!queue.isEmpty());
    assertThat(slicesLeft).hasValue(0);
  }
}
