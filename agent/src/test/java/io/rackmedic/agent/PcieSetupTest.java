package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.simulated.SimulatedSetup;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.node.Traits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ACS, the IOMMU and the speed of PCIe links. */
class PcieSetupTest {
  // ACS and speeds are read once a minute, and then must last.
  private static final int UNTIL_BELIEVED = 80;

  private final AgentHarness harness = new AgentHarness(4, 4);
  private final SimulatedHost host = harness.host;
  private final SimulatedSetup setup = new SimulatedSetup(host);

  private List<String> firstLook() {
    LocalCheck.Result result = harness.check();
    assertThat(result.blindSpots()).isEmpty();
    return AgentHarness.titles(result.findings());
  }

  private Map<String, String> traits() {
    return harness.start().report().inventory().traits().values();
  }

  private void cutConfigTo(int bytes, String bridge) throws IOException {
    String file = PciBus.DEVICES + bridge + "/config";
    host.files().putBytes(file, host.files().bytes(file, bytes));
  }

  @Test
  void redirectOnASwitchBetweenAGpuAndItsAdapterIsDegradedUntilItIsOff() {
    setup.addSwitches(4, 0);
    assertThat(traits()).containsEntry(Traits.ACS_REDIRECT, "false");
    assertThat(harness.findings()).as("the root ports redirect").isEmpty();

    setup.setAcs(1, SimulatedSetup.ACS_ON);
    assertThat(harness.run(UNTIL_BELIEVED).findings())
        .containsExactly("degraded acs-redirect pcie");
    assertThat(harness.report().findings().getFirst().advice())
        .contains(
            "for p in 0000:27:00.0 0000:27:01.0; do setpci -s $p ECAP_ACS+6.w=0:c; done",
            "pci=disable_acs_redir=pci:1000:c030");
    assertThat(harness.report().inventory().traits().values())
        .containsEntry(Traits.ACS_REDIRECT, "true");

    setup.setAcs(1, SimulatedSetup.ACS_ON & ~0xc);
    assertThat(harness.run(UNTIL_BELIEVED).findings()).isEmpty();
  }

