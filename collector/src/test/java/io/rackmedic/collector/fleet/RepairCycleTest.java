package io.rackmedic.collector.fleet;

import static io.rackmedic.collector.fleet.FleetHarness.NO_UVM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.Database;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.text.BadInputException;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From order to verdict. */
class RepairCycleTest extends FleetTestBase {
  @Test
  void onlyFreshReadingsConfirmARepair() {
    FleetHarness.Node node = harness.connect("a").report(NO_UVM);
    CollectorMessage.Order order = node.orders().getFirst();
    assertThat(order)
        .extracting("action", "bootId", "expiresAtUptimeMillis")
        .containsExactly(new Action.MakeDeviceNodes(DeviceFamily.NVIDIA_UVM), "boot", 3_660_000L);

    node.ran().report(List.of(), List.of(), Map.of(), order.id());
    harness.run(60);
    assertThat(harness.outcomes()).containsExactly((Outcome) null);

    node.report();
    assertThat(harness.outcomes()).containsExactly(Outcome.REPAIRED);
    assertThat(harness.history("a"))
        .containsExactly("finding-raised", "repair-ordered", "finding-cleared", "repair-ended");
  }

  @Test
  void exitZeroWithTheFaultStillThereIsAFailure() {
    harness.connect("a").report(NO_UVM).ran().report(NO_UVM);
    harness.run(10);
    assertThat(harness.outcomes()).containsExactly(Outcome.FAILED);
  }

  @Test
  void nodesThatVanishWithTheirModuleAreNotRepaired() {
    harness
        .connect("a")
        .report(NO_UVM)
        .ran()
        .report(
            new Finding(
                "module-missing", Severity.FAILED, "nvidia_uvm", null, "", "", "nvidia-modules"));
    harness.run(10);
    assertThat(harness.outcomes()).startsWith(Outcome.FAILED);
  }

  @Test
  void unknownNeitherVerifiesNorClearsNorTriggers() {
    FleetHarness.Node node = harness.connect("a").report(NO_UVM).ran();
    node.report(
        List.of(), List.of(new BlindSpot(NO_UVM.check(), null, "unreadable")), Map.of(), null);
    harness.run(3600);
    assertThat(harness.outcomes()).containsExactly(Outcome.UNVERIFIED);
    assertThat(harness.view("a").findings())
        .containsExactly(NO_UVM.withStatus(FaultStatus.UNCONFIRMED));
  }

  @Test
  void silenceNeitherVerifiesNorClears() {
    harness.connect("a").report(NO_UVM).ran().hangUp();
    harness.run(601);
    assertThat(harness.outcomes()).containsExactly(Outcome.UNVERIFIED);
    assertThat(harness.view("a"))
        .extracting(NodeView::up, NodeView::health)
        .containsExactly(false, Health.FAILED);
  }

  @Test
  void aRebootIsNotOurRepair() {
    harness.connect("a").report(NO_UVM).ran().hangUp();
    harness.connect("a", "next boot", List.of()).report();
    assertThat(harness.outcomes()).containsExactly(Outcome.UNVERIFIED);
  }

  @Test
  void aLostCommandIsInterruptedSpendsAnAttemptAndIsNeverSentAgain() {
    harness.connect("a").report(NO_UVM);
    FleetHarness.Node node = harness.start().connect("a").report(NO_UVM);
    assertThat(harness.outcomes()).containsExactly(Outcome.INTERRUPTED);
    assertThat(harness.guards("a")).containsExactly("backoff");
    harness.run(15);
    assertThat(node.orders())
        .singleElement()
        .extracting(CollectorMessage.Order::id)
        .isNotEqualTo(harness.repairs().getFirst().id());
  }

  @Test
  void aCommandStillRunningAfterALongOutageIsWaitedFor() {
    FleetHarness.Node before = harness.connect("a").report(NO_UVM);
    String id = before.orders().getFirst().id();
    FleetHarness.Node node =
        harness.start().connect("a").report(List.of(NO_UVM), List.of(), Map.of(), id);
    harness.run(120);
    node.event(new Event.Result(id, ActionResult.ran(List.of()))).report();
    assertThat(harness.outcomes()).containsExactly(Outcome.REPAIRED);
    assertThat(node.orders()).isEmpty();
  }

  @Test
  void aResultThatComesAfterWeGaveUpIsStillRecorded() {
    FleetHarness.Node node = harness.connect("a").report(NO_UVM);
    node.goQuiet();
    harness.run(601);
    node.ran();
    assertThat(harness.outcomes()).containsExactly(Outcome.INTERRUPTED);
    assertThat(harness.history("a")).endsWith("late-result");
  }

  @Test
  void replayedEventsAreHistoryAndAreTakenOnce() {
    harness
        .connect("a")
        .event(new Event.Raised(NO_UVM))
        .event(new Event.Cleared(NO_UVM))
        .event(new Event.Raised(NO_UVM));
    harness.run(60);
    FleetHarness.Node again =
        harness
            .start()
            .connect("a")
            .event(new Event.Raised(NO_UVM))
            .event(new Event.Cleared(NO_UVM))
            .event(new Event.Raised(NO_UVM))
            .report();
    assertThat(harness.repairs()).isEmpty();
    assertThat(again.told).endsWith(new CollectorMessage.Ack(3));
    assertThat(harness.history("a"))
        .containsExactly("finding-raised", "finding-cleared", "finding-raised", "finding-cleared");
  }

  @Test
  void aReplacedConnectionSpeaksNoMore() {
    FleetHarness.Node old = harness.connect("a").report();
    harness.connect("a").report();
    old.report(NO_UVM).hangUp();
    assertThat(harness.view("a"))
        .extracting(NodeView::up, NodeView::health)
        .containsExactly(true, Health.HEALTHY);
  }

  @Test
  void whileTheStoreFailsNothingIsAcknowledgedOrOrderedAndNothingIsLost() {
    FleetHarness.Node node = harness.connect("a").report();
    harness.diskFull = true;
    node.event(new Event.Raised(NO_UVM)).report(NO_UVM);
    harness.run(5);
    assertThat(node.told).hasOnlyElementsOfType(CollectorMessage.Welcome.class);
    assertThat(harness.view("a").health()).isEqualTo(Health.FAILED);
    assertThat(harness.guards("a")).containsExactly("store-down");

    harness.diskFull = false;
    harness.run(2);
    assertThat(node.told).contains(new CollectorMessage.Ack(1));
    assertThat(harness.history("a")).containsExactly("finding-raised", "repair-ordered");
  }

  @Test
  void aDeposedCollectorCannotWrite() {
    try (var old = new SqlJournal(harness.database, harness.now());
        var _ = new SqlJournal(harness.database, harness.now())) {
      assertThatThrownBy(() -> old.commit(new Batch())).hasMessageContaining("taken over");
    }
  }

  @Test
  void aDatabaseFromANewerReleaseIsNotOpened(@TempDir Path folder) throws SQLException {
    Path file = folder.resolve("what?.db");
    try (Connection connection = Database.open(file).getConnection();
        var statement = connection.createStatement()) {
      statement.execute(
          "INSERT INTO flyway_schema_history VALUES (99, '999', 'future', 'SQL',"
              + " 'V999__future.sql', 1, '', '2030-01-01 00:00:00', 1, 1)");
    }
    assertThatThrownBy(() -> Database.open(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("newer Rackmedic");
  }
}
