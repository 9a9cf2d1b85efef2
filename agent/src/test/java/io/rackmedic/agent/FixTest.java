package io.rackmedic.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.action.Step;
import io.rackmedic.core.finding.Health;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each repair runs, through {@code check --fix}. */
class FixTest {
  private final AgentHarness harness = new AgentHarness(2, 1);
  private final SimulatedHost host = harness.host;

  private static List<String> commands(LocalCheck.Result result) {
    return result.repairs().stream()
        .flatMap(attempt -> attempt.steps().stream())
        .map(Step::command)
        .toList();
  }

  private void bootWithoutDriver() {
    host.gpus().unloadDriver();
    host.gpus().removeUvmNodes();
    Stream.of("/dev/nvidia0", "/dev/nvidia1", "/dev/nvidiactl").forEach(host.files()::remove);
  }

  @Test
  void aBareNodeIsBroughtUpWithNvidiaModprobe() {
    bootWithoutDriver();
    LocalCheck.Result result = harness.fix();
    assertThat(commands(result))
        .containsExactly(
            "nvidia-modprobe -c 255",
            "nvidia-modprobe -u -c 0",
            "nvidia-modprobe -c 0",
            "nvidia-modprobe -c 1");
    assertThat(result.health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void withoutItModprobeAndMknodDoTheSameWithTheMajorOfThisLoad() {
    bootWithoutDriver();
    host.control().uninstall("nvidia-modprobe");
    LocalCheck.Result result = harness.fix();
    assertThat(commands(result))
        .containsExactly(
            "modprobe nvidia",
            "modprobe nvidia_uvm",
            "mknod -m 666 /dev/nvidiactl c 195 255",
            "mknod -m 666 /dev/nvidia0 c 195 0",
            "mknod -m 666 /dev/nvidia1 c 195 1",
            "mknod -m 666 /dev/nvidia-uvm c 508 0",
            "mknod -m 666 /dev/nvidia-uvm-tools c 508 1");
    assertThat(result.health()).isEqualTo(Health.HEALTHY);
  }

  @Test
  void theDriversModeIsDecimalAndUvmIgnoresIt() {
    host.control().uninstall("nvidia-modprobe");
    host.files().put("/proc/driver/nvidia/params", "ModifyDeviceFiles: 1\nDeviceFileMode: 432");
    Stream.of("/dev/nvidia1", "/dev/nvidia-uvm", "/dev/infiniband/umad0")
        .forEach(host.files()::remove);
    assertThat(commands(harness.fix()))
        .containsExactly(
            "mknod -m 660 /dev/nvidia1 c 195 1",
            "mknod -m 666 /dev/nvidia-uvm c 509 0",
            "mknod -m 600 /dev/infiniband/umad0 c 231 0");
  }

  @Test
  void modifyDeviceFilesZeroProtectsGpuNodesOnly() {
    host.files().put("/proc/driver/nvidia/params", "ModifyDeviceFiles: 0");
    Stream.of("/dev/nvidia1", "/dev/nvidia-uvm").forEach(host.files()::remove);
    assertThat(harness.fix().repairs())
        .extracting(attempt -> attempt.action().target(), LocalCheck.Attempt::outcome)
        .containsExactly(tuple("nvidia", Outcome.REFUSED), tuple("nvidia-uvm", Outcome.REPAIRED));
  }

  @Test
  void exitZeroIsNotARepair() {
    host.kernel().unload("ib_umad");
    host.control().install("modprobe", _ -> {});
    assertThat(harness.fix().repairs())
        .singleElement()
        .extracting(LocalCheck.Attempt::outcome)
        .isEqualTo(Outcome.FAILED);
  }

  @Test
  void whenNvidiaModprobeFailsSilentlyModprobeIsAskedWhy() {
    host.gpus().unloadDriver();
    host.control().installFailing("nvidia-modprobe", "");
    host.control().installFailing("modprobe", "Key was rejected by service");
    assertThat(harness.fix().repairs())
        .singleElement()
        .satisfies(attempt ->
            assertThat(attempt.steps())
                .extracting(Step::output)
                .containsExactly("", "Key was rejected by service"));
  }

  @ParameterizedTest
  @CsvSource({
    "/etc/modprobe.d/site.conf, blacklist nvidia-uvm",
    "/usr/lib/modprobe.d/vendor.conf, blacklist nvidia_uvm",
    "/proc/cmdline, 'quiet modprobe.blacklist=nouveau,nvidia_uvm'"
  })
  void aBlacklistedModuleIsNotLoaded(String file, String text) {
    host.kernel().unload("nvidia_uvm");
    host.files().put(file, text);
    assertThat(harness.fix().repairs())
        .singleElement()
        .extracting(LocalCheck.Attempt::detail)
        .isEqualTo("nvidia_uvm is blacklisted in " + file);
  }
}
