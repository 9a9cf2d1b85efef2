package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.simulated.SimulatedSetup;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.node.Rail;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The GIDs and MTUs of RoCE rails, and rails that are down at the first look. */
class RoceTest {
  private AgentHarness harness;
  private SimulatedHost host;
  private SimulatedSetup setup;

  RoceTest() {
    node(8, 8, 8);
  }

  private void node(int gpus, int ports, int roce) {
    harness = new AgentHarness(gpus, ports);
    host = harness.host;
    setup = new SimulatedSetup(host).useRoce(roce);
  }

  private List<String> firstLook() {
    LocalCheck.Result result = harness.check();
    assertThat(result.blindSpots()).isEmpty();
    return AgentHarness.titles(result.findings());
  }

  private void setRate(int port, String rate) {
    host.ports().setState(port, "4: ACTIVE", "5: LinkUp", rate);
  }

  private void setBoard(int port, String board) {
    host.files().put("/sys/class/infiniband/mlx5_" + port + "/board_id", board);
  }

  @Test
  void aRailThatLosesItsGidHasFailedUntilItIsBack() {
    assertRaisedAndCleared(
        harness,
        () -> setup.removeAddresses(5),
        "failed roce-gid-lost mlx5_5/1",
        () -> setup.addIpv4(5, "eth5"));
  }

  @Test
  void aLostGidOutlastsARebootAndAPortThatGoesDownAndEndsWhenAccepted() {
    harness.start();
    setup.removeAddresses(5);
    Finding lost = harness.reboot().runUntilDebounced().report().findings().getFirst();
    assertThat(lost.title()).isEqualTo("roce-gid-lost mlx5_5/1");
    assertThat(lost.advice()).contains("ip addr show dev eth5");

    host.ports().pullCable(5);
    assertThat(harness.runUntilDebounced().faults()).contains("unconfirmed roce-gid-lost mlx5_5/1");

    host.ports().bringUp(5);
    harness.runUntilDebounced().acceptIntoBaseline(lost);
    assertThat(harness.runUntilDebounced().faults())
        .containsExactly("active roce-gid-missing mlx5_5/1");
  }

  @Test
  void anAddressThatIsGoneForAMomentIsNoFault() {
    harness.start();
    setup.removeAddresses(5);
    harness.run(10);
    setup.addIpv4(5, "eth5");
    assertThat(harness.runUntilDebounced().everReported()).isEmpty();
  }

  @Test
  void everyRailFailsWhenAllLoseTheirGids() {
    harness.start();
    IntStream.range(0, 8).forEach(setup::removeAddresses);
    assertThat(harness.runUntilDebounced().findings())
        .hasSize(8)
        .allMatch(finding -> finding.startsWith("failed roce-gid-lost"));
  }

  @Test
  void aLossThatJobsMaySurviveIsOnlyDegraded() {
    node(8, 9, 9);
    setRate(8, "100 Gb/sec (4X EDR)");
    harness.start();
    setup.removeAddresses(8);
    setup.removeAddresses(0);
    setup.addIpv6(0, "eth0");
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("degraded roce-gid-lost mlx5_0/1", "degraded roce-gid-lost mlx5_8/1");
  }

  @Test
  void aRailThatNeverHadAGidIsHeldAgainstTheOthers() {
    setup.removeAddresses(5);
    assertThat(firstLook()).containsExactly("degraded roce-gid-missing mlx5_5/1");
    assertThat(harness.start().report().findings().getFirst().evidence())
        .endsWith("for an IPv4 address on eth5; 7 of the node's 8 rails have one");

    setup.addIpv4(5, "eth5");
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
  }

  @Test
  void withNoClearMajorityItIsInformation() {
    IntStream.range(4, 8).forEach(setup::removeAddresses);
    assertThat(firstLook())
        .hasSize(4)
        .allMatch(finding -> finding.startsWith("info roce-gid-missing"));
  }

