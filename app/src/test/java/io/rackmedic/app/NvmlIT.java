package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Nvml;
import io.rackmedic.agent.host.NvmlGpu;
import io.rackmedic.agent.host.NvmlServer;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.HistoryEntry;
import io.rackmedic.core.api.NodeView;
import io.rackmedic.core.api.Repair;
import io.rackmedic.core.finding.FaultStatus;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.finding.FindingKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real binding against a stand-in library built from C. */
class NvmlIT extends ClusterTestBase {
  private static final Map<String, String> QUICK =
      Map.of("RACKMEDIC_TELEMETRY_INTERVAL", "1s", "RACKMEDIC_DEADLINE", "2s");
  private static final String FIRST = "{node=\"gpu01\",gpu=\"0000:18:00.0\"} ";
  private static final String SECOND = "{node=\"gpu01\",gpu=\"0000:28:00.0\"} ";

  private static final String HEALTHY = "rackmedic_node_health{node=\"gpu01\",state=\"healthy\"} 1";
  private static final String UNKNOWN = "rackmedic_node_health{node=\"gpu01\",state=\"unknown\"} 1";

  private Program agent;

  private HostTree startNode() throws Exception {
    HostTree tree = tree("gpu01", 2, 1);
    tree.installNvml();
    cluster.startCollector("");
    agent = cluster.startAgent("gpu01", tree, QUICK);
    cluster.awaitMetrics("rackmedic_gpu_temperature_celsius" + SECOND + 42);
    return tree;
  }

  @Test
  void readingsArriveInBaseUnitsAndUnsupportedOnesAreAbsent() throws Exception {
    startNode();
    assertThat(cluster.metrics().lines())
        .contains(
            "rackmedic_gpu_temperature_celsius" + FIRST + 41,
            "rackmedic_gpu_memory_temperature_celsius" + FIRST + 52,
            "rackmedic_gpu_power_watts" + FIRST + "123.456",
            "rackmedic_gpu_power_limit_watts" + FIRST + 700,
            "rackmedic_gpu_memory_size_bytes" + FIRST + (80L << 30),
            "rackmedic_gpu_memory_used_bytes" + FIRST + (10L << 30),
            "rackmedic_gpu_utilization_ratio" + FIRST + "0.97",
            "rackmedic_gpu_memory_utilization_ratio" + FIRST + "0.35",
            "rackmedic_gpu_sm_clock_hertz" + FIRST + 1_980_000_000,
            "rackmedic_gpu_memory_clock_hertz" + FIRST + 2_619_000_000L,
            "rackmedic_gpu_ecc_corrected_errors_total" + FIRST + 5_000_000_000L,
            "rackmedic_gpu_ecc_uncorrected_errors_total" + FIRST + 0,
            "rackmedic_gpu_info{node=\"gpu01\",gpu=\"0000:28:00.0\",vendor=\"nvidia\",model=\"Stand-in"
                + " \\\"GPU\\\"\",uuid=\"GPU-stand-in-1\",arch=\"sm_90\",index=\"1\"} 1",
            "rackmedic_software_info{node=\"gpu01\",component=\"cuda\",version=\"12.4\"} 1");
    assertThat(cluster.metrics())
        .doesNotContain(
            "rackmedic_gpu_power_watts" + SECOND,
            "rackmedic_gpu_ecc_uncorrected_errors_total" + SECOND);
  }

