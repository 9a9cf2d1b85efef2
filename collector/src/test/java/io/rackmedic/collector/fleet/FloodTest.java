package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A node sends more events than the collector can keep while the disk is full. */
class FloodTest extends HealingTestBase {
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
}
