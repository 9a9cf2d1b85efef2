package io.rackmedic.app;

import static io.rackmedic.app.Vm.left;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.simulated.SimulatedHost;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packages and their units under a real systemd, in a VM. */
@Tag("full")
class SystemdIT {
  @Test
  void aRepairIsBeyondTheAgentsLimitsAndOutlivesItsDeath(@TempDir Path folder) throws Exception {
    Prerequisites.programs("systemd-run");
    HostTree tree = HostTree.of(folder.resolve("tree"), SimulatedHost.of("vm", 1, 0));
    tree.removeUvmNodes();
    tree.lend("systemd-run");
    tree.install(
        "/usr/bin/nvidia-modprobe",
        """
        set -e
        echo "$(cat /proc/self/cgroup) nice $(nice)" >> cgroup
        until [ -e go ]; do sleep 1; done
        echo "nobody reads this any more" || true
        mknod -m 666 dev/nvidia-uvm c %1$d 0
        mknod -m 666 dev/nvidia-uvm-tools c %1$d 1
        touch finished
        """
            .formatted(tree.uvmMajor()));

    Vm.run(
        folder,
        "systemd.sh",
        Map.of(
            "VM_SYSTEMD",
            "yes",
            "TREE",
            tree.root().toString(),
            "DIST",
            Packages.find("agent", ".deb").getParent().toString()));

    assertThat(left("agent.txt"))
        .contains("/rackmedic-agent.service", "MemoryMax=402653184", "Nice=10");
    assertThat(left("repair.txt"))
        .as("it ran once")
        .matches("0::/system.slice/run-\\S+\\.scope nice 0\n");
    assertThat(left("collector.txt")).startsWith("rackmed");

    assertThat(left("status.txt")).containsPattern("vm +\\w+ +up");
    assertThat(left("upgraded.txt")).isEqualTo("active\n");
    assertThat(left("check.txt")).contains("vm: ");
    assertThat(left("before-kubelet.txt")).isEqualTo("active\n");
  }
}
