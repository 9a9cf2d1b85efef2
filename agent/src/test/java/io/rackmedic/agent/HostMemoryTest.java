package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.simulated.MemoryStorage;
import io.rackmedic.agent.simulated.SimulatedSystem;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.reading.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HostMemoryTest {
  private static final String MC = "/sys/devices/system/edac/mc/mc0/";
  private static final String DIMM = "CPU_SrcID#0_MC#0_Chan#0_DIMM#0";
  private static final long KIBIBYTES = 2113407232L;

  private final AgentHarness harness = new AgentHarness(0, 0);
  private final SimulatedSystem system = harness.host.system();
  private final MemoryFiles files = harness.host.files();

  @Test
  void anUncorrectedErrorOutlivesTimeAndARestartUntilItIsAccepted() throws IOException {
    system.setMemoryErrors(0, 3, 0);
    assertThat(harness.start().runUntilDebounced().findings()).isEmpty();
    system.setMemoryErrors(0, 3, 1);
    assertThat(harness.run(10).findings()).containsExactly("failed memory-error " + DIMM);
    assertThat(harness.reading(Metric.MEMORY_UNCORRECTED, DIMM)).contains(1.0);

    harness.host.kernel().setUptime(Duration.ofDays(12));
    assertThat(harness.run(20).start().run(20).findings()).hasSize(1);

    harness.accept(new Finding.Key("memory-error", DIMM, null));
    assertThat(harness.run(20).start().run(20).findings()).isEmpty();
    assertThat(harness.checkBesideAgent().findings()).isEmpty();
    system.setMemoryErrors(0, 3, 2);
    assertThat(harness.run(10).findings()).containsExactly("failed memory-error " + DIMM);
  }

  @Test
  void unloadingTheDriverEndsNoFaultAndARebootDoes() {
    system.setMemoryErrors(0, 0, 1);
    harness.start().run(10);
    files.remove("/sys/devices/system/edac");
    assertThat(harness.run(20).findings()).containsExactly("failed memory-error " + DIMM);
    assertThat(harness.reboot().run(20).findings()).isEmpty();
  }

  @Test
  void correctedErrorsCountByTheirRate() {
    system.setMemoryErrors(0, 0, 0);
    harness.start().run(20);
    system.setMemoryErrors(0, 99, 0);
    assertThat(harness.run(20).findings()).isEmpty();
    system.setMemoryErrors(0, 100, 0);
    assertThat(harness.run(20).findings()).containsExactly("degraded memory-error-rate " + DIMM);
    harness.host.kernel().setUptime(Duration.ofDays(10).plusHours(2));
    assertThat(harness.run(20).findings()).isEmpty();
  }

  @Test
  void withNoPastTheRateIsTheMeanSinceTheCountBegan() {
    system.setMemoryErrors(0, 5000, 0);
    assertThat(harness.checkedFindings()).isEmpty();
    files.put(MC + "seconds_since_reset", 7200);
    assertThat(harness.checkedFindings()).containsExactly("degraded memory-error-rate " + DIMM);
  }

  @Test
  void errorsThatNameNoDimmGoByTheirController() {
    system.setMemoryErrors(0, 0, 0);
    files.put(MC + "ue_count", 1);
    assertThat(harness.checkedFindings()).containsExactly("failed memory-error mc0");
  }

  @Test
  void aRankIsNotCountedAgainInItsRow() {
    Map.of(
            "ce_count",
            0,
            "ue_count",
            1,
            "rank2/dimm_label",
            "",
            "rank2/dimm_ce_count",
            0,
            "rank2/dimm_ue_count",
            1,
            "csrow2/ce_count",
            0,
            "csrow2/ue_count",
            1)
        .forEach((file, value) -> files.put(MC + file, value));
    assertThat(harness.checkedFindings()).containsExactly("failed memory-error mc0/rank2");
  }

  @Test
  void anOldKernelsRowsNameTheChannelsDimms() {
    Map.of(
            "ce_count",
            900_000,
            "ue_count",
            1,
            "dimm0/dimm_label",
            "A1",
            "csrow0/ce_count",
            900_000,
            "csrow0/ue_count",
            1,
            "csrow0/ch0_ce_count",
            0,
            "csrow0/ch0_dimm_label",
            "A1",
            "csrow0/ch1_ce_count",
            900_000,
            "csrow0/ch1_dimm_label",
            "B1")
        .forEach((file, value) -> files.put(MC + file, value));
    assertThat(harness.checkedFindings())
        .containsExactly("failed memory-error A1 or B1", "degraded memory-error-rate B1");
  }

  @Test
  void anUnreadableCountIsABlindSpotAndNoFault() {
    system.setMemoryErrors(0, 0, 0);
    files.put(MC + "ue_count", "garbage");
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void retiredPagesAreInformation() {
    String total = "MemTotal:       " + KIBIBYTES + " kB\n";
    assertRaisedAndCleared(
        harness,
        () -> files.put("/proc/meminfo", total + "HardwareCorrupted:     8 kB"),
        "info memory-retired memory",
        () -> files.put("/proc/meminfo", total + "HardwareCorrupted:     0 kB"));
  }

  @Test
  void aDisklessNodeLearnsFromTheCollectorThatADimmIsGone() {
    harness.remembered = harness.start().run(10).report().baseline();
    harness.storage = new MemoryStorage();
    system.setMemory(KIBIBYTES / 32 * 31);
    assertThat(harness.reboot().run(20).findings()).containsExactly("failed memory-missing memory");

    harness.remembered = harness.remembered.accepting(harness.report().findings());
    harness.accept(harness.report().findings().getFirst().key());
    assertThat(harness.run(20).findings()).isEmpty();
  }

  @Test
  void aKernelWithSmallerPagesLosesNoMemory() {
    harness.start().run(10);
    system.setMemory(KIBIBYTES / 1000 * 984);
    assertThat(harness.reboot().run(90).findings()).isEmpty();
  }

  @Test
  void aBalloonIsNoFault() {
    files.putLink("/sys/bus/virtio/drivers/virtio_balloon/virtio3", "virtio3");
    harness.start().run(10);
    system.setMemory(KIBIBYTES / 2);
    assertThat(harness.run(90).findings()).containsExactly("info memory-missing memory");
  }

  @Test
  void aGpusMemoryIsNotTheHosts() {
    String nodes = "/sys/devices/system/node/node";
    files.put(nodes + "0/cpulist", "0-71");
    files.put(nodes + "0/meminfo", "Node 0 MemTotal:       501000000 kB");
    files.put(nodes + "1/cpulist", "");
    files.put(nodes + "1/meminfo", "Node 1 MemTotal:       99000000 kB");
    system.setMemory(600_000_000);
    harness.start().run(10);
    files.put(nodes + "1/meminfo", "Node 1 MemTotal:       0 kB");
    system.setMemory(501_000_000);
    assertThat(harness.run(90).findings()).isEmpty();

    files.put(nodes + "0/meminfo", "Node 0 MemTotal:       470000000 kB");
    assertThat(harness.run(90).findings()).containsExactly("failed memory-missing memory");
  }

  @Test
  void coresAreMissedAndThreadsAreNot() {
    String siblings = "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list";
    system.setOnlineCpus("0-7");
    IntStream.range(0, 8)
        .forEach(cpu -> files.put(siblings.formatted(cpu), cpu % 4 + "," + (cpu % 4 + 4)));
    harness.start().run(10);

    system.setOnlineCpus("0-3");
    IntStream.range(0, 4).forEach(cpu -> files.put(siblings.formatted(cpu), cpu));
    assertThat(harness.run(140).findings()).isEmpty();

    system.setOnlineCpus("0-2");
    assertThat(harness.run(140).findings()).containsExactly("degraded cpus-missing cpus");
    system.setOnlineCpus("0-3");
    assertThat(harness.run(70).findings()).isEmpty();
  }

  @Test
  void aResizedGuestWithNoHypervisorFlagIsNoFault() {
    files.put("/sys/class/dmi/id/sys_vendor", "QEMU");
    harness.start().run(10);
    system.setMemory(KIBIBYTES / 2);
    assertThat(harness.run(90).findings()).containsExactly("info memory-missing memory");
  }
}