  @Test
  void storageAndManagementPortsAreNoRails() {
    node(8, 11, 11);
    setRate(8, "100 Gb/sec (4X EDR)");
    setBoard(9, "MT_0000000834");
    host.files().put("/sys/class/infiniband/mlx5_10/hca_type", "MT41692");
    for (int port = 8; port < 11; port++) {
      setup.removeAddresses(port);
      setup.setMtu(port, 1500);
    }
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void aNinthLikePortBesideEightGpusMayBeForStorage() {
    node(8, 9, 9);
    setup.removeAddresses(8);
    setup.setMtu(8, 1500);
    assertThat(firstLook())
        .containsExactly("info roce-gid-missing mlx5_8/1", "info roce-mtu mlx5_8/1");
  }

  @Test
  void ethernetBesideAsMuchInfiniBandIsTheFrontEndEvenWithACablePulled() {
    node(4, 8, 4);
    setup.removeAddresses(3);
    assertThat(firstLook()).isEmpty();
    host.ports().pullCable(7);
    assertThat(firstLook()).containsExactly("info rail-down mlx5_7/1");
  }

  @Test
  void fabricsOnLinkLocalAddressesOrIpv6AloneAreSound() {
    IntStream.range(0, 8).forEach(setup::removeAddresses);
    assertThat(firstLook()).isEmpty();
    IntStream.range(0, 8).forEach(port -> setup.addIpv6(port, "eth" + port));
    assertThat(firstLook()).isEmpty();

    setup.removeAddresses(2);
    assertThat(firstLook()).containsExactly("degraded roce-gid-missing mlx5_2/1");
  }

  @Test
  void anAddressOnAVlanCounts() {
    harness.start();
    setup.removeAddresses(5);
    setup.addIpv4(5, setup.addVlan(5, 100));
    assertThat(harness.runUntilDebounced().findings()).isEmpty();

    setup.removeAddresses(5);
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("failed roce-gid-lost mlx5_5/1");
  }

  @Test
  void aBondsStandbyAndAnInterfaceThatAPodHasTakenNeedNoGid() {
    harness.start();
    setup.enslave(1, "bond0");
    setup.removeAddresses(2);
    host.files().remove("/sys/class/net/eth2");
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
    assertThat(harness.report().blindSpots()).isEmpty();
  }

  @Test
  void aPortInAVrfStillNeedsItsGid() {
    host.files().putLink("/sys/class/net/eth5/master", "rail5");
    host.files().put("/sys/class/net/rail5/uevent", "DEVTYPE=vrf\nINTERFACE=rail5");
    setup.removeAddresses(5);
    assertThat(firstLook()).containsExactly("degraded roce-gid-missing mlx5_5/1");
  }

  @Test
  void theAddressesOfPodsComeAndGo() {
    IntStream.range(0, 8).forEach(setup::removeAddresses);
    IntStream.range(0, 7).forEach(port -> setup.addIpv4(port, "net1"));
    harness.start().runUntilDebounced();
    IntStream.range(0, 7).forEach(setup::removeAddresses);
    assertThat(harness.runUntilDebounced().everReported()).isEmpty();
  }

  @Test
  void aVirtualFunctionNeedsNoGid() {
    host.files().putLink(PciBus.DEVICES + SimulatedPorts.address(7) + "/physfn", "0000:01:00.0");
    setup.removeAddresses(7);
    setup.setMtu(7, 1500);
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void aGidThatHasMovedFarIsFoundAndIsOnlyInformation() {
    assertRaisedAndCleared(
        harness,
        () -> {
          setup.removeAddresses(5);
          IntStream.range(0, 10).forEach(_ -> setup.addIpv6(5, "net1"));
          setup.addIpv4(5, "eth5");
        },
        "info roce-gid-index mlx5_5/1",
        () -> {
          setup.removeAddresses(5);
          setup.addIpv4(5, "eth5");
        });
    assertThat(harness.everReported().getFirst().evidence())
        .isEqualTo("its RoCE v2 GID is at index 23, and at index 3 on 7 of the node's 8 rails");
  }

  @Test
  void aRailWithSmallerPacketsIsDegraded() {
    assertRaisedAndCleared(
        harness,
        () -> setup.setMtu(2, 4096),
        "degraded roce-mtu mlx5_2/1",
        () -> setup.setMtu(2, 9000));
    Finding finding = harness.everReported().getFirst();
    assertThat(finding.evidence())
        .startsWith("eth2 has an MTU of 4096, so RDMA packets carry 2048");
    assertThat(finding.advice()).contains("'ip link set dev eth2 mtu 4200'");
  }

  @Test
  void smallPacketsOnEveryRailAreTheSitesChoiceAndLargerOnesDoNoHarm() {
    IntStream.range(0, 8).forEach(port -> setup.setMtu(port, 1500));
    assertThat(firstLook()).isEmpty();
    setup.setMtu(2, 9000);
    assertThat(firstLook()).containsExactly("info roce-mtu mlx5_2/1");
  }

  @Test
  void anMtuThatCannotBeReadClearsNothing() {
    setup.setMtu(2, 1500);
    harness.start().host.files().put("/sys/class/net/eth2/mtu", "banana");
    assertThat(harness.runUntilDebounced().faults())
        .containsExactly("unconfirmed roce-mtu mlx5_2/1");
  }

  @Test
  void railsThatAreDownAtTheFirstLookShowUntilTheyComeUp() {
    node(8, 8, 0);
    host.ports().pullCable(3);
    host.ports().pullCable(7);
    assertThat(harness.start().findings())
        .containsExactly("info rail-down mlx5_3/1", "info rail-down mlx5_7/1");

    host.ports().bringUp(3);
    assertThat(harness.run(1).findings()).containsExactly("info rail-down mlx5_7/1");

    harness.remembered = Baseline.EMPTY.accepted();
    harness.release();
    assertThat(harness.run(1).findings()).isEmpty();
  }

  @Test
  void aDownPortOfAnotherCardOrACardsSecondPortIsASpare() {
    node(8, 10, 0);
    setBoard(8, "MT_0000000834");
    host.files().putLink("/sys/class/infiniband/mlx5_9/device", "0000:1a:00.1");
    host.files().remove(PciBus.DEVICES + SimulatedPorts.address(9));
    host.kernel().addPciDevice("0000:1a:00.1", 0x15b3, 0x1021, 0x020700, "mlx5_core");
    host.ports().pullCable(8);
    host.ports().pullCable(9);
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void theInventorySaysWhichPortsAreRailsAndHowTheyAreSetUp() {
    node(0, 3, 3);
    setRate(2, "100 Gb/sec (4X EDR)");
    setup.setSpeed(SimulatedPorts.address(0), 32, 32);
    setup.removeAddresses(1);
    assertThat(harness.start().report().inventory().ports())
        .extracting(Port::rail)
        .containsExactly(new Rail(4200, "ipv4", 3, 5), new Rail(4200, "none", null, null), null);
  }

  @Test
  void aMaskedCaptureHidesTheAddressesAndKeepsTheVerdict() throws IOException {
    setup.removeAddresses(5);
    setup.addSwitches(8, SimulatedSetup.ACS_ON);
    byte[] archive = Captures.capture(harness, true);
    assertThat(AgentHarness.titles(Captures.replay(archive).findings()))
        .containsExactly("degraded acs-redirect pcie", "degraded roce-gid-missing mlx5_5/1");
    assertThat(Captures.entries(archive).toString()).doesNotContain("c000:02", "c9ff");
  }
}
