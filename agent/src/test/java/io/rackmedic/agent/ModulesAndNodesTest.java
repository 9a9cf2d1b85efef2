package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.KernelModule;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Health;
import io.rackmedic.core.node.Baseline;
import io.rackmedic.core.reading.Metric;
import io.rackmedic.core.wire.CollectorMessage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernel modules and device nodes: raised, not raised on the healthy look-alike, cleared. */
class ModulesAndNodesTest {
  private final AgentHarness bench = new AgentHarness(2, 2);
  private final SimulatedHost host = bench.host;

  @ParameterizedTest
  @CsvSource({"0, 0", "8, 0", "0, 8", "8, 8"})
  void hardwareThatANodeLacksIsNeitherAFaultNorUnknown(int gpus, int ports) {
    LocalCheck.Result result = new AgentHarness(gpus, ports).check();
    assertThat(result.health()).isEqualTo(Health.HEALTHY);
    assertThat(result.findings()).isEmpty();
    assertThat(result.gpus()).hasSize(gpus);
    assertThat(result.ports()).hasSize(ports);
  }

  @ParameterizedTest
  @CsvSource({"nvidia_uvm, failed", "ib_uverbs, failed", "mlx5_ib, failed", "ib_umad, degraded"})
  void aNeededModuleIsMissedUntilItIsBack(String module, String severity) {
    bench.start().host.kernel().unload(module);
    assertThat(bench.runUntilBelieved().findings())
        .containsExactly(severity + " module-missing " + module);
    assertThat(bench.reading(Metric.MODULE_LOADED, module)).contains(0.0);

    bench.fix();
    assertThat(bench.run(1).findings()).isEmpty();
  }

  @Test
  void withNoDriverOnlyTheRootCauseIsReportedAndTheGpusAreStillListed() {
    host.gpus().unloadDriver();
    assertThat(AgentHarness.titles(bench.check().findings()))
        .containsExactly("failed module-missing nvidia");
    assertThat(bench.check().gpus()).hasSize(2);
  }

  @Test
  void optionalModulesAreNeededOnlyOnceTheNodeHasHadThem() {
    assertThat(bench.start().findings()).isEmpty();
    bench.remembered =
        new Baseline(0, Set.of(), Map.of(), Set.of("nvidia_peermem", "rdma_cm"), Map.of());
    assertThat(bench.start().runUntilBelieved().findings())
        .containsExactly(
            "degraded module-missing nvidia_peermem", "degraded module-missing rdma_cm");

    bench.tell(new CollectorMessage.Guidance(bench.report().baseline().accepted(), null, null));
    assertThat(bench.findings()).isEmpty();
  }

  @Test
  void peermemIsLoadedAgainAfterARebootThatLostIt() {
    bench.remembered = new Baseline(0, Set.of(), Map.of(), Set.of("nvidia_peermem"), Map.of());
    Action remedy =
        Remedy.forFaults(bench.start().report().findings(), List.of()).getFirst().action();
    assertThat(bench.order(remedy).steps())
        .extracting(Step::command)
        .containsExactly("modprobe nvidia_peermem");
    assertThat(bench.findings()).isEmpty();
  }

  @Test
  void onlyTheOutOfTreeStackHasAnOfedVersion() {
    host.files().put("/sys/module/mlx5_core/version", "24.10-1.1.4");
    assertThat(bench.check().versions())
        .containsEntry("nvidia-driver", SimulatedGpus.DRIVER)
        .doesNotContainKey("ofed");
    host.kernel().load("mlx_compat", Map.of());
    assertThat(bench.check().versions()).containsEntry("ofed", "24.10-1.1.4");
  }

