package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.finding.BlindSpot;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Port states and counters: raised, not raised on the healthy look-alike, cleared. */
class PortStateTest {
  private final AgentHarness harness = new AgentHarness(0, 2);
  private final SimulatedHost host = harness.host;

  @Test
  void aPortThatHasBeenActiveIsMissedAndItsReadingIsNotDebounced() {
    harness.start().host.ports().pullCable(1);
    assertThat(harness.run(1).reading(Metric.PORT_ACTIVE, "mlx5_1", "1")).contains(0.0);
    assertThat(harness.reading(Metric.PORT_RATE, "mlx5_1", "1"))
        .as("a down port's rate is a placeholder")
        .isEmpty();
    assertThat(harness.findings()).isEmpty();
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("failed port-down mlx5_1/1", "info port-flapped mlx5_1/1");

    host.ports().bringUp(1);
    assertThat(harness.run(1).findings()).containsExactly("info port-flapped mlx5_1/1");
  }

  @Test
  void aSparePortIsNoFaultUnlessAllAreDown() {
    host.ports().pullCable(1);
    assertThat(harness.check().findings()).isEmpty();
    host.ports().pullCable(0);
    assertThat(harness.checkedFindings())
        .containsExactly("degraded port-down mlx5_0/1", "degraded port-down mlx5_1/1");
  }

  @Test
  void aDisklessNodeLearnsItsPastFromTheCollector() {
    harness.remembered = harness.start().report().baseline();
    harness.storage = new MemoryStorage();
    host.ports().pullCable(1);
    assertThat(harness.reboot().runUntilDebounced().findings())
        .containsExactly("failed port-down mlx5_1/1");
  }

  @ParameterizedTest
  @CsvSource({
    "2: INIT, 5: LinkUp, port-no-sm, subnet manager",
    "1: DOWN, 2: Polling, port-down, cable",
    "1: DOWN, 3: Disabled, port-down, disabled"
  })
  void theAdviceFollowsThePhysicalState(String state, String physical, String kind, String advice) {
    harness.start().host.ports().setState(0, state, physical, "10 Gb/sec (4X SDR)");
    assertThat(harness.runUntilDebounced().report().findings())
        .singleElement()
        .satisfies(finding -> {
          assertThat(finding.kind()).isEqualTo(kind);
          assertThat(finding.advice()).contains(advice);
        });
    host.ports().bringUp(0);
    assertThat(harness.run(1).findings()).isEmpty();
  }

  @Test
  void aLinkInTrainingAfterBootIsNoFaultUntilTheGraceEnds() {
    host.kernel().setUptime(Duration.ofSeconds(40));
    host.ports().setState(0, "2: INIT", "5: LinkUp", "400 Gb/sec (4X NDR)");
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(harness.start().run(250).findings()).containsExactly("info port-no-sm mlx5_0/1");
    assertThat(harness.run(20).findings()).containsExactly("degraded port-no-sm mlx5_0/1");
  }

  @Test
  void aLinkInTrainingAfterOurOwnRepairIsNoFault() {
    host.kernel().unload("mlx5_ib");
    harness.start().host.ports().pullCable(0);
    harness.order(new Action.LoadModule(KernelModule.MLX5_IB));
    assertThat(harness.runUntilDebounced().findings()).containsExactly("info port-down mlx5_0/1");
    assertThat(harness.run(300).findings()).containsExactly("failed port-down mlx5_0/1");
  }

  @Test
  void virtualFunctionsAndNvswitchBridgesAreNoFaults() {
    host.files()
        .putLink("/sys/bus/pci/devices/" + SimulatedPorts.address(0) + "/physfn", "0000:01:00.0");
    host.files()
        .put(
            "/sys/bus/pci/devices/" + SimulatedPorts.address(1).replace(".0", ".2") + "/vpd",
            "\u0082 VA:SMDL=SW_MNG");
    host.kernel()
        .addPciDevice(
            SimulatedPorts.address(1).replace(".0", ".2"), 0x15b3, 0x1021, 0x020700, "mlx5_core");
    host.ports().pullCable(0);
    host.ports().setState(1, "2: INIT", "5: LinkUp", "100 Gb/sec (1X NDR)");
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(harness.start().reading(Metric.PORT_RECEIVED_BYTES, "mlx5_1", "1"))
        .as("reading a bridge's counters floods the log")
        .isEmpty();
  }

  @Test
  void anUnreadableStateIsUnknownAndClearsNothing() {
    harness.start().host.ports().pullCable(0);
    harness.runUntilDebounced().host.files().put(SimulatedPorts.folder(0) + "state", "banana");
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("failed port-down mlx5_0/1", "info port-flapped mlx5_0/1");
    assertThat(harness.reading(Metric.PORT_ACTIVE, "mlx5_0", "1")).isEmpty();
    assertThat(harness.reading(Metric.PORT_ACTIVE, "mlx5_1", "1")).contains(1.0);
  }

