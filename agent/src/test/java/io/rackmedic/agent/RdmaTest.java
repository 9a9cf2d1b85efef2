package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.DeviceFamily;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.wire.AgentMessage;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Adapters, rates, errors and IPoIB: raised, not raised on the healthy look-alike, cleared. */
class RdmaTest {
  private static final String ADAPTER = SimulatedPorts.address(1);

  private final AgentHarness harness = new AgentHarness(0, 2);
  private final SimulatedHost host = harness.host;
  private final SimulatedPorts ports = host.ports();
  private final MemoryFiles files = host.files();

  private void addIpoib(String flags) {
    Map.of("type", "32", "flags", flags, "carrier", "1", "dev_port", "0")
        .forEach((file, value) -> files.put("/sys/class/net/ib1/" + file, value));
    files.putLink("/sys/class/net/ib1/device", ADAPTER);
    host.control()
        .install(
            "ip",
            arguments -> files.put("/sys/class/net/" + arguments.get(3) + "/flags", "0x1003"));
  }

  @Test
  void anAdapterThatDiedBeforeTheAgentStartedIsFoundOnTheBus() {
    files.remove("/sys/class/infiniband/mlx5_1");
    assertThat(harness.start().findings()).containsExactly("failed hca-missing " + ADAPTER);
    ports.install(2);
    assertThat(harness.run(2).findings()).isEmpty();
  }

  @Test
  void aDownPortWhoseAdapterThenLeavesTheBusIsNeverHealthyInBetween() {
    harness.start();
    ports.setState(1, "1: DOWN", "2: Polling", "10 Gb/sec (4X SDR)");
    harness.runUntilDebounced().received.removeIf(AgentMessage.Report.class::isInstance);
    files.remove("/sys/class/infiniband/mlx5_1");
    files.remove(PciBus.DEVICES + ADAPTER);
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("failed hca-missing " + ADAPTER);
    assertThat(harness.all(AgentMessage.Report.class))
        .noneMatch(report -> report.report().findings().isEmpty());

    harness.send(new CollectorMessage.Guidance(harness.report().baseline().accepted(), null, null));
    assertThat(harness.findings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"smi0", "planes0"})
  void connectX8sManagementDeviceAddsNoPortsAndHidesNoSlowOne(String name) {
    String home = "/sys/class/infiniband/" + name + "/";
    files.putLink(home + "device", ADAPTER);
    for (int plane = 1; plane <= 4; plane++) {
      files.put(home + "ports/" + plane + "/state", "4: ACTIVE");
      files.put(home + "ports/" + plane + "/rate", "100 Gb/sec (1X NDR)");
    }
    Stream.of(name, "mlx5_1")
        .forEach(device -> files.put(PciBus.DEVICES + ADAPTER + "/infiniband/" + device, ""));
    files.put(PciBus.DEVICES + ADAPTER + "/infiniband_verbs/uverbs1/ibdev", "mlx5_1");
    assertThat(harness.start().report().inventory().ports())
        .extracting(Port::name)
        .containsExactly("mlx5_0/1", "mlx5_1/1");

    ports.setState(1, "4: ACTIVE", "5: LinkUp", "200 Gb/sec (2X NDR)");

    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("degraded port-slow mlx5_1/1");
  }

  @ParameterizedTest
  @CsvSource({
    "to_retransmits, local_ack_timeout_err",
    "seq_err_naks_rcvd, packet_seq_err",
    "max_retry_exceeded, req_transport_retries_exceeded",
    "retrans_timeout_events, local_ack_timeout_err"
  })
  void broadcomsAndEfasRetriesAreReadUnderTheirOwnNames(String file, String counter) {
    files.put(SimulatedPorts.folder(1) + "hw_counters/" + file, 7);

    assertThat(harness.start().reading(Metric.PORT_ERRORS, "mlx5_1", "1", counter)).contains(7.0);
  }

  @Test
  void aPlainEthernetNicAndABondsSecondFunctionAreNoFaults() {
    host.kernel().addPciDevice("0000:05:00.0", 0x15b3, 0x1015, 0x020000, "mlx5_core");
    host.kernel().addPciDevice("0000:06:00.0", 0x15b3, 0x1021, 0x020000, "mlx5_core");
    host.kernel().addPciDevice("0000:06:00.1", 0x15b3, 0x1021, 0x020000, "mlx5_core");
    files.putLink("/sys/class/infiniband/mlx5_bond_0/device", "0000:06:00.0");
    assertThat(harness.checkedFindings()).containsExactly("info hca-missing 0000:05:00.0");
  }