  @Tag("full")
  @Test
  void aCallThatNeverReturnsIsAFindingWhileThePortsAreStillReported() throws Exception {
    HostTree tree = startNode();
    tree.write("/run/nvml/hang", "");
    cluster.awaitMetrics(
        "rackmedic_finding{node=\"gpu01\",kind=\"driver-hung\",device=\"0000:28:00.0\",severity=\"degraded\"}"
            + " 1");
    assertThat(cluster.node("gpu01").findings())
        .extracting(Finding::evidence)
        .anyMatch(evidence -> evidence.contains("nvmlDeviceGetTemperature"));

    tree.write(SimulatedPorts.folder(0) + "state", "1: DOWN");
    cluster.awaitMetrics(
        "rackmedic_rdma_port_active{node=\"gpu01\",device=\"mlx5_0\",port=\"1\"} 0");
    tree.write(SimulatedPorts.folder(0) + "state", "4: ACTIVE");
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.metrics())
                .as("only the stuck GPU loses its readings")
                .contains("rackmedic_gpu_temperature_celsius" + FIRST)
                .doesNotContain("rackmedic_gpu_temperature_celsius" + SECOND));
    tree.removeUvmNodes();
    cluster.awaitOutcomes(Outcome.REPAIRED);
    assertThat(tree.at("/run/nvml/entered")).as("no second call is started").hasSize(1);

    Program check =
        cluster
            .start(QUICK, Program.RACKMEDIC, "check", "--root", tree.root())
            .finish(Cluster.TIMEOUT);
    assertThat(check.out()).contains("driver-hung 0000:28:00.0", "1 x ACTIVE");
    assertThat(check.exitCode()).isEqualTo(1);

    cluster.client("hold", "gpu01", "--reason", "a look").succeeded();
    await().atMost(Cluster.TIMEOUT).until(() -> agent.process().children().findAny().isEmpty());
    await()
        .atMost(Cluster.TIMEOUT)
        .untilAsserted(() ->
            assertThat(cluster.node("gpu01").findings())
                .anyMatch(finding ->
                    finding.is(FindingKind.DRIVER_HUNG)
                        && finding.status() == FaultStatus.UNCONFIRMED));

    Files.delete(tree.at("/run/nvml/hang"));
    cluster.client("release", "gpu01").succeeded();
    cluster.awaitMetrics("rackmedic_node_health{node=\"gpu01\",state=\"healthy\"} 1");
  }

  @Tag("full")
  @ParameterizedTest
  @ValueSource(strings = {"hang", "unknown"})
  void aGpuThatLastinglyDoesNotAnswerIsResetTestedAndReturned(String fault) throws Exception {
    HostTree tree = tree("gpu01", 2, 0).withCuda();
    // As the real one, it refuses while any process has the library open.
    tree.install(
        "/usr/bin/nvidia-smi",
"""
[ "$1" = --gpu-reset ] || exit 0
! /usr/bin/grep -qsF "$PWD/usr/lib64/libnvidia-ml" /proc/[0-9]*/maps || exit 255
/usr/bin/rm run/nvml/%s
"""
            .formatted(fault));
    cluster.startCollector("automation: auto\ntreatments: {probation: 1s}");
    cluster.startAgent("gpu01", tree, QUICK);
    cluster.awaitMetrics(HEALTHY);

    tree.write("/run/nvml/" + fault, "");

    await()
        .atMost(Duration.ofMinutes(4))
        .until(() ->
            cluster.history("gpu01").stream().anyMatch(entry -> entry.type().equals("returned")));
    assertThat(cluster.repairs())
        .extracting(repair -> repair.action().title(), Repair::outcome)
        .containsExactly(tuple("reset-gpu 0000:28:00.0", Outcome.REPAIRED));
  }

  @Test
  void aGpusLastingErrorDoesNotStartAProcessForEachSample() throws Exception {
    HostTree tree = tree("gpu01", 0, 0);
    tree.installNvml();
    tree.write("/run/nvml/unknown", "");
    Nvml nvml = Host.at(tree.root()).nvml();

    var _ = nvml.sample(List.of());
    assertThat(nvml.keepOpen()).as("the first may be the process's own").isFalse();
    assertThat(nvml.sample(List.of()).gpus())
        .extracting(NvmlGpu::answers)
        .containsExactly(true, false);
    assertThat(nvml.keepOpen()).isTrue();
    assertThat(nvml.terminate()).isTrue();
  }

  @Test
  void aCrashInTheLibraryCostsOnlyThatGpusReadings() throws Exception {
    HostTree tree = startNode();

    tree.write("/run/nvml/segfault", "");

    cluster.awaitMetrics(UNKNOWN, "rackmedic_gpu_temperature_celsius" + FIRST + 41);
    NodeView node = cluster.node("gpu01");
    assertThat(node.findings()).isEmpty();
    assertThat(node.blindSpots())
        .allMatch(
            spot -> spot.device().equals("0000:28:00.0") && spot.reason().contains("crashed"));
  }

  @Test
  void anEventIsFollowedByAReadingAndTheChildEndsWithTheAgent() throws Exception {
    HostTree tree = tree("gpu01", 2, 0);
    tree.installNvml();
    cluster.startCollector("");
    agent = cluster.startAgent("gpu01", tree, Map.of("RACKMEDIC_TELEMETRY_INTERVAL", "10m"));
    cluster.awaitMetrics(HEALTHY);
    await().atMost(Cluster.TIMEOUT).until(() -> Files.exists(tree.at("/run/nvml/waiting")));

    tree.write("/run/nvml/warm", "");
    tree.write("/run/nvml/event", "");

    cluster.awaitMetrics("rackmedic_gpu_temperature_celsius" + FIRST + 61);
    ProcessHandle child = agent.process().children().findFirst().orElseThrow();
    assertThat(Path.of("/proc/" + child.pid() + "/comm")).hasContent(NvmlServer.PROCESS_NAME);
    agent.process().destroyForcibly();
    await().atMost(Cluster.TIMEOUT).until(() -> !isLoadedBy(child));
  }

  /** A process that has ended has no maps, even if nobody has reaped it. */
  private static boolean isLoadedBy(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/maps")).contains("libnvidia-ml");
    } catch (IOException e) {
      return false;
    }
  }

  @Test
  void anIdleNodesLibraryIsClosedBetweenReadings() throws Exception {
    HostTree tree = startNode();
    tree.write("/run/nvml/idle", "");
    cluster.awaitMetrics("rackmedic_gpu_utilization_ratio" + FIRST + 0);

    tree.write("/run/nvml/warm", "");

    cluster.awaitMetrics("rackmedic_gpu_temperature_celsius" + FIRST + 61);
    await().atMost(Cluster.TIMEOUT).until(() -> !tree.hasNvmlOpen());
  }

  @ParameterizedTest
  @CsvSource({"-DBLACKWELL, true", "-DNO_COUNTERS, false"})
  void nvlinkCountersAreReadInTheirNewFieldsOrAreABlindSpot(String flag, boolean read)
      throws Exception {
    HostTree tree = tree("gpu01", 2, 0);
    tree.installNvml(flag);

    Program check = Program.rackmedic(folder, "check", "--root", tree.root());

    assertThat(check.exitCode()).as(check.out()).isEqualTo(read ? 0 : 3);
    assertThat(check.out().contains("error counters")).isEqualTo(!read);
  }

  @Tag("full")
  @Test
  void aHoldMakesTheAgentLetGoOfTheLibraryAndStopsRepairs() throws Exception {
    HostTree tree = startNode();
    assertThat(tree.hasNvmlOpen()).isTrue();

    assertThat(cluster.client("hold", "gpu[01]", "--reason", "driver upgrade").succeeded().out())
        .contains("on hold: driver upgrade");
    await().atMost(Cluster.TIMEOUT).until(() -> !tree.hasNvmlOpen());
    tree.removeUvmNodes();
    cluster.awaitMetrics(
        "rackmedic_repair_waiting{node=\"gpu01\",action=\"make-device-nodes\",guard=\"hold\"} 1");
    assertThat(cluster.repairs()).isEmpty();

    cluster.client("release", "gpu01").succeeded();
    cluster.awaitOutcomes(Outcome.REPAIRED);
    await().atMost(Cluster.TIMEOUT).until(tree::hasNvmlOpen);
  }

  @Test
  void aHoldAndItsReleaseDoNotDrainANodeForAContainersOldMismatch() throws Exception {
    HostTree tree = tree("gpu01", 2, 1);
    tree.installNvml();
    tree.write("/dev/kmsg", "4,1,1000000,-;NVRM: API mismatch: the client has the version 1");
    cluster.startCollector("automation: auto");
    agent = cluster.startAgent("gpu01", tree, QUICK);
    cluster.awaitMetrics(HEALTHY);

    cluster.client("hold", "gpu01", "--reason", "a look").succeeded();
    cluster.awaitMetrics(UNKNOWN);
    agent.kill();
    Files.writeString(
        tree.at("/dev/kmsg"),
        "4,2,2000000,-;NVRM: API mismatch: the client has the version 2\n",
        StandardOpenOption.APPEND);
    cluster.startAgent("gpu01", tree, QUICK);
    await()
        .atMost(Cluster.TIMEOUT)
        .until(() ->
            cluster.node("gpu01").blindSpots().stream()
                .anyMatch(spot -> spot.check().equals("kernel-log")));
    cluster.awaitMetrics(UNKNOWN);

    cluster.client("release", "gpu01").succeeded();
    cluster.awaitMetrics(HEALTHY);
    assertThat(cluster.history("gpu01"))
        .extracting(HistoryEntry::type)
        .doesNotContain("proposed", "treatment");
    assertThat(cluster.repairs()).isEmpty();
  }

  @Test
  void theSelfTestReadsTheWidthOfTheLink() throws Exception {
    HostTree tree = tree("gpu01", 1, 0);
    tree.installNvml("-DNARROW");
    tree.installLibrary("cuda_stand_in.c", "libcuda.so.1", "-O2", "-lm");
    tree.write("/run/nvml/idle", "");
    assertThat(
            Program.rackmedic(folder, "test", "gpu", "--root", tree.root(), "--output", "json")
                .succeeded()
                .out())
        .containsPattern("\"pcieLanes\" ?: \"8\"");
  }

  @ParameterizedTest
  @CsvSource({"-DOLD, 11", "-DNEW, 10"})
  void olderLibrariesAreReadThroughTheirOlderFunctions(String flag, long gibibytesUsed)
      throws Exception {
    HostTree tree = tree("gpu01", 0, 0);
    tree.installNvml(flag);
    Nvml nvml = Host.at(tree.root()).nvml();
    List<NvmlGpu> gpus = nvml.sample(List.of()).gpus();
    nvml.terminate();

    assertThat(gpus).extracting(NvmlGpu::pci).containsExactly("0000:18:00.0", "0000:28:00.0");
    assertThat(gpus.getFirst().failed()).isEmpty();
    assertThat(gpus.getFirst().values())
        .doesNotContainKeys(NvmlValue.RECOVERY_ACTION)
        .contains(
            entry(NvmlValue.MEMORY_USED_BYTES, gibibytesUsed << 30),
            entry(NvmlValue.FABRIC_STATE, 3L),
            entry(NvmlValue.FABRIC_STATUS, 0L),
            entry(NvmlValue.ROWS_REMAPPED_CORRECTABLE, 3L),
            entry(NvmlValue.ROWS_REMAPPED_UNCORRECTABLE, 1L),
            entry(NvmlValue.NVLINKS_ACTIVE, 0b1111L),
            entry(NvmlValue.NVLINK_REPLAYS, 10L + 11 + 12 + 13));
  }

  @ParameterizedTest
  @CsvSource({"lost, gpu-lost 0000:28:00.0", "mismatch, driver-mismatch nvidia"})
  void theLibrarysErrorCodesBecomeFindings(String control, String finding) throws Exception {
    HostTree tree = tree("gpu01", 2, 0);
    tree.installNvml();
    tree.write("/run/nvml/" + control, "");
    Program check = Program.rackmedic(folder, "check", "--root", tree.root());
    assertThat(check.out()).contains(finding);
    assertThat(check.exitCode()).isEqualTo(2);
  }
}
