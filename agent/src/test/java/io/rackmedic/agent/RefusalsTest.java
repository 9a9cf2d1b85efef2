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

  private final RepairHarness shop = new RepairHarness();
  private final AgentHarness bench = shop.bench;
  private final SimulatedHost host = shop.host;

  private void assertDeferred(Action action, String reason) {
    ActionResult result = bench.start().order(action);
    assertThat(result.status()).isEqualTo(ActionResult.Status.REFUSED);
    assertThat(result.detail()).contains(reason);
    assertThat(result.passing()).isTrue();
    assertThat(result.vetoed()).isNull();
  }

  @Test
  void aPreconditionThatCannotBeReadDefersForAsLongAsThatLasts() {
    String mounts = host.files().optionalText("/proc/mounts").orElseThrow();
    host.files().putUnreadable("/proc/mounts", "Input/output error");
    assertDeferred(new Action.RestartOpenibd(), "cannot tell whether it is safe");
    assertThat(bench.run(30).report().refusals()).containsOnlyKeys("restart-openibd");
    assertThat(shop.ran).isEmpty();
    host.files().put("/proc/mounts", mounts);
    assertThat(bench.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aPortWhoseKindCannotBeReadIsNotTakenForEthernet() {
    host.files().putUnreadable(SimulatedPorts.folder(0) + "link_layer", "Input/output error");
    assertDeferred(RESET_PORT, "cannot tell whether it is safe");
  }

  @Test
  void aFullDiskDefers() {
    var disk = new RecordingStorage();
    disk.noRoomFor = "restore.json";
    bench.storage = disk;
    assertDeferred(RESET_PORT, "No space left on device");
    assertThat(shop.ran).isEmpty();
    disk.noRoomFor = "";
    assertThat(bench.run(10).report().refusals()).isEmpty();
    assertThat(bench.order(RESET_PORT).status()).isEqualTo(ActionResult.Status.RAN);
  }

  @Test
  void aServiceThatWillNotStopDefers() {
    shop.runService("nvidia-dcgm", "nv-hostengine", "/dev/nvidia0");
    shop.stubborn.add("nvidia-dcgm");
    assertDeferred(RESET_GPU, "nvidia-dcgm would not stop");
  }

  @Test
  void aHookThatFailsIsAVetoAndDoesNotBlockTheNextTry() {
    shop.hook("before-reset-gpu", () -> {});
    host.control().installFailing(HOOK, "not today");
    ActionResult result = bench.start().order(RESET_GPU);
    assertThat(result.vetoed()).isTrue();
    assertThat(result.passing()).as("an older collector must not go on").isTrue();
    assertThat(shop.ran).containsExactly(HOOK);
    assertThat(bench.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aHookThatCannotRunIsAVetoUntilItCan() {
    host.files().put(HOOK, "#!/bin/sh");
    shop.assertVetoes(RESET_GPU, HOOK + " is not executable");
    assertThat(bench.run(30).report().refusals()).containsValue(HOOK + " is not executable");
    shop.hook("before-reset-gpu", () -> {});
    assertThat(bench.run(10).report().refusals()).isEmpty();
  }

  @Test
  void aRepairThatDoesNotApplyIsPassedOverWhateverItsHookAndKeepsNobodyWaiting() {
    host.files().put(HOOK, "#!/bin/sh");
    host.control().uninstall("nvidia-smi");
    shop.assertRefuses(RESET_GPU, "nvidia-smi is not installed: it comes with NVIDIA's driver");
    assertThat(bench.run(10).report().refusals()).isEmpty();
  }
}
