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
  private final AgentHarness harness = new AgentHarness(2, 2);
  private final SimulatedHost host = harness.host;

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
    harness.start().host.kernel().unload(module);
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly(severity + " module-missing " + module);
    assertThat(harness.reading(Metric.MODULE_LOADED, module)).contains(0.0);

    harness.fix();
    assertThat(harness.run(1).findings()).isEmpty();
  }

  @Test
  void withNoDriverOnlyTheRootCauseIsReportedAndTheGpusAreStillListed() {
    host.gpus().unloadDriver();
    assertThat(harness.checkedFindings()).containsExactly("failed module-missing nvidia");
    assertThat(harness.check().gpus()).hasSize(2);
  }

  @Test
  void optionalModulesAreNeededOnlyOnceTheNodeHasHadThem() {
    assertThat(harness.start().findings()).isEmpty();
    harness.remembered =
        new Baseline(0, Set.of(), Map.of(), Set.of("nvidia_peermem", "rdma_cm"), Map.of());
    assertThat(harness.start().runUntilDebounced().findings())
        .containsExactly(
            "degraded module-missing nvidia_peermem", "degraded module-missing rdma_cm");

    harness.send(new CollectorMessage.Guidance(harness.report().baseline().accepted(), null, null));
    assertThat(harness.findings()).isEmpty();
  }

  @Test
  void peermemIsLoadedAgainAfterARebootThatLostIt() {
    harness.remembered = new Baseline(0, Set.of(), Map.of(), Set.of("nvidia_peermem"), Map.of());
    Action remedy =
        Remedy.forFaults(harness.start().report().findings(), List.of()).getFirst().action();
    assertThat(harness.order(remedy).steps())
        .extracting(Step::command)
        .containsExactly("modprobe nvidia_peermem");
    assertThat(harness.findings()).isEmpty();
  }

  @Test
  void onlyTheOutOfTreeStackHasAnOfedVersion() {
    host.files().put("/sys/module/mlx5_core/version", "24.10-1.1.4");
    assertThat(harness.check().versions())
        .containsEntry("nvidia-driver", SimulatedGpus.DRIVER)
        .doesNotContainKey("ofed");
    host.kernel().load("mlx_compat", Map.of());
    assertThat(harness.check().versions()).containsEntry("ofed", "24.10-1.1.4");
  }

  @Test
  void modulesBuiltIntoTheKernelAreNotMissing() {
    String devices = host.files().optionalText("/proc/devices").orElseThrow();
    Stream.of("ib_core", "ib_uverbs", "ib_umad", "mlx5_core", "mlx5_ib")
        .forEach(host.kernel()::unload);
    host.files().put("/proc/devices", devices);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void gpusPassedToVirtualMachinesNeedNothing() {
    host.gpus().unloadDriver();
    Stream.of(0, 1).forEach(gpu -> host.kernel().bind(SimulatedGpus.address(gpu), "vfio-pci"));
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(harness.start().order(new Action.LoadModule(KernelModule.NVIDIA)).detail())
        .contains("virtual machines");
  }

  @Test
  void nodesThatOutliveAReloadAreWrongThoughTheyExist() {
    harness.start().host.kernel().unload("nvidia_uvm");
    host.gpus().loadUvm();
    assertThat(harness.runUntilDebounced().findings())
        .containsExactly(
            "failed device-node-wrong /dev/nvidia-uvm",
            "degraded device-node-wrong /dev/nvidia-uvm-tools");
    assertThat(harness.report().findings().getFirst().evidence())
        .isEqualTo(
            "/dev/nvidia-uvm is a character device 509:0; it should be character device 508:0");

    host.gpus().makeUvmNodes();
    assertThat(harness.run(1).findings()).isEmpty();
  }

  @Test
  void theMinorComesFromTheDriverAndNotFromTheIndex() {
    host.files()
        .put(
            "/proc/driver/nvidia/gpus/" + SimulatedGpus.address(1) + "/information",
            "Device Minor: \t 6");
    assertThat(harness.checkedFindings())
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
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void nodesMadeOnDemandCanBeStaleButNotMissing() {
    host.kernel().load("nvidia", Map.of("nvidia", 195, "nvidia-caps", 240, "nvidia-nvlink", 241));
    assertThat(harness.check().findings()).isEmpty();
    host.kernel().makeNode("/dev/nvidia-caps/nvidia-cap2", 239, 2);
    assertThat(harness.checkedFindings())
        .containsExactly("degraded device-node-wrong /dev/nvidia-caps/nvidia-cap2");
  }

  @Test
  void aPassingStateRaisesNothing() {
    harness.start().host.gpus().removeUvmNodes();
    harness.run(2).host.gpus().makeUvmNodes();
    assertThat(harness.runUntilDebounced().events()).isEmpty();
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
    harness.start().host.files().put(file, "\0\u00ff not this");
    assertThat(harness.run(90).events()).isEmpty();
    assertThat(harness.check().findings()).isEmpty();
  }

  @Test
  void aFindingStandsWhileItCannotBeSeen() {
    host.gpus().removeUvmNodes();
    harness.start().host.files().putUnreadable("/proc/devices", "Input/output error");
    assertThat(harness.runUntilDebounced().findings()).hasSize(2);
    assertThat(Remedy.forFaults(harness.report().findings(), harness.report().blindSpots()))
        .isEmpty();
  }

  @Test
  void nvmlIsNotOpenedWhenThatWouldItselfRepairTheNode() {
    host.gpus().setJob(true);
    host.gpus().removeUvmNodes();
    harness.start();
    assertThat(host.gpus().isLibraryOpen()).isFalse();
  }

  @Test
  void missingNvmlIsUnknownAndHoldsUpNoRepair() {
    host.gpus().failLibraryWith(NvmlCode.NO_LIBRARY);
    host.gpus().removeUvmNodes();
    LocalCheck.Result result = harness.fix();
    assertThat(result.repairs())
        .singleElement()
        .extracting(LocalCheck.Attempt::outcome)
        .isEqualTo(Outcome.REPAIRED);
    assertThat(result.health()).isEqualTo(Health.UNKNOWN);
  }
}
