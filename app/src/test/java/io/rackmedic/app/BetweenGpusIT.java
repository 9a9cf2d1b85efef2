package io.rackmedic.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rackmedic.core.api.TestRequest;
import io.rackmedic.core.api.TestRun;
import io.rackmedic.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The children that copy between GPUs and run NCCL, against stand-ins for CUDA and NCCL in C. */
class BetweenGpusIT extends ClusterTestBase {
  private HostTree node(String name, int gpus) throws Exception {
    HostTree tree = tree(name, gpus, 0).withCuda();
    tree.installLibrary("nccl_stand_in.c", "libnccl.so.2", "-O2");
    return tree;
  }

  @Test
  void copiesThatChangeTheDataFailBothEndsOfTheOnlyLink() throws Exception {
    HostTree tree = node("gpu1", 2);
    assertThat(tree.test("copies").succeeded().out()).containsPattern("0000:28:00.0 +passed");
    tree.write("/run/nvml/bad-link", "");
    Program run = tree.test("copies");
    assertThat(run.out())
        .contains("0000:18:00.0: data changed in its copies with 0000:28:00.0", "2 failed");
    assertThat(run.exitCode()).isEqualTo(2);
  }

  @Test
  void twoAgentsMeetAtTheCollectorsWordAndLeaveNothingBehind() throws Exception {
    Prerequisites.root();
    HostTree first = node("gpu1", 2);
    HostTree second = node("gpu2", 2);
    cluster.startCollector("tests: {port: " + Cluster.freePort() + "}");
    cluster.startAgent("gpu1", first, Map.of());
    cluster.startAgent("gpu2", second, Map.of());
    cluster.awaitUp("gpu1");
    cluster.awaitUp("gpu2");

    assertThat(cluster.client("test", "nccl", "gpu[1-2]").succeeded().out())
        .containsPattern("gpu1 +across-nodes +passed +[0-9.]+ GB/s +gpu2 +4 ranks, NCCL 2.28.9")
        .contains("its speed was not judged");

    second.write("/run/nvml/stalled", "");
    String id =
        Json.read(
                cluster
                    .request(
                        "POST",
                        "/api/v1/tests",
                        cluster.adminToken(),
                        Json.write(TestRequest.of(TestRequest.Kind.NCCL, "gpu2")))
                    .body(),
                TestRun.class)
            .id();
    await().atMost(Cluster.TIMEOUT).until(() -> childrenIn(second) > 0);
    cluster.client("test", "cancel", id).succeeded();
    await().atMost(Cluster.TIMEOUT).until(() -> childrenIn(first) + childrenIn(second) == 0);
  }

  private static long childrenIn(HostTree tree) {
    return ProcessHandle.allProcesses()
        .filter(process -> {
          try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1)
                .contains("AllReduce\0" + tree.root());
          } catch (IOException e) {
            return false;
          }
        })
        .count();
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "nccl | bad-sum | --output=json | 2 | the sums on 0000:28:00.0 were wrong",
        "nccl | idle | --drill | 2 | drill: the sums on 0000:18:00.0 were wrong",
        "nccl | old-nccl | --output=json | 3 | needs NCCL 2.16 or later",
        "nccl | ecc | --output=json | 2 | CUDA_ERROR_ECC_UNCORRECTABLE",
        "copies | idle | --drill | 2 | data changed",
        "copies | lazy | --output=json | 2 | did not find a wrong bit that was planted",
        "copies | busy | --output=json | 3 | another process is using the GPU",
        "copies | crash | --output=json | 3 | the copies gave no result"
      })
  void wrongDataFailsAndOurOwnTroubleIsUnknown(
      String test, String fault, String option, int exitCode, String summary) throws Exception {
    HostTree tree = node("gpu1", 2);
    tree.write("/run/nvml/" + fault, "");
    Program run = tree.test(test, option);
    assertThat(run.out()).contains(summary);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }

  @Tag("full")
  @Test
  void aMissingLibraryIsUnknownUntilOneThatOnlyRootCanChangeIsNamed() throws Exception {
    Prerequisites.root();
    HostTree tree = node("gpu1", 2);
    Files.move(tree.at("/usr/lib64/libnccl.so.2"), tree.at("/usr/lib64/site.so"));
    Program missing = tree.test("nccl", "--output=json");
    assertThat(missing.out()).contains("libnccl.so.2 cannot be loaded", "'nccl.library'");
    assertThat(missing.exitCode()).isEqualTo(3);

    tree.write(
        "/etc/rackmedic/agent.yaml",
        "nccl: {library: /usr/lib64/site.so, environment: {NCCL_IB_HCA: mlx5}}");
    assertThat(tree.test("nccl", "--output=json").succeeded().out()).contains("NCCL_IB_HCA=mlx5");
    Files.setAttribute(tree.at("/usr/lib64/site.so"), "unix:mode", 0777);
    assertThat(tree.test("nccl", "--output=json").out()).contains("must belong to root");
  }
}
