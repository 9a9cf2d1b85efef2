package io.rackmedic.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.rackmedic.core.action.Outcome;
import io.rackmedic.core.api.Role;
import io.rackmedic.core.wire.JoinToken;
import io.rackmedic.core.wire.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Installing, as a site would, on a throwaway copy of this machine that has no Java. */
@Tag("full")
class PackagesIT extends ClusterTestBase {
  private List<Object> inside;

  @BeforeEach
  void makeThrowawayMachine() throws IOException {
    Prerequisites.root();
    Prerequisites.programs("unshare", "nsenter");
    Program holder =
        cluster.start(Map.of(), "src/test/lab/throwaway.sh", folder.resolve("machine"));
    holder.awaitOutput("ready");
    inside =
        List.of(
            "nsenter",
            "--mount",
            "--target",
            holder.process().pid(),
            "env",
            "-i",
            "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
            "LC_ALL=C.UTF-8",
            "HOME=" + folder);
  }

  private List<Object> within(Object... command) {
    return Stream.concat(inside.stream(), Stream.of(command)).toList();
  }

  private Program run(Object... command) throws Exception {
    return Program.start(folder, Map.of(), within(command).toArray()).finish(Duration.ofMinutes(5));
  }

  private void assertRepairs(List<?> collector, List<?> agent) throws Exception {
    HostTree tree = tree("gpu01", 2, 2);
    tree.installNvml();
    tree.removeUvmNodes();
    cluster.use(collector, agent);
    cluster.startCollector("");
    cluster.startAgent("gpu01", tree, Map.of());

    cluster.awaitOutcomes(Outcome.REPAIRED);
    assertThat(tree.describe("/dev/nvidia-uvm"))
        .isEqualTo("character special file " + tree.uvmMajor() + ":0 666");
    cluster.awaitMetrics("rackmedic_node_health{node=\"gpu01\",state=\"healthy\"} 1");
    assertThat(cluster.request("GET", "/runbooks/RackmedicIncident", "", "").statusCode())
        .isEqualTo(200);
  }

  @Test
  void theTarballsRunAnywhereAndTheAgentsIsSmall() throws Exception {
    Path place = Files.createDirectories(folder.resolve("some place"));
    for (String role : List.of("agent", "collector")) {
      run("tar", "-C", place, "-xf", Packages.find(role, ".tar.gz")).succeeded();
    }
    for (String ending : List.of(".tar.gz", ".deb", ".rpm")) {
      assertThat(Files.size(Packages.find("agent", ending))).isLessThan(40_000_000);
    }
    assertThat(run("ls", place.resolve("rackmedic-agent/lib")).out())
        .contains("vertx-core")
        .doesNotContain(
            "collector",
            "sqlite",
            "postgres",
            "flyway",
            "kubernetes",
            "micrometer",
            "vertx-web",
            "bcprov");
    assertThat(run("sh", "-c", "java -version").exitCode()).isEqualTo(127);
    Path agent =
        Files.createSymbolicLink(
            folder.resolve("rackmedic"), place.resolve("rackmedic-agent/bin/rackmedic"));
    assertThat(run(agent, "collector").err())
        .contains("comes with the package rackmedic-collector");

    // As on a hardened host, nothing in the temporary folder can be run.
    assertRepairs(
        within(
            "RACKMEDIC_JAVA_OPTIONS=-Djava.io.tmpdir=/run",
            place.resolve("rackmedic-collector/bin/rackmedic")),
        within(agent));
  }

  @Test
  void theDebsRepairKeepSettingsAndHaveSoundUnits() throws Exception {
    Prerequisites.programs("systemd-analyze");
    Object[] install = {
      "dpkg", "--install", Packages.find("agent", ".deb"), Packages.find("collector", ".deb")
    };
    run(install).succeeded();
    Path newer = folder.resolve("newer");
    run(
            "sh",
            "-ec",
            "dpkg-deb -R $0 $1; sed -i 's/^Version:.*/&.1/' $1/DEBIAN/control; dpkg-deb -Znone -b"
                + " $1",
            install[2],
            newer)
        .succeeded();
    install[2] = newer + ".deb";
    assertSettingsSurvive(install);

    for (String unit : List.of("agent", "check", "collector")) {
      Program verify =
          run(
                  "systemd-analyze",
                  "verify",
                  "--recursive-errors=no",
                  "/usr/lib/systemd/system/rackmedic-" + unit + ".service")
              .succeeded();
      assertThat(verify.err()).doesNotContain("rackmedic");
    }
    run(
            "systemd-analyze",
            "security",
            "--offline=true",
            "--threshold=20",
            "/usr/lib/systemd/system/rackmedic-collector.service")
        .succeeded();
    assertRepairs(within("rackmedic"), within("/opt/rackmedic-agent/bin/rackmedic"));

    run("dpkg", "--remove", "rackmedic-collector").succeeded();
    assertThat(run("readlink", "-f", "/usr/bin/rackmedic").out())
        .startsWith("/opt/rackmedic-agent/");
  }

  /** Debian's rpm has no database of what else is installed, so dependencies are not checked. */
  @Test
  void theRpmsInstallAndKeepSettings() throws Exception {
    Object[] install = {
      "rpm",
      "--upgrade",
      "--replacepkgs",
      "--nodeps",
      Packages.find("agent", ".rpm"),
      Packages.find("collector", ".rpm")
    };
    run(install).succeeded();
    assertSettingsSurvive(install);

    run("rpm", "--erase", "--nodeps", "rackmedic-agent", "rackmedic-collector").succeeded();
    assertThat(run("ls", "/opt", "/usr/bin").out()).doesNotContain("rackmedic");
  }

