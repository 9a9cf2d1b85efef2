package io.rackmedic.agent;

import io.rackmedic.agent.host.Host;
import io.rackmedic.agent.host.Launch;
import io.rackmedic.agent.host.Running;
import io.rackmedic.agent.kernel.Processes;
import io.rackmedic.agent.simulated.SimulatedHost;
import io.rackmedic.core.action.Step;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs a shell script as a simulated host's openibd, in a tree that mirrors its modules and
 * daemons.
 */
record OpenibdStandIn(SimulatedHost host, Path tree) {
  static final String PROGRAM = "/etc/init.d/openibd";
  static final List<String> STACK =
      List.of("ib_core", "ib_uverbs", "ib_umad", "mlx5_core", "mlx5_ib");

  private static final List<String> OTHERS =
      List.of("ko2iblnd", "nvidia_peermem", "rpcrdma", "foreign");
  private static final Set<String> DAEMONS =
      Set.of("opensm", "osmtest", "ibbs", "ibns", "ibacm", "srp_daemon");

  void install() throws IOException {
    Path script = Files.createDirectories(tree.resolve("etc/init.d")).resolve("openibd");
    try (InputStream text = OpenibdStandIn.class.getResourceAsStream("openibd.sh")) {
      Files.copy(text, script);
    }
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    Files.createDirectories(tree.resolve("proc"));
    Files.createDirectories(tree.resolve("modules"));
    Files.createDirectories(tree.resolve("running"));
    host.control()
        .installRunning(
            PROGRAM,
            launch -> {
              try {
                return Running.ended(run(launch));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  private Step run(Launch launch) throws IOException {
    for (String module : Stream.concat(STACK.stream(), OTHERS.stream()).toList()) {
      mirror("modules/" + module, host.kernel().isLoaded(module));
    }
    Map<String, String> daemons = Processes.find(host.files(), DAEMONS);
    for (String daemon : DAEMONS) {
      mirror("running/" + daemon, daemons.containsValue(daemon));
    }
    Duration deadline =
        Files.exists(tree.resolve("hang")) ? Duration.ofSeconds(2) : launch.deadline();
    Step step = Host.at(tree).control().run(PROGRAM, launch.arguments(), deadline);
    for (String module : STACK) {
      if (Files.exists(tree.resolve("modules/" + module))) {
        host.ports().load(module);
      } else {
        host.kernel().unload(module);
      }
    }
    daemons.forEach((pid, name) -> {
      if (!Files.exists(tree.resolve("running/" + name))) {
        host.kernel().endProcess(Integer.parseInt(pid));
      }
    });
    return step;
  }

  private void mirror(String file, boolean present) throws IOException {
    if (present) {
      Files.writeString(tree.resolve(file), "");
    } else {
      Files.deleteIfExists(tree.resolve(file));
    }
  }
}
