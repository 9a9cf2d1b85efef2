package io.rackmedic.collector.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.policy.input.Input;
import io.rackmedic.collector.store.HistoryReader;
import io.rackmedic.core.action.ActionType;
import io.rackmedic.core.api.FleetReport;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.Incident;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.api.Treatment;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Severity;
import io.rackmedic.core.node.Hold;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncidentsTest extends HealingTestBase {
  private static final String RACKS =
      """
      labels:
        - {nodes: "n[1-4]", set: {rack: a, pdu: east}}
        - {nodes: "n[5-8]", set: {rack: b, pdu: east}}
        - {nodes: "n[9-12]", set: {rack: c, pdu: west}}
      """;

  /** Each adapter of a node goes to another switch, and six nodes share those three. */
  private String twoPods() {
    return cabled(12, (node, adapter) -> (node <= 6 ? 1 : 4) + adapter);
  }

  private void assertOneIncident(String shared, List<FakeNode> members) {
    assertThat(incidents()).hasSize(1);
    assertThat(incidents().getFirst().incident().shared()).isEqualTo(shared);
    assertThat(incidents().getFirst().nodes())
        .containsExactlyInAnyOrderElementsOf(members.stream().map(node -> node.name).toList());
  }

  private void assertNothingWasDone() {
    assertThat(harness.repairs()).isEmpty();
    assertThat(queue.drains).isEmpty();
  }

  @Test
  void aDeadSwitchIsNamedByThePortsThatFailedAndNoNodeIsRepaired() {
    open(12, AUTO + ROOMY + twoPods());
    for (FakeNode node : nodes(1, 6)) {
      node.has(FakeNode.down(1));
      seconds(3);
    }
    minutes(10);

    assertOneIncident("switch leaf2 (0x2)", nodes(1, 6));
    assertNothingWasDone();
    assertThat(nodes(1, 6))
        .allSatisfy(node -> {
          assertThat(node.guard()).isEqualTo("incident");
          assertThat(node.care().needsPerson()).isNull();
        });
  }

  @Test
  void theReportBlamesNoAdapterForADeadSwitch() {
    open(12, AUTO + ROOMY + twoPods());
    for (FakeNode node : nodes(1, 6)) {
      node.has(FakeNode.down(1));
      seconds(3);
    }
    minutes(10);
    node(12).has(FakeNode.down(0));
    seconds(10);

    try (var archive = new HistoryReader(harness.database)) {
      FleetReport report = archive.spans().report(Instant.EPOCH, harness.now());
      assertThat(report.failures().began()).isEqualTo(7);
      assertThat(report.worstParts())
          .extracting(FleetReport.Loss::name)
          .containsExactly("adapter 0000:0000:0000:%04x".formatted(FakeNode.guid(12, 0)));
    }
  }

  @Test
  void theNodesOfAFlappingSwitchReturnTogetherWithNoScore() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.flap(3));
    seconds(5);
    assertOneIncident("switch leaf1 (0x1)", nodes(1, 6));

    untilBack(n1);

    assertThat(incidents()).isEmpty();
    assertNothingWasDone();
    assertThat(nodes(1, 6))
        .allSatisfy(node -> {
          assertThat(node.phase()).isNull();
          assertThat(node.kinds()).isEmpty();
          assertThat(node.care().scores()).isEmpty();
        });
  }

  @Test
  void aNodeThatWasDrainedBeforeTheOthersFailedReturnsWithThemUnblamed() {
    open(12, AUTO + ROOMY + twoPods());
    giveJob(n1);
    n1.has(FakeNode.down(0));
    until(n1, Treatment.Phase.DRAINING);
    nodes(2, 6).forEach(node -> node.has(FakeNode.down(0)));
    seconds(5);
    queue.jobs.clear();
    minutes(3);
    assertOneIncident("switch leaf1 (0x1)", nodes(1, 6));

    nodes(1, 6).forEach(FakeNode::recover);
    minutes(2);

    assertThat(incidents()).isEmpty();
    assertNothingWasDone();
    assertThat(n1.care().scores()).isEmpty();
  }

  @Test
  void aNodeThatStaysDownAfterTheOthersIsTreatedAlone() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.curedBy(ActionType.RESET_PORT).has(FakeNode.down(0)));
    minutes(3);
    nodes(2, 6).forEach(FakeNode::recover);
    untilBack(n1);
    assertThat(harness.repairs()).extracting(Repair::node).containsExactly("n1");
  }

  @Test
  void anApprovalTreatsOneMemberAlone() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.curedBy(ActionType.RESET_PORT).has(FakeNode.down(0)));
    minutes(1);
    command(n1, new Input.Approved("ada", null));
    minutes(1);
    assertThat(harness.repairs()).extracting(Repair::node).containsExactly("n1");
  }

  @Test
  void aFaultOnAnotherSwitchIsNoPartOfIt() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(0)));
    node(9).curedBy(ActionType.RESET_PORT).has(FakeNode.down(0));
    untilBack(node(9));
    assertOneIncident("switch leaf1 (0x1)", nodes(1, 6));
    assertThat(harness.repairs()).extracting(Repair::node).containsExactly("n9");
  }

  @Test
  void anIncidentSurvivesARestart() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(0)));
    minutes(3);
    List<Incident.View> before = incidents();
    restart();
    minutes(3);
    assertThat(incidents()).hasSize(1).isEqualTo(before);
    assertNothingWasDone();
  }

  @Test
  void twoNodesAreNoIncident() {
    open(12, twoPods());
    nodes(1, 2).forEach(node -> node.has(FakeNode.down(0)));
    minutes(1);
    assertThat(incidents()).isEmpty();
  }

  @Test
  void faultsThatBeginFarApartAreNoIncident() {
    open(12, RACKS + "incidents: {window: 30s}");
    for (FakeNode node : nodes(1, 4)) {
      node.has(FakeNode.down(0));
      seconds(20);
    }
    assertThat(incidents()).isEmpty();
  }

  @Test
  void unlikeFaultsAreNoIncident() {
    open(12, RACKS);
    n1.has(FakeNode.down(0));
    node(2).has(FakeNode.XID);
    node(3).has(FakeNode.MISMATCH);
    minutes(1);
    assertThat(incidents()).isEmpty();
  }

  @Test
  void aRackThatFallsSilentIsOneIncident() {
    open(12, RACKS);
    nodes(5, 8).forEach(FakeNode::crash);
    minutes(2);
    assertOneIncident("rack b", nodes(5, 8));

    nodes(5, 8).forEach(FakeNode::connect);
    minutes(2);
    assertThat(incidents()).isEmpty();
  }

  @Test
  void aRackThatLostPowerIsNotHeldAgainstItsNodes() {
    open(12, RACKS);
    nodes(5, 8).forEach(FakeNode::crash);
    minutes(2);
    nodes(5, 8).forEach(FakeNode::connect);
    assertThat(nodes(5, 8)).allSatisfy(node -> assertThat(node.care().scores()).isEmpty());
  }

  @Test
  void anIncidentWidensWhenMoreNodesThanARackFail() {
    open(12, RACKS + "incidents: {labels: [rack, pdu]}");
    nodes(1, 4).forEach(node -> node.has(FakeNode.down(0)));
    seconds(5);
    assertOneIncident("rack a", nodes(1, 4));
    nodes(5, 8).forEach(node -> node.has(FakeNode.down(0)));
    seconds(5);
    assertOneIncident("pdu east", nodes(1, 8));
  }

  @Test
  void slurmsTopologyGroupsNodes() {
    write("topology.conf", "SwitchName=s1 Nodes=n[1-4]\nSwitchName=s2 Nodes=n[5-12]\n");
    open(12, "topology: {slurm: topology.conf}");
    nodes(1, 4).forEach(node -> node.has(FakeNode.down(2)));
    seconds(5);
    assertOneIncident("switch s1", nodes(1, 4));
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 12})
  void aMissingSubnetManagerIsNotBlamedOnASwitch(int nodes) {
    open(nodes, AUTO + ROOMY + twoPods());
    nodes(1, nodes)
        .forEach(
            node -> node.has(FakeNode.noManager(0), FakeNode.noManager(1), FakeNode.noManager(2)));
    minutes(3);
    assertOneIncident("the subnet manager", nodes(1, nodes));
    assertNothingWasDone();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nvidia-driver", "amdgpu-driver"})
  void gpusThatFailAlikeUnderOneDriverVersionAreOneIncident(String driver) {
    open(12, AUTO + ROOMY + RACKS);
    List<FakeNode> upgraded = List.of(n1, node(2), node(5), node(6), node(9), node(10));
    fakeNodes
        .values()
        .forEach(node -> node.versions.put(driver, upgraded.contains(node) ? "6.2" : "6.1"));
    upgraded.forEach(this::giveJob);
    seconds(1);
    upgraded.forEach(node -> node.has(FakeNode.XID));
    seconds(5);
    queue.jobs.clear();
    minutes(3);

    assertOneIncident(driver + " 6.2", upgraded);
    assertThat(harness.repairs()).isEmpty();
  }

  @Test
  void aRestartOfTheCollectorIsNoIncident() {
    open(12, RACKS);
    minutes(2);
    harness.start();
    harness.run(45);
    fakeNodes.values().forEach(FakeNode::connect);
    minutes(2);
    assertThat(n1.history(HistoryEntry.Type.INCIDENT_JOINED)).isEmpty();
  }

  @Test
  void faultsThatBeganUnderAHoldAreOneIncidentWhenItEnds() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6)
        .forEach(node ->
            command(node, new Input.Held(Hold.of("ada", "recabling", "1h", harness.now()))));
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(1)));
    minutes(5);
    assertThat(incidents()).isEmpty();
    nodes(1, 6).forEach(node -> command(node, new Input.Released("ada")));
    minutes(1);
    assertOneIncident("switch leaf2 (0x2)", nodes(1, 6));
    assertNothingWasDone();
  }

  /** With three nodes it opens the incident, and with four it joins one. */
  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void aNodeThatIsResumedWhileWeAreDownCountsForItsSwitch(int down) {
    open(12, AUTO + ROOMY + twoPods());
    queue.foreign.put("n1", "bad fan");
    nodes(1, down).forEach(node -> node.has(FakeNode.down(1)));
    minutes(5);
    queue.foreign.clear();
    restart();
    minutes(5);
    assertOneIncident("switch leaf2 (0x2)", nodes(1, down));
    assertThat(n1.repairs()).isEmpty();
  }

  @Test
  void ourRestartMakesNoIncidentOfNodesThatAPersonHasDrained() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 3).forEach(node -> queue.foreign.put(node.name, "recabling"));
    seconds(2);
    nodes(1, 3).forEach(node -> node.has(FakeNode.down(1)));
    minutes(5);
    harness.start();
    harness.run(2);
    seconds(2);
    assertThat(incidents()).isEmpty();
  }

  @Test
  void aFleetThatIsSlowToComeBackAfterOurRestartIsNoIncident() {
    open(12, RACKS);
    fakeNodes.values().forEach(FakeNode::crash);
    restart();

    for (FakeNode node : nodes(1, 12)) {
      seconds(40);
      assertThat(incidents()).isEmpty();
      node.connect();
    }
  }

  /** The agents have hung up meanwhile, and their last heartbeats may still be read. */
  private void pause(int seconds, boolean readsBacklog) {
    harness.stall(Duration.ofSeconds(seconds));
    if (readsBacklog) {
      seconds(2);
    }
    fakeNodes.values().stream().filter(FakeNode::isConnected).forEach(FakeNode::crash);
  }

  @ParameterizedTest
  @CsvSource({"120, true", "120, false", "21, false"})
  void aFleetThatIsSlowToComeBackAfterOurPauseIsNoIncident(int seconds, boolean readsBacklog) {
    open(12, RACKS);
    pause(seconds, readsBacklog);

    for (FakeNode node : nodes(1, 12)) {
      seconds(40);
      assertThat(incidents()).isEmpty();
      node.connect();
    }
  }

  @Test
  void aRackThatDiesDuringOurPauseIsAnIncidentOnceTheOthersAreBack() {
    open(12, RACKS);
    pause(120, false);
    seconds(5);
    nodes(5, 12).forEach(FakeNode::connect);
    minutes(2);

    assertOneIncident("rack a", nodes(1, 4));
  }

  @Test
  void aSecondPauseDoesNotHideARackThatDiedInTheFirst() {
    open(12, RACKS);
    pause(300, false);
    seconds(5);
    nodes(5, 12).forEach(FakeNode::connect);
    seconds(15);
    pause(40, false);
    seconds(5);
    nodes(5, 12).forEach(FakeNode::connect);
    minutes(2);

    assertOneIncident("rack a", nodes(1, 4));
  }

  @ParameterizedTest
  @CsvSource({"55, 8", "0, 16"})
  void aRackThatDiesAboutARestartIsAnIncidentOnceTheOthersAreBack(int before, int betweenReturns) {
    open(12, RACKS);
    nodes(1, 4).forEach(FakeNode::crash);
    seconds(before);
    nodes(5, 12).forEach(FakeNode::crash);
    restart();

    for (FakeNode node : nodes(5, 12)) {
      seconds(betweenReturns);
      node.connect();
    }
    minutes(2);

    assertOneIncident("rack a", nodes(1, 4));
  }

  @Test
  void nodesThatDiedLongAgoOneByOneAreNoIncidentAfterARestart() {
    open(12, RACKS);
    for (FakeNode node : nodes(1, 4)) {
      node.crash();
      minutes(5);
    }
    restart();
    minutes(3);

    assertThat(incidents()).isEmpty();
  }

  @Test
  void nodesThatWentQuietDuringALongAbsenceOfOursAreNoIncident() {
    open(12, RACKS);
    fakeNodes.values().forEach(FakeNode::crash);
    harness.restartAfter(Duration.ofDays(2));
    nodes(5, 12).forEach(FakeNode::connect);
    minutes(3);

    assertThat(incidents()).isEmpty();
  }

  private static void mend(List<FakeNode> members, Finding fault) {
    for (FakeNode node : members) {
      node.findings.remove(fault);
      node.has();
    }
  }

  private List<String> symptoms() {
    return incidents().stream().map(view -> view.incident().symptom()).toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDeadSwitchAndASharedXidAreTwoIncidentsInEitherOrder(boolean switchFirst) {
    open(12, AUTO + "treatments: {reboots: true, mostOutShare: 100%}\n" + twoPods());
    nodes(1, 4).forEach(this::giveJob);
    seconds(1);
    nodes(1, 4).forEach(node -> node.has(switchFirst ? FakeNode.down(1) : FakeNode.LOST));
    seconds(5);
    queue.jobs.clear();
    minutes(5);
    for (FakeNode node : nodes(1, 4)) {
      node.has(switchFirst ? FakeNode.LOST : FakeNode.down(1));
      seconds(5);
    }
    minutes(10);

    assertThat(symptoms()).containsExactlyInAnyOrder("gpu-xid 79", "ports down or flapping");
    assertThat(n1.care().incidents()).hasSize(2);

    mend(nodes(1, 4), FakeNode.down(1));
    minutes(5);
    assertThat(symptoms()).containsExactly("gpu-xid 79");
    assertThat(harness.repairs()).noneMatch(repair -> repair.action().type().isDisruptive());
  }

  @Test
  void hangsThatManyShareAreAnIncidentBesideAnyOtherAndCallNobodyToEach() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.has(FakeNode.hung(FakeNode.GPU)));
    minutes(5);
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(1)));
    minutes(3);
    restart();
    minutes(2);

    assertThat(symptoms()).containsExactly("driver-hung", "ports down or flapping");
    assertThat(nodes(1, 6)).allMatch(node -> node.care().summons() == null);
    assertNothingWasDone();
  }

  @Test
  void anIncidentSpeaksOnlyForItsOwnFault() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(1)));
    minutes(1);
    n1.has(FakeNode.hung(FakeNode.GPU));
    node(2).effects.put(ActionType.RESET_GPU, () -> node(2).findings.remove(FakeNode.XID));
    node(2).has(FakeNode.XID);
    minutes(5);

    assertThat(n1.care().summons().cause()).isEqualTo("driver-hung");
    assertThat(node(2).repairs()).containsExactly("reset-gpu");
    assertThat(node(2).guard()).isEqualTo("incident");

    mend(nodes(1, 6), FakeNode.down(1));
    untilBack(node(2));
    assertThat(node(2).repairs()).containsExactly("reset-gpu");
  }

  @Test
  void aLostGpuIsPartOfTheIncidentAboutItsXid79() {
    open(12, RACKS);
    nodes(1, 4).forEach(node -> node.has(FakeNode.LOST));
    seconds(25);
    n1.has(FakeNode.fault("gpu-lost", Severity.FAILED, FakeNode.GPU));
    minutes(3);

    assertThat(symptoms()).containsExactly("gpu-xid 79");
    assertThat(n1.guard()).isEqualTo("incident");
  }

  @Test
  void aNodeLeavesAnIncidentWhenItsOwnFaultEnds() {
    open(12, AUTO + ROOMY + twoPods());
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(1)));
    minutes(2);
    mend(nodes(4, 6), FakeNode.down(1));

    assertOneIncident("switch leaf2 (0x2)", nodes(1, 3));
    assertThat(node(4).history(HistoryEntry.Type.INCIDENT_OVER)).hasSize(1);

    node(4).crash();
    seconds(20);
    node(4).connect();
    assertThat(node(4).care().scores())
        .as("its crash is its own again")
        .containsKey("offences node");
  }

  @Test
  void portsOfOneSwitchThatDieSlowlyAreAnIncident() {
    open(12, AUTO + ROOMY + twoPods() + "incidents: {window: 30s}");
    for (FakeNode node : nodes(1, 5)) {
      node.has(FakeNode.down(0));
      minutes(4);
    }

    assertOneIncident("switch leaf1 (0x1)", nodes(1, 5));
    assertThat(nodes(3, 5)).allMatch(node -> node.repairs().isEmpty());
  }

  @Test
  void nodesThatLoseAllTheirPortsOneAfterAnotherAccuseNoSwitch() {
    open(12, twoPods() + "incidents: {window: 30s}");
    for (FakeNode node : nodes(1, 3)) {
      node.has(FakeNode.down(0), FakeNode.down(1), FakeNode.down(2));
      minutes(1);
    }
    assertThat(incidents()).isEmpty();
  }

  @Test
  void aSwitchThatDiesUnderANodeOnProbationCostsItNoFurtherStep() {
    open(12, AUTO + "treatments: {settle: 10s, probation: 2m, mostOutShare: 100%}\n" + twoPods());
    n1.curedBy(ActionType.RESET_PORT).has(FakeNode.down(0));
    until(n1, Treatment.Phase.PROBATION);
    seconds(2);
    n1.flap(1);
    seconds(12);
    nodes(1, 6).forEach(node -> node.has(FakeNode.down(0)));
    minutes(3);
    nodes(1, 6).forEach(FakeNode::recover);
    untilBack(n1);

    assertThat(n1.repairs()).containsExactly("reset-port");
  }

  @ParameterizedTest
  @CsvSource({
    "mlx5_0/1, ofed 6.2",
    "0000:18:00.0, nvidia-driver 6.2",
    "nvidia, nvidia-driver 6.2",
    "installed, nothing that is known"
  })
  void aHangIsBlamedOnTheDriverThatWasCalled(String device, String shared) {
    open(12, AUTO + ROOMY + RACKS);
    List<FakeNode> upgraded = List.of(n1, node(2), node(5), node(6), node(9), node(10));
    for (FakeNode node : upgraded) {
      node.versions.putAll(Map.of("ofed", "6.2", "nvidia-driver", "6.2"));
      node.has(FakeNode.hung(device));
    }
    seconds(5);

    assertOneIncident(shared, upgraded);
  }
}
