package io.rackmedic.app;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.simulated.SimulatedHost;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The burn's own child processes, against a stand-in CUDA library that solves the problems in C.
 */
@Tag("full")
class BurnIT {
  @TempDir Path folder;
  private HostTree tree;

  @BeforeEach
  void makeTree() throws Exception {
    tree = HostTree.of(folder.resolve("tree"), SimulatedHost.of("node", 2, 0)).withCuda();
  }

  private Program burn(String... options) throws Exception {
    return tree.test("burn", options);
  }

  @Test
  void anIdleGpuPassesAndOneWithAProcessIsRefused() throws Exception {
    tree.write("/run/nvml/busy", "");
    Program both = burn("--for", "5s");
    assertThat(both.out())
        .containsPattern("0000:18:00.0 +passed .* 41 C .* wgmma")
        .contains("0000:28:00.0: not tested: another process is using the GPU");
    assertThat(both.exitCode()).isEqualTo(3);
  }

  @Test
  void anXidDuringTheBurnMakesThatGpuDoubtfulAndAnEarlierOneDoesNot() throws Exception {
    String record =
        "4,%d,1000000,-;NVRM: Xid (PCI:0000:%s:00): 63, Row Remapper: New row marked for"
            + " remapping\n";
    Files.writeString(tree.at("/dev/kmsg"), record.formatted(9001, "18"), APPEND);
    var logger =
        new FutureTask<>(() -> {
          await().atMost(Cluster.TIMEOUT).until(() -> Files.exists(tree.at("/run/nvml/burning")));
          return Files.writeString(tree.at("/dev/kmsg"), record.formatted(9002, "28"), APPEND);
        });
    Thread.ofVirtual().start(logger);
    Program both = burn("--for", "5s");
    logger.get();
    assertThat(both.out())
        .containsPattern("0000:18:00.0 +passed")
        .contains("0000:28:00.0: every result was correct; it logged Xid 63");
    assertThat(both.exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "slip | --for=1m | 2 | 1 wrong result, on multiprocessor 1",
        "idle | --drill | 2 | drill: 1 wrong result, on multiprocessor 0",
        "lazy | --for=5s | 2 | did not find a wrong bit that was planted",
        "ecc | --for=1m | 2 | CUDA_ERROR_ECC_UNCORRECTABLE",
        "unready | --for=1m | 3 | cuInit returned 802",
        "crash | --for=1m | 3 | the burn gave no result: exit 139",
        "idle | --for=1s | 64 | A burn lasts from 5s",
        "idle | --kernel=fast | 64 | wgmma"
      })
  void wrongDataFailsAndOurOwnTroubleIsUnknown(
      String fault, String option, int exitCode, String summary) throws Exception {
    tree.write("/run/nvml/" + fault, "");
    Program run = burn("--gpu", "0000:18:00.0", option, "--output", "json");
    assertThat(run.out() + run.err()).contains(summary);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }
}
