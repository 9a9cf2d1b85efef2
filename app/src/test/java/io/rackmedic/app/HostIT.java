package io.rackmedic.app;

import static io.rackmedic.app.Vm.left;
import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.agent.local.LocalCheck;
import io.rackmedic.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real agent on a real kernel whose filesystems, mounts, drives and daemons break, in a VM. */
@Tag("full")
class HostIT {
  private static final Pattern FINDING =
      Pattern.compile(
          "rackmedic_finding\\{node=\"vm\",kind=\"(.*)\",device=\"(.*)\",severity=\"(\\w+)\"");

  private static List<String> findings(String scrape) throws IOException {
    return FINDING
        .matcher(left(scrape))
        .results()
        .map(found -> found.group(3) + " " + found.group(1) + " " + found.group(2))
        .toList();
  }

  /** Unpacked and not installed, since the package would start a server on this machine. */
  private static Path nfsServer(Path folder) throws Exception {
    Prerequisites.programs("apt-get", "dpkg-deb");
    Path unpacked = Vm.FOLDER.resolve("nfs-server");
    if (!Files.exists(unpacked.resolve("usr/sbin/rpc.nfsd"))) {
      String fetch =
          "cd \"$1\" && apt-get -qq download nfs-kernel-server && mkdir -p \"$2\""
              + " && dpkg-deb -x nfs-kernel-server_*.deb \"$2\"";
      Program.run(folder, "sh", "-c", fetch, "sh", folder, unpacked).succeeded();
    }
    return unpacked;
  }

  @Test
  void realFaultsAreFoundAndAHungMountBlocksNothing(@TempDir Path folder) throws Exception {
    Prerequisites.programs("gcc", "mkfs.ext4", "debugfs", "mkfs.xfs", "systemd-run");
    Path fuse = folder.resolve("stalling_fuse");
    Program.run(folder, "gcc", "-Wall", "-Werror", "-o", fuse, "src/test/c/stalling_fuse.c")
        .succeeded();

    Vm.run(
        folder,
        "host.sh",
        Map.of(
            "VM_SYSTEMD",
            "yes",
            "VM_NVME",
            "yes",
            "FUSE",
            fuse.toString(),
            "NFS",
            nfsServer(folder).toString()));

    assertThat(findings("sound.prom"))
        .singleElement()
        .asString()
        .startsWith("degraded nvme-failed");
    assertThat(left("write.txt")).contains("Read-only file system");
    String[] withNoPast = {
      "failed filesystem-read-only /srv/ext4",
      "failed filesystem-read-only /srv/xfs",
      "failed mount-unresponsive /srv/nfs",
      "failed mount-unresponsive /srv/fuse",
      "info filesystem-full /srv/scratch",
      "degraded daemon-down slurmd",
      "info daemon-down kubelet"
    };
    assertThat(findings("broken.prom")).contains(withNoPast).contains("failed nvme-missing SOUND");
    assertThat(Json.read(left("check.json"), LocalCheck.Result.class).findings())
        .extracting(finding -> finding.severity().word() + " " + finding.title())
        .contains(withNoPast);
    assertThat(left("threads.txt"))
        .as("the first agent's call, which no signal can end")
        .containsPattern("(?m)^D\\S* +(request_wait_answer|fuse_\\w+) +call-");
    assertThat(left("calls-in-flight.txt")).as("after two agents and a check").isEqualTo("1\n");
    assertThat(findings("mended.prom")).contains("failed mount-missing /srv/nfs");
    assertThat(left("history.json")).doesNotContain("driver-hung");
  }
}
