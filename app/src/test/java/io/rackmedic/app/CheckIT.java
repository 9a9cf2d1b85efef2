package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.agent.simulated.SimulatedPorts;
import io.rackmedic.core.json.Json;
import io.rackmedic.core.text.Texts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code rackmedic check} on host trees. */
class CheckIT extends ClusterTestBase {
  @Test
  void fixReplacesWhateverIsInTheWayOfTheUvmNodes() throws Exception {
    HostTree tree = tree("gpu01", 2, 0);
    tree.installNvml();
    tree.removeUvmNodes();
    Files.createDirectory(tree.at("/dev/nvidia-uvm"));
    tree.write("/dev/nvidia-uvm-tools", "a plain file");
    tree.makeNode("/dev/nvidia1", 195, 0);
    assertThat(Program.rackmedic(folder, "check", "--root", tree.root()).exitCode()).isEqualTo(2);
    assertThat(tree.at("/dev/nvidia-uvm")).as("without --fix nothing changes").isDirectory();

    JsonNode fixed =
        Json.read(
            Program.rackmedic(folder, "check", "--root", tree.root(), "--fix", "--output", "json")
                .succeeded()
                .out(),
            JsonNode.class);

    assertThat(fixed.path("health").asText()).isEqualTo("healthy");
    assertThat(fixed.path("repairs").findValuesAsText("outcome"))
        .containsExactly("repaired", "repaired");
    assertThat(tree.describe("/dev/nvidia-uvm"))
        .isEqualTo("character special file " + tree.uvmMajor() + ":0 666");
    assertThat(tree.describe("/dev/nvidia1")).isEqualTo("character special file 195:1 666");
    assertThat(Files.readSymbolicLink(tree.at("/dev/char/195:1"))).hasToString("../nvidia1");
  }

  @Test
  void noLinkLeadsARepairOutOfTheTree() throws Exception {
    SimulatedHost host = SimulatedHost.of("gpu01", 0, 1);
    host.files().remove("/dev/infiniband");
    host.kernel().unload("ib_umad");
    host.kernel().makeNode("/dev/other", 195, 9);
    HostTree tree = HostTree.of(folder.resolve("gpu01"), host);
    HostTree outside = tree("outside", 0, 0);
    outside.install("/modprobe", "touch \"$0.ran\"");
    Files.createSymbolicLink(tree.at("/dev/infiniband"), outside.root());
    Files.createSymbolicLink(tree.at("/sbin"), Path.of("../outside"));

    Program check = Program.rackmedic(folder, "check", "--root", tree.root(), "--fix");

    assertThat(check.out()).contains("modprobe is not installed");
    assertThat(outside.at("/modprobe.ran")).doesNotExist();
    assertThat(outside.at("/uverbs0")).doesNotExist();
    assertThat(tree.describe(outside.root() + "/uverbs0"))
        .startsWith("character special file 231:192");
  }

  @Test
  void aPortWhoseFileHangsCostsOnlyThatPort() throws Exception {
    HostTree tree = tree("gpu01", 0, 3);
    Files.delete(tree.at(SimulatedPorts.folder(1) + "state"));
    Program.run(folder, "mkfifo", tree.at(SimulatedPorts.folder(1) + "state")).succeeded();
    Program check =
        cluster
            .start(
                Map.of("RACKMEDIC_DEADLINE", "2s"),
                Program.RACKMEDIC,
                "check",
                "--root",
                tree.root())
            .finish(Cluster.TIMEOUT);
    assertThat(check.out()).contains("driver-hung mlx5_1/1", "2 x ACTIVE", "1 x UNKNOWN");
  }

  @Test
  void aCaptureGivesTheSameVerdictOnceTheNodeIsGone() throws Exception {
    HostTree tree = tree("gpu01", 2, 2);
    tree.installNvml();
    tree.write(
        "/dev/kmsg", "4,1,1000,-;NVRM: Xid (PCI:0000:28:00): 79, GPU has fallen off the bus.");
    tree.write("/run/nvml/lost", "");
    tree.makeNode("/dev/infiniband/uverbs1", 231, 7);
    Program live = Program.rackmedic(folder, "check", "--root", tree.root(), "--output", "json");
    Program.rackmedic(folder, "capture", "--root", tree.root(), folder.resolve("a.zip"))
        .succeeded();
    assertThat(
            Program.rackmedic(folder, "capture", "--root", tree.root(), folder.resolve("a.zip"))
                .err())
        .contains("exists already");
    Files.move(tree.root(), folder.resolve("elsewhere"));

    Program replayed =
        Program.rackmedic(
            folder, "check", "--capture", folder.resolve("a.zip"), "--output", "json");
    // A capture holds no programs to foresee a repair by.
    assertThat(replayed.out())
        .isEqualTo(live.out().replaceFirst("(?s),\n  \"wouldRefuse\" : \\{.*?\n  }", ""))
        .contains("gpu-xid", "gpu-lost", "device-node-wrong");
    assertThat(replayed.exitCode()).isEqualTo(2);
  }

  @Test
  void aProfileIsAnsweredLineByLine() throws Exception {
    HostTree tree = tree("gpu01", 2, 1);
    tree.installNvml();
    Path profile =
        Files.writeString(
            folder.resolve("job.yaml"),
            "\ufeffgpu:\r\n  count: 8\r\n  arch: sm90\r\n  nvlink: true\r\nrdma: {rate: 400G}\r\n");
    Program check = Program.rackmedic(folder, "check", "--root", tree.root(), "--profile", profile);
    assertThat(check.out().replaceAll(" +", " "))
        .contains(
            "gpu.count 8 2 unmet",
            "gpu.arch sm90 2 x sm_90 met",
            "gpu.nvlink true 2 x 4 links up met",
            "rdma.rate 400G 1 x 400 Gb/s met");
    assertThat(check.exitCode()).isEqualTo(1);
  }

  @Test
  void withoutRootItWatchesAndSaysWhatItCannotDo() throws Exception {
    Prerequisites.programs("setpriv");
    HostTree tree = tree("gpu01", 1, 1);
    tree.removeUvmNodes();
    // The checkout may be where nobody else can go.
    Program.run(folder, "cp", "-r", "target/rackmedic.jar", "target/lib", folder).succeeded();
    Program.run(folder, "chmod", "-R", "a+rX", folder).succeeded();

    Program check =
        Program.run(
            folder,
            "setpriv",
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            Path.of(System.getProperty("java.home"), "bin/java"),
            "-jar",
            folder.resolve("rackmedic.jar"),
            "check",
            "--fix",
            "--root",
            tree.root());

    assertThat(check.out())
        .contains(
            "device-node-missing /dev/nvidia-uvm",
            "repairs need root",
            "Not running as root",
            "1 x ACTIVE");
    assertThat(check.exitCode()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "check --root /no/such/tree | Cannot use /no/such/tree as the root",
        "check --fixx | Unknown option",
        "chek | Did you mean: rackmedic check",
        "check --config /no/such.yaml | Cannot read the settings file /no/such.yaml",
        "agent --token-file x | Give --collector",
        "agent --collector head01 --token-file x | --collector: 'head01' is not HOST:PORT",
        "collector --automation atuo | Did you mean 'auto'?"
      })
  void aMistakeGetsOneClearMessageAndExit64(String arguments, String message) throws Exception {
    Program program = Program.rackmedic(folder, Texts.words(arguments).toArray());
    assertThat(program.err()).contains(message).doesNotContain("\tat ");
    assertThat(program.exitCode()).isEqualTo(64);
  }
}