  private void assertSettingsSurvive(Object[] install) throws Exception {
    run(
            "sh",
            "-c",
            "echo '# mine' | tee -a /etc/rackmedic/agent.yaml /etc/rackmedic/collector.yaml")
        .succeeded();
    run(install).succeeded();

    assertThat(
            run("tail", "-qn1", "/etc/rackmedic/agent.yaml", "/etc/rackmedic/collector.yaml").out())
        .isEqualTo("# mine\n# mine\n");
    assertThat(run("rackmedic", "--version").out()).startsWith("rackmedic 0");
    run("id", "rackmedic").succeeded();
  }

  @Test
  void theRoleChangesNothingTheSecondTime() throws Exception {
    Prerequisites.programs("ansible-playbook");
    String token = new JoinToken(Secrets.generate(), Secrets.generate()).text();
    Path inventory =
        Files.writeString(
            folder.resolve("inventory.yml"),
            """
            all:
              vars: {ansible_connection: local, ansible_python_interpreter: /usr/bin/python3, rackmedic_start: false, rackmedic_dist: %s}
              children:
                rackmedic_collectors: {hosts: {localhost: {rackmedic_collector_settings: {automation: observe}}}}
                rackmedic_agents: {hosts: {localhost: {rackmedic_join_token: %s, rackmedic_slurm_scripts: true}}}
            """
                .formatted(Packages.find("agent", ".deb").getParent(), token));
    Object[] play = {
      "ansible-playbook",
      "--diff",
      "-v",
      "--inventory",
      inventory,
      Program.CHECKOUT.resolve("deploy/ansible/site.yml")
    };

    assertThat(run(play).succeeded().out()).doesNotContain("changed=0", token);
    assertThat(run(play).succeeded().out()).contains("changed=0");

    assertThat(
            run("stat", "-c%a", "/etc/rackmedic/join.token", "/etc/slurm/rackmedic/prolog").out())
        .isEqualTo("600\n755\n");
    assertThat(run("cat", "/etc/rackmedic/agent.yaml", "/etc/rackmedic/collector.yaml").out())
        .contains("- localhost:9478", "automation: observe");
    assertThat(
            run(
                    "systemctl",
                    "is-enabled",
                    "rackmedic-agent",
                    "rackmedic-check",
                    "rackmedic-collector")
                .out())
        .isEqualTo("enabled\n".repeat(3));
  }

  /** The namespace stands for the node, and one inside it for the container. */
  @Test
  void theAgentsImageEntersTheNodesNamespaces() throws Exception {
    HostTree tree = tree("gpu01", 1, 1);
    tree.removeUvmNodes();
    cluster.startCollector("");
    Path script =
        Files.writeString(
            folder.resolve("container.sh"),
            """
            set -e
            mount -t tmpfs tmpfs /mnt && mkdir /mnt/opt /mnt/old && tar -C /mnt/opt -xf "$1"
            mkdir -p /var/lib/rackmedic/program /run/rackmedic /mnt/host/var/lib/rackmedic/program /mnt/host/run/rackmedic /mnt/etc/rackmedic
            for top in usr proc dev var/lib/rackmedic/program run/rackmedic; do
              case $top in */*) place=/mnt/host/$top ;; *) place=/mnt/$top && mkdir "$place" ;; esac
              mount --rbind "/$top" "$place"
            done
            ln -s usr/bin usr/lib usr/lib64 /mnt
            echo '127.0.0.1 rackmedic-collector-0.rackmedic.svc' > /mnt/etc/hosts
            echo 'debounce: 1s' > /mnt/etc/rackmedic/agent.yaml
            cp "$2" /mnt/etc/rackmedic
            cd /mnt && pivot_root . old && umount -l /old
            exec /opt/rackmedic-agent/share/enter-host --root "$3"
            """);

    Program agent =
        cluster.start(
            Map.of(),
            within(
                    "RACKMEDIC_NODE=gpu01",
                    "RACKMEDIC_COLLECTOR="
                        + cluster
                            .agentAddress()
                            .replace("127.0.0.1", "rackmedic-collector-0.rackmedic.svc"),
                    "unshare",
                    "--pid",
                    "--fork",
                    "--mount-proc",
                    "sh",
                    "-c",
                    "unshare --mount sh \"$@\"; exit",
                    "-",
                    script,
                    Packages.find("agent", ".tar.gz"),
                    cluster.token(Role.JOIN),
                    tree.root())
                .toArray());

    agent.awaitOutput("Connected to the collector at 127.0.0.1");
    cluster.awaitOutcomes(Outcome.REPAIRED);
  }

  @Test
  void aFreshCloneBuildsAndRepairs() throws Exception {
    Prerequisites.programs("git");
    Prerequisites.file(Program.CHECKOUT.resolve(".git"));
    Path clone = folder.resolve("alone/rackmedic");
    Program.run(folder, "git", "clone", "--quiet", "file://" + Program.CHECKOUT, clone).succeeded();
    List<Path> launcher = List.of(clone.resolve("bin/rackmedic"));
    Program.start(folder, Map.of(), launcher.getFirst(), "--version")
        .finish(Duration.ofMinutes(10))
        .succeeded();

    assertRepairs(launcher, launcher);
  }
}
