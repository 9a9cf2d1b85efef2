package io.rackmedic.collector.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.collector.fleet.FleetView;
import io.rackmedic.core.job.JobReport.Addresses;
import io.rackmedic.core.job.NcclStatus;
import io.rackmedic.core.job.NodeDirectory;
import io.rackmedic.core.node.Gpu;
import io.rackmedic.core.node.Port;
import io.rackmedic.core.reading.Metric;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Two samples of a job with four GPUs and one port on each of three nodes. */
class RunningJobTest {
  private final JobSample before = training(0);
  private final JobSample after = training(20);
  private LiveReport.Told firstAnswer;
  private LiveReport.Told secondAnswer;

  private static JobSample training(int seconds) {
    var sample =
        new JobSample(
            Duration.ofSeconds(seconds), new LinkedHashMap<>(), new LinkedHashMap<>(), List.of());
    for (String node : List.of("n1", "n2", "n3")) {
      for (int index = 0; index < 4; index++) {
        var values =
            new EnumMap<>(
                Map.of(
                    Metric.GPU_UTILIZATION,
                    1.0,
                    Metric.GPU_SM_CLOCK,
                    1980e6,
                    Metric.GPU_POWER_LIMIT,
                    700.0,
                    Metric.GPU_SM_ACTIVE,
                    0.9,
                    Metric.GPU_TENSOR_ACTIVE,
                    0.5,
                    Metric.GPU_MEMORY_ACTIVE,
                    0.3,
                    Metric.GPU_NVLINK_ERRORS,
                    5000.0,
                    Metric.GPU_PCIE_LANES,
                    16.0));
        var gpu =
            new GpuSample(
                node,
                new Gpu("g" + index, "nvidia", "H200", null, null, null, null, index, null, null),
                values,
                new HashSet<>());
        sample.gpus().put(gpu.key(), gpu);
      }
      putPort(sample, node, 400, 0, 0);
    }
    return sample;
  }

  private static void putPort(
      JobSample sample, String node, int gbps, double bytes, double errors) {
    var port =
        new PortSample(
            node,
            new Port(
                "mlx5_0",
                1,
                "ACTIVE",
                null,
                BigDecimal.valueOf(gbps),
                null,
                null,
                null,
                null,
                null,
                null,
                null),
            bytes,
            errors);
    sample.ports().put(port.key(), port);
  }

  /** In both samples, those whose node and name begin so. */
  private Stream<GpuSample> gpus(String start) {
    return Stream.of(before, after)
        .flatMap(sample -> sample.gpus().values().stream())
        .filter(gpu -> String.join(" ", gpu.key()).startsWith(start));
  }

  private void set(String start, Metric metric, double value) {
    gpus(start).forEach(gpu -> gpu.values().put(metric, value));
  }

  private void hold(String start, String reason) {
    gpus(start).forEach(gpu -> gpu.heldBy().add(reason));
  }

  private LiveReport report() {
    var directory = new NodeDirectory(List.of(new Addresses("n3", List.of("192.0.2.3"), Map.of())));
    return LiveReport.of(
        new LiveReport.Look(before, firstAnswer),
        new LiveReport.Look(after, secondAnswer),
        directory,
        new FleetView());
  }

  private List<String> suspects() {
    return report().suspects().stream()
        .map(
            it -> it.confidence().word() + " " + it.node() + ": " + String.join(" ", it.evidence()))
        .toList();
  }

  @Test
  void aSlowClockIsNamedIfItLasts() {
    after.gpus().get(List.of("n1", "g0")).values().put(Metric.GPU_SM_CLOCK, 900e6);
    set("n2 g1", Metric.GPU_SM_CLOCK, 1200e6);
    set("n3 g1", Metric.GPU_SM_CLOCK, 1800e6);
    assertThat(suspects())
        .containsExactly(
            "possible n2: GPU 1 (g1) runs at 1,200 MHz, against 1,980 for the job's other GPUs.");
  }

  @Test
  void unequalWorkAccusesNobody() {
    set("n1 g0", Metric.GPU_TENSOR_ACTIVE, 0.05);
    set("n1 g1", Metric.GPU_UTILIZATION, 0.1);
    set("n1 g1", Metric.GPU_SM_CLOCK, 345e6);
    set("n1 g1", Metric.GPU_PCIE_LANES, 1);
    set("n2 g0", Metric.GPU_SM_CLOCK, 1400e6);
    hold("n2 g0", "power-cap");
    assertThat(suspects()).isEmpty();
    assertThat(report().hangs()).isFalse();
  }

