package io.rackmedic.agent;

import static io.rackmedic.agent.FindingAssertions.assertRaisedAndCleared;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.host.MemoryFiles;
import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Service;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Health;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Daemons, container engines and the GPU Operator. */
class ServicesAndContainersTest {
  private static final Action START_FABRIC_MANAGER =
      new Action.StartService(Service.NVIDIA_FABRICMANAGER);

  private final AgentHarness harness = new AgentHarness(2, 1);
  private final SimulatedHost host = harness.host;
  private final MemoryFiles files = host.files();
  private String unitState =
      "ActiveState=failed\nResult=signal\nInactiveEnterTimestampMonotonic=864000000000";

  /** A daemon that is enabled and running, and a systemctl that starts it. */
  private void enable(String unit, String process) {
    files.putLink(
        "/etc/systemd/system/multi-user.target.wants/" + unit + ".service", unit + ".service");
    files.put("/run/systemd/system/.keep", "");
    files.put("/proc/900/comm", process);
    host.control()
        .installAnswering(
            "systemctl",
            arguments -> {
              if (!arguments.getFirst().equals("show")) {
                files.put("/proc/901/comm", process);
              }
              return arguments.getFirst().equals("show") ? unitState : "";
            });
  }

  private void addNvswitch() {
    host.kernel().addPciDevice("0000:c4:00.0", 0x10de, 0x22a3, 0x068000, "nvidia-nvswitch");
  }

  private void assertRuns(Action action, String command) {
    assertThat(harness.order(action).steps()).extracting(Step::command).containsExactly(command);
  }

  @Test
  void aFabricManagerThatDiedIsStarted() {
    addNvswitch();
    enable("nvidia-fabricmanager", "nv-fabricmanage");
    assertRaisedAndCleared(
        harness,
        () -> files.remove("/proc/900"),
        "failed service-down nvidia-fabricmanager",
        () -> assertRuns(START_FABRIC_MANAGER, "systemctl start nvidia-fabricmanager.service"));
  }

  @Test
  void withoutNvswitchesItIsNotMissed() {
    enable("nvidia-fabricmanager", "something else");
    assertThat(harness.check().findings()).isEmpty();
  }

  @Test
  void whereItIsNotEnabledItIsMissedButNotStarted() {
    addNvswitch();
    assertThat(harness.fix().repairs())
        .extracting(LocalCheck.Attempt::detail)
        .containsExactly("nvidia-fabricmanager is not enabled on this host");
  }

  @Test
  void whereProcessesAreHiddenItIsUnknown() {
    addNvswitch();
    files.remove("/proc/2");
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
  }

  @Test
  void aDaemonThatSomeoneStoppedIsLeftAloneForFifteenMinutes() {
    enable("nvidia-persistenced", "nvidia-persiste");
    unitState = unitState.replace("failed", "inactive").replace("signal", "success");
    var start = new Action.StartService(Service.NVIDIA_PERSISTENCED);
    assertRaisedAndCleared(
        harness,
        () -> files.remove("/proc/900"),
        "degraded service-down nvidia-persistenced",
        () -> {
          assertThat(harness.order(start).detail())
              .isEqualTo("someone stopped nvidia-persistenced less than 15m ago");
          harness.run(900);
          assertRuns(start, "systemctl start nvidia-persistenced.service");
        });
  }

