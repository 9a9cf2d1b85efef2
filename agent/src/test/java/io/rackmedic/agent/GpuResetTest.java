package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.NvmlCode;
import io.rackmedic.agent.host.NvmlValue;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.pci.PciBus;
import io.rackmedic.agent.selftest.MigDevices;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Remedy;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Finding;
import io.rackmedic.core.testing.GpuLevel;
import io.rackmedic.core.testing.TestResult;
import io.rackmedic.core.testing.TestVerdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stands between an order to reset a GPU and a node that is as it was. */
class GpuResetTest {
  private static final String GPU = NvidiaSmiStandIn.MIG_GPU;
  private static final Action RESET_ONE = new Action.ResetGpu(List.of(GPU));
  private static final Action RESET_ALL = new Action.ResetGpu(List.of());
  private static final String FABRIC_MANAGER = "nvidia-fabricmanager";

  private final RepairHarness repairs = new RepairHarness();
  private final AgentHarness harness = repairs.harness;
  private final SimulatedHost host = repairs.host;
  private final NvidiaSmiStandIn smi = new NvidiaSmiStandIn(host);

  private ActionResult assertWorks(Action action) {
    ActionResult result = harness.start().order(action);
    assertThat(result.status()).as(result.detail()).isEqualTo(ActionResult.Status.RAN);
    assertThat(result.steps()).isNotEmpty().allMatch(Step::succeeded);
    assertThat(result.unrestored()).isNull();
    return result;
  }

