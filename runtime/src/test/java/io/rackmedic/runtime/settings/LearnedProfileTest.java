package io.rackmedic.runtime.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.profile.LearnedProfile;
import io.rackmedic.core.profile.NodeFacts;
import io.rackmedic.core.text.Texts;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LearnedProfileTest {
  private static NodeFacts node(String driver, int gpus) {
    var gpu =
        new Gpu(
            "a",
            "nvidia",
            "NVIDIA \"H100\": #1",
            "sm_90",
            null,
            null,
            "96.00.74.00.0D",
            0,
            81_559L << 20,
            "nvidia");
    var port =
        new Port(
            "p",
            1,
            "ACTIVE",
            null,
            BigDecimal.valueOf(400),
            null,
            null,
            null,
            null,
            "28.39.1002",
            null,
            null);
    return new NodeFacts(
        Collections.nCopies(gpus, gpu),
        Map.of("a", 18),
        List.of(port),
        Map.of(
            "nvidia-driver",
            driver,
            "cuda",
            "12.10",
            "ofed",
            "24.10-1.1.4",
            "kernel",
            "5.15.0-1053-nvidia"),
        Set.of("nvidia_peermem"),
        Map.of(
            "node.arch",
            "x86_64",
            "node.cpus",
            "224",
            "node.memory",
            "2164129005568",
            "node.os",
            "ubuntu",
            "scheduler.name",
            "slurm",
            "scheduler.partitions",
            "debug,train",
            "python.torch",
            "2.4.0a0+f70bd71",
            "programs.gcc",
            "",
            "probes.pytorch.fp8",
            "no: it needs sm_89"));
  }

  private static List<String> statuses(String yaml) {
    return Profiles.statuses(yaml, node("550.54.15", 8));
  }

  @Test
  void aNodeMeetsWhatItHasWrittenAndHasNotDrifted() {
    List<NodeFacts> nodes = List.of(node("550.54.15", 8));
    LearnedProfile learned = LearnedProfile.from(nodes);
    assertThat(statuses(learned.yaml())).hasSize(22).containsOnly("met");
    assertThat(learned.gaps())
        .containsOnlyKeys(
            "node.osVersion",
            "node.acsRedirect",
            "node.iommuTranslation",
            "gpu.imexChannel",
            "gpu.pcieGeneration",
            "rdma.mtu",
            "rdma.gid",
            "rdma.gidIndex",
            "rdma.pcieGeneration");
    assertThat(learned.driftFrom(ProfileFile.parse("p", learned.yaml()), nodes)).isEmpty();
  }

  @Test
  void aSectionOfWhichNothingWasFoundIsNoMistake() {
    String yaml = new LearnedProfile(Map.of("gpu.count", "8"), Map.of()).yaml();
    assertThat(yaml).contains("# rdma:\n  # activePorts:\n");
    assertThat(statuses(yaml)).containsExactly("met");
  }

  @Test
  void whereAGroupDiffersNothingIsGuessed() {
    LearnedProfile learned =
        LearnedProfile.from(
            List.of(node("550.54.15", 8), node("550.54.15", 8), node("535.54.03", 8)));
    assertThat(learned.values()).doesNotContainKey("gpu.driver").containsEntry("gpu.count", "8");
    assertThat(learned.gaps())
        .containsEntry("gpu.driver", "the nodes differ: 2 x 550.54.15, 1 x 535.54.03");
  }

  @Test
  void anyChangeIsDriftUnlessTheLineAllowsIt() {
    List<NodeFacts> now = List.of(node("570.1", 9));
    assertThat(
            LearnedProfile.from(now)
                .driftFrom(
                    ProfileFile.parse("p", "gpu: {count: 8, driver: 550.54.15, cuda: '>= 12'}"),
                    now))
        .filteredOn(drift -> drift.was() != null)
        .containsExactly(
            new LearnedProfile.Drift("gpu.count", "8", "9"),
            new LearnedProfile.Drift("gpu.driver", "550.54.15", "570.1"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "node: {arch: amd64, cpus: 96, memory: 2 TiB, os: Ubuntu, kernel: 5.15.0-1053-nvidia} | met"
            + " met met met met",
        "node: {arch: arm64, memory: 4TB, osVersion: 22.04, kernel: '>= 6'} | unmet unmet unknown"
            + " unmet",
        "rdma: {firmware: '>= 28.39', ofed: '>= 24.10-1.2'} | met unmet",
        "node: {kernel: 5.14.0-427.13.1.el9_4.x86_64, memory: 2T}~rdma: {ofed:"
            + " MLNX_OFED_LINUX-24.10-1.1.4.0}~python: {torch: 2.4.0a0} | unmet met met met",
        "gpu: {firmware: '>= 96.00.74.00.0a'} | met",
        "scheduler: {name: slurm, partitions: [train]} | met met",
        "scheduler: {partitions: [train, long]} | unmet",
        "python: {Torch: 2.4, triton: any}~programs: {gcc: any} | met unknown unmet",
        "probes: {pytorch.fp8: false, pytorch: ok} | met unknown"
      })
  void theWiderKeysAreRead(String yaml, String expected) {
    assertThat(statuses(yaml)).isEqualTo(Texts.words(expected));
  }
}