  @Test
  void countersAreUnsignedInBytesAndFailOneByOne() {
    String counters = SimulatedPorts.folder(0) + "counters/";
    host.files().put(counters + "port_rcv_data", "18446744073709551614");
    host.files().put(counters + "port_xmit_data", 250);
    host.files().put(counters + "symbol_error", "N/A (no PMA)");
    host.files().putUnreadable(counters + "port_rcv_errors", "Invalid argument");
    harness.start();
    assertThat(harness.reading(Metric.PORT_RECEIVED_BYTES, "mlx5_0", "1")).contains(4 * 0x1p64);
    assertThat(harness.reading(Metric.PORT_TRANSMITTED_BYTES, "mlx5_0", "1")).contains(1000.0);
    assertThat(harness.reading(Metric.PORT_ERRORS, "mlx5_0", "1", "symbol_error")).isEmpty();
    assertThat(harness.reading(Metric.PORT_ERRORS, "mlx5_0", "1", "port_rcv_errors")).isEmpty();
    assertThat(harness.reading(Metric.PORT_ERRORS, "mlx5_0", "1", "port_xmit_discards"))
        .contains(0.0);
    assertThat(harness.report().blindSpots())
        .extracting(BlindSpot::reason)
        .containsExactly("mlx5_0/1 does not give these counters: symbol_error, port_rcv_errors");
  }

  @Test
  void aVirtualFunctionThatSaysItKeepsNoCountersIsNoBlindSpot() throws IOException {
    String counters = SimulatedPorts.folder(0) + "counters";
    for (String name : host.files().list(counters)) {
      host.files().put(counters + "/" + name, "N/A (no PMA)");
    }

    assertThat(harness.start().report().blindSpots()).isEmpty();
  }

  @Test
  void aCounterThatKeepsFailingIsRestedForAnHour() {
    String file = SimulatedPorts.folder(0) + "counters/symbol_error";
    host.files().putUnreadable(file, "Invalid argument");
    harness.start().run(40).host.files().put(file, 0);
    assertThat(harness.run(600).reading(Metric.PORT_ERRORS, "mlx5_0", "1", "symbol_error"))
        .isEmpty();
    assertThat(harness.run(3000).reading(Metric.PORT_ERRORS, "mlx5_0", "1", "symbol_error"))
        .contains(0.0);
  }

  @ParameterizedTest
  @CsvSource({"0x1002, degraded, false", "0x1003, failed, true"})
  void aRocePortThatSomeoneTookDownIsToldFromOneWithNoCarrier(
      String flags, String severity, boolean up) {
    host.files().put(SimulatedPorts.folder(0) + "link_layer", "Ethernet");
    host.files().put(SimulatedPorts.folder(0) + "gid_attrs/ndevs/0", "eth2");
    host.files().put("/sys/class/net/eth2/flags", flags);
    harness.start().host.ports().setState(0, "1: DOWN", "3: Disabled", "10 Gb/sec (4X SDR)");
    assertThat(harness.runUntilDebounced().findings()).contains(severity + " port-down mlx5_0/1");
    assertThat(harness.report().inventory().ports())
        .extracting(Port::interfaceUp)
        .containsExactly(up, null);
  }

  @ParameterizedTest
  @CsvSource({"0x1002, 0", "0x1003, 3"})
  void aRocePortFlapsOnlyIfNobodyTookItsInterfaceDown(String flags, int flaps) {
    var repairs = new RepairHarness();
    repairs.host.files().put(SimulatedPorts.folder(0) + "link_layer", "Ethernet");
    repairs.host.files().put(SimulatedPorts.folder(0) + "gid_attrs/ndevs/0", "eth2");
    repairs.host.files().put("/sys/class/net/eth2/flags", flags);
    repairs.harness.start();
    for (int round = 0; round < 3; round++) {
      repairs.host.ports().pullCable(0);
      repairs.harness.run(3).host.ports().bringUp(0);
      repairs.harness.run(20);
    }
    assertThat(repairs.flaps()).hasSize(flaps);
  }

  @Test
  void errorsCountOnAPortThatDefersItsStateChange() {
    host.files().put(SimulatedPorts.folder(0) + "state", "5: ACTIVE_DEFER");
    harness.start().run(30);
    host.ports().count(0, "symbol_error", 5000);
    assertThat(harness.run(30).findings()).contains("degraded port-errors mlx5_0/1");
  }
}
