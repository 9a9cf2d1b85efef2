package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.collector.recording.PolicySettings;
import io.rackmedic.collector.run.FleetSettings;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.Job;
import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A fleet in mid-treatment, as a collector with schema 3 stored it. The sample is never edited. */
class UpgradeTest extends HealingTestBase {
  private static final Finding PCIE = FakeNode.fault("pcie-error", Severity.FAILED, FakeNode.GPU);

  @BeforeEach
  void upgrade() throws IOException {
    useCopyOf("v3-incidents.db");
    queue.drains.put("n7", "gpu-xid 119");
    queue.drains.put("n8", "quarantined");
    queue.jobs.put("n7", List.of(new Job("41", "ada", null)));
    prepare(
        16,
        AUTO
            + ROOMY
            + "overrides: [{nodes: n10, automation: assist}]\n"
            + cabled(16, (node, adapter) -> (node <= 6 ? 1 : 4) + adapter));
    nodes(1, 4).forEach(node -> node.findings.add(FakeNode.hung(FakeNode.GPU)));
    nodes(1, 6).forEach(node -> node.findings.add(FakeNode.down(1)));
    node(7).findings.add(FakeNode.XID);
    node(8).findings.add(FakeNode.fault("gpu-memory-failed", Severity.FAILED, FakeNode.GPU));
    node(9).findings.add(FakeNode.MISMATCH);
    node(10).findings.add(FakeNode.XID);
    node(11).findings.add(PCIE);
    harness.start();
    nodes(1, 12).forEach(FakeNode::connect);
    minutes(3);
  }

  @Test
  void incidentsKeepTheirIdsAndNodesAndOneThatWasSetAsideIsOpenAgain() {
    assertThat(incidents())
        .extracting(
            open -> open.incident().id(),
            open -> open.incident().symptom(),
            open -> open.nodes().size())
        .containsExactly(
            tuple("1767225600-i1", "driver-hung", 4),
            tuple("1767225600-i2", "ports down or flapping", 6),
            tuple("1767225600-i3", "silence", 4));
    assertThat(nodes(1, 6)).allMatch(node -> node.ordered.isEmpty() && queue.takesJobs(node));

    nodes(1, 6).forEach(FakeNode::recover);
    assertThat(incidents()).hasSize(1);
  }

  @Test
  void treatmentsGoOnWhereTheyWere() {
    assertThat(node(8).phase()).isEqualTo(Treatment.Phase.QUARANTINED);
    assertThat(node(7).guard()).isEqualTo("jobs");
    node(7).curedBy(ActionType.RESET_GPU);
    queue.jobs.clear();
    untilBack(node(7));
    assertThat(node(7).repairs()).containsExactly("reset-gpu");
    assertThat(queue.drains).containsOnlyKeys("n8");
  }

  @Test
  void nothingIsDrainedUnaskedForWhatWasThereBefore() {
    assertThat(queue.drains).containsOnlyKeys("n7", "n8");
    assertThat(node(9).care().declined()).containsExactly(FakeNode.MISMATCH.title());
    assertThat(node(10).guard()).as("approved under observe").isEqualTo("approval");
    assertThat(node(11).guard()).as("it had no ladder").isEqualTo("approval");
    assertThat(node(11).care().isFailedInService()).isTrue();

    node(12).has(PCIE);
    node(11).has(FakeNode.fault("gpu-ecc", Severity.FAILED, FakeNode.GPU));
    seconds(2);
    assertThat(queue.drains).as("for what is new").containsKeys("n11", "n12");
  }

  @Test
  void aSlowLinkThatAnEarlierReleaseFoundAsksBeforeItDrains() {
    harness.policy =
        FleetSettings.rules(new PolicySettings(Map.of("automation", "auto"), Map.of())).policy();
    harness.scheduler = null;
    var rack = new FakeRack(harness.start(), "m[1-4]");
    rack.network.put("m2", 0.48);
    rack.test(TestRequest.Kind.FABRIC, "m[1-4]");
    try (var connection = harness.database.getConnection();
        var statement = connection.createStatement()) {
      statement.executeUpdate(
          "UPDATE nodes SET document = replace(document, '\"trend\"', '\"unknown\"')");
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    harness.start();
    rack.reconnect();
    rack.run(200);
    assertThat(harness.view("m2").careOrNone().waitsFor().guard()).isEqualTo("approval");
  }
}