  private void addSwitchAndFabricManager() {
    host.kernel().addPciDevice("0000:c4:00.0", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch");
    host.files()
        .putLink(
            "/etc/systemd/system/multi-user.target.wants/" + FABRIC_MANAGER + ".service", "unit");
    repairs.runService(FABRIC_MANAGER, "nv-fabricmanage", "/dev/nvidia0");
  }

  private void startPod(String program) {
    host.kernel().startProcess(80, program, 0, "/dev/nvidia0");
    host.files()
        .put(
            "/proc/80/cgroup",
            "0::/kubepods.slice/kubepods-besteffort.slice/cri-containerd-1f.scope");
    host.control().install("systemd-run", _ -> {});
    host.control()
        .install(
            "kill",
            _ -> {
              if (!repairs.isActive("kubelet")) {
                host.kernel().endProcess(80);
              }
            });
  }

  @Test
  void aSwitchsFaultIsOverOnlyOnceTheSwitchesHaveBeenReset() {
    addSwitchAndFabricManager();
    host.kernel()
        .log("nvidia-nvswitch0: SXid (PCI:0000:c4:00.0): 20034, Fatal, Link 30 LTSSM Fault Up");
    assertWorks(RESET_ONE);
    assertThat(harness.faults()).containsExactly("active nvswitch-sxid 20034 0000:c4:00.0");

    assertWorks(RESET_ALL);

    assertThat(smi.switchesWereReset).isTrue();
    assertThat(harness.faults()).containsExactly("over nvswitch-sxid 20034 0000:c4:00.0");
  }

  @Test
  void aV100IsResetWithItsPeers() {
    host.files().put(PciBus.DEVICES + GPU + "/device", "0x1db5");

    assertThat(assertWorks(RESET_ONE).steps())
        .extracting(Step::command)
        .containsExactly("nvidia-smi --gpu-reset");
  }

  @Test
  void nvidiaDrmIsUnloadedAndPutBack() {
    host.kernel().load("nvidia_drm", Map.of());

    assertWorks(RESET_ONE);

    assertThat(host.kernel().isLoaded("nvidia_drm")).isTrue();
  }

  @Test
  void aFabricManagerThatDiesAfterTheGpusRegisteredIsStartedOnlyAfterTheirReset() {
    addSwitchAndFabricManager();
    host.gpus().set(0, NvmlValue.FABRIC_STATE, 3);
    harness.start();
    repairs.crash(FABRIC_MANAGER);
    List<Finding> findings = harness.runUntilDebounced().report().findings();
    assertThat(findings).extracting(Finding::needs).containsExactly("reset");
    assertThat(Remedy.of(findings)).isEmpty();

    assertThat(assertWorks(RESET_ONE).steps())
        .extracting(Step::command)
        .containsExactly(
            "nvidia-smi --gpu-reset", "systemctl start " + FABRIC_MANAGER + ".service");
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
  }

  @Test
  void thatTheyRegisteredIsKeptAcrossARestartButNotAReboot() {
    addSwitchAndFabricManager();
    host.gpus().set(0, NvmlValue.FABRIC_STATE, 3);
    harness.start().runUntilDebounced();
    repairs.crash(FABRIC_MANAGER);
    host.gpus().failLibraryWith(NvmlCode.UNKNOWN_ERROR);

    assertThat(Remedy.of(harness.start().runUntilDebounced().report().findings())).isEmpty();
    assertThat(Remedy.of(harness.reboot().runUntilDebounced().report().findings()))
        .extracting(remedy -> remedy.action().title())
        .containsExactly("start-service " + FABRIC_MANAGER);
  }

  @Test
  void oneThatNoGpuHasRegisteredWithIsSimplyStarted() {
    addSwitchAndFabricManager();
    repairs.crash(FABRIC_MANAGER);

    assertThat(Remedy.of(harness.start().report().findings()))
        .extracting(remedy -> remedy.action().title())
        .containsExactly("start-service " + FABRIC_MANAGER);
  }

  @Test
  void aFabricManagerOutsideSystemdBarsOnlyTheResetOfAll() {
    host.kernel().addPciDevice("0000:c4:00.0", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch");
    host.kernel().startProcess(81, "nv-fabricmanage", 0, "/dev/nvidia0");

    assertThat(harness.start().order(RESET_ALL).detail()).contains("runs outside systemd");
    assertThat(repairs.ran).isEmpty();
    assertWorks(RESET_ONE);

    host.control().installFailing("systemctl", "Failed to connect to bus");
    assertThat(harness.order(RESET_ALL).passing()).as("not knowing leads to no reboot").isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nvidia-device-p", "nvidia-gpu-devi", "gpu-kubelet-plu", "dcgm-exporter"})
  void aMonitorInAPodIsNoJobAndIsKeptAwayWhileTheKubeletIsStopped(String program) {
    repairs.runService("kubelet", "kubelet", "/dev/null");
    startPod(program);

    assertThat(assertWorks(RESET_ONE).steps())
        .extracting(step -> step.command().replaceFirst(" --unit.*", ""))
        .containsExactly(
            "systemd-run",
            "systemctl stop kubelet",
            "kill 80",
            "nvidia-smi --gpu-reset -i " + GPU,
            "systemctl start kubelet",
            "systemctl stop rackmedic-start-kubelet.timer");
  }

  @Test
  void oneThatCannotBeKeptAwayPutsTheResetOffSoThatNoRebootFollows() {
    startPod("nvidia-device-p");

    ActionResult result = harness.start().order(RESET_ONE);

    assertThat(result.passing()).isTrue();
    assertThat(result.detail()).contains("nvidia-device-p (process 80)", "no kubelet unit");
    assertThat(repairs.ran).isEmpty();
  }

  @Test
  void soDoesAMonitorThatWasStartedByHand() {
    host.kernel().startProcess(80, "nv-hostengine", 0, "/dev/nvidia0");

    assertThat(harness.start().order(RESET_ONE))
        .isEqualTo(
            ActionResult.deferred(
                "nv-hostengine (process 80) has nvidia0 open, and Rackmedic cannot stop it"));
  }

  @Test
  void dgxsMonitorIsKnownByItsUnit() {
    repairs.runService("nvsm", "python3", "/dev/nvidia0");
    host.files().put("/proc/500/cgroup", "0::/system.slice/nvsm-core.service");

    assertWorks(RESET_ONE);

    assertThat(repairs.isActive("nvsm")).isTrue();
  }

  private Map<Integer, NvidiaSmiStandIn.Instance> partition() {
    smi.addInstance(0, "19", "whole");
    smi.addInstance(2, "19");
    smi.addInstance(4, "9", "0", "0");
    return Map.of(
        0, new NvidiaSmiStandIn.Instance("19", List.of("whole")),
        2, new NvidiaSmiStandIn.Instance("19", List.of()),
        4, new NvidiaSmiStandIn.Instance("9", List.of("0", "0")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theMigLayoutComesBack(boolean reset) {
    Map<Integer, NvidiaSmiStandIn.Instance> layout = partition();

    assertWorks(reset ? RESET_ONE : new Action.ReloadGpuDriver());

    assertThat(smi.instances).isEqualTo(layout);
  }

  @Test
  void itAlsoComesBackIfTheAgentIsKilledMeanwhile() {
    Map<Integer, NvidiaSmiStandIn.Instance> layout = partition();
    harness.start();
    repairs.killAfter(4, RESET_ONE);
    assertThat(smi.instances).isEmpty();

    harness.start();

    assertThat(smi.instances).isEqualTo(layout);
  }

  @Test
  void aLayoutThatCannotBeReadOrMadeIsForAPerson() {
    partition();
    repairs.before("-cgi 9", () -> smi.migMode = false);
    assertThat(harness.start().order(RESET_ONE).unrestored()).contains("No MIG-enabled devices");

    partition();
    host.control().installFailing("nvidia-smi", "Driver/library version mismatch");
    assertThat(harness.order(RESET_ONE).unrestored())
        .as("a reset that fails loses nothing")
        .isNull();
    assertThat(harness.order(new Action.ReloadGpuDriver()).unrestored())
        .contains("must be made again");
  }

  @Test
  void soIsOneThatARebootDestroysUnlessAManagerIsThere() {
    partition();
    assertThat(harness.start().order(new Action.Reboot()).unrestored()).contains("MIG instances");

    host.kernel().startProcess(82, "nvidia-mig-mana", 0, "/dev/null");
    assertWorks(new Action.Reboot());
  }

  private List<String> losses() {
    return harness.results().stream()
        .map(ActionResult::unrestored)
        .filter(Objects::nonNull)
        .toList();
  }

  @Test
  void aLayoutThatCouldNotBeSavedIsToldOnceThoughTheAgentIsKilled() {
    partition();
    host.control().installFailing("nvidia-smi", "Driver/library version mismatch");
    harness.start();
    repairs.killBefore("modprobe nvidia", new Action.ReloadGpuDriver());

    harness.start().run(5).start().run(5);

    assertThat(losses()).singleElement().asString().contains("must be made again");
  }

  @Test
  void soIsOneThatCouldNotBeMadeAgain() {
    partition();
    repairs.runService("nvidia-dcgm", "nv-hostengine", "/dev/nvidia0");
    host.control()
        .wrap(
            "nvidia-smi",
            (launch, plain) -> {
              smi.migMode &= !launch.arguments().contains("-cgi");
              return plain.apply(launch);
            });
    harness.start();
    repairs.killBefore("systemctl start nvidia-dcgm", RESET_ONE);

    harness.start().run(5);

    assertThat(losses()).singleElement().asString().contains("No MIG-enabled devices");
  }

  @Test
  void soIsOneWhoseRebootEndsTheAgentBeforeItsResult() {
    partition();
    harness.start();
    repairs.killBefore("systemctl reboot", new Action.Reboot());

    harness.reboot().run(5).start().run(5);

    assertThat(losses()).singleElement().asString().contains("destroyed the MIG instances");
  }

  @Test
  void soIsOneThatWasDownWhenTheNodeCrashed() {
    partition();
    harness.start();
    repairs.killBefore("--gpu-reset", RESET_ONE);

    harness.reboot().run(5).start().run(5);

    assertThat(losses()).singleElement().asString().contains("rebooted before", "-cgi");
  }

  @Test
  void aLossIsToldEvenIfItsCommandIsForgotten() throws IOException {
    harness.storage.write(
        "restore.json", "{\"bootId\": \"earlier\", \"debts\": [], \"losses\": [\"a layout\"]}");

    harness.start().run(5).start().run(5);

    assertThat(losses()).containsExactly("a layout");
  }

  @Test
  void eachMigInstanceIsTested() {
    smi.addInstance(0, "19", "whole");
    smi.addInstance(4, "9", "whole");
    var tested = new ArrayList<String>();
    host.control()
        .wrap(
            Launch.OWN_JAVA,
            (launch, plain) -> {
              if (launch.arguments().contains(MigDevices.class.getName())) {
                return Running.ended(new Step(launch.shown(), 0, "MIG-at-0\nMIG-at-4"));
              }
              tested.add(launch.environment().get("CUDA_VISIBLE_DEVICES"));
              return plain.apply(launch);
            });
    var test = new Action.TestGpus(List.of(), GpuLevel.QUICK, 0.9);

    assertThat(harness.start().order(test).tests())
        .extracting(TestResult::verdict)
        .containsExactly(TestVerdict.PASSED, TestVerdict.PASSED);
    assertThat(tested)
        .containsExactly(
            "MIG-at-0", "MIG-at-4", SimulatedGpus.uuid("node", SimulatedGpus.address(1)));

    host.tests().gpus().fail(GPU, "a wrong bit");
    assertThat(harness.order(test).tests().getFirst())
        .extracting(TestResult::verdict, TestResult::summary)
        .containsExactly(TestVerdict.FAILED, "MIG-at-0: simulated: a wrong bit");
  }
}