  @Test
  void atThePowerLimitOnlyMoreWorkExcusesALowerClock() {
    hold("n", "power-cap");
    set("n1 g0", Metric.GPU_SM_CLOCK, 1400e6);
    set("n2 g0", Metric.GPU_SM_CLOCK, 1400e6);
    set("n2 g0", Metric.GPU_TENSOR_ACTIVE, 0.9);
    assertThat(suspects()).singleElement().asString().startsWith("possible n1");

    set("n2 g0", Metric.GPU_POWER_LIMIT, 400);
    assertThat(suspects().getLast())
        .endsWith("Its power limit is 400 W, against 700 for the job's other GPUs.");
  }

  @Test
  void throttlingAndErrorsCountOnlyAgainstFellowsThatLackThem() {
    hold("n1 g2", "thermal");
    after.gpus().get(List.of("n2", "g3")).values().put(Metric.GPU_NVLINK_ERRORS, 5400.0);
    after.gpus().get(List.of("n2", "g2")).values().put(Metric.GPU_NVLINK_ERRORS, 5003.0);
    assertThat(suspects())
        .satisfiesExactly(
            first -> assertThat(first).contains("n1: GPU 2", "throttled (thermal)"),
            second -> assertThat(second).contains("n2: GPU 3", "400 NVLink errors"));

    hold("n", "thermal");
    after
        .gpus()
        .values()
        .forEach(gpu -> gpu.values().merge(Metric.GPU_NVLINK_ERRORS, 100.0, Double::sum));
    assertThat(suspects()).isEmpty();
  }

  @Test
  void aPortIsComparedByItsRateAndItsErrors() {
    putPort(after, "n1", 200, 0, 0);
    putPort(after, "n3", 400, 0, 50);
    assertThat(suspects())
        .satisfiesExactly(
            first -> assertThat(first).contains("n1: Port mlx5_0/1 runs at 200 Gb/s, against 400"),
            second -> assertThat(second).contains("n3: Port mlx5_0/1 counted 50 link errors"));
  }

  private void waitInACollective() {
    set("n", Metric.GPU_SM_ACTIVE, 0.12);
    set("n", Metric.GPU_TENSOR_ACTIVE, 0);
    set("n", Metric.GPU_MEMORY_ACTIVE, 0.001);
  }

  @Test
  void busyGpusThatGetNothingDoneHangAndAnIdleOneIsAHint() {
    waitInACollective();
    set("n2 g2", Metric.GPU_UTILIZATION, 0);
    assertThat(report().hangs()).isTrue();
    assertThat(suspects())
        .containsExactly("hint n2: GPU 2 (g2) is idle while the job's others wait.");
  }

  @Test
  void trafficOrArithmeticWithNoTensorCoresIsNoHang() {
    waitInACollective();
    putPort(after, "n1", 400, 50e9, 0);
    assertThat(report().hangs()).isFalse();

    putPort(after, "n1", 400, 0, 0);
    set("n1 g0", Metric.GPU_SM_ACTIVE, 0.95);
    assertThat(report().hangs()).isFalse();
  }

  private static LiveReport.Told behind(long launched) {
    return new LiveReport.Told(
        "n1",
        new NcclStatus(
            null,
            List.of(new NcclStatus.Rank("aa", 9, "192.0.2.3", 71, 1, launched, launched + 1))));
  }

  @Test
  void aRankThatStandsStillIsAHintAndOnOlderGpusTheOnlySignOfAHang() {
    firstAnswer = behind(5);
    secondAnswer = behind(6);
    assertThat(suspects()).isEmpty();

    secondAnswer = behind(5);
    assertThat(suspects())
        .singleElement()
        .asString()
        .startsWith("hint n3: NCCL says that rank 9 (process 71) stays at operation 5");
    assertThat(report().hangs()).as("the GPUs still work").isFalse();

    gpus("n").forEach(gpu -> gpu.values().keySet().retainAll(List.of(Metric.GPU_UTILIZATION)));
    assertThat(report().hangs()).isTrue();
  }
}
