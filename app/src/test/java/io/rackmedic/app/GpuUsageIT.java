package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlUsage;
import io.rackmedic.agent.host.UsageValue;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The binding of GPM and the other readings of use, against the stand-in library. */
class GpuUsageIT extends ClusterTestBase {
  private HostTree tree;
  private Nvml nvml;

  private void install(String flag) throws Exception {
    tree = tree("gpu01", 0, 0);
    tree.installNvml(flag);
    nvml = Host.at(tree.root()).nvml();
  }

  private List<NvmlUsage> sample() {
    List<NvmlGpu> gpus = nvml.sample(List.of()).gpus();
    assertThat(gpus).hasSize(2).allMatch(gpu -> gpu.answers() && gpu.failed().isEmpty());
    return gpus.stream().map(NvmlGpu::usage).toList();
  }

  @AfterEach
  void endChild() {
    nvml.terminate();
  }

  @Test
  void aBusyGpuHasItsActivityFromTheFirstReadingOnAndAnIdleOneHasZeros() throws Exception {
    install("-DNEW");
    tree.write("/run/nvml/busy", "");

    for (List<NvmlUsage> gpus : List.of(sample(), sample())) {
      assertThat(gpus.getFirst().values())
          .containsOnly(
              entry(UsageValue.ENGINE_PERCENT, 1.25),
              entry(UsageValue.SM_PERCENT, 2.25),
              entry(UsageValue.TENSOR_PERCENT, 5.25),
              entry(UsageValue.MEMORY_BANDWIDTH_PERCENT, 10.25),
              entry(UsageValue.PCIE_TRANSMITTED_MIB_PER_SECOND, 20.25),
              entry(UsageValue.PCIE_RECEIVED_MIB_PER_SECOND, 21.25),
              entry(UsageValue.NVLINK_RECEIVED_MIB_PER_SECOND, 60.25),
              entry(UsageValue.NVLINK_TRANSMITTED_MIB_PER_SECOND, 61.25),
              entry(UsageValue.MILLIJOULES, 7_000_000_123.0),
              entry(UsageValue.THERMAL_MARGIN_CELSIUS, -2.0),
              entry(UsageValue.ENCODER_PERCENT, 7.0),
              entry(UsageValue.DECODER_PERCENT, 9.0),
              entry(UsageValue.MEMORY_RESERVED_BYTES, 0x1p30),
              entry(UsageValue.VGPU_LICENSED, 0.0));
      assertThat(gpus.getLast().values())
          .containsEntry(UsageValue.VGPU_LICENSED, 1.0)
          .doesNotContainKeys(UsageValue.TENSOR_PERCENT, UsageValue.MILLIJOULES);
      assertThat(gpus.getLast().pids()).containsExactly("4000", "4001");
    }

    nvml.release();
    tree.write("/run/nvml/idle", "");
    assertThat(sample())
        .extracting(usage -> usage.values().get(UsageValue.SM_PERCENT))
        .containsExactly(0.0, 2.25);
    tree.write("/run/nvml/mig", "");
    assertThat(sample().getFirst().values()).doesNotContainKey(UsageValue.SM_PERCENT);
  }

  @Test
  void withoutGpmOnlyNvlinkHasARate() throws Exception {
    install("-DOLD");

    assertThat(sample().getFirst().values())
        .doesNotContainKeys(UsageValue.SM_PERCENT, UsageValue.PCIE_RECEIVED_MIB_PER_SECOND)
        .hasEntrySatisfying(
            UsageValue.NVLINK_RECEIVED_MIB_PER_SECOND, rate -> assertThat(rate).isPositive());
  }

  @Test
  void anErrorOrACrashInGpmLeavesTheGpusReadable() throws Exception {
    install("-DNEW");

    tree.write("/run/nvml/gpm-unknown", "");
    assertThat(sample().getFirst().values())
        .containsKey(UsageValue.MILLIJOULES)
        .doesNotContainKey(UsageValue.SM_PERCENT);
    tree.write("/run/nvml/gpm-segfault", "");
    assertThat(sample().getFirst().values()).isEmpty();
    assertThat(sample().getFirst().values()).isEmpty();
    assertThat(nvml.keepOpen()).as("the new process is not asked again at once").isTrue();
  }
}
