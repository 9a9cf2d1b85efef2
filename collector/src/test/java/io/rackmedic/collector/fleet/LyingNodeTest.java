package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.store.Batch;
import io.rackmedic.collector.store.SqlJournal;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.testing.LinkEnd;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.Event;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What one node's credential cannot do to the others. docs/security.md has the claims. */
class LyingNodeTest extends HealingTestBase {
  @Test
  void itCannotPlantAFaultOnAPartThatAnotherNodeBrings() {
    open(2, AUTO + BRISK);
    n1.firstGuid = FakeNode.guid(9, 0);
    seconds(1);
    n1.flap(1_000_000);
    n1.crash();

    node(2).firstGuid = FakeNode.guid(9, 0);
    minutes(5);

    assertThat(node(2).history(HistoryEntry.Type.PART_MOVED)).hasSize(1);
    assertThat(node(2).kinds()).isEmpty();
    assertThat(node(2).repairs()).isEmpty();
  }

  @Test
  void itCannotAnswerAnotherNodesOrder() {
    harness.scheduler = null;
    harness.start();
    FleetHarness.Node honest = harness.connect("honest").report(FleetHarness.NO_UVM);

    harness
        .connect("liar")
        .report()
        .event(new Event.Result(honest.orders().getLast().id(), ActionResult.ran(List.of())))
        .report();
    harness.run(30);

    assertThat(harness.repairs())
        .singleElement()
        .matches(repair -> repair.resultAt() == null && repair.outcome() == null);
  }

  @Test
  void itsRefusalsCannotSpendTheFleetsRate() {
    harness.scheduler = null;
    harness.start();
    FleetHarness.Node liar = harness.connect("liar", "boot", List.of("bring-up-interface"));
    for (int round = 0; round < 150; round++) {
      int before = liar.orders().size();
      liar.report(
          new Finding("ipoib-down", Severity.DEGRADED, "ib" + round, null, "", "", "ipoib"));
      if (liar.orders().size() > before) {
        liar.answer(ActionResult.refused("no"));
      }
    }

    assertThat(liar.orders()).hasSize(24);
    assertThat(harness.guards("liar")).containsExactly("node-limit");
    assertThat(harness.connect("honest").report(FleetHarness.NO_UVM).orders()).hasSize(1);
  }

  @Test
  void itsTreatmentBorrowsOtherNodesForOnlySoLong() {
    harness.scheduler = null;
    var fabric = new FakeFabric(harness.start()).add("liar,honest", 1);
    FleetHarness.Node honest = fabric.nodes.get("honest");

    for (int test = 0; test < 20; test++) {
      harness
          .fleet
          .engine()
          .tests()
          .startForTreatment(
              new TestRequest(
                  TestRequest.Kind.LINK, "liar", null, List.of(), "15m", null, null, null),
              null);
      harness.run(2);
      harness.fleet.engine().tests().stopForTreatment("liar");
      harness.run(1);
      fabric.answerOrders();
    }

    assertThat(honest.orders()).as("2 hours, at 30 minutes each").hasSize(4);
    assertThat(fabric.test(TestRequest.Kind.LINK, "liar", null))
        .as("an operator may still ask")
        .contains("honest mlx5_0/1 passed");
  }

  @Test
  void aTestCallsOnlyTheAddressFromWhichThePartnerIsConnected() {
    harness.scheduler = null;
    var fabric =
        new FakeFabric(harness.start())
            .add("honest", 1)
            .add(
                "liar",
                List.of(
                    new Port(
                        "mlx5_0",
                        1,
                        "ACTIVE",
                        "192.0.2.9",
                        BigDecimal.valueOf(400),
                        "InfiniBand",
                        0xc001,
                        1,
                        "192.0.2.9",
                        "192.0.2.9",
                        "192.0.2.9",
                        null)));

    fabric.test(TestRequest.Kind.LINK, "honest", "liar");

    assertThat(((Action.TestLink) fabric.nodes.get("honest").orders().getFirst().action()).ends())
        .containsExactly(new LinkEnd("mlx5_0", 1, fabric.nodes.get("liar").address(), null));
  }

  @Test
  void longEntriesUseUpItsRationSoonerAndWhatIsDecidedIsStillRecorded() {
    var ration = new HistoryQuota();
    HistoryEntry late =
        HistoryEntry.note("n1", harness.now(), HistoryEntry.Type.LATE_RESULT, "x".repeat(9000));

    assertThat(IntStream.range(0, 2000).filter(_ -> ration.admit(late, harness.now()).isPresent()))
        .hasSize(1001);
    assertThat(
            ration.admit(
                HistoryEntry.note("n1", harness.now(), HistoryEntry.Type.DRAINING, ""),
                harness.now()))
        .isPresent();
  }

  @Test
  void capturesThatNeverEndDoNotPileUp() throws Exception {
    try (var journal = new SqlJournal(harness.database, harness.now())) {
      for (int capture = 0; capture < 5; capture++) {
        var batch = new Batch();
        batch.add(
            "n1",
            harness.now().plusSeconds(capture),
            new AgentMessage.CapturePart("id", 0, capture == 0 ? 1 : 2, "UEsD"));
        journal.commit(batch);
      }
    }

    try (var connection = harness.database.getConnection();
        var statement = connection.createStatement();
        var rows = statement.executeQuery("SELECT COUNT(*) FROM captures")) {
      assertThat(rows.getInt(1)).as("the whole one, and the one that is coming in").isEqualTo(2);
    }
  }
}