  @Test
  void acceptingANodeWhosePortsAreAllDownMakesThemSpares() {
    Stream.of(0, 1).forEach(ports::pullCable);
    harness.start().send(new CollectorMessage.Guidance(Baseline.EMPTY.accepted(), null, null));
    assertThat(harness.findings()).isEmpty();
  }

  @Test
  void anotherVendorsEthernetNicNeedsNoVerbsAndMayBeUncabled() {
    var plain = new AgentHarness(0, 0);
    String port = "/sys/class/infiniband/irdma0/ports/1/";
    plain.host.files().putLink("/sys/class/infiniband/irdma0/device", "0000:05:00.0");
    plain.host.files().put(port + "link_layer", "Ethernet");
    for (String state : List.of("4: ACTIVE", "1: DOWN")) {
      plain.host.files().put(port + "state", state);
      assertThat(plain.check().findings()).isEmpty();
    }
  }

  @Test
  void anActiveEthernetPortDoesNotVouchForADeadInfiniBandFabric() {
    ports.install(3);
    files.put(SimulatedPorts.folder(2) + "link_layer", "Ethernet");
    Stream.of(0, 1).forEach(ports::pullCable);
    assertThat(harness.checkedFindings())
        .containsExactly("degraded port-down mlx5_0/1", "degraded port-down mlx5_1/1");
  }

  @Test
  void aPortIsSlowWhenItHasBeenFaster() {
    assertRaisedAndCleared(
        harness,
        () -> ports.setState(1, "4: ACTIVE", "5: LinkUp", "200 Gb/sec (2X NDR)"),
        "degraded port-slow mlx5_1/1",
        () -> ports.bringUp(1));
  }

  @Test
  void lessThanTheChipCanDoIsOnlyInfo() {
    files.put("/sys/class/infiniband/mlx5_1/hca_type", "MT4099");
    ports.setState(1, "4: ACTIVE", "5: LinkUp", "40 Gb/sec (4X FDR10)");
    assertThat(harness.checkedFindings()).containsExactly("info port-slow mlx5_1/1");
  }

  @Test
  void anAdaptersPcieLinkIsHeldToItsPast() {
    Consumer<Integer> lanes =
        width -> files.put(PciBus.DEVICES + ADAPTER + "/current_link_width", width);
    assertRaisedAndCleared(
        harness, () -> lanes.accept(8), "degraded pcie-narrow " + ADAPTER, () -> lanes.accept(16));
  }

  @Test
  void errorsCountByTheirRiseAcrossAReset() {
    ports.count(1, "symbol_error", 40_000);
    assertRaisedAndCleared(
        harness,
        () -> {
          ports.count(1, "symbol_error", 100);
          ports.count(1, "port_xmit_discards", 50_000);
          harness.run(10);
          files.put(SimulatedPorts.folder(1) + "counters/symbol_error", 0);
          assertThat(harness.run(10).findings()).isEmpty();
          ports.count(1, "symbol_error", 20);
        },
        "degraded port-errors mlx5_1/1",
        () -> harness.run(3600));
  }

  @Test
  void oneFlapBetweenPollsIsANoteAndItsTrainingErrorsAreNothing() {
    assertRaisedAndCleared(
        harness,
        () -> {
          ports.count(1, "link_downed", 1);
          ports.count(1, "symbol_error", 9000);
        },
        "info port-flapped mlx5_1/1",
        () -> harness.run(600));
  }

  @Test
  void eachFlapIsToldToTheCollectorWhichKeepsTheScore() {
    harness.start();
    ports.count(1, "link_downed", 1);
    assertThat(harness.run(120).events()).contains(new Event.Flapped("mlx5_1/1", 1));
    ports.count(1, "link_downed", 2);
    assertThat(harness.run(120).events()).contains(new Event.Flapped("mlx5_1/1", 2));
  }

  @Test
  void flapsWhileTheNodeBootsDoNotCount() {
    host.kernel().setUptime(Duration.ofSeconds(70));
    harness.start();
    ports.count(1, "link_downed", 5);
    assertThat(harness.run(400).events()).isEmpty();
  }