  @Test
  void aBootScriptThatTurnsItOffIsInTime() {
    host.kernel().setUptime(Duration.ofSeconds(20));
    setup.addSwitches(4, SimulatedSetup.ACS_ON);
    harness.start().run(100);
    IntStream.range(0, 4).forEach(index -> setup.setAcs(index, 0));
    assertThat(harness.run(300).everReported()).isNotEmpty().noneMatch(Finding::isOpenFault);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/proc/cpuinfo | flags : fpu hypervisor",
        "/sys/class/dmi/id/sys_vendor | QEMU",
        "/sys/class/dmi/id/product_name | Virtual Machine",
        "/proc/sys/kernel/arch | aarch64"
      })
  void guestsAndGraceNeedBoth(String file, String content) {
    setup.addSwitches(4, SimulatedSetup.ACS_ON).setIommu(0, "DMA-FQ");
    host.files().put(file, content);
    assertThat(firstLook()).isEmpty();
    assertThat(traits())
        .containsEntry(Traits.ACS_REDIRECT, Traits.NOT_APPLICABLE)
        .containsEntry(Traits.IOMMU_TRANSLATION, "true");
  }

  @Test
  void aKernelThatDoesNotNameItsArchitectureIsJudgedByItsProcessor() {
    setup.setIommu(0, "DMA");
    host.files().remove("/proc/sys/kernel/arch");
    host.files().put("/proc/cpuinfo", "processor\t: 0\nFeatures\t: fp asimd sve2");
    assertThat(firstLook()).isEmpty();
    host.files().put("/proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu vmx");
    assertThat(firstLook()).containsExactly("info iommu-translating iommu");
  }

  @Test
  void whatPassesRootPortsGoesThroughTheProcessorAnyway() {
    setup.addRootPort("0000:00:01.0", SimulatedGpus.address(0));
    setup.addRootPort("0000:00:02.0", SimulatedGpus.address(1));
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void aGpuWithNoPeerOnItsSwitchLosesNothing() {
    setup.addSwitches(1, SimulatedSetup.ACS_ON);
    setup.addRootPort("0000:00:01.0", SimulatedPorts.address(0));
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void aNodeWithOneGpuAndNoAdapterHasNoPeerTraffic() {
    var lone = new AgentHarness(1, 0);
    new SimulatedSetup(lone.host).setIommu(0, "DMA-FQ");
    assertThat(lone.check().findings()).isEmpty();
  }

  @Test
  void aHostOfVirtualMachinesIsNotToldToGiveUpTheirIsolation() {
    setup.addSwitches(2, SimulatedSetup.ACS_ON);
    host.kernel().bind(SimulatedGpus.address(0), "vfio-pci");
    assertThat(firstLook()).containsExactly("info acs-redirect pcie");
    host.kernel().bind(SimulatedGpus.address(1), "vfio-pci");
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void portsThatAreSetUpForAtsAreOnlyInformation() {
    setup.addSwitches(4, 0x5d);
    assertThat(firstLook()).containsExactly("info acs-redirect pcie");
  }

  @Test
  void aReaderWhoIsNotRootLearnsNothingAndClearsNothing() throws IOException {
    setup.addSwitches(1, SimulatedSetup.ACS_ON);
    harness.start();
    cutConfigTo(64, SimulatedSetup.gpuPort(0));
    cutConfigTo(64, SimulatedSetup.adapterPort(0));
    assertThat(firstLook()).isEmpty();
    assertThat(harness.run(UNTIL_BELIEVED).faults())
        .containsExactly("unconfirmed acs-redirect pcie");
    assertThat(harness.report().inventory().traits().values())
        .doesNotContainKey(Traits.ACS_REDIRECT);
  }

  @Test
  void aBridgeThatSleepsIsNotWokenAndOneThatReadsAllOnesIsNotBelieved() {
    setup.addSwitches(1, SimulatedSetup.ACS_ON);
    host.files()
        .put(PciBus.DEVICES + SimulatedSetup.gpuPort(0) + "/power/runtime_status", "suspended");
    byte[] ones = new byte[4096];
    Arrays.fill(ones, (byte) 0xff);
    host.files().putBytes(PciBus.DEVICES + SimulatedSetup.adapterPort(0) + "/config", ones);
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void aListOfCapabilitiesThatLoopsComesToAnEnd() throws IOException {
    setup.addSwitches(1, 0);
    String file = PciBus.DEVICES + SimulatedSetup.gpuPort(0) + "/config";
    byte[] config = host.files().bytes(file, 4096);
    ByteBuffer.wrap(config).order(ByteOrder.LITTLE_ENDIAN).putInt(0x100, 0x1001_0001);
    host.files().putBytes(file, config);
    assertThat(firstLook()).isEmpty();
  }

  @Test
  void aTranslatingIommuIsInformationUntilItPassesThrough() {
    setup.setIommu(0, "DMA-FQ");
    assertThat(traits()).containsEntry(Traits.IOMMU_TRANSLATION, "true");
    assertThat(harness.findings()).containsExactly("info iommu-translating iommu");

    setup.setIommu(0, "identity");
    assertThat(harness.run(UNTIL_BELIEVED).findings()).isEmpty();
    assertThat(traits()).containsEntry(Traits.IOMMU_TRANSLATION, "false");
  }

  @Test
  void anAdapterWhoseLinkCannotCarryItsPortIsDegradedEvenWhileThePortIsDown() {
    String adapter = SimulatedPorts.address(2);
    setup.addSwitches(4, 0);
    harness.start();
    setup.setSpeed(adapter, 8, 32);
    assertThat(harness.run(UNTIL_BELIEVED).findings())
        .containsExactly("degraded pcie-slow " + adapter);
    assertThat(harness.report().findings().getFirst().evidence())
        .isEqualTo(
            "the PCIe link of mlx5_2 runs at Gen3 (8 GT/s), though card and slot allow Gen5 (32"
                + " GT/s); that carries 126 of its port's 400 Gb/s");

    host.ports().pullCable(2);
    assertThat(harness.runUntilDebounced().faults()).contains("active pcie-slow " + adapter);

    host.ports().bringUp(2);
    setup.setSpeed(adapter, 32, 32);
    assertThat(harness.run(UNTIL_BELIEVED).faults()).isEmpty();
  }

  @Test
  void anOlderSlotIsNoFaultAndNorIsALinkThatStillCarriesItsPort() {
    setup.setSpeed(SimulatedPorts.address(0), 16, 16);
    assertThat(firstLook()).isEmpty();

    setup.setSpeed(SimulatedPorts.address(1), 16, 32);
    host.ports().setState(1, "4: ACTIVE", "5: LinkUp", "200 Gb/sec (4X HDR)");
    assertThat(firstLook())
        .contains("info pcie-slow " + SimulatedPorts.address(1))
        .allMatch(finding -> finding.startsWith("info"));
  }

  @Test
  void inAGuestOnlyTheOtherRailsTellWhatASlotShouldAllow() {
    setup.runInVirtualMachine();
    IntStream.range(0, 4).forEach(port -> setup.setSpeed(SimulatedPorts.address(port), 16, 32));
    assertThat(firstLook()).hasSize(4).allMatch(finding -> finding.startsWith("info pcie-slow"));

    IntStream.range(1, 4).forEach(port -> setup.setSpeed(SimulatedPorts.address(port), 32, 32));
    assertThat(firstLook()).containsExactly("degraded pcie-slow " + SimulatedPorts.address(0));
  }

  @Test
  void aGpusSlowLinkCountsOnlyUnderLoadAndStaysUntilItIsReadFast() {
    String gpu = SimulatedGpus.address(1);
    setup.addSwitches(4, 0).setSpeed(gpu, 2.5, 32);
    assertThat(traits()).containsEntry(Traits.GPU_PCIE_GENERATION, "5");
    assertThat(harness.run(UNTIL_BELIEVED).findings()).isEmpty();

    setup.setSpeed(gpu, 8, 32);
    host.gpus().set(1, NvmlValue.BUSY_PERCENT, 95);
    assertThat(harness.run(UNTIL_BELIEVED).findings()).containsExactly("degraded pcie-slow " + gpu);

    host.gpus().set(1, NvmlValue.BUSY_PERCENT, 0);
    setup.setSpeed(gpu, 2.5, 32);
    assertThat(harness.run(UNTIL_BELIEVED).reboot().findings())
        .containsExactly("degraded pcie-slow " + gpu);
    assertThat(traits()).containsEntry(Traits.GPU_PCIE_GENERATION, "3");

    setup.setSpeed(gpu, 32, 32);
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
    setup.setSpeed(gpu, 2.5, 32);
    assertThat(harness.run(UNTIL_BELIEVED).findings()).isEmpty();
  }

  @Test
  void aGpuThatIsBusyForAMomentAtItsIdleSpeedIsSound() {
    setup.addSwitches(4, 0).setSpeed(SimulatedGpus.address(0), 2.5, 32);
    harness.start();
    for (int round = 0; round < 3; round++) {
      host.gpus().set(0, NvmlValue.BUSY_PERCENT, 95);
      harness.run(20);
      host.gpus().set(0, NvmlValue.BUSY_PERCENT, 0);
      harness.run(10);
    }
    assertThat(harness.everReported()).isEmpty();
  }

  @Test
  void gpusThatAreAllOneGenerationDownMayBeSoOnPurpose() {
    for (int gpu = 0; gpu < 4; gpu++) {
      setup.setSpeed(SimulatedGpus.address(gpu), 16, 32);
      host.gpus().set(gpu, NvmlValue.BUSY_PERCENT, 95);
    }
    assertThat(harness.start().run(UNTIL_BELIEVED).findings())
        .hasSize(4)
        .allMatch(finding -> finding.startsWith("info pcie-slow"));

    IntStream.range(1, 4).forEach(gpu -> setup.setSpeed(SimulatedGpus.address(gpu), 32, 32));
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly("degraded pcie-slow " + SimulatedGpus.address(0));
  }
}
