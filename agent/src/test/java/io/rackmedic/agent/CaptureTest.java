package io.rackmedic.agent;

import static io.rackmedic.agent.Captures.capture;
import static io.rackmedic.agent.Captures.entries;
import static io.rackmedic.agent.Captures.replay;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rackmedic.agent.diagnosis.DiagnosisRules;
import io.rackmedic.agent.host.HostFiles;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.log.LogSettings;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.sense.Threshold;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedKernel;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.finding.FindingKind;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.text.BadInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Captures, and with them every parser of a host's files. */
class CaptureTest {
  /** A node with something of everything, and secrets that no archive may hold. */
  private static AgentHarness troubledNode() {
    var harness = new AgentHarness(2, 2);
    SimulatedHost host = harness.host;
    Map.of(
            "/proc/sys/kernel/hostname",
            "gpu07.lab.example",
            "/sys/class/infiniband/mlx5_0/node_guid",
            "b83f:d203:00a1:77c2",
            "/proc/4410/comm",
            "hunter2-job",
            "/etc/docker/daemon.json",
            "{\"proxies\": {\"https-proxy\": \"http://me:hunter2@proxy\"}, \"runtimes\":"
                + " {\"nvidia\": {}}}",
            "/etc/containerd/config.toml",
            "password = \"hunter2\"",
            "/proc/cmdline",
            "root=/dev/sda token=hunter2 iommu=pt",
            "/etc/cdi/nvidia.yaml",
            "kind: nvidia.com/gpu\n"
                + "containerEdits: {deviceNodes: [{path: /dev/nvidia-uvm, major: 1}], env:"
                + " [KEY=hunter2]}",
            PciBus.DEVICES + SimulatedPorts.address(0) + "/../max_link_width",
            "16",
            PciBus.DEVICES + SimulatedPorts.address(0) + "/current_link_width",
            "8")
        .forEach(host.files()::put);
    host.kernel().addPciDevice("0000:c4:00.0", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch");
    host.kernel().addPciDevice("0000:43:00.0", 0x1002, 0x74a1, 0x120000, "amdgpu");
    Map.of(
            "/sys/class/kfd/kfd/topology/nodes/1/properties",
"""
simd_count 8
gfx_target_version 100100
location_id 17152
drm_render_minor 128
unique_id 7364218800123
""",
            PciBus.DEVICES + "0000:43:00.0/ras/umc_err_count",
            "ue: 1\nce: 2",
            PciBus.DEVICES + "0000:43:00.0/ras/gpu_vram_bad_pages",
            "0x1 : 0x1000 : P",
            "/sys/class/net/ib0/type",
            "32",
            "/sys/class/net/ib0/flags",
            "0x1002",
            HostFiles.ADDRESS_STAND_INS + "ib0",
            "",
            "/etc/group",
            "render:x:109:hunter2",
            "/lib/modules/" + SimulatedKernel.RELEASE + "/modules.dep",
            "a/nvidia.ko:")
        .forEach(host.files()::put);
    host.kernel().log("Kernel command line: root=/dev/sda token=hunter2 iommu=pt");
    host.kernel()
        .log(
            "Unknown kernel command line parameters \"token=hunter2\", will be passed to user"
                + " space.");
    host.kernel().log("    token=hunter2");
    host.kernel().log("nfs: server 198.51.100.7 not responding for user alice");
    host.kernel().log("NVRM: Xid (PCI:0000:18:00): 119, pid=7, name=alice_llm, Timeout on gpu07");
    host.kernel().log("NVRM: API mismatch: the client 'alice_eval' (pid 8) has the version 1");
    host.gpus().set(1, NvmlValue.REMAP_FAILED, 1);
    return harness;
  }

  @Test
  void anArchiveGivesTheVerdictOfItsNodeWithThatNodesPastAndSettings() throws IOException {
    AgentHarness harness = troubledNode();
    harness.config =
        harness.config.withRules(
            new DiagnosisRules(
                Duration.ZERO,
                Duration.ZERO,
                List.of(new DiagnosisRules.Ignore(FindingKind.CDI_STALE, null)),
                Map.of(Threshold.SYMBOL_ERRORS, 5),
                LogSettings.DEFAULT));
    harness.start().host.ports().pullCable(1);
    LocalCheck.Result live = harness.checkBesideAgent();
    assertThat(AgentHarness.titles(live.findings()))
        .hasSizeGreaterThan(8)
        .contains("failed port-down mlx5_1/1", "info cdi-stale /etc/cdi/nvidia.yaml");

    byte[] archive = capture(harness, false);
    assertThat(replay(archive)).isEqualTo(live);
    assertThat(entries(archive).toString())
        .contains("gpu07", "iommu=pt")
        .doesNotContain("hunter2", "/../max_link_width=");
  }

  @Test
  void maskingHidesIdentifiersAndChangesNoVerdict() throws IOException {
    AgentHarness harness = troubledNode().start();
    LocalCheck.Result live = harness.check();
    byte[] archive = capture(harness, true);
    assertThat(AgentHarness.titles(replay(archive).findings()))
        .isEqualTo(AgentHarness.titles(live.findings()));
    assertThat(replay(archive).gpus()).extracting(Gpu::uuid).doesNotHaveDuplicates();
    assertThat(entries(archive).toString())
        .contains(SimulatedGpus.DRIVER, "28.39.1002")
        .doesNotContain(
            "gpu07",
            "alice",
            "198.51.100.7",
            "b83f",
            "7364218800123",
            "hunter2",
            live.gpus().getFirst().uuid());
  }

  @Property(seed = "6", tries = 60)
  void anArchiveThatIsCutShortIsRefusedOrJudgedAsBefore(@ForAll int position) throws IOException {
    AgentHarness harness = troubledNode();
    byte[] archive = capture(harness, false);
    int at = Math.floorMod(position * 7919, archive.length);
    byte[] damaged = Arrays.copyOf(archive, at);
    try {
      assertThat(replay(damaged).findings()).isEqualTo(harness.check().findings());
    } catch (BadInputException e) {
      assertThat(e).hasMessageStartingWith("archive ");
    }
  }

  @Test
  void anArchiveWithAWrongByteInAFileIsRefused() throws IOException {
    byte[] archive = capture(troubledNode(), false);
    // The first file's data follows its header of 30 bytes, its name and its extra field.
    var header = ByteBuffer.wrap(archive).order(ByteOrder.LITTLE_ENDIAN);
    archive[30 + header.getShort(26) + header.getShort(28) + 20] ^= 0x10;
    assertThatThrownBy(() -> replay(archive)).hasMessageStartingWith("archive is damaged");
  }

  /**
   * Each file that a check reads, in turn mangled: the capture lists them, so none is forgotten.
   */
  @Property(seed = "7", tries = 150)
  void noContentOfAnyFileMakesAParserThrow(
      @ForAll long seed, @ForAll("garbage") List<String> garbage) throws IOException {
    AgentHarness harness = troubledNode();
    var random = new Random(seed);
    entries(capture(harness, false))
        .forEach((entry, text) -> {
          if (entry.startsWith("root/") && random.nextInt(4) == 0) {
            int from = random.nextInt(text.length() + 1);
            int to = from + random.nextInt(text.length() - from + 1);
            harness
                .host
                .files()
                .putBytes(
                    entry.substring("root".length()),
                    (text.substring(0, from)
                            + garbage.get(random.nextInt(garbage.size()))
                            + text.substring(to))
                        .getBytes(UTF_8));
          }
        });
    assertThat(harness.start().run(11).report().blindSpots())
        .noneMatch(spot -> spot.reason().contains("internal error"));
  }

  @Provide
  Arbitrary<List<String>> garbage() {
    return Arbitraries.oneOf(
            Arbitraries.strings().ofMaxLength(20),
            Arbitraries.of(
                "",
                "-1",
                "0x",
                "9".repeat(30),
                "\n",
                ":",
                " ",
                "\0",
                "[",
                "{",
                "4: ",
                "1e400",
                " ".repeat(5000),
                "1 ".repeat(2000)))
        .list()
        .ofSize(8);
  }
}
