package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.action.Action;
import io.rackmedic.core.action.ActionResult;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Only a repair that does not apply lets the collector go on to a harsher one. */
class RefusalsTest {
  private static final Action RESET_GPU = new Action.ResetGpu(List.of());
  private static final Action RESET_PORT = new Action.ResetPort(List.of("mlx5_0/1"));
  private static final String HOOK = "/etc/rackmedic/hooks/before-reset-gpu";

  private final RepairHarness repairs = new RepairHarness();
  private final AgentHarness harness = repairs.harness;
  private final SimulatedHost host = repairs.host;

  private void assertDeferred(Action action, String reason) {
    ActionResult result = harness.start().order(action);
    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.detail()).contains(reason);
    assertThat(result.passing()).isTrue();
    assertThat(result.vetoed()).isNull();
  }

  @Test
  void aPreconditionThatCannotBeReadDefersForAsLongAsThatLasts() {
    String mounts = host.files().optionalText("/proc/mounts").orElseThrow();
    host.files().putUnreadable("/proc/mounts", "Input/output error");
    assertDeferred(new Action.RestartOpenibd(), "cannot tell whether the action is safe");
    assertThat(harness.run(30).report().refusals()).containsOnlyKeys("restart-openibd");
    assertThat(repairs.ran).isEmpty();
    host.files().put("/proc/mounts", mounts);
    assertThat(harness.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aPortWhoseKindCannotBeReadIsNotTakenForEthernet() {
    host.files().putUnreadable(SimulatedPorts.folder(0) + "link_layer", "Input/output error");
    assertDeferred(RESET_PORT, "cannot tell whether the action is safe");
  }

  @Test
  void aFullDiskDefers() {
    var disk = new RecordingStorage();
    disk.noRoomFor = "restore.json";
    harness.storage = disk;
    host.control().install("mlxlink", _ -> {});
    assertDeferred(RESET_PORT, "No space left on device");
    assertThat(repairs.ran).isEmpty();
    disk.noRoomFor = "";
    assertThat(harness.run(10).report().refusals()).isEmpty();
    assertThat(harness.order(RESET_PORT).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aServiceThatWillNotStopDefers() {
    repairs.runService("nvidia-dcgm", "nv-hostengine", "/dev/nvidia0");
    repairs.unstoppable.add("nvidia-dcgm");
    assertDeferred(RESET_GPU, "nvidia-dcgm would not stop");
  }

  @Test
  void aHookThatFailsIsAVetoAndDoesNotBlockTheNextTry() {
    repairs.hook("before-reset-gpu", () -> {});
    host.control().installFailing(HOOK, "not today");
    ActionResult result = harness.start().order(RESET_GPU);
    assertThat(result.vetoed()).isTrue();
    assertThat(result.passing()).as("an older collector must not go on").isTrue();
    assertThat(repairs.ran).containsExactly(HOOK);
    assertThat(harness.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aHookThatCannotRunIsAVetoUntilItCan() {
    host.files().put(HOOK, "#!/bin/sh");
    repairs.assertVetoes(RESET_GPU, HOOK + " is not executable");
    assertThat(harness.run(30).report().refusals()).containsValue(HOOK + " is not executable");
    repairs.hook("before-reset-gpu", () -> {});
    assertThat(harness.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aRepairThatDoesNotApplyIsPassedOverWhateverItsHookAndKeepsNobodyWaiting() {
    host.files().put(HOOK, "#!/bin/sh");
    host.control().uninstall("nvidia-smi");
    repairs.assertRefuses(RESET_GPU, "nvidia-smi is not installed: it comes with NVIDIA's driver");
    assertThat(harness.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aScriptThatIsRefusedUnderTwoDeadlinesIsReportedOnce() {
    var script = new Action.RunScript("upgrade", 1800);
    host.files().put(script.path(), "#!/bin/sh");
    host.control().install(script.path(), _ -> {});
    repairs.runService("training", "python", "/dev/nvidia0");
    assertDeferred(script, "python");
    assertThat(harness.order(new Action.RunScript("upgrade", 3600)).detail()).contains("python");
    assertThat(harness.run(30).report().refusals()).containsOnlyKeys("run-script upgrade");
  }
}
