package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.kernel.Boot;
import io.rackmedic.agent.repair.AgentServices;
import io.rackmedic.agent.repair.Repairer;
import io.rackmedic.agent.repair.UndoLog;
import io.rackmedic.agent.simulated.SimulatedGpus;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.agent.work.DeviceUsers;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.wire.CollectorMessage;
import io.rackmedic.core.wire.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Resets, the GPU driver's reload and the reboot. */
class DisruptiveRepairsTest {
  private static final String GPU = SimulatedGpus.address(1);
  private static final Action RESET_GPU = new Action.ResetGpu(List.of(GPU));
  private static final Action RELOAD = new Action.ReloadGpuDriver();
  private static final Action RESET_PORT = new Action.ResetPort(List.of("mlx5_1/1"));
  private static final Action REBOOT = new Action.Reboot();
  private static final String IBPORTSTATE = "ibportstate -C mlx5_1 -P 1 -D 0 1 ";

  private final RepairHarness repairs = new RepairHarness();
  private final AgentHarness harness = repairs.harness;
  private final SimulatedHost host = repairs.host;

  private void runGpuServices() {
    repairs.runService("nvidia-dcgm", "nv-hostengine", "/dev/nvidia0");
    repairs.runService("nvidia-fabricmanager", "nv-fabricmanage", "/dev/nvidia0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nvmlIsClosedThroughoutAndOpenedAgain(boolean reset) {
    var open = new ArrayList<Boolean>();
    host.gpus().setJob(true);
    assertThat(harness.start().host.gpus().isLibraryOpen()).isTrue();
    repairs.before(
        reset ? "--gpu-reset" : "rmmod nvidia_uvm",
        () -> {
          open.add(host.gpus().isLibraryOpen());
          open.add(harness.run(30).host.gpus().isLibraryOpen());
        });
    assertThat(harness.order(reset ? RESET_GPU : RELOAD).status())
        .isEqualTo(ActionResult.Status.RAN);
    assertThat(open).containsExactly(false, false);
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
    assertThat(host.gpus().isLibraryOpen()).isTrue();
  }

  @Test
  void oneGpusResetKeepsFabricManagerAndRestoresMonitorsAndPersistence() {
    runGpuServices();
    host.control().installAnswering("nvidia-smi", _ -> "Enabled");
    assertThat(harness.start().order(RESET_GPU).steps())
        .extracting(Step::command)
        .containsExactly(
            "systemctl stop nvidia-dcgm",
            "nvidia-smi -pm 0 -i " + GPU,
            "nvidia-smi --gpu-reset -i " + GPU,
            "nvidia-smi -pm 1 -i " + GPU,
            "systemctl start nvidia-dcgm");
  }

  @Test
  void aResetOfAllStopsFabricManagerTooAndRestoresItEvenIfItFails() {
    runGpuServices();
    host.control().installFailing("nvidia-smi", "In use by another client");
    assertThat(harness.start().order(new Action.ResetGpu(List.of())).steps())
        .extracting(Step::command)
        .containsExactly(
            "systemctl stop nvidia-dcgm",
            "systemctl stop nvidia-fabricmanager",
            "nvidia-smi --gpu-reset",
            "systemctl start nvidia-fabricmanager",
            "systemctl start nvidia-dcgm");
  }

  @Test
  void onlyASuccessfulResetOfThatGpuMakesItsXidHistory() {
    harness.start();
    host.kernel()
        .log(
            "NVRM: Xid (PCI:0000:28:00): 119, pid=4242, name=train, Timeout waiting for RPC from"
                + " GSP");
    List<String> faults = harness.runUntilDebounced().findings();
    assertThat(faults).isNotEmpty();
    harness.order(new Action.ResetGpu(List.of(SimulatedGpus.address(0))));
    host.control().installFailing("nvidia-smi", "Not Supported");
    harness.order(RESET_GPU);
    assertThat(harness.runUntilDebounced().findings()).isEqualTo(faults);
    host.control().install("nvidia-smi", _ -> {});
    harness.order(RESET_GPU);
    assertThat(harness.findings()).containsExactly("info gpu-xid 119 " + GPU);
    assertThat(harness.start().runUntilDebounced().findings())
        .containsExactly("info gpu-xid 119 " + GPU);
  }

  @Test
  void aGpuThatTheDriverDoesNotHaveIsARefusal() {
    assertThat(harness.start().order(new Action.ResetGpu(List.of("0000:ff:00.0"))))
        .isEqualTo(ActionResult.refused("NVIDIA's driver does not list 0000:ff:00.0"));
  }

  @Test
  void aProcessOnAGpuPutsThemAllOff() {
    host.kernel().startProcess(70, "train", 1234, "/dev/nvidia0");
    harness.start();
    assertThat(Stream.of(RESET_GPU, RELOAD, RESET_PORT, REBOOT).map(harness::order))
        .containsOnly(
            ActionResult.deferred("the node is in use: train (process 70) has nvidia0 open"));
    assertThat(repairs.ran).isEmpty();
  }

  @Test
  void aReloadPutsBackModulesDeviceNodesAndServicesInOrder() {
    runGpuServices();
    host.kernel().load("nvidia_peermem", Map.of());
    int major = host.gpus().uvmMajor();
    assertThat(harness.start().order(RELOAD).steps())
        .extracting(Step::command)
        .containsExactly(
            "systemctl stop nvidia-dcgm",
            "systemctl stop nvidia-fabricmanager",
            "rmmod nvidia_peermem",
            "rmmod nvidia_uvm",
            "rmmod nvidia",
            "modprobe nvidia",
            "modprobe nvidia_uvm",
            "modprobe nvidia_peermem",
            "nvidia-modprobe -u -c 0",
            "systemctl start nvidia-fabricmanager",
            "systemctl start nvidia-dcgm");
    assertThat(host.gpus().uvmMajor()).isNotEqualTo(major);
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
  }

  @Test
  void aModuleThatWillNotUnloadEndsTheReloadAndTheOthersComeBack() {
    repairs.before(
        "rmmod nvidia",
        () -> {
          if (!host.kernel().isLoaded("nvidia_uvm")) {
            host.control().installFailing("rmmod", "Module nvidia is in use");
          }
        });
    assertThat(harness.start().order(RELOAD).steps())
        .contains(new Step("rmmod nvidia", 1, "Module nvidia is in use"));
    assertThat(host.kernel().isLoaded("nvidia_uvm")).isTrue();
    assertThat(harness.runUntilDebounced().findings()).isEmpty();
  }

  @Test
  void anUnknownModuleOnTheDriverIsARefusal() {
    host.files().putLink("/sys/module/nvidia/holders/mmfs26", "mmfs26");
    repairs.assertRefuses(RELOAD, "the module mmfs26 holds nvidia");
  }

  @Test
  void aPortsResetIsNoFlapEvenWithNoGrace() {
    harness.config = harness.config.simulating();
    assertThat(harness.start().run(20).order(RESET_PORT).steps())
        .extracting(Step::command)
        .containsExactly(IBPORTSTATE + "reset");
    assertThat(
            harness.run(60).host.files().number(SimulatedPorts.folder(1) + "counters/link_downed"))
        .contains(1L);
    assertThat(repairs.flaps()).isEmpty();
    host.ports().count(1, "link_downed", 2);
    harness.run(20);
    assertThat(repairs.flaps()).containsExactly(new Event.Flapped("mlx5_1/1", 2));
  }

  @Test
  void mlxlinkIsPreferredAndAPortWhoseToggleFailsIsBroughtUpAgain() {
    host.control()
        .installRunning(
            "mlxlink",
            launch ->
                Running.ended(
                    new Step(launch.shown(), launch.arguments().contains("TG") ? 1 : 0, "")));
    assertThat(harness.start().order(RESET_PORT).steps())
        .extracting(Step::command)
        .containsExactly("mlxlink -d mlx5_1 --port_state TG", "mlxlink -d mlx5_1 --port_state UP");
  }

  @Test
  void ibportstateIsNotAskedTwiceNorForADisabledPort() {
    host.control().installFailing("ibportstate", "can't open UMAD port");
    assertThat(harness.start().order(RESET_PORT).steps())
        .extracting(Step::command)
        .containsExactly(IBPORTSTATE + "reset");

    host.ports().setState(1, "1: DOWN", "3: Disabled", "10 Gb/sec (4X SDR)");
    assertThat(harness.order(RESET_PORT))
        .isEqualTo(
            ActionResult.refused(
                "mlx5_1/1 is disabled, and ibportstate cannot open a disabled port"));
  }

  @Test
  void anEthernetPortIsNotReset() {
    host.files().put(SimulatedPorts.folder(1) + "link_layer", "Ethernet");
    assertThat(harness.start().order(RESET_PORT).detail())
        .startsWith("mlx5_1/1 is not an InfiniBand port");
    assertThat(repairs.ran).isEmpty();
  }

  @Test
  void checkNamesEachMissingProgram() {
    Stream.of("ibportstate", "nvidia-smi", "rmmod", "systemctl").forEach(host.control()::uninstall);
    assertThat(repairs.wouldRefuse())
        .containsOnlyKeys(
            "reset-port", "restart-openibd", "reset-gpu", "reload-gpu-driver", "reboot");
    repairs.assertRefuses(
        RESET_PORT, "ibportstate is not installed: it comes with infiniband-diags");
  }

  @Test
  void aRebootIsAskedForOnceAndUndoesNoHook() {
    String before = repairs.hook("before-reboot", () -> {});
    var _ = repairs.hook("after-reboot", () -> {});
    CollectorMessage.Order order = harness.start().orderFor(REBOOT);
    harness.send(order);
    assertThat(host.kernel().isRebootRequested()).isTrue();
    host.kernel().boot();
    harness.start().send(order);
    assertThat(repairs.ran).containsExactly(before, "systemctl reboot");
  }

  @Test
  void aRebootThatFailsRunsTheAfterHook() {
    String after = repairs.hook("after-reboot", () -> {});
    host.control().installFailing("systemctl", "Operation inhibited");
    assertThat(harness.start().order(REBOOT).steps())
        .extracting(Step::command)
        .containsExactly("systemctl reboot", after);
  }

  @Test
  void aSlurmJobWithNoGpuPutsOffARebootAndTheIdleStepDaemonDoesNot() {
    host.kernel().startProcess(70, "slurmstepd", 0, "/dev/null");
    host.files().put("/proc/70/cmdline", "slurmstepd: [12.batch]");
    assertThat(harness.start().order(REBOOT).detail())
        .endsWith("a Slurm job step (process 70) is running");
    host.files().put("/proc/70/cmdline", "/usr/sbin/slurmstepd\0infinity");
    assertThat(harness.order(REBOOT).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aJobThatStartsDuringTheBeforeHookPutsOffTheRepair() {
    String before =
        repairs.hook(
            "before-reboot", () -> host.kernel().startProcess(70, "train", 1234, "/dev/nvidia0"));
    String after = repairs.hook("after-reboot", () -> {});
    ActionResult result = harness.start().order(REBOOT);
    assertThat(repairs.ran).containsExactly(before, after);
    assertThat(result.detail()).startsWith(ActionResult.IN_USE);
    assertThat(result.passing()).isTrue();
  }

  @Test
  void aHookThatOthersCanWriteToIsARefusal(@TempDir Path tree) throws IOException {
    Files.createDirectories(tree.resolve("proc"));
    Path systemctl =
        Files.createFile(Files.createDirectories(tree.resolve("bin")).resolve("systemctl"));
    Files.setPosixFilePermissions(systemctl, PosixFilePermissions.fromString("rwx------"));
    Path hook =
        Files.createFile(
            Files.createDirectories(tree.resolve("etc/rackmedic/hooks")).resolve("after-reboot"));
    Files.setPosixFilePermissions(hook, PosixFilePermissions.fromString("rwxrwxrwx"));
    Host node = Host.at(tree);
    var repairer =
        new Repairer(
            node,
            harness.config.repairLimits(),
            new Boot(node.files(), harness),
            harness,
            new UndoLog(null, node.control(), "boot"),
            AgentServices.NONE);
    assertThat(repairer.predictRefusal(REBOOT).orElseThrow())
        .endsWith("after-reboot must belong to root, and nobody else may write to it");
  }

  @Test
  void aSitesOwnMonitorIsNoJobOnceItIsListed() throws IOException {
    host.kernel().startProcess(900, "site-gpu-watche", 0, "/dev/nvidia0");
    assertThat(DeviceUsers.job(host.asHost(), DeviceUsers.ALL)).isPresent();
    host.files().put("/etc/rackmedic/monitors", "# ours\r\nsite-gpu-watcher  # telemetry\r\n");
    assertThat(DeviceUsers.job(host.asHost(), DeviceUsers.ALL)).isEmpty();
  }

  @Test
  void aSitesOwnMonitorOnTheGpuIsAPredictedRefusal() {
    host.files().put("/etc/rackmedic/monitors", "gpuwatch");
    host.kernel().startProcess(900, "gpuwatch", 0, "/dev/nvidia1");
    String reason =
        "gpuwatch (process 900) has nvidia1 open, and Rackmedic knows no systemd unit that stops"
            + " it";
    repairs.assertRefuses(RELOAD, reason);
    assertThat(harness.order(RESET_GPU).detail()).isEqualTo(reason);
    assertThat(harness.order(new Action.ResetGpu(List.of(SimulatedGpus.address(0)))).status())
        .isEqualTo(ActionResult.Status.RAN);
  }
}