  @Test
  void aRepairThatTouchesNoLinkExcusesNone() {
    files.remove("/dev/infiniband/umad0");
    harness.start().order(new Action.MakeDeviceNodes(DeviceFamily.RDMA));
    ports.setState(1, "1: DOWN", "2: Polling", "10 Gb/sec (4X SDR)");
    assertThat(harness.runUntilDebounced().findings()).containsExactly("failed port-down mlx5_1/1");
  }

  @Test
  void aCounterAtItsMaximumIsBlindNotBad() {
    String counter = SimulatedPorts.folder(1) + "counters/symbol_error";
    files.put(counter, 65_534);
    assertRaisedAndCleared(
        harness,
        () -> files.put(counter, 65_535),
        "info port-counter-saturated mlx5_1/1",
        () -> files.put(counter, 0));
  }

  @ParameterizedTest
  @CsvSource({
    "InfiniBand, counters/symbol_error, symbol_error",
    "InfiniBand, counters, 'link_downed, symbol_error, link_error_recovery, port_rcv_errors,"
        + " local_link_integrity_errors, excessive_buffer_overrun_errors'",
    "Ethernet, counters, link_downed"
  })
  void aCounterThatWasNeverThereIsABlindSpot(String linkLayer, String absent, String names) {
    files.put(SimulatedPorts.folder(1) + "link_layer", linkLayer);
    files.remove(SimulatedPorts.folder(1) + absent);

    var assessment = harness.check();

    assertThat(assessment.findings()).isEmpty();
    assertThat(assessment.blindSpots())
        .containsExactly(
            new BlindSpot(
                "port-errors", "mlx5_1/1", "mlx5_1/1 does not give these counters: " + names));
  }

  @ParameterizedTest
  @CsvSource({
    "InfiniBand, counters/port_xmit_wait",
    "Ethernet, counters/symbol_error",
    "Unknown, counters"
  })
  void aCounterThatItsKindOfPortNeedNotHaveIsNoBlindSpot(String linkLayer, String absent) {
    files.put(SimulatedPorts.folder(1) + "link_layer", linkLayer);
    files.remove(SimulatedPorts.folder(1) + absent);

    assertThat(harness.check().blindSpots()).isEmpty();
  }

  @Test
  void aRocePortWithOnlyHardwareCountersIsWatchedToo() {
    files.remove(SimulatedPorts.folder(1) + "counters");
    files.put(SimulatedPorts.folder(1) + "link_layer", "Ethernet");
    files.put(SimulatedPorts.folder(1) + "hw_counters/link_downed", 7);
    assertRaisedAndCleared(
        harness,
        () -> files.put(SimulatedPorts.folder(1) + "hw_counters/link_downed", 10),
        "info port-flapped mlx5_1/1",
        () -> harness.run(600));
  }

  @Test
  void anIpoibInterfaceIsBroughtUpOnlyIfItHasAnAddress() {
    addIpoib("0x1002");
    assertRaisedAndCleared(
        harness,
        () -> files.put(HostFiles.ADDRESS_STAND_INS + "ib1", ""),
        "degraded ipoib-down ib1",
        () ->
            assertThat(harness.order(new Action.BringUpInterface("ib1")).steps())
                .extracting(Step::command)
                .containsExactly("ip link set dev ib1 up"));
  }

  @Test
  void neitherAnotherKindOfInterfaceNorOneThatSomeoneJustTookDownIsTouched() {
    addIpoib("0x1003");
    Map.of("type", "1", "flags", "0x1002")
        .forEach((file, value) -> files.put("/sys/class/net/eth0/" + file, value));
    Stream.of("ib1", "eth0").forEach(name -> files.put(HostFiles.ADDRESS_STAND_INS + name, ""));
    assertThat(harness.start().order(new Action.BringUpInterface("eth0")).status())
        .isEqualTo(ActionResult.Status.REFUSED);

    files.put("/sys/class/net/ib1/flags", "0x1002");
    assertThat(harness.runUntilDebounced().order(new Action.BringUpInterface("ib1")).detail())
        .startsWith("someone took down interface ib1");
  }

  @Test
  void noCarrierOnAnActivePortIsItsOwnFinding() {
    addIpoib("0x1003");
    files.put(HostFiles.ADDRESS_STAND_INS + "ib1", "");
    assertRaisedAndCleared(
        harness,
        () -> files.put("/sys/class/net/ib1/carrier", 0),
        "degraded ipoib-no-carrier ib1",
        () -> files.put("/sys/class/net/ib1/carrier", 1));
  }
}