  @Test
  void opensmIsRestartedOnlyOnItsOwnHostAndNeverByFix() {
    assertThat(harness.start().order(new Action.RestartOpensm()).detail())
        .isEqualTo("opensm is not enabled on this host");
    enable("opensmd", "opensm");
    assertRaisedAndCleared(
        harness,
        () -> files.remove("/proc/900"),
        "degraded subnet-manager-down opensm",
        () -> {
          assertThat(harness.fix().repairs()).isEmpty();
          assertRuns(new Action.RestartOpensm(), "systemctl restart opensmd.service");
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "/usr/bin/dockerd | docker | /etc/docker/daemon.json | {\"runtimes\": {\"nvidia\":"
            + " {\"path\": \"nvidia-container-runtime\"}}}",
        "/run/containerd/containerd.sock | containerd | /etc/containerd/conf.d/99-nvidia.toml | ` "
            + " [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.nvidia]`",
        "/etc/containerd/config.toml | containerd | /var/run/cdi/nvidia.yaml | kind: nvidia.com/gpu"
      })
  void anEngineNeedsTheRuntimeOrACdiFile(
      String program, String engine, String file, String registration) {
    assertRaisedAndCleared(
        harness,
        () -> {
          files.put(program, "");
          files.put("/etc/cdi/other.yaml", "kind: example.com/fpga");
        },
        "degraded container-runtime-missing " + engine,
        () -> files.put(file, registration));
  }

  @Test
  void dockersRuntimeIsNoUseToAKubelet() {
    files.put("/etc/docker/daemon.json", "{\"runtimes\": {\"nvidia\": {}}}");
    files.put("/etc/containerd/config.toml", "version = 2");
    assertThat(harness.check().findings()).isEmpty();
    files.put("/var/lib/kubelet/pods/a", "");
    assertThat(harness.checkedFindings())
        .containsExactly("degraded container-runtime-missing containerd");
  }

  @Test
  void aCommentRegistersNothingAndBrokenJsonIsUnknown() {
    files.put("/etc/containerd/config.toml", "# [plugins.cri.containerd.runtimes.nvidia]");
    assertThat(harness.check().health()).isEqualTo(Health.DEGRADED);
    files.put("/etc/docker/daemon.json", "{\"runtimes\":");
    assertThat(harness.check().health()).isEqualTo(Health.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/etc/cdi/nvidia.yaml | kind: nvidia.com/gpu~containerEdits:~  deviceNodes:~  - {path:"
            + " /dev/nvidiactl}~  - {path: /dev/nvidia-uvm, major: MAJOR}",
        "/etc/cdi/nvidia.json | {\"kind\": \"nvidia.com/gpu\", \"containerEdits\": {\"hooks\":"
            + " null, \"deviceNodes\": [{\"path\": \"\\/dev\\/nvidia-uvm\", \"major\": MAJOR},]}}",
        "/run/cdi/nvidia.json | {~\t\"kind\": \"nvidia.com/gpu\", \"devices\":"
            + " [{\"containerEdits\": {\"deviceNodes\": [{\"path\": \"/dev/nvidia-uvm\", \"major\":"
            + " MAJOR}]}}]}"
      })
  void aCdiFileMustHaveTodaysMajors(String path, String text) {
    Consumer<Integer> write =
        major -> files.put(path, text.replace('~', '\n').replace("MAJOR", major.toString()));
    write.accept(host.gpus().uvmMajor());
    assertRaisedAndCleared(
        harness,
        () -> write.accept(234),
        "degraded cdi-stale " + path,
        () -> write.accept(host.gpus().uvmMajor()));
  }

  @Test
  void theGpuOperatorsDriverIsFoundBeneathItsRootAndLeftToIt() {
    host.gpus().setJob(true);
    host.gpus().removeUvmNodes();
    host.kernel().makeNode("/run/nvidia/driver/dev/nvidia-uvm", host.gpus().uvmMajor(), 0);
    host.kernel().makeNode("/run/nvidia/driver/dev/nvidia-uvm-tools", host.gpus().uvmMajor(), 1);
    assertThat(harness.check().health()).isEqualTo(Health.HEALTHY);
    assertThat(host.gpus().isLibraryOpen())
        .as("an open library would block its upgrades")
        .isFalse();

    host.gpus().unloadDriver();
    LocalCheck.Result result = harness.fix();
    assertThat(result.findings().getFirst().advice()).contains("GPU Operator");
    assertThat(result.repairs())
        .extracting(LocalCheck.Attempt::outcome)
        .containsExactly(Outcome.REFUSED);
  }
}
