package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedHost;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The self-test's own child process, against a stand-in CUDA library that goes wrong on request.
 */
class GpuTestIT {
  @TempDir Path folder;
  private HostTree tree;

  @BeforeEach
  void makeTree() throws Exception {
    tree = HostTree.of(folder.resolve("tree"), SimulatedHost.of("node", 2, 0)).withCuda();
  }

  private Program test(String... options) throws Exception {
    return tree.test("gpu", options);
  }

  @Test
  void anIdleGpuPassesAndOneWithAProcessIsRefused() throws Exception {
    tree.write("/run/nvml/busy", "");
    Program both = test();
    assertThat(both.out())
        .containsPattern("0000:18:00.0 +passed")
        .contains(
            "Stand-in GPU, compute capability 9.0",
            "0000:28:00.0: not tested: another process is using the GPU");
    assertThat(both.exitCode()).isEqualTo(3);

    Files.delete(tree.at("/run/nvml/idle"));
    assertThat(test("--gpu", "00000000:18:00.0").out())
        .contains("10240 MiB of the GPU's memory is in use");
  }

  @Test
  void memoryInUseSaysNothingWhereTheGpuIsANumaNode() throws Exception {
    Files.delete(tree.at("/run/nvml/idle"));
    tree.write("/run/nvml/numa", "");

    assertThat(test().succeeded().out()).containsPattern("0000:18:00.0 +passed");
  }

  @Test
  void aGpuInMigModeIsTestedThroughItsInstance() throws Exception {
    tree.write("/run/nvml/mig", "");
    assertThat(test("--gpu", "0000:18:00.0").out()).contains("has no instance");

    tree.write("/proc/driver/nvidia/capabilities/gpu0/mig/gi1/access", "");

    assertThat(test("--gpu", "0000:18:00.0", "--output", "json").succeeded().out())
        .contains("correct on 1 MIG instance");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "stuck | none | 2 | 1 word of memory read back wrong, the first at offset 0x1000",
        "lazy | none | 2 | did not find a wrong bit that was planted",
        "slip | none | 2 | 1 of 16384 threads computed a wrong answer, on multiprocessor 1",
        "noisy | none | 2 | a copy to the host and back changed the data",
        "ecc | none | 2 | CUDA_ERROR_ECC_UNCORRECTABLE",
        "idle | memory | 2 | drill: 1 word of memory",
        "idle | compute | 2 | drill: 16384 of 16384 threads",
        "unready | none | 3 | cuInit returned 802",
        "crash | none | 3 | the self-test gave no result: exit 139"
      })
  void wrongDataFailsAndOurOwnTroubleIsUnknown(
      String fault, String drill, int exitCode, String summary) throws Exception {
    tree.write("/run/nvml/" + fault, "");
    Program run = test("--gpu", "0000:18:00.0", "--drill", drill, "--output", "json");
    assertThat(run.out()).contains(summary);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }
}