  @Test
  void modulesBuiltIntoTheKernelAreNotMissing() {
    String devices = host.files().optionalText("/proc/devices").orElseThrow();
    Stream.of("ib_core", "ib_uverbs", "ib_umad", "mlx5_core", "mlx5_ib")
        .forEach(host.kernel()::unload);
    host.files().put("/proc/devices", devices);
    assertThat(bench.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void gpusPassedToVirtualMachinesNeedNothing() {
    host.gpus().unloadDriver();
    Stream.of(0, 1).forEach(gpu -> host.kernel().bind(SimulatedGpus.address(gpu), "vfio-pci"));
    assertThat(bench.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(bench.start().order(new Action.LoadModule(KernelModule.NVIDIA)).detail())
        .contains("virtual machines");
  }

  @Test
  void nodesThatOutliveAReloadAreWrongThoughTheyExist() {
    bench.start().host.kernel().unload("nvidia_uvm");
    host.gpus().loadUvm();
    assertThat(bench.runUntilBelieved().findings())
        .containsExactly(
            "failed device-node-wrong /dev/nvidia-uvm",
            "degraded device-node-wrong /dev/nvidia-uvm-tools");
    assertThat(bench.report().findings().getFirst().evidence())
        .isEqualTo(
            "/dev/nvidia-uvm is a character device 509:0; it should be character device 508:0");

    host.gpus().makeUvmNodes();
    assertThat(bench.run(1).findings()).isEmpty();
  }

  @Test
  void theMinorComesFromTheDriverAndNotFromTheIndex() {
    host.files()
        .put(
            "/proc/driver/nvidia/gpus/" + SimulatedGpus.address(1) + "/information",
            "Device Minor: \t 6");
    assertThat(AgentHarness.titles(bench.check().findings()))
        .containsExactly("failed device-node-missing /dev/nvidia6");
  }

  @Test
  void oldDriversAndBlockDevicesDoNotConfuseTheMajors() {
    host.files()
        .put(
            "/proc/devices",
"""
Character devices:
195 nvidia-frontend
231 infiniband_mad
231 infiniband_verbs
245 infiniband_verbs
508 nvidia-uvm-x
509 nvidia-uvm

Block devices:
7 nvidia\
""");
    assertThat(bench.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void nodesMadeOnDemandCanBeStaleButNotMissing() {
    host.kernel().load("nvidia", Map.of("nvidia", 195, "nvidia-caps", 240, "nvidia-nvlink", 241));
    assertThat(bench.check().findings()).isEmpty();
    host.kernel().makeNode("/dev/nvidia-caps/nvidia-cap2", 239, 2);
    assertThat(AgentHarness.titles(bench.check().findings()))
        .containsExactly("degraded device-node-wrong /dev/nvidia-caps/nvidia-cap2");
  }

  @Test
  void aPassingStateRaisesNothing() {
    bench.start().host.gpus().removeUvmNodes();
    bench.run(2).host.gpus().makeUvmNodes();
    assertThat(bench.runUntilBelieved().events()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/proc/devices",
        "/proc/modules",
        "/proc/uptime",
        "/proc/driver/nvidia/params",
        "/proc/driver/nvidia/gpus/0000:18:00.0/information",
        "/sys/class/infiniband_verbs/uverbs0/dev",
        "/sys/bus/pci/devices/0000:18:00.0/class"
      })
  void garbageIsNeverAFault(String file) {
    bench.start().host.files().put(file, "\0\u00ff not this");
    assertThat(bench.run(90).events()).isEmpty();
    assertThat(bench.check().findings()).isEmpty();
  }

  @Test
  void aFindingStandsWhileItCannotBeSeen() {
    host.gpus().removeUvmNodes();
    bench.start().host.files().putUnreadable("/proc/devices", "Input/output error");
    assertThat(bench.runUntilBelieved().findings()).hasSize(2);
    assertThat(Remedy.forFaults(bench.report().findings(), bench.report().blindSpots())).isEmpty();
  }

  @Test
  void nvmlIsNotOpenedWhenThatWouldItselfRepairTheNode() {
    host.gpus().removeUvmNodes();
    bench.start();
    assertThat(host.gpus().isLibraryOpen()).isFalse();
  }

  @Test
  void missingNvmlIsUnknownAndHoldsUpNoRepair() {
    host.gpus().failLibraryWith(NvmlCode.NO_LIBRARY);
    host.gpus().removeUvmNodes();
    LocalCheck.Result result = bench.fix();
    assertThat(result.repairs())
        .singleElement()
        .extracting(LocalCheck.Attempt::outcome)
        .isEqualTo(Outcome.REPAIRED);
    assertThat(result.health()).isEqualTo(Health.UNKNOWN);
  }
}
